//! The Lab's tabs, and the line for the text that an experiment is about.

mod browser;
mod channels;
mod steps;
mod word_map;

use ratatui::layout::{Margin, Rect};
use ratatui::style::Stylize;
use strum::IntoEnumIterator;

use super::{Lab, LabView};
use crate::tui::context::Context;
use crate::tui::context::snapshot::ViewSnapshot;
use crate::tui::input::action::Action;
use crate::tui::input::{Click, keymap};
use crate::tui::widgets::canvas::{Canvas, take_top};
use crate::tui::widgets::table;
use crate::tui::widgets::text::{plain, tinted};

pub fn draw(
    canvas: &mut Canvas,
    mut area: Rect,
    context: &Context,
    lab: &Lab,
    snapshot: &ViewSnapshot,
) {
    let state = &lab.experiments;
    tabs(canvas, take_top(&mut area, 1).inner(Margin::new(1, 0)), lab.view);
    if matches!(lab.view, LabView::Steps | LabView::Map | LabView::Channels) {
        let input = if lab.view == LabView::Map { &state.map_words } else { &state.sentence };
        let mut bar = take_top(&mut area, 1).inner(Margin::new(1, 0));
        canvas.clicks.push((bar, Click::Do(Action::Filter)));
        let prompt =
            tinted(format!("{} ", keymap::key(Action::Filter)), canvas.theme.accent).bold();
        match lab.is_typing {
            true if state.replaces => {
                canvas.line(&mut bar, vec![prompt, plain(input.value()).reversed()])
            }
            true => canvas.input(&mut bar, prompt, input),
            false => canvas.line(&mut bar, vec![prompt, plain(input.value()).bold()]),
        };
    }
    match (lab.view, &state.inspection, &state.filters, &state.maps) {
        (LabView::Words, ..) => browser::draw(canvas, area, context, lab, snapshot),
        (LabView::Steps, Some(inspection), ..) => {
            steps::draw(canvas, area, context, lab, inspection)
        }
        (LabView::Channels, Some(inspection), ..) => {
            channels::draw(canvas, area, lab, snapshot, inspection)
        }
        (LabView::Filters, _, Some((table, cursor)), _) => {
            let inside = canvas.pane(area, &table.title, "");
            table::draw(canvas, inside, table, cursor);
        }
        (LabView::Map, .., Some(maps)) => word_map::draw(canvas, area, maps),
        _ => canvas.message(area, "Working…"),
    }
}

fn tabs(canvas: &mut Canvas, mut area: Rect, current: LabView) {
    let gap = u16::from(area.width >= 60);
    for view in LabView::iter() {
        let action = Action::ShowLab(view);
        let name = format!("{} {view}", keymap::key(action));
        let tab = match view == current {
            true => tinted(format!("‹{name}›"), canvas.theme.accent).bold(),
            false => canvas.faint(format!("{0}{name} ", " ".repeat(gap.into()))),
        };
        canvas.button(&mut area, tab.into(), Some(Click::Do(action)), gap);
    }
}
