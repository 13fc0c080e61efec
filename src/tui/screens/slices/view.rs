//! Draws the tabs of the findings, and the table of the one that is shown.

use ratatui::layout::{Margin, Rect};
use ratatui::style::Stylize;

use super::Slices;
use crate::ops::findings::{self, FINDINGS, Finding};
use crate::report::Chart;
use crate::tui::context::Context;
use crate::tui::context::loading::INDEX;
use crate::tui::context::snapshot::ViewSnapshot;
use crate::tui::input::action::Action;
use crate::tui::input::{Click, keymap};
use crate::tui::screens::no_predictions;
use crate::tui::widgets::canvas::{Canvas, take_top};
use crate::tui::widgets::table;
use crate::tui::widgets::text::tinted;

pub fn draw(
    canvas: &mut Canvas,
    mut area: Rect,
    context: &Context,
    slices: &Slices,
    snapshot: &ViewSnapshot,
) {
    let finding = slices.finding();
    tabs(canvas, take_top(&mut area, 1).inner(Margin::new(1, 0)), slices.tab);
    let Some((table, cursor)) = slices.shown() else {
        let why = match &slices.table {
            Some(Err(_)) if !snapshot.eval.can_predict() && finding.name != findings::BEHAVIOUR => {
                no_predictions(context, &snapshot.eval)
            }
            Some(Err(why)) => format!("Nothing to show: {why}."),
            _ if context.runtime.queries.is_running(INDEX) => "Indexing the tweets…".into(),
            _ => "Working…".into(),
        };
        let inside = canvas.pane(area, finding.title, "");
        return canvas.message(inside, &why);
    };
    let gold =
        if snapshot.edits > 0 { format!("{} gold", snapshot.gold.name()) } else { String::new() };
    let legend = match table.chart {
        Some(Chart::Reliability) => "█ right  ┃ sure",
        Some(_) if finding.name != findings::BEHAVIOUR => "● rate  ┊ overall",
        _ => "",
    };
    let area = canvas.pane(area, &table.title, format!("{legend}  {gold}").trim());
    if table.rows.is_empty() {
        let next = match finding.name {
            findings::SAVED => {
                format!(" Filter the tweets, and press {}.", keymap::key(Action::SaveSlice))
            }
            findings::AGREEMENT | findings::TEAM => {
                let [review, team] = [Action::Queues, Action::Team].map(keymap::key);
                format!(" {review} starts labelling, and {team} shares the work out.")
            }
            _ => String::new(),
        };
        return canvas.message(area, &(table.note.clone() + &next));
    }
    table::draw(canvas, area, table, cursor);
}

/// Draws as many tabs as fit, scrolled so that the current one and the next are among them.
fn tabs(canvas: &mut Canvas, mut area: Rect, current: usize) {
    let fits = |&first: &usize| {
        let shown = FINDINGS.iter().take(current + 2).skip(first);
        shown.map(|finding| finding.title.len() + 2).sum::<usize>() < area.width.into()
    };
    let hidden = (0..FINDINGS.len()).find(fits).unwrap_or(0);
    for (place, Finding { name, title, .. }) in FINDINGS.iter().enumerate().skip(hidden) {
        let tab = if place == current {
            tinted(format!("‹{title}›"), canvas.theme.accent).bold()
        } else {
            canvas.faint(format!(" {title} "))
        };
        let click = Click::Do(Action::ShowFinding(name));
        if canvas.button(&mut area, tab.into(), Some(click), 0).is_none() {
            canvas.line(&mut area, canvas.faint(" …"));
            break;
        }
    }
}
