//! From keys and clicks to actions.

pub mod action;
pub mod cursor;
pub mod key_file;
pub mod keymap;

use crossterm::event::{Event, KeyCode, KeyModifiers};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use crate::base::display::inert;
use action::{Action, Move};

/// What a click on some part of the last frame means.
#[derive(Clone, Copy)]
pub enum Click {
    /// Performs an action.
    Do(Action),
    /// Acts as this key would.
    Key(KeyCode),
    /// A row of the list that has the cursor.
    Row(usize),
    /// A cell of a grid, by its row and column.
    Cell(usize, usize),
    /// A word or an expression of a tweet.
    Phrase(usize),
    /// One of a word's senses.
    Sense(usize),
    /// A heading, to sort by.
    Column(usize),
    /// One of the completions of the filter.
    Completion(usize),
    /// A word in a table of words, by its column and row.
    Word(usize, usize),
}

/// Says whether an event is Ctrl-c, which closes whatever is open, or else quits.
pub fn is_interrupt(event: &Event) -> bool {
    event
        .as_key_event()
        .is_some_and(|key| key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL)
}

/// Says whether an event is a key that would type a character.
pub fn is_character(event: &Event) -> bool {
    event.as_key_event().is_some_and(|key| {
        matches!(key.code, KeyCode::Char(_)) && key.modifiers != KeyModifiers::CONTROL
    })
}

/// Returns the key that was pressed, with Ctrl-c counting as Esc.
pub fn key_code(event: &Event) -> Option<KeyCode> {
    if is_interrupt(event) { Some(KeyCode::Esc) } else { event.as_key_event().map(|key| key.code) }
}

pub fn is_enter(event: &Event) -> bool {
    key_code(event) == Some(KeyCode::Enter)
}

/// Returns the movement that an event means while letters are being typed.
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
