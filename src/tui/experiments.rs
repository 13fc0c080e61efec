//! The Lab's views for teaching: a sentence's steps, the filters, a map of words, and the channels.

use std::sync::Arc;

use crossterm::event::{Event, KeyCode, KeyModifiers};
use tui_input::Input;

use super::app::App;
use super::cursor::Cursor;
use super::jobs::Job;
use super::keymap::{Move, Screen};
use super::picker::type_into;
use crate::analysis::Confusion;
use crate::analysis::query::QueryContext;
use crate::base::display::inert;
use crate::base::math::kernel::argmax;
use crate::base::progress::Progress;
use crate::model::Filter;
use crate::ops::explain::{InspectedSentence, WordMap};
use crate::report::{Drill, ReportTable};

/// It has slang, a stretched word, an expression, a word of many senses, a negation and a hashtag.
const FIRST_SENTENCE: &str = "my cold is back and u let me down, sooo not happy #worstday";
const FIRST_WORDS: &str =
    "good bad happy sad love hate best worst awesome awful monday friday tea coffee";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabView {
    Words,
    Steps,
    Filters,
    Map,
    Channels,
}

impl LabView {
    pub const ALL: [Self; 5] = [Self::Words, Self::Steps, Self::Filters, Self::Map, Self::Channels];
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Tokens,
    Spelling,
    Expressions,
    Senses,
    Matrix,
    Sliding,
    Pooling,
    Softmax,
}

impl Step {
    #[rustfmt::skip]
    pub const ALL: [Self; 8] = [
        Self::Tokens, Self::Spelling, Self::Expressions, Self::Senses,
        Self::Matrix, Self::Sliding, Self::Pooling, Self::Softmax,
    ];
}

pub struct Experiments {
    pub view: LabView,
    pub sentence: Input,
    /// Whether the text is selected, so that typing replaces it and any other key keeps it.
    pub replaces: bool,
    /// With every channel, and with those that are `off` switched off.
    pub whole: Option<Arc<InspectedSentence>>,
    pub inspection: Option<Arc<InspectedSentence>>,
    pub step: Step,
    /// The row of the step, or of the list of channels.
    pub row: Cursor,
    /// The filter that slides, as a place in [`strongest_filters`].
    pub filter: usize,
    pub filters: Option<(ReportTable, Cursor)>,
    pub map_words: Input,
    pub maps: Option<[WordMap; 2]>,
    pub off: Vec<&'static str>,
    /// As for the dissections. None inside, if the model cannot be scored on the dataset.
    pub confusions: Option<Option<[Confusion; 2]>>,
}

impl Default for Experiments {
    fn default() -> Self {
        Self {
            view: LabView::Words,
            sentence: FIRST_SENTENCE.into(),
            replaces: false,
            whole: None,
            inspection: None,
            step: Step::Tokens,
            row: Cursor::default(),
            filter: 0,
            filters: None,
            map_words: FIRST_WORDS.into(),
            maps: None,
            off: Vec::new(),
            confusions: None,
        }
    }
}

/// A sentence's filters, those that add most to the predicted class first.
pub fn strongest_filters(inspection: &InspectedSentence) -> Vec<&Filter> {
    let predicted = argmax(&inspection.forward_trace.logits);
    let strength = |filter: &Filter| filter.pooled() * filter.votes[predicted];
    let mut filters: Vec<&Filter> = inspection.forward_trace.filters.iter().collect();
    filters.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
    filters
}

impl Experiments {
    pub fn input(&mut self) -> &mut Input {
        if self.view == LabView::Map { &mut self.map_words } else { &mut self.sentence }
    }

    fn row_count(&self) -> usize {
        let Some(inspection) = &self.inspection else { return 0 };
        match (self.view, self.step) {
            (LabView::Channels, _) => inspection.inspected_cnn.channels.len(),
            (_, Step::Senses) => inspection.ambiguous_phrases().len(),
            (_, Step::Matrix) => inspection.forward_trace.units.len(),
            (_, Step::Sliding) => {
                strongest_filters(inspection).get(self.filter).map_or(0, |own| own.windows.len())
            }
            (_, Step::Pooling) => inspection.forward_trace.filters.len(),
            _ => 0,
        }
    }
}

impl App {
    pub fn is_experimenting(&self) -> bool {
        self.screen == Screen::Lab && self.experiments.view != LabView::Words
    }

    pub fn show_lab(&mut self, view: LabView) {
        (self.experiments.view, self.experiments.row.at, self.lab.is_typing) = (view, 0, false);
        self.show(Screen::Lab);
    }

    /// Steps through the selected tweet, or else through the Lab's own sentence.
    pub fn step_through(&mut self) {
        if let Some((snapshot, row)) = self.snapshot.as_ref().zip(self.chosen_row()) {
            self.experiments.sentence = Input::new(inert(snapshot.dataset().text(row)).into());
            (self.experiments.step, self.experiments.inspection) = (Step::Tokens, None);
        }
        self.show_lab(LabView::Steps);
    }

