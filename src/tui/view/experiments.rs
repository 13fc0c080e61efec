//! The Lab's tabs, and the line for the text that an experiment is about.

use ratatui::layout::{Margin, Rect};
use ratatui::style::Stylize;

use super::canvas::{Canvas, take_top};
use super::text::{plain, tinted};
use super::{channels, findings, lab, steps, word_map};
use crate::tui::app::{App, Click};
use crate::tui::experiments::LabView;
use crate::tui::keymap::{self, Action};
use crate::tui::snapshot::ViewSnapshot;

pub fn draw(canvas: &mut Canvas, mut area: Rect, app: &App, snapshot: &ViewSnapshot) {
    let state = &app.experiments;
    tabs(canvas, take_top(&mut area, 1).inner(Margin::new(1, 0)), state.view);
    if matches!(state.view, LabView::Steps | LabView::Map | LabView::Channels) {
        let input = if state.view == LabView::Map { &state.map_words } else { &state.sentence };
        let mut bar = take_top(&mut area, 1).inner(Margin::new(1, 0));
        canvas.clicks.push((bar, Click::Do(Action::Filter)));
        let prompt =
            tinted(format!("{} ", keymap::key(Action::Filter)), canvas.theme.accent).bold();
        match app.lab.is_typing {
            true if state.replaces => {
                canvas.line(&mut bar, vec![prompt, plain(input.value()).reversed()])
            }
            true => canvas.input(&mut bar, prompt, input),
            false => canvas.line(&mut bar, vec![prompt, plain(input.value()).bold()]),
        };
    }
    match (state.view, &state.inspection, &state.filters, &state.maps) {
        (LabView::Words, ..) => lab::draw(canvas, area, app, snapshot),
        (LabView::Steps, Some(inspection), ..) => steps::draw(canvas, area, app, inspection),
        (LabView::Channels, Some(inspection), ..) => {
            channels::draw(canvas, area, app, snapshot, inspection)
        }
        (LabView::Filters, _, Some((sheet, cursor)), _) => {
            let inside = canvas.pane(area, &sheet.title, "");
            findings::body(canvas, inside, sheet, cursor);
        }
        (LabView::Map, .., Some(maps)) => word_map::draw(canvas, area, maps),
        _ => canvas.message(area, "Working…"),
    }
}

fn tabs(canvas: &mut Canvas, mut area: Rect, current: LabView) {
    let gap = u16::from(area.width >= 60);
    for view in LabView::ALL {
        let action = Action::ShowLab(view);
        let name = format!("{} {view:?}", keymap::key(action));
        let tab = match view == current {
            true => tinted(format!("‹{name}›"), canvas.theme.accent).bold(),
            false => canvas.faint(format!("{0}{name} ", " ".repeat(gap.into()))),
        };
        canvas.button(&mut area, tab.into(), Some(Click::Do(action)), gap);
    }
}
