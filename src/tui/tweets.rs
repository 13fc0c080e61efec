//! The Tweets screen's state: the filter, the list, the tweet being read, and labelling.

use std::ops::Range;
use std::sync::Arc;

use crossterm::event::{Event, KeyCode};
use tui_input::Input;

use super::app::App;
use super::cursor::Cursor;
use super::jobs::Job;
use super::keymap::{self, Move, Screen};
use super::picker::{list_movement, type_into};
use crate::analysis::Query;
use crate::annotation::{self, Action, Seen};
use crate::base::progress::Progress;
use crate::corpus::Label;
use crate::model::Explanation;
use crate::workspace::NamedModel;

const NEIGHBOURS: usize = 5;

/// No screen shows the senses of more phrases than this at once.
const PHRASES_WITH_NEIGHBOURS: usize = 100;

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
    came_from_matrix: bool,
}

/// One tweet as one model read it.
pub struct Analysis {
    pub row: usize,
    pub model: Arc<NamedModel>,
    pub explanation: Explanation,
    pub phrases: Vec<Range<usize>>,
    /// For each phrase, the words nearest to its AdaGram sense.
    pub neighbours: Vec<Vec<String>>,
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
        let tweets = &mut self.tweets;
        let count = tweets.analysis().map_or(0, |analysis| analysis.phrases.len());
        match movement {
            Move::Left | Move::Right if count == 0 => {}
            Move::Left => tweets.phrase = Some((tweets.phrase.unwrap_or(0) + count - 1) % count),
            Move::Right => {
                tweets.phrase = Some(tweets.phrase.map_or(0, |phrase| phrase + 1) % count)
            }
            _ => {
                tweets.cursor.step(movement, tweets.rows.len());
                self.explain();
            }
        }
    }

    pub fn select_tweet(&mut self, place: usize) {
        self.tweets.cursor.at = place.min(self.tweets.rows.len().saturating_sub(1));
        self.explain();
    }

    pub fn explain(&mut self) {
        self.jobs.cancel(Job::Explain);
        let (Some(survey), Some(row)) = (&self.survey, self.tweets.row()) else { return };
        let (dataset, model) = (survey.subject.dataset.clone(), survey.subject.model.clone());
        if self.tweets.analysis().is_some_and(|analysis| Arc::ptr_eq(&analysis.model, &model)) {
            return;
        }
        (self.tweets.analysis, self.tweets.phrase) = (None, None);
        let work = move |progress: &Progress| {
            let classifier = model.model.classifier();
            let explanation = classifier.explain(dataset.data.text(row))?;
            let phrases = explanation.phrases();
            let mut neighbours = vec![Vec::new(); phrases.len()];
            for (phrase, nearest) in
                phrases.iter().zip(&mut neighbours).take(PHRASES_WITH_NEIGHBOURS)
            {
                progress.check()?;
                if let Some((_, sense)) = explanation.induced_sense(phrase.clone()) {
                    *nearest = classifier.encoder().neighbours(sense, NEIGHBOURS);
                }
            }
            Ok(Analysis { row, model, explanation, phrases, neighbours })
        };
        self.jobs.start(Job::Explain, work, |app, analysis| app.tweets.analysis = Some(analysis));
    }

    /// Undoes the last step inwards.
    pub fn back_out(&mut self) {
        let tweets = &mut self.tweets;
        if std::mem::take(&mut tweets.is_expanded) | tweets.phrase.take().is_some() {
            return;
        }
        if std::mem::take(&mut tweets.came_from_matrix) {
            self.screen = Screen::Matrix;
        }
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
                (self.tweets.is_typing, self.tweets.came_from_matrix) = (false, false);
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

    /// Lists a part of the matrix, from its top.
    pub fn list_cell(&mut self, filter: String) {
        self.tweets = Tweets { came_from_matrix: true, ..Tweets::default() };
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
