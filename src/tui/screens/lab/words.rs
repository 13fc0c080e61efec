//! The word browser: a word's neighbours, its senses and its concordance.

use crossterm::event::{Event, KeyCode};
use tui_input::Input;

use super::{LOOK_UP, Lab, LabView};
use crate::analysis::concordance::{self, Side};
use crate::analysis::query::QueryContext;
use crate::analysis::{Confusion, Occurrence, RowSet};
use crate::base::progress::Progress;
use crate::ops::evaluate::Selection;
use crate::ops::explain::{Headword, Neighbourhood, SenseEntry};
use crate::tui::context::Context;
use crate::tui::context::requests::deliver;
use crate::tui::input::action::Move;
use crate::tui::input::cursor::Cursor;
use crate::tui::input::{key_code, list_movement, type_into};
use crate::tui::screens::{ChosenWord, ScreenId};

/// The browser starts on this word, which shows what sentiment embeddings are for.
const FIRST_WORD: &str = "good";

/// The word being browsed, and the cursors in its senses and its concordance.
pub struct WordBrowser {
    pub input: Input,
    pub entry: Option<Entry>,
    /// Place 0 stands for every sense.
    pub sense: Cursor,
    pub line: Cursor,
    pub is_on_senses: bool,
    pub side: Side,
    /// The word's senses as ranked in the tweet that it was chosen from.
    in_context: Option<Vec<SenseEntry>>,
}

/// All that has been looked up about one word or expression.
pub struct Entry {
    pub word: String,
    pub neighbourhoods: Vec<Neighbourhood>,
    pub senses: Vec<SenseEntry>,
    /// The occurrences of the chosen sense, or of them all.
    pub lines: Vec<Occurrence>,
    pub tweets: usize,
    /// How many of those tweets have each gold label.
    pub label_counts: Vec<usize>,
    pub confusion: Option<Confusion>,
}

impl Default for WordBrowser {
    fn default() -> Self {
        Self {
            input: Input::new(FIRST_WORD.into()),
            entry: None,
            sense: Cursor::default(),
            line: Cursor::default(),
            is_on_senses: false,
            side: Side::default(),
            in_context: None,
        }
    }
}

impl Lab {
    pub(super) fn look_up(&self, context: &mut Context, selection: Selection) {
        let eval = selection.eval.clone();
        let embeddings = self.embeddings.clone();
        let typed = self.words.input.value().to_owned();
        let in_context = self.words.in_context.clone();
        let sense = self.words.sense.at.checked_sub(1);
        let side = self.words.side;
        let work = move |_: &Progress| {
            let learned = embeddings.get(&eval.workspace)?;
            let encoder = eval.language();
            let index = eval.index();
            let headword = Headword::typed(&typed, encoder);
            let data = &eval.dataset.data;
            let senses = in_context.unwrap_or_else(|| headword.senses(encoder, index));
            let mut lines =
                index.map_or_else(Vec::new, |index| match sense.and_then(|at| senses.get(at)) {
                    Some(sense) => index.occurrences(&sense.term()).collect(),
                    None => headword.occurrences(index),
                });
            concordance::sort(&mut lines, side, data);
            let rows = RowSet::of(data.rows().len(), lines.iter().map(|line| line.row));
            let gold = selection.gold();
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
        context.runtime.queries.start(
            LOOK_UP,
            work,
            deliver(|lab: &mut Self, _, entry: Entry| {
                lab.words.line.at = lab.words.line.at.min(entry.lines.len().saturating_sub(1));
                lab.words.entry = Some(entry);
            }),
        );
    }

    fn set_word(
        &mut self,
        context: &mut Context,
        input: Input,
        in_context: Option<Vec<SenseEntry>>,
    ) {
        self.words.input = input;
        self.words.in_context = in_context;
        self.words.sense.at = 0;
        self.words.line.at = 0;
        context.switch_to(ScreenId::Lab);
        self.view = LabView::Words;
        self.refresh(context);
    }

    pub(super) fn start_word(&mut self, context: &mut Context) {
        self.is_typing = context.snapshot.is_some();
        self.words.is_on_senses = false;
        self.set_word(context, Input::default(), None);
    }

    pub(super) fn type_word(&mut self, context: &mut Context, event: &Event) {
        if let Some(movement) = list_movement(event) {
            self.move_in_words(context, movement);
        } else if matches!(key_code(event), Some(KeyCode::Enter | KeyCode::Tab | KeyCode::Esc)) {
            self.is_typing = false;
        } else if type_into(&mut self.words.input, event) {
            self.set_word(context, self.words.input.clone(), None);
        }
    }

    pub(super) fn follow_neighbour(&mut self, context: &mut Context, column: usize, row: usize) {
        let column = self.words.entry.as_ref().and_then(|entry| entry.neighbourhoods.get(column));
        if let Some(neighbour) = column.and_then(|column| column.words.get(row)) {
            self.set_word(context, Input::new(neighbour.word.clone()), None);
        }
    }

    pub(super) fn move_in_words(&mut self, context: &mut Context, movement: Move) {
        let Some(entry) = &self.words.entry else { return };
        match movement {
            Move::Left | Move::Right => self.words.is_on_senses ^= true,
            _ if self.words.is_on_senses => {
                self.words.sense.step(movement, entry.senses.len() + 1);
                self.select_sense(context, self.words.sense.at);
            }
            _ => self.words.line.step(movement, entry.lines.len()),
        }
    }

    pub(super) fn select_sense(&mut self, context: &mut Context, place: usize) {
        self.words.sense.at = place;
        self.words.line.at = 0;
        self.words.is_on_senses = true;
        self.refresh(context);
    }

    /// Selects a line of the concordance, or opens its tweet if it is selected already.
    pub(super) fn select_line(&mut self, context: &mut Context, place: usize) {
        let was_elsewhere = std::mem::take(&mut self.words.is_on_senses);
        if std::mem::replace(&mut self.words.line.at, place) == place && !was_elsewhere {
            self.open_line(context);
        }
    }

    pub(super) fn sort_lines(&mut self, context: &mut Context) {
        self.words.side = match self.words.side {
            Side::Right => Side::Left,
            Side::Left => Side::None,
            Side::None => Side::Right,
        };
        self.words.line.at = 0;
        self.refresh(context);
    }

    pub(super) fn open_line(&mut self, context: &mut Context) {
        if std::mem::take(&mut self.words.is_on_senses) {
            return;
        }
        let line = self.words.entry.as_ref().and_then(|entry| entry.lines.get(self.words.line.at));
        if let Some(row) = line.map(|line| line.row) {
            context.go_to_tweet(row);
        }
    }

    /// Opens the word that is chosen in a tweet, or else asks for one.
    pub(super) fn browse(&mut self, context: &mut Context, chosen: Option<&ChosenWord>) {
        let Some(ChosenWord { text, senses }) = chosen else { return self.start_word(context) };
        self.words.is_on_senses = senses.is_some();
        self.set_word(context, Input::new(text.clone()), senses.clone());
    }
}
