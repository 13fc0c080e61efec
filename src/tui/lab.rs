//! The Lab's state: the word being browsed, its senses and its concordance.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use crossterm::event::{Event, KeyCode};
use tui_input::Input;

use super::app::App;
use super::cursor::Cursor;
use super::experiments::LabView;
use super::jobs::Job;
use super::keymap::{Move, Screen};
use super::picker::{list_movement, type_into};
use crate::analysis::concordance::{self, Side};
use crate::analysis::query::QueryContext;
use crate::analysis::{Confusion, Occurrence, RowSet};
use crate::base::progress::Progress;
use crate::embedding::{Embeddings, Method};
use crate::ops::explain::{Headword, Neighbourhood, SenseEntry};

/// It shows what sentiment embeddings are for.
const FIRST_WORD: &str = "good";

type Learned = Arc<Vec<(Method, Embeddings)>>;

pub struct Lab {
    pub input: Input,
    pub is_typing: bool,
    pub entry: Option<Entry>,
    /// Place 0 stands for every sense.
    pub sense: Cursor,
    pub line: Cursor,
    pub is_on_senses: bool,
    pub side: Side,
    /// The word's senses as ranked in the tweet that it was chosen from.
    in_context: Option<Vec<SenseEntry>>,
    /// The workspace's embeddings once they are open, with how many it had then.
    learned: Arc<Mutex<Option<(usize, Learned)>>>,
}

pub struct Entry {
    pub word: String,
    pub neighbourhoods: Vec<Neighbourhood>,
    pub senses: Vec<SenseEntry>,
    /// Of the chosen sense, or of them all.
    pub lines: Vec<Occurrence>,
    pub tweets: usize,
    /// Those tweets with each gold label.
    pub label_counts: Vec<usize>,
    pub confusion: Option<Confusion>,
}

impl Default for Lab {
    fn default() -> Self {
        Self {
            input: Input::new(FIRST_WORD.into()),
            is_typing: false,
            entry: None,
            sense: Cursor::default(),
            line: Cursor::default(),
            is_on_senses: false,
            side: Side::default(),
            in_context: None,
            learned: Arc::default(),
        }
    }
}

impl App {
    /// A job calls the result for the workspace's newest embeddings.
    pub fn learned_embeddings(&self) -> impl FnOnce() -> Result<Learned> + use<> {
        let (workspace, learned) = (self.workspace.clone(), self.lab.learned.clone());
        move || {
            let count = workspace.embeddings()?.len();
            Ok(match &mut *learned.lock().unwrap_or_else(PoisonError::into_inner) {
                Some((known, learned)) if *known == count => learned.clone(),
                held => held.insert((count, workspace.newest_embeddings()?.into())).1.clone(),
            })
        }
    }

    pub fn look_up(&mut self) {
        let (Some(snapshot), Screen::Lab) = (&self.snapshot, self.screen) else { return };
        let (eval, selection) = (snapshot.eval.clone(), snapshot.selection.clone());
        let (lab, learned) = (&self.lab, self.learned_embeddings());
        let (typed, in_context) = (lab.input.value().to_owned(), lab.in_context.clone());
        let (sense, side) = (lab.sense.at.checked_sub(1), lab.side);
        let work = move |_: &Progress| {
            let learned = learned()?;
            let (encoder, index) = (eval.language(), eval.index());
            let (headword, data) = (Headword::typed(&typed, encoder), &eval.dataset.data);
            let senses = in_context.unwrap_or_else(|| headword.senses(encoder, index));
            let mut lines =
                index.map_or_else(Vec::new, |index| match sense.and_then(|at| senses.get(at)) {
                    Some(sense) => index.occurrences(&sense.term()).collect(),
                    None => headword.occurrences(index),
                });
            concordance::sort(&mut lines, side, data);
            let (rows, gold) = (
                RowSet::of(data.rows().len(), lines.iter().map(|line| line.row)),
                selection.gold(),
            );
            Ok(Entry {
                neighbourhoods: headword.neighbourhoods(&eval.model, &learned),
                label_counts: data.labels().tally(rows.iter().map(|row| gold[row])),
                confusion: eval
                    .outcome()
                    .map(|outcome| outcome.evaluate(data.labels(), gold, rows.iter()).confusion),
                tweets: rows.count(),
                word: headword.word,
                senses,
                lines,
            })
        };
        self.jobs.start(Job::LookUp, work, |app, entry| {
            app.lab.line.at = app.lab.line.at.min(entry.lines.len().saturating_sub(1));
            app.lab.entry = Some(entry);
        });
    }

