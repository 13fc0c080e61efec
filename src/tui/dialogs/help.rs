//! Two pages to read: the help, with every key and sign, and the guidelines.

use std::sync::Arc;

use crossterm::event::{Event, KeyCode};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;

use super::{Dialog, Flow};
use crate::base::display::points;
use crate::text::LanguagePack;
use crate::text::eval::Score;
use crate::tui::context::Context;
use crate::tui::input::Click;
use crate::tui::input::action::Action;
use crate::tui::input::cursor::Cursor;
use crate::tui::input::keymap::{self, GROUPS, Group};
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::guidelines;
use crate::tui::widgets::markdown::Block;
use crate::tui::widgets::text::{fitted, plain, tinted};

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

/// The help: every key, the signs, and how good the taggers are.
#[derive(Default)]
pub struct Help {
    cursor: Cursor,
}

/// The team's guidelines, filling the window.
pub struct Guidelines {
    blocks: Arc<Vec<Block>>,
    cursor: Cursor,
}

impl Guidelines {
    pub fn new(blocks: Arc<Vec<Block>>) -> Self {
        Self { blocks, cursor: Cursor::default() }
    }
}

impl Dialog for Guidelines {
    fn handle(&mut self, _: &mut Context, event: &Event) -> Flow {
        scroll_or_close(&mut self.cursor, event)
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect, _: &Context) {
        guidelines::draw_all(canvas, area, &self.blocks, &self.cursor);
    }
}

impl Dialog for Help {
    fn handle(&mut self, _: &mut Context, event: &Event) -> Flow {
        scroll_or_close(&mut self.cursor, event)
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect, _: &Context) {
        let theme = canvas.theme;
        let entry = |keys: &str, what: &str| {
            Line::from(vec![tinted(fitted(keys, 10), theme.accent), plain(what)])
        };
        let heading = |title: &str| Line::from(plain(title).bold());
        let mut sections: Vec<Vec<Line>> = Vec::new();
        for Group { title, commands, .. } in GROUPS.iter() {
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
                .chain(LanguagePack::built_in().taggers().scores.iter().map(accuracy))
                .collect(),
        );
        let split = if area.width >= 80 { LEFT } else { sections.len() };
        let columns: Vec<Vec<Line>> = [&sections[..split], &sections[split..]]
            .iter()
            .filter(|part| !part.is_empty())
            .map(|part| part.join(&Line::default()))
            .collect();
        let length = columns.iter().map(Vec::len).max().unwrap_or(0);
        let note = if length + 2 > area.height.into() {
            "↑ ↓ scroll · Esc closes"
        } else {
            "Esc closes"
        };
        let inside = canvas.dialog(area, (41 * columns.len(), length), "Help", note);
        canvas.clicks.push((area, Click::Key(KeyCode::Esc)));
        let window = self.cursor.window(inside.height, length);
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
}

fn scroll_or_close(cursor: &mut Cursor, event: &Event) -> Flow {
    let Some(Action::Move(movement)) = event.as_key_event().and_then(keymap::action) else {
        return Flow::Close;
    };
    cursor.scroll(movement);
    Flow::Stay
}
