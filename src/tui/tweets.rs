//! The Tweets screen's state: the filter, the list, the tweet being read, and labelling.

use crossterm::event::{Event, KeyCode};
use tui_input::Input;

use super::app::App;
use super::cursor::Cursor;
use super::keymap::{self, Move, Screen};
use super::picker::{list_movement, type_into};
use super::reading::Analysis;
use crate::analysis::Query;
use crate::annotation::{self, Action, Seen};
use crate::corpus::Label;

#[derive(Default)]
pub struct Tweets {
    pub filter: Input,
    pub is_typing: bool,
    /// The last filter that made sense, and what is wrong with the present one.
    pub query: Query,
    pub mistake: Option<String>,
    /// Whether `rows` has yet to follow the query.
    pub is_stale: bool,
    /// The dataset's rows in the list, in order.
    pub rows: Vec<usize>,
    pub cursor: Cursor,
    pub analysis: Option<Analysis>,
    /// The place of the chosen word or expression among the tweet's phrases.
    pub phrase: Option<usize>,
    pub is_expanded: bool,
    /// The screen that going back returns to.
    came_from: Option<Screen>,
}

impl Tweets {
    pub fn row(&self) -> Option<usize> {
        self.rows.get(self.cursor.at).copied()
    }

    /// The analysis, if it is of the selected tweet.
    pub fn analysis(&self) -> Option<&Analysis> {
        self.analysis.as_ref().filter(|analysis| Some(analysis.row) == self.row())
    }

    /// The cursor stays with its tweet if that is still listed.
    pub fn replace_rows(&mut self, rows: Vec<usize>) {
        self.cursor.at = self.row().and_then(|row| rows.binary_search(&row).ok()).unwrap_or(0);
        (self.rows, self.is_stale) = (rows, false);
    }
}

impl App {
    pub fn move_in_tweets(&mut self, movement: Move) {
        if matches!(movement, Move::Left | Move::Right) {
            return self.step_through_phrases(movement);
        }
        self.tweets.cursor.step(movement, self.tweets.rows.len());
        self.explain();
    }

    pub fn select_tweet(&mut self, place: usize) {
        self.tweets.cursor.at = place.min(self.tweets.rows.len().saturating_sub(1));
        self.explain();
    }

    /// Undoes the last step inwards.
    pub fn back_out(&mut self) {
        let tweets = &mut self.tweets;
        if std::mem::take(&mut tweets.is_expanded) | tweets.phrase.take().is_some() {
            return;
        }
        self.screen = tweets.came_from.take().unwrap_or(self.screen);
        self.set_filter(String::new());
    }

    pub fn start_filter(&mut self) {
        let typed = self.tweets.filter.value().trim();
        self.tweets.filter =
            Input::new(if typed.is_empty() { String::new() } else { format!("{typed} ") });
        (self.screen, self.tweets.is_typing, self.tweets.is_expanded) =
            (Screen::Tweets, self.survey.is_some(), false);
    }

    pub fn type_filter(&mut self, event: &Event, code: Option<KeyCode>) {
        match (code, list_movement(event)) {
            (_, Some(movement)) => self.move_in_tweets(movement),
            (Some(KeyCode::Enter | KeyCode::Tab), _) => {
                self.tweets.is_typing = self.tweets.mistake.is_some()
            }
            (Some(KeyCode::Esc), _) => {
                (self.tweets.is_typing, self.tweets.came_from) = (false, None);
                self.set_filter(String::new());
            }
            _ if type_into(&mut self.tweets.filter, event) => self.apply_filter(),
            _ => {}
        }
    }

    /// Adds a word to the filter, or takes it out again.
    pub fn toggle_filter(&mut self, word: &str) {
        let mut words: Vec<&str> = self.tweets.filter.value().split_whitespace().collect();
        if words.extract_if(.., |other| *other == word).count() == 0 {
            words.push(word);
        }
        self.set_filter(words.join(" "));
        self.screen = Screen::Tweets;
    }

    /// Lists the tweets behind something on another screen, from the top.
    pub fn list_tweets(&mut self, filter: String) {
        self.tweets = Tweets { came_from: Some(self.screen), ..Tweets::default() };
        self.screen = Screen::Tweets;
        self.set_filter(filter);
    }

    fn set_filter(&mut self, filter: String) {
        self.tweets.filter = Input::new(filter);
        self.apply_filter();
    }

    fn apply_filter(&mut self) {
        let Some(subject) = &self.subject else { return };
        match Query::parse(self.tweets.filter.value(), subject.labels()) {
            Ok(query) => {
                (self.tweets.query, self.tweets.mistake) = (query, None);
                self.refilter();
            }
            Err(error) => self.tweets.mistake = Some(error.to_string()),
        }
    }

    pub fn label(&mut self, label: Label) {
        let (Some(survey), Some(row), Screen::Tweets) =
            (&self.survey, self.tweets.row(), self.screen)
        else {
            return self.tell("Select a tweet on the Tweets screen to label it.");
        };
        let (subject, labels) = (&survey.subject, survey.subject.labels());
        if usize::from(label) >= labels.count() {
            return self.tell(format!("There are only {} labels: {labels}.", labels.count()));
        }
        let name = |label: Label| labels.name(label).to_owned();
        let seen = Seen {
            gold: survey.corrected.labels[row].map(name),
            prediction: subject
                .outcome
                .as_ref()
                .map(|outcome| name(outcome.predictions.labels()[row])),
            model: subject.outcome.as_ref().map(|_| subject.model.name.clone()),
        };
        let notice = match (&seen.gold, name(label)) {
            (Some(old), new) if *old == new => format!("Saved: {new}, confirmed."),
            (Some(old), new) => format!("Saved: {old} → {new}."),
            (None, new) => format!("Saved: {new}."),
        };
        let (dataset, tweet, label) =
            (subject.dataset.info.name.clone(), subject.dataset.data.key(row), name(label));
        self.scribe.edit(
            move |annotations| annotations.label(&dataset, tweet, &label, seen).map(Some),
            move |app, _| {
                app.tell(format!("{notice} {} undoes it.", keymap::key(keymap::Action::Undo)))
            },
        );
        self.after_edit();
    }

    pub fn retrace(&mut self, action: Action) {
        let (verb, done) =
            if action == Action::Undo { ("undo", "Undone") } else { ("redo", "Redone") };
        let report = move |app: &mut App, event: Option<annotation::Event>| {
            let Some(event) = event else {
                return app.tell(format!("There is nothing to {verb}."));
            };
            let listed = |survey: &super::loading::Survey| {
                app.tweets
                    .rows
                    .iter()
                    .position(|&row| survey.subject.dataset.data.key(row) == event.tweet)
            };
            let place = app.survey.as_ref().and_then(listed);
            let which = if place.is_some() {
                "this tweet".into()
            } else {
                format!("a tweet in {}", event.dataset)
            };
            let label =
                event.label.map_or("as imported".into(), |label| format!("labelled {label}"));
            app.tell(format!("{done}: {which} is {label} again."));
            if let Some(place) = place {
                app.select_tweet(place);
            }
        };
        self.scribe.edit(move |annotations| annotations.retrace(action), report);
        self.after_edit();
    }

    fn after_edit(&mut self) {
        self.resurvey();
        self.compare();
    }
}