    fn set_word(&mut self, input: Input, in_context: Option<Vec<SenseEntry>>) {
        let lab = &mut self.lab;
        (lab.input, lab.in_context, lab.sense.at, lab.line.at) = (input, in_context, 0, 0);
        (self.screen, self.experiments.view) = (Screen::Lab, LabView::Words);
        self.look_up();
    }

    /// Opens the word that is chosen in the tweet, or else asks for one.
    pub fn browse(&mut self) {
        let chosen = self
            .tweets
            .analysis()
            .zip(self.tweets.phrase)
            .filter(|_| self.screen == Screen::Tweets);
        let Some((analysis, phrase)) = chosen else { return self.start_word() };
        let (first, explanation) = (analysis.phrases[phrase].first(), &analysis.explanation);
        let word = explanation
            .mwe_at(first)
            .map_or(&explanation.tokens[first].normalized, |mwe| &mwe.lemma);
        let senses =
            analysis.senses.as_ref().filter(|(own, senses)| *own == phrase && !senses.is_empty());
        let (input, senses) = (Input::new(word.clone()), senses.map(|(_, senses)| senses.clone()));
        // An expression with no senses of its own has its words' in the tweet.
        let key = word.replace(' ', "_");
        let is_own = |sense: &SenseEntry| !word.contains(' ') || sense.name.starts_with(&key);
        let senses = senses.map(|all| all.into_iter().filter(is_own).collect::<Vec<_>>());
        let senses = senses.filter(|own| !own.is_empty());
        self.lab.is_on_senses = senses.is_some();
        self.set_word(input, senses);
    }

    pub fn start_word(&mut self) {
        (self.lab.is_typing, self.lab.is_on_senses) = (self.snapshot.is_some(), false);
        self.set_word(Input::default(), None);
    }

    pub fn type_word(&mut self, event: &Event, code: Option<KeyCode>) {
        if let Some(movement) = list_movement(event) {
            self.move_in_lab(movement);
        } else if matches!(code, Some(KeyCode::Enter | KeyCode::Tab | KeyCode::Esc)) {
            self.lab.is_typing = false;
        } else if type_into(&mut self.lab.input, event) {
            self.set_word(self.lab.input.clone(), None);
        }
    }

    pub fn follow_neighbour(&mut self, column: usize, row: usize) {
        let column = self.lab.entry.as_ref().and_then(|entry| entry.neighbourhoods.get(column));
        if let Some(neighbour) = column.and_then(|column| column.words.get(row)) {
            self.set_word(Input::new(neighbour.word.clone()), None);
        }
    }

    pub fn move_in_lab(&mut self, movement: Move) {
        let lab = &mut self.lab;
        let Some(entry) = &lab.entry else { return };
        match movement {
            Move::Left | Move::Right => lab.is_on_senses ^= true,
            _ if lab.is_on_senses => {
                lab.sense.step(movement, entry.senses.len() + 1);
                self.select_sense(self.lab.sense.at);
            }
            _ => lab.line.step(movement, entry.lines.len()),
        }
    }

    pub fn select_sense(&mut self, place: usize) {
        (self.lab.sense.at, self.lab.line.at, self.lab.is_on_senses) = (place, 0, true);
        self.look_up();
    }

    /// A second click opens the tweet.
    pub fn select_line(&mut self, place: usize) {
        let was_elsewhere = std::mem::take(&mut self.lab.is_on_senses);
        if std::mem::replace(&mut self.lab.line.at, place) == place && !was_elsewhere {
            self.open_line();
        }
    }

    pub fn sort_lines(&mut self) {
        self.lab.side = match self.lab.side {
            Side::Right => Side::Left,
            Side::Left => Side::None,
            Side::None => Side::Right,
        };
        self.lab.line.at = 0;
        self.look_up();
    }

    pub fn open_line(&mut self) {
        if std::mem::take(&mut self.lab.is_on_senses) {
            return;
        }
        let line = self.lab.entry.as_ref().and_then(|entry| entry.lines.get(self.lab.line.at));
        if let Some(row) = line.map(|line| line.row) {
            self.list_tweets(String::new());
            self.tweets.rows = vec![row];
        }
    }
}
