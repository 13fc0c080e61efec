//! The help: every key, the signs, and how good the taggers are.

use crossterm::event::KeyCode;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;

use super::canvas::Canvas;
use super::text::{fitted, plain, tinted};
use crate::base::display::points;
use crate::text::TAGGERS;
use crate::text::eval::Score;
use crate::tui::app::Click;
use crate::tui::cursor::Cursor;
use crate::tui::keymap::GROUPS;

/// The sections in the left column, where there are two.
const LEFT: usize = 6;

const LEGEND: [(&str, &str); 8] = [
    ("≠", "the prediction is wrong"),
    ("✎ ✓ ?", "corrected, confirmed, disputed"),
    ("+pos", "the class a word pushes to"),
    ("└idiom┘", "a multi-word expression"),
    ("└─ ·· ─┘", "one with a gap"),
    ("=great", "the standard spelling"),
    ("¬╌╌╌", "a negation and its scope"),
    ("?", "a word new to the model"),
];

pub fn draw(canvas: &mut Canvas, area: Rect, cursor: &Cursor) {
    let theme = canvas.theme;
    let entry = |keys: &str, what: &str| {
        Line::from(vec![tinted(fitted(keys, 10), theme.accent), plain(what)])
    };
    let heading = |title: &str| Line::from(plain(title).bold());
    let mut sections: Vec<Vec<Line>> = Vec::new();
    for (title, _, commands) in GROUPS {
        let bound = commands.iter().filter(|command| !command.keys().is_empty());
        sections.push(
            [heading(title)]
                .into_iter()
                .chain(bound.map(|command| entry(&command.shown_keys(), command.description)))
                .collect(),
        );
    }
    sections.push(
        [heading("Signs")]
            .into_iter()
            .chain(LEGEND.map(|(sign, meaning)| entry(sign, meaning)))
            .collect(),
    );
    let accuracy = |score: &Score| {
        entry(&points(score.value), &format!("{}, {}", score.task.name(), score.task.measure()))
    };
    sections.push(
        [heading("Taggers, measured")]
            .into_iter()
            .chain(TAGGERS.scores.iter().map(accuracy))
            .collect(),
    );
    let split = if area.width >= 80 { LEFT } else { sections.len() };
    let columns: Vec<Vec<Line>> = [&sections[..split], &sections[split..]]
        .iter()
        .filter(|part| !part.is_empty())
        .map(|part| part.join(&Line::default()))
        .collect();
    let length = columns.iter().map(Vec::len).max().unwrap_or(0);
    let note =
        if length + 2 > area.height.into() { "↑ ↓ scroll · Esc closes" } else { "Esc closes" };
    let inside = canvas.dialog(area, (41 * columns.len(), length), "Help", note);
    canvas.clicks.push((area, Click::Key(KeyCode::Esc)));
    let window = cursor.window(inside.height, length);
    for (column, place) in columns.into_iter().zip(
        Layout::horizontal(
            [37, 40].map(Constraint::Fill).into_iter().take(1 + usize::from(split == LEFT)),
        )
        .split(inside)
        .iter(),
    ) {
        let mut place = *place;
        for line in column.into_iter().skip(window.start).take(window.len()) {
            canvas.line(&mut place, line);
        }
    }
}
