//! A list to choose from, narrowed by fuzzy typing.

use crossterm::event::{Event, KeyCode};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::cursor::Cursor;
use super::keymap::Move;
use super::menus::Choice;
use crate::analysis::fuzzy;
use crate::base::display::inert;

pub struct Item {
    pub name: String,
    pub detail: String,
    pub choice: Choice,
}

pub struct Picker {
    pub title: String,
    pub input: Input,
    pub items: Vec<Item>,
    /// Places in `items`, best match first.
    pub matches: Vec<usize>,
    pub cursor: Cursor,
    /// Makes an item of what is typed, and how many there are without it.
    pub invent: Option<(Invent, usize)>,
}

pub type Invent = Box<dyn Fn(&str) -> Item>;

impl Picker {
    pub fn new(title: impl Into<String>, items: Vec<Item>) -> Self {
        let matches = (0..items.len()).collect();
        Self {
            title: title.into(),
            input: Input::default(),
            items,
            matches,
            cursor: Cursor::default(),
            invent: None,
        }
    }

    pub fn starting_at(mut self, name: &str) -> Self {
        self.cursor.at = self.items.iter().position(|item| item.name == name).unwrap_or(0);
        self
    }

    pub fn selected(&self) -> Option<&Item> {
        self.matches.get(self.cursor.at).map(|&place| &self.items[place])
    }

    pub fn handle(&mut self, event: &Event) {
        if let Some(movement) = list_movement(event) {
            self.cursor.step(movement, self.matches.len());
        } else if type_into(&mut self.input, event) {
            self.items.truncate(self.invent.as_ref().map_or(usize::MAX, |(_, given)| *given));
            self.matches =
                fuzzy::rank(self.input.value(), self.items.iter().map(|item| item.name.as_str()));
            self.cursor.at = 0;
            let typed = self.input.value().trim();
            let is_new = !typed.is_empty() && self.items.iter().all(|item| item.name != typed);
            if let Some((invent, given)) = self.invent.as_ref().filter(|_| is_new) {
                // Unless it begins a name, it is more likely new than a loose match for one.
                let begins = self
                    .matches
                    .first()
                    .is_some_and(|&best| self.items[best].name.contains(&typed.to_lowercase()));
                self.matches.insert(if begins { self.matches.len() } else { 0 }, *given);
                self.items.push(invent(typed));
            }
        }
    }
}

/// The movement that an event means while letters are being typed.
pub fn list_movement(event: &Event) -> Option<Move> {
    match event.as_key_event()?.code {
        KeyCode::Up => Some(Move::Up),
        KeyCode::Down => Some(Move::Down),
        KeyCode::PageUp => Some(Move::PageUp),
        KeyCode::PageDown => Some(Move::PageDown),
        _ => None,
    }
}

/// Applies a key or a paste to a line of text, and says whether the text changed.
pub fn type_into(input: &mut Input, event: &Event) -> bool {
    let Event::Paste(text) = event else {
        return input.handle_event(event).is_some_and(|change| change.value);
    };
    let pasted = inert(text.trim());
    let before: String = input.value().chars().take(input.cursor()).collect();
    let whole = format!("{before}{pasted}{}", &input.value()[before.len()..]);
    *input = Input::new(whole).with_cursor(input.cursor() + pasted.chars().count());
    true
}
