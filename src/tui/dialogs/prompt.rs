//! The dialog that asks for a line of text.

use anyhow::Result;
use crossterm::event::{Event, KeyCode};
use ratatui::layout::Rect;
use tui_input::Input;

use super::{Dialog, Flow, WIDTH, draw_keys};
use crate::base::display::inert;
use crate::tui::advice::describe;
use crate::tui::context::Context;
use crate::tui::input::{is_enter, type_into};
use crate::tui::widgets::canvas::{Canvas, take_top};
use crate::tui::widgets::text::tinted;

type Answer = Box<dyn Fn(&mut Context, &str) -> Result<()>>;

/// A question with a line to type the answer in.
struct Prompt {
    title: String,
    hint: String,
    input: Input,
    /// Why the last answer would not do.
    refusal: Option<String>,
    answer: Answer,
}

impl Context {
    /// Asks for a line of text. If `answer` fails, the dialog stays open and says why.
    pub fn ask(
        &mut self,
        title: &str,
        hint: &str,
        start: &str,
        answer: impl Fn(&mut Self, &str) -> Result<()> + 'static,
    ) {
        self.open_dialog(Prompt {
            title: title.into(),
            hint: hint.into(),
            input: Input::new(inert(start).into()),
            refusal: None,
            answer: Box::new(answer),
        });
    }
}

impl Dialog for Prompt {
    fn handle(&mut self, context: &mut Context, event: &Event) -> Flow {
        self.refusal = None;
        if !is_enter(event) {
            type_into(&mut self.input, event);
            return Flow::Stay;
        }
        match (self.answer)(context, self.input.value().trim()) {
            Ok(()) => Flow::Close,
            Err(error) => {
                self.refusal = Some(describe(&error));
                Flow::Stay
            }
        }
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect, _: &Context) {
        let mut area = canvas.dialog(area, (WIDTH, 6), &self.title, "");
        draw_keys(
            canvas,
            &mut area,
            &[("Enter", "done", KeyCode::Enter), ("Esc", "close", KeyCode::Esc)],
        );
        canvas.input(&mut area, tinted("› ", canvas.theme.accent), &self.input);
        take_top(&mut area, 1);
        match &self.refusal {
            Some(refusal) => canvas.paragraph(
                &mut area,
                &format!("That will not do: {refusal}."),
                canvas.theme.warning,
            ),
            None => canvas.paragraph(&mut area, &self.hint, canvas.theme.faint),
        }
    }
}
