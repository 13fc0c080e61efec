//! A file's first rows, in which to choose its text, its label and its id.

use crossterm::event::{Event, KeyCode};
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};

use super::{Dialog, Flow};
use crate::base::io::preview::ColumnRole;
use crate::corpus::{NO_COLUMN, Preview, numbered_column};
use crate::ops::import::ImportOptions;
use crate::tui::commands::import::Opening;
use crate::tui::context::Context;
use crate::tui::input::action::{Action, Move};
use crate::tui::input::{Click, keymap};
use crate::tui::widgets::canvas::{Canvas, take_top};
use crate::tui::widgets::text::{fitted, plain, tinted, widest};

/// The keys that make a column the text, the label or the id.
const ROLE_KEYS: [char; 3] = ['t', 'l', 'i'];

const ROLES: [&str; 3] = ["text", "label", "id"];

/// The dialog that asks which columns of a file to read.
pub struct ColumnDialog {
    opening: Opening,
    preview: Preview,
    column: usize,
    question: String,
}

impl ColumnDialog {
    /// It opens on the column that is likeliest to have the `role`.
    pub fn new(opening: Opening, preview: Preview, role: ColumnRole, question: String) -> Self {
        let column = preview.chosen[role as usize].unwrap_or(0);
        Self { opening, preview, column, question }
    }
}

impl Dialog for ColumnDialog {
    fn handle(&mut self, context: &mut Context, event: &Event) -> Flow {
        let Some(key) = event.as_key_event() else { return Flow::Stay };
        let Preview { rows, has_header, chosen } = &mut self.preview;
        let count = rows[0].len();
        match (key.code, keymap::action(key)) {
            (KeyCode::Char(typed), _)
                if let Some(role) = ROLE_KEYS.iter().position(|key| *key == typed) =>
            {
                let had_it = chosen[role] == Some(self.column);
                *chosen = chosen.map(|column| column.filter(|&column| column != self.column));
                chosen[role] = (!had_it).then_some(self.column);
            }
            (KeyCode::Char('h'), _) => *has_header ^= true,
            (_, Some(Action::Move(Move::Left) | Action::PreviousScreen)) => {
                self.column = (self.column + count - 1) % count
            }
            (_, Some(Action::Move(Move::Right) | Action::NextScreen)) => {
                self.column = (self.column + 1) % count
            }
            (_, Some(Action::Enter)) if chosen[0].is_none() => {
                self.question = format!("Press {} on the column that has the tweets.", ROLE_KEYS[0])
            }
            (_, Some(Action::Enter)) => {
                let names =
                    chosen.map(|column| Some(column.map_or(NO_COLUMN.into(), numbered_column)));
                let reopen = self.opening.with(|ImportOptions { reading, .. }| {
                    [reading.text, reading.label, reading.id] = names;
                    reading.header = Some(*has_header);
                });
                reopen(context);
                return Flow::Close;
            }
            _ => {}
        }
        Flow::Stay
    }

    fn click(&mut self, _: &mut Context, click: Click) -> Flow {
        if let Click::Column(column) = click {
            self.column = column;
        }
        Flow::Stay
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect, _: &Context) {
        let theme = canvas.theme;
        let preview = &self.preview;
        let mut area = canvas.cover(area, "Choose the columns", "");
        canvas.paragraph(&mut area, &self.question, theme.text);
        take_top(&mut area, 1);
        let keys = Rect { y: area.bottom().saturating_sub(1), height: 1, ..area };
        let hints = [
            ("←→", "column", KeyCode::Right),
            ("t", ROLES[0], KeyCode::Char(ROLE_KEYS[0])),
            ("l", ROLES[1], KeyCode::Char(ROLE_KEYS[1])),
            ("i", ROLES[2], KeyCode::Char(ROLE_KEYS[2])),
            ("h", if preview.has_header { "no header" } else { "header" }, KeyCode::Char('h')),
            ("Enter", "open", KeyCode::Enter),
            ("Esc", "close", KeyCode::Esc),
        ];
        canvas.hints(keys, hints.map(|(key, what, code)| (key, what.into(), Click::Key(code))));
        area.height = area.height.saturating_sub(2);
        let count = preview.rows[0].len();
        let room = usize::from(area.width);
        let cells = |column: usize| {
            preview.rows.iter().map(move |row| row.get(column).map_or("", String::as_str))
        };
        let width = |column: usize| {
            widest(cells(column)).clamp(8, (room / count).max(24).min(room - 2)) + 2
        };
        let first = (0..=self.column)
            .find(|&first| (first..=self.column).map(width).sum::<usize>() <= room)
            .unwrap_or(self.column);
        for column in first..count {
            let own = area.width.min(width(column) as u16);
            let mut place = Rect { width: own.saturating_sub(1), ..area };
            area.x += own;
            area.width -= own;
            canvas.clicks.push((place, Click::Column(column)));
            let is_selected = column == self.column;
            if is_selected {
                canvas.frame.buffer_mut().set_style(place, Style::new().bg(theme.selection));
            }
            let role = preview
                .chosen
                .iter()
                .position(|chosen| *chosen == Some(column))
                .map(|role| ROLES[role].to_uppercase());
            canvas.line(
                &mut place,
                tinted(
                    format!("{}{}", if is_selected { "▼ " } else { "" }, role.unwrap_or_default()),
                    theme.accent,
                )
                .bold(),
            );
            let room = usize::from(place.width);
            canvas.line(
                &mut place,
                plain(fitted(&preview.heading(column), room)).bold().underlined(),
            );
            for cell in cells(column).skip(preview.has_header.into()).take(place.height.into()) {
                canvas.line(&mut place, plain(cell));
            }
        }
    }

    /// Leaves the footer empty, since the dialog shows its own keys.
    fn draw_footer(&self, _: &mut Canvas, _: Rect, _: &Context) -> bool {
        true
    }
}
