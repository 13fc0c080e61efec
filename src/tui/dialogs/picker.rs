//! A list to choose from, narrowed by fuzzy typing.

use std::any::Any;

use crossterm::event::{Event, KeyCode};
use ratatui::layout::Rect;
use tui_input::Input;

use super::{Dialog, Flow, WIDTH, draw_keys};
use crate::analysis::fuzzy;
use crate::base::display::wrapped;
use crate::tui::context::Context;
use crate::tui::input::action::Action;
use crate::tui::input::cursor::Cursor;
use crate::tui::input::{Click, is_enter, list_movement, type_into};
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::text::{fitted, plain, tinted, widest};

/// A longer reason is cut, so that the items stay in sight.
const MAX_REASON_LINES: usize = 7;

/// What choosing an item does.
pub type Choice = Box<dyn FnOnce(&mut Context)>;

/// Makes an item of text that is in no other item.
type NewItem = Box<dyn Fn(&str) -> Item>;

/// One row of a picker.
pub struct Item {
    name: String,
    detail: String,
    choice: Choice,
}

pub fn item(name: impl Into<String>, detail: impl Into<String>, choice: Choice) -> Item {
    Item { name: name.into(), detail: detail.into(), choice }
}

pub fn run(choice: impl FnOnce(&mut Context) + 'static) -> Choice {
    Box::new(choice)
}

/// Makes a choice that works on one screen.
pub fn run_on<S: Any>(choice: impl FnOnce(&mut S, &mut Context) + 'static) -> Choice {
    run(|context| context.update(choice))
}

/// Makes a choice that does what an action's key does.
pub fn perform(action: Action) -> Choice {
    run(move |context| context.act(action))
}

/// Makes a choice that only closes the dialog.
pub fn nothing() -> Choice {
    run(|_| {})
}

impl Context {
    /// Opens a picker, with its cursor on the item named `current`.
    pub fn offer(&mut self, title: &str, items: Vec<Item>, current: &str) {
        self.open_dialog(Picker::new(title, items).starting_at(current));
    }

    /// Opens a picker that also offers whatever else is typed.
    pub fn offer_or_create(
        &mut self,
        title: &str,
        items: Vec<Item>,
        create: impl Fn(&str) -> Item + 'static,
    ) {
        let create = Some((Box::new(create) as NewItem, items.len()));
        self.open_dialog(Picker { create, ..Picker::new(title, items) });
    }
}

/// A dialog that lists items, and runs the choice of the one that is chosen.
pub struct Picker {
    title: String,
    /// Why the user is being asked, if the title does not say.
    reason: String,
    input: Input,
    items: Vec<Item>,
    /// Places in `items`, best match first.
    matches: Vec<usize>,
    cursor: Cursor,
    /// Makes an item of what is typed, and how many there are without it.
    create: Option<(NewItem, usize)>,
}

impl Picker {
    pub fn new(title: impl Into<String>, items: Vec<Item>) -> Self {
        let matches = (0..items.len()).collect();
        Self {
            title: title.into(),
            reason: String::new(),
            input: Input::default(),
            items,
            matches,
            cursor: Cursor::default(),
            create: None,
        }
    }

    pub fn because(self, reason: String) -> Self {
        Self { reason, ..self }
    }

    pub fn starting_at(mut self, name: &str) -> Self {
        self.cursor.at = self.items.iter().position(|item| item.name == name).unwrap_or(0);
        self
    }

    pub fn selected_name(&self) -> Option<&str> {
        self.matches.get(self.cursor.at).map(|&place| self.items[place].name.as_str())
    }

    fn choose(&mut self, context: &mut Context) -> Flow {
        let Some(&place) = self.matches.get(self.cursor.at) else { return Flow::Stay };
        let choice = std::mem::replace(&mut self.items[place].choice, nothing());
        choice(context);
        Flow::Close
    }

    fn move_or_type(&mut self, event: &Event) {
        if let Some(movement) = list_movement(event) {
            self.cursor.step(movement, self.matches.len());
        } else if type_into(&mut self.input, event) {
            self.items.truncate(self.create.as_ref().map_or(usize::MAX, |(_, given)| *given));
            self.matches =
                fuzzy::rank(self.input.value(), self.items.iter().map(|item| item.name.as_str()));
            self.cursor.at = 0;
            let typed = self.input.value().trim();
            let is_new = !typed.is_empty() && self.items.iter().all(|item| item.name != typed);
            if let Some((create, given)) = self.create.as_ref().filter(|_| is_new) {
                // Unless it begins a name, it is more likely new than a loose match for one.
                let begins = self
                    .matches
                    .first()
                    .is_some_and(|&best| self.items[best].name.contains(&typed.to_lowercase()));
                self.matches.insert(if begins { self.matches.len() } else { 0 }, *given);
                self.items.push(create(typed));
            }
        }
    }
}

impl Dialog for Picker {
    fn handle(&mut self, context: &mut Context, event: &Event) -> Flow {
        if is_enter(event) {
            return self.choose(context);
        }
        self.move_or_type(event);
        Flow::Stay
    }

    fn click(&mut self, context: &mut Context, click: Click) -> Flow {
        let Click::Row(row) = click else { return Flow::Stay };
        self.cursor.at = row;
        self.choose(context)
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect, _: &Context) {
        let name_width = widest(self.items.iter().map(|item| &item.name)).min(36) + 2;
        let details = widest(self.items.iter().map(|item| &item.detail));
        let width = (2 + name_width + details).max(widest([&self.reason])).clamp(48, WIDTH);
        let mut reason = wrapped(&self.reason, width.min(usize::from(area.width) - 4));
        reason.retain(|line| !line.is_empty());
        reason.truncate(MAX_REASON_LINES);
        let (rows, note) = self
            .create
            .as_ref()
            .map_or((self.items.len(), "type to search"), |(_, given)| (given + 1, "type a name"));
        let mut area = canvas.dialog(area, (width, reason.len() + rows + 3), &self.title, note);
        draw_keys(
            canvas,
            &mut area,
            &[("Enter", "choose", KeyCode::Enter), ("Esc", "close", KeyCode::Esc)],
        );
        for line in reason {
            canvas.line(&mut area, tinted(line, canvas.theme.warning));
        }
        canvas.input(&mut area, tinted("› ", canvas.theme.accent), &self.input);
        if self.matches.is_empty() && self.create.is_none() {
            canvas.line(&mut area, canvas.faint("  Nothing matches."));
        }
        for place in self.cursor.window(area.height, self.matches.len()) {
            let item = &self.items[self.matches[place]];
            canvas.row(
                &mut area,
                place,
                place == self.cursor.at,
                [plain(fitted(&item.name, name_width - 2) + "  "), canvas.faint(&item.detail)],
            );
        }
    }
}
