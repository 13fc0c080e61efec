//! Two small dialogs: one asks for a line of text, and one shows a table.

use anyhow::Result;
use crossterm::event::Event;
use tui_input::Input;

use super::app::{App, Overlay};
use super::cursor::Cursor;
use super::menus::Choice;
use super::picker::type_into;
use crate::base::display::inert;
use crate::report::ReportTable;

type Answer = Box<dyn Fn(&mut App, &str) -> Result<()>>;

pub struct Prompt {
    pub title: String,
    pub hint: String,
    pub input: Input,
    /// Why the last answer would not do.
    pub refusal: Option<String>,
    answer: Answer,
}

pub struct Notice {
    pub sheet: ReportTable,
    pub cursor: Cursor,
    /// What Enter does, if it does more than close.
    pub confirm: Option<(&'static str, Choice)>,
}

impl Notice {
    pub fn new(sheet: ReportTable, confirm: Option<(&'static str, Choice)>) -> Self {
        Self { sheet, cursor: Cursor::default(), confirm }
    }
}

impl App {
    /// If `answer` fails, the dialog stays open and says why.
    pub fn ask(
        &mut self,
        title: &str,
        hint: &str,
        start: &str,
        answer: impl Fn(&mut App, &str) -> Result<()> + 'static,
    ) {
        let (title, hint, input) = (title.into(), hint.into(), Input::new(inert(start).into()));
        self.overlay = Some(Overlay::Prompt(Prompt {
            title,
            hint,
            input,
            refusal: None,
            answer: Box::new(answer),
        }));
    }

    /// Says whether the dialog is done with.
    pub fn edit_prompt(&mut self, prompt: &mut Prompt, event: &Event, confirms: bool) -> bool {
        let answered = confirms.then(|| (prompt.answer)(self, prompt.input.value().trim()));
        type_into(&mut prompt.input, event);
        prompt.refusal =
            answered.and_then(Result::err).map(|error| super::advice::describe(&error));
        confirms && prompt.refusal.is_none()
    }
}
