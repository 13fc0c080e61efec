//! What lies over a screen and takes the keyboard: pickers, prompts, notices, errors and editors.

pub mod columns;
pub mod error;
pub mod file_prompt;
pub mod fix;
pub mod help;
pub mod notice;
pub mod picker;
pub mod prompt;
mod questions;
pub mod remedies;
#[cfg(test)]
mod tests;
pub mod theme_picker;
pub mod train;
pub mod what_if;

use std::any::Any;

use crossterm::event::{Event, KeyCode};
use ratatui::layout::Rect;

use super::context::Context;
use super::input::{Click, key_code};
use super::runtime::queries::Query;
use super::style::theme::Theme;
use super::widgets::canvas::Canvas;
use error::ErrorDialog;

/// The width of an ordinary dialog's inside.
const WIDTH: usize = 68;

/// Reads what a dialog is to show. They all share this one slot, so the last one asked for opens.
pub const PREPARE: Query = Query::variable("prepare a dialog").outliving_data();

/// Whether a dialog stays open after an event.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Stay,
    Close,
}

/// Something that lies over the screen and takes every key until it closes.
pub trait Dialog: Any {
    /// Handles a key or a paste. Esc never arrives here, since it closes any dialog.
    fn handle(&mut self, context: &mut Context, event: &Event) -> Flow;

    fn click(&mut self, _context: &mut Context, _click: Click) -> Flow {
        Flow::Stay
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect, context: &Context);

    /// Draws its own keys in the footer, and says whether they replace the screen's.
    fn draw_footer(&self, _canvas: &mut Canvas, _area: Rect, _context: &Context) -> bool {
        false
    }

    /// Returns a theme that the whole frame is drawn in for now.
    fn previewed_theme(&self) -> Option<&Theme> {
        None
    }
}

/// The open dialogs, lowest first. Only the top one is drawn and takes input.
#[derive(Default)]
pub struct DialogStack(Vec<Box<dyn Dialog>>);

impl DialogStack {
    /// Opens a dialog in place of any other, though under an error that has yet to be dismissed.
    pub fn open(&mut self, dialog: Box<dyn Dialog>) {
        self.close_all_but_errors();
        self.0.insert(0, dialog);
    }

    /// Shows an error on top. An earlier one that has not been dismissed stays in its text.
    pub fn show_error(&mut self, message: String) {
        let message = match self.take_error() {
            Some(earlier) if earlier.contains(&message) => earlier,
            Some(earlier) => format!("{earlier}. Also: {message}"),
            None => message,
        };
        self.0.push(Box::new(ErrorDialog { message }));
    }

    /// Closes the error, if one is showing, and returns its text.
    pub fn take_error(&mut self) -> Option<String> {
        let message = as_error(self.0.last()?.as_ref())?.message.clone();
        self.0.pop();
        Some(message)
    }

    pub fn close_all_but_errors(&mut self) {
        self.0.retain(|dialog| as_error(dialog.as_ref()).is_some());
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_error(&self) -> bool {
        self.iter().any(|dialog| as_error(dialog).is_some())
    }

    /// Says whether nothing is open, apart from any error.
    pub fn has_only_errors(&self) -> bool {
        self.iter().all(|dialog| as_error(dialog).is_some())
    }

    pub fn iter(&self) -> impl Iterator<Item = &dyn Dialog> {
        self.0.iter().map(Box::as_ref)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut dyn Dialog> {
        self.0.iter_mut().map(Box::as_mut)
    }

    pub fn handle(&mut self, context: &mut Context, event: &Event) {
        let Some(top) = self.0.last_mut() else { return };
        if key_code(event) == Some(KeyCode::Esc) || top.handle(context, event) == Flow::Close {
            self.0.pop();
        }
    }

    pub fn click(&mut self, context: &mut Context, click: Click) {
        self.0.pop_if(|top| top.click(context, click) == Flow::Close);
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect, context: &Context) {
        if let Some(top) = self.0.last() {
            top.draw(canvas, area, context);
        }
    }

    pub fn previewed_theme(&self) -> Option<&Theme> {
        self.iter().find_map(Dialog::previewed_theme)
    }
}

fn as_error(dialog: &dyn Dialog) -> Option<&ErrorDialog> {
    (dialog as &dyn Any).downcast_ref()
}

/// Puts a dialog's keys on its last row, and takes that and the one above it off `area`.
fn draw_keys(canvas: &mut Canvas, area: &mut Rect, keys: &[(&'static str, &str, KeyCode)]) {
    let last = Rect { y: area.bottom().saturating_sub(1), height: 1, ..*area };
    canvas.hints(last, keys.iter().map(|&(key, what, code)| (key, what.into(), Click::Key(code))));
    area.height = area.height.saturating_sub(2);
}
