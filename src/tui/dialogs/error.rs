//! The dialog that says what went wrong.

use crossterm::event::{Event, KeyCode};
use ratatui::layout::Rect;

use super::{Dialog, Flow, WIDTH, draw_keys};
use crate::tui::context::Context;
use crate::tui::input::is_enter;
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::text::wrapped;

/// An error, shown over everything until it is dismissed.
pub struct ErrorDialog {
    pub message: String,
}

impl Dialog for ErrorDialog {
    fn handle(&mut self, _: &mut Context, event: &Event) -> Flow {
        // Not any key closes it, since someone labelling fast must not miss that an edit was
        // refused.
        if is_enter(event) { Flow::Close } else { Flow::Stay }
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect, _: &Context) {
        let width = WIDTH.min(usize::from(area.width) - 4);
        let mut area = canvas.dialog(
            area,
            (width, wrapped(&self.message, width).len() + 2),
            "That did not work",
            "",
        );
        draw_keys(canvas, &mut area, &[("Enter", "close", KeyCode::Enter)]);
        canvas.paragraph(&mut area, &self.message, canvas.theme.warning);
    }
}
