//! The dialog that shows a table, and may ask whether to go on.

use crossterm::event::{Event, KeyCode};
use ratatui::layout::Rect;

use super::picker::Choice;
use super::{Dialog, Flow, draw_keys};
use crate::report::ReportTable;
use crate::tui::context::Context;
use crate::tui::input::action::Action;
use crate::tui::input::cursor::Cursor;
use crate::tui::input::{Click, is_enter, keymap};
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::table;
use crate::tui::widgets::text::wrapped;

/// A table with its note, over the screen.
pub struct Notice {
    table: ReportTable,
    cursor: Cursor,
    /// What Enter is said to do and does, if it does more than close.
    confirm: Option<(&'static str, Choice)>,
}

impl Notice {
    pub fn new(table: ReportTable, confirm: Option<(&'static str, Choice)>) -> Self {
        Self { table, cursor: Cursor::default(), confirm }
    }
}

impl Dialog for Notice {
    fn handle(&mut self, context: &mut Context, event: &Event) -> Flow {
        if let Some(Action::Move(movement)) = event.as_key_event().and_then(keymap::action) {
            self.cursor.step(movement, self.table.rows.len());
        } else if is_enter(event) {
            if let Some((_, choice)) = self.confirm.take() {
                choice(context);
            }
            return Flow::Close;
        }
        Flow::Stay
    }

    fn click(&mut self, _: &mut Context, click: Click) -> Flow {
        if let Click::Row(row) = click {
            self.cursor.at = row;
        }
        Flow::Stay
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect, _: &Context) {
        let Self { table, cursor, confirm } = self;
        let width = usize::from(area.width - 6).min(100);
        let rows = if table.rows.is_empty() { 0 } else { (table.rows.len() + 6).max(13) };
        let mut area = canvas.dialog(
            area,
            (width, wrapped(&table.note, width).len() + rows + 2),
            &table.title,
            "",
        );
        match confirm {
            Some((what, _)) => draw_keys(
                canvas,
                &mut area,
                &[("Enter", what, KeyCode::Enter), ("Esc", "cancel", KeyCode::Esc)],
            ),
            None => draw_keys(canvas, &mut area, &[("Enter", "close", KeyCode::Enter)]),
        }
        table::draw(canvas, area, table, cursor);
    }
}
