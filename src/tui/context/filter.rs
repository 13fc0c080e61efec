//! The filter that several screens share, and the way back from a drill-down.

use crossterm::event::{Event, KeyCode};
use tui_input::Input;

use super::Context;
use super::requests::Change;
use crate::analysis::query::{Completions, QueryError, both};
use crate::analysis::{Gold, Order};
use crate::tui::input::action::Action;
use crate::tui::input::{key_code, list_movement, type_into};
use crate::tui::screens::ScreenId;

/// Which tweets are listed, in what order and by which gold, with the state of the filter bar.
pub struct Filter {
    pub input: Input,
    pub is_typing: bool,
    /// What is wrong with the typed query. Meanwhile the last one that made sense stays in force.
    pub query_error: Option<QueryError>,
    pub completions: Completions,
    /// Whether the list has yet to follow the filter.
    pub is_stale: bool,
    pub order: Order,
    /// The labels that the filter and the scores count as right.
    pub gold: Gold,
    /// The screens that were drilled down from, each with the filter that it had.
    trail: Vec<(ScreenId, String)>,
}

impl Default for Filter {
    fn default() -> Self {
        Self {
            input: Input::default(),
            is_typing: false,
            query_error: None,
            completions: Completions::default(),
            is_stale: false,
            order: Order::default(),
            gold: Gold::Corrected,
            trail: Vec::new(),
        }
    }
}

impl Filter {
    /// Clears all but the choice of gold, which is not about any one dataset.
    pub fn reset(&mut self) {
        *self = Self { gold: self.gold, ..Self::default() };
    }
}

impl Context {
    /// Gives the keyboard to the filter bar.
    pub fn start_filter(&mut self) {
        let typed = self.filter.input.value().trim();
        self.filter.input =
            Input::new(if typed.is_empty() { String::new() } else { format!("{typed} ") });
        self.filter.is_typing = self.snapshot.is_some();
        self.filter.completions = Completions::default();
    }

    pub fn type_filter(&mut self, event: &Event) {
        let filter = &mut self.filter;
        match (key_code(event), list_movement(event)) {
            (_, Some(movement)) => self.act(Action::Move(movement)),
            (Some(KeyCode::Tab), _) if !filter.completions.choices.is_empty() => {
                self.complete_filter(0)
            }
            (Some(KeyCode::Enter | KeyCode::Tab), _) => {
                filter.is_typing = filter.query_error.is_some() && !filter.is_stale
            }
            (Some(KeyCode::Esc), _) => {
                filter.is_typing = false;
                filter.trail.clear();
                self.set_filter(String::new());
            }
            _ if type_into(&mut filter.input, event) => {
                filter.completions = Completions::default();
                self.refilter();
            }
            _ => {}
        }
    }

    pub fn complete_filter(&mut self, place: usize) {
        let Completions { start, choices } = std::mem::take(&mut self.filter.completions);
        if let Some((kept, choice)) = self.filter.input.value().get(..start).zip(choices.get(place))
        {
            let gap = if choice.ends_with([':', '<', '>']) { "" } else { " " };
            self.set_filter(format!("{kept}{choice}{gap}"));
            self.filter.is_typing = true;
        }
    }

    pub fn set_filter(&mut self, filter: String) {
        self.filter.input = Input::new(filter);
        self.filter.query_error = None;
        self.refilter();
    }

    /// Adds a word to the filter, or takes it off the end again.
    pub fn toggle_filter(&mut self, word: &str) {
        let typed = self.filter.input.value().trim();
        let without =
            typed.strip_suffix(word).filter(|rest| rest.is_empty() || rest.ends_with(' '));
        self.set_filter(without.map_or_else(|| both(typed, word), |rest| rest.trim_end().into()));
    }

    /// Lists the tweets behind something on another screen, from the top.
    pub fn list_tweets(&mut self, filter: String) {
        self.drill_down(filter, None);
    }

    /// Lists every tweet, with the cursor on one.
    pub fn go_to_tweet(&mut self, row: usize) {
        self.drill_down(String::new(), Some(row));
    }

    fn drill_down(&mut self, filter: String, row: Option<usize>) {
        self.filter.trail.push((self.screen, self.filter.input.value().into()));
        self.announce(Change::DrilledDown(row));
        self.screen = ScreenId::Tweets;
        self.set_filter(filter);
    }

    /// Undoes the last drill-down, or else clears the filter, or else goes to the list of tweets.
    pub fn back_out(&mut self) {
        let has_filter = !self.filter.input.value().is_empty();
        let fallback = if has_filter { self.screen } else { ScreenId::Tweets };
        let (screen, filter) = self.filter.trail.pop().unwrap_or((fallback, String::new()));
        self.screen = screen;
        self.set_filter(filter);
    }

    pub fn switch_gold(&mut self) {
        self.filter.gold =
            if self.filter.gold == Gold::Original { Gold::Corrected } else { Gold::Original };
        self.tell(format!(
            "The filter and the findings now use the {} gold.",
            self.filter.gold.name()
        ));
        self.refilter();
    }
}
