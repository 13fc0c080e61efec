//! The filter bar, which the Tweets, Matrix and Slices screens share, and the way back from a drill-down.

use crossterm::event::{Event, KeyCode};
use tui_input::Input;

use super::app::App;
use super::keymap::Screen;
use super::picker::{list_movement, type_into};
use super::tweets::Tweets;
use crate::analysis::query::{Completions, QueryError, both};

#[derive(Default)]
pub struct Filter {
    pub input: Input,
    pub is_typing: bool,
    /// While there is one, the last filter that made sense stays in force.
    pub query_error: Option<QueryError>,
    pub completions: Completions,
    /// Whether the list has yet to follow it.
    pub is_stale: bool,
    /// The screens that were drilled down from, each with the filter that it had.
    trail: Vec<(Screen, String)>,
}

impl App {
    pub fn start_filter(&mut self) {
        if self.is_experimenting() {
            return self.start_experiment_text();
        }
        if self.screen == Screen::Lab {
            return self.start_word();
        }
        let typed = self.filter.input.value().trim();
        self.filter.input =
            Input::new(if typed.is_empty() { String::new() } else { format!("{typed} ") });
        (self.filter.is_typing, self.filter.completions) =
            (self.snapshot.is_some(), Completions::default());
        self.close_tweet();
        if matches!(self.screen, Screen::Models | Screen::Review) {
            self.screen = Screen::Tweets;
        }
    }

    pub fn type_filter(&mut self, event: &Event, code: Option<KeyCode>) {
        let filter = &mut self.filter;
        match (code, list_movement(event)) {
            (_, Some(movement)) => self.step(movement),
            (Some(KeyCode::Tab), _) if !filter.completions.choices.is_empty() => self.complete(0),
            (Some(KeyCode::Enter | KeyCode::Tab), _) => {
                filter.is_typing = filter.query_error.is_some() && !filter.is_stale
            }
            (Some(KeyCode::Esc), _) => {
                (filter.is_typing, filter.trail) = (false, Vec::new());
                self.set_filter(String::new());
            }
            _ if type_into(&mut filter.input, event) => {
                filter.completions = Completions::default();
                self.refilter();
            }
            _ => {}
        }
    }

    pub fn complete(&mut self, place: usize) {
        let Completions { start, choices } = std::mem::take(&mut self.filter.completions);
        if let Some((kept, choice)) = self.filter.input.value().get(..start).zip(choices.get(place))
        {
            let gap = if choice.ends_with([':', '<', '>']) { "" } else { " " };
            self.set_filter(format!("{kept}{choice}{gap}"));
            self.filter.is_typing = true;
        }
    }

    pub fn set_filter(&mut self, filter: String) {
        (self.filter.input, self.filter.query_error) = (Input::new(filter), None);
        self.refilter();
    }

    /// Adds a word to the filter, or takes it off the end again.
    pub fn toggle_filter(&mut self, word: &str) {
        let typed = self.filter.input.value().trim();
        let without =
            typed.strip_suffix(word).filter(|rest| rest.is_empty() || rest.ends_with(' '));
        self.set_filter(without.map_or_else(|| both(typed, word), |rest| rest.trim_end().into()));
        self.screen = Screen::Tweets;
    }

    /// Lists the tweets behind something on another screen, from the top.
    pub fn list_tweets(&mut self, filter: String) {
        self.filter.trail.push((self.screen, self.filter.input.value().into()));
        self.tweets = Tweets { order: self.tweets.order.clone(), ..Tweets::default() };
        self.screen = Screen::Tweets;
        self.set_filter(filter);
    }

    /// Undoes the last step inwards.
    pub fn back_out(&mut self) {
        let has_closed = match self.screen {
            Screen::Tweets => self.close_tweet(),
            Screen::Slices => self.findings.inner.take().is_some(),
            Screen::Matrix => false,
            Screen::Review if self.review.mark.is_some() => return self.leave_queue(),
            Screen::Review | Screen::Models | Screen::Lab => return self.show(Screen::Tweets),
        };
        if has_closed {
            return;
        }
        let (screen, filter) = self.filter.trail.pop().unwrap_or(match self.filter.input.value() {
            "" => (Screen::Tweets, String::new()),
            _ => (self.screen, String::new()),
        });
        self.screen = screen;
        self.set_filter(filter);
    }
}