    pub fn refresh_lab(&mut self) {
        let (Some(snapshot), Screen::Lab) = (&self.snapshot, self.screen) else { return };
        let (selection, state) = (snapshot.selection.clone(), &self.experiments);
        match state.view {
            LabView::Words => self.look_up(),
            LabView::Steps => self.inspect(),
            LabView::Filters => self.jobs.start(
                Job::Experiment,
                move |progress| selection.filters(progress),
                |app, sheet| {
                    let cursor = app.experiments.filters.take().map(|(_, cursor)| cursor);
                    app.experiments.filters = Some((sheet, cursor.unwrap_or_default()));
                },
            ),
            LabView::Map => {
                let (typed, learned) =
                    (state.map_words.value().to_owned(), self.learned_embeddings());
                let work = move |_: &Progress| {
                    Ok(selection.eval.inspected_cnn()?.maps(&typed, &learned()?))
                };
                self.jobs.start(Job::LookUp, work, |app, maps| app.experiments.maps = Some(maps));
            }
            LabView::Channels => {
                let off = state.off.clone();
                let work = move |progress: &Progress| {
                    let inspected_cnn = selection.eval.inspected_cnn()?;
                    let changed = inspected_cnn.confusion(&selection, &off)?;
                    progress.check()?;
                    let whole = if off.is_empty() {
                        changed.clone()
                    } else {
                        inspected_cnn.confusion(&selection, &[])?
                    };
                    Ok(whole.zip(changed).map(<[Confusion; 2]>::from))
                };
                self.jobs.start(Job::Experiment, work, |app, both| {
                    app.experiments.confusions = Some(both)
                });
                self.inspect();
            }
        }
    }

    fn inspect(&mut self) {
        let Some(eval) = self.eval.clone() else { return };
        let (text, off) =
            (self.experiments.sentence.value().to_owned(), self.experiments.off.clone());
        let work = move |_: &Progress| {
            let inspected_cnn = eval.inspected_cnn()?;
            let whole = Arc::new(inspected_cnn.inspect(text.clone(), &[])?);
            let changed = if off.is_empty() {
                whole.clone()
            } else {
                inspected_cnn.inspect(text, &off)?.into()
            };
            Ok((whole, changed))
        };
        self.jobs.start(Job::LookUp, work, |app, (whole, changed)| {
            let state = &mut app.experiments;
            state
                .off
                .retain(|off| whole.inspected_cnn.channels.iter().any(|(name, _)| name == off));
            state.filter = state.filter.min(changed.forward_trace.filters.len() - 1);
            (state.whole, state.inspection) = (Some(whole), Some(changed));
            state.row.at = state.row.at.min(state.row_count().saturating_sub(1));
        });
    }

    pub fn start_experiment_text(&mut self) {
        if self.experiments.view == LabView::Filters {
            self.show_lab(LabView::Steps);
        }
        (self.lab.is_typing, self.experiments.replaces) = (self.snapshot.is_some(), true);
    }

    pub fn type_experiment_text(&mut self, event: &Event, code: Option<KeyCode>) {
        let is_text = event.is_paste()
            || event.as_key_event().is_some_and(|key| {
                key.code.as_char().is_some() && !key.modifiers.contains(KeyModifiers::CONTROL)
            });
        if std::mem::take(&mut self.experiments.replaces) && is_text {
            self.experiments.input().reset();
        }
        if matches!(code, Some(KeyCode::Enter | KeyCode::Tab | KeyCode::Esc)) {
            self.lab.is_typing = false;
        } else if type_into(self.experiments.input(), event) {
            self.experiments.filter = 0;
            match self.experiments.view {
                LabView::Map => self.refresh_lab(),
                _ => self.inspect(),
            }
        }
    }

    pub fn move_in_experiments(&mut self, movement: Move) {
        let (state, rows) = (self.experiments.view, self.experiments.row_count());
        let place = self.experiments.step as usize;
        match (state, movement, &mut self.experiments.filters) {
            (LabView::Steps, Move::Left, _) => self.show_step(place.saturating_sub(1)),
            (LabView::Steps, Move::Right, _) => self.show_step(place + 1),
            (LabView::Filters, _, Some((sheet, cursor))) => cursor.step(movement, sheet.rows.len()),
            _ => self.experiments.row.step(movement, rows),
        }
    }

    pub fn show_step(&mut self, place: usize) {
        if let Some(&step) = Step::ALL.get(place) {
            (self.experiments.step, self.experiments.row) = (step, Cursor::default());
        }
    }

    /// A second click, or any on a channel, acts as Enter does.
    pub fn select_in_experiments(&mut self, row: usize) {
        let state = &mut self.experiments;
        let cursor = match &mut state.filters {
            Some((_, cursor)) if state.view == LabView::Filters => cursor,
            _ => &mut state.row,
        };
        if std::mem::replace(&mut cursor.at, row) == row || state.view == LabView::Channels {
            self.enter_in_experiments();
        }
    }

    pub fn enter_in_experiments(&mut self) {
        let state = &mut self.experiments;
        match (state.view, state.step, &state.inspection) {
            (LabView::Steps, Step::Sliding, Some(inspection)) => {
                (state.filter, state.row.at) =
                    ((state.filter + 1) % inspection.forward_trace.filters.len(), 0);
            }
            (LabView::Steps, Step::Pooling, Some(_)) => {
                state.filter = state.row.at;
                self.show_step(Step::Sliding as usize);
            }
            (LabView::Steps, step, _) => self.show_step(step as usize + 1),
            (LabView::Filters, ..) => {
                let row =
                    state.filters.as_ref().and_then(|(sheet, cursor)| sheet.rows.get(cursor.at));
                if let Some(Drill::Query(query)) = row.and_then(|row| row.drill.clone()) {
                    self.list_tweets(query);
                }
            }
            (LabView::Channels, _, Some(inspection)) => {
                let Some(&(name, _)) = inspection.inspected_cnn.channels.get(state.row.at) else {
                    return;
                };
                if state.off.extract_if(.., |off| *off == name).count() == 0 {
                    state.off.push(name);
                }
                self.refresh_lab();
            }
            _ => self.start_experiment_text(),
        }
    }
}
