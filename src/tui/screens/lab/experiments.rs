//! The Lab's views for teaching: a sentence's steps, the filters, a map of words, and the channels.

use std::sync::Arc;

use crossterm::event::{Event, KeyCode, KeyModifiers};
use strum::{EnumCount, FromRepr};
use tui_input::Input;

use super::{LOOK_UP, Lab, LabView};
use crate::analysis::Confusion;
use crate::analysis::query::QueryContext;
use crate::base::display::inert;
use crate::base::math::kernel::argmax;
use crate::base::progress::Progress;
use crate::model::Filter;
use crate::ops::evaluate::Selection;
use crate::ops::explain::{InspectedSentence, WordMap};
use crate::report::{Drill, ReportTable};
use crate::tui::context::Context;
use crate::tui::context::requests::deliver;
use crate::tui::input::action::Move;
use crate::tui::input::cursor::Cursor;
use crate::tui::input::{key_code, type_into};
use crate::tui::runtime::queries::Query;

const EXPERIMENT: Query = Query::slow("experiment");

/// This sentence has slang, a stretched word, an expression, a word of many senses, a negation and
/// a hashtag.
const FIRST_SENTENCE: &str = "my cold is back and u let me down, sooo not happy #worstday";

const FIRST_WORDS: &str =
    "good bad happy sad love hate best worst awesome awful monday friday tea coffee";

/// One step of a sentence's passage through the network.
#[derive(Clone, Copy, EnumCount, FromRepr, PartialEq, Eq)]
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

/// The state of every view of the Lab but the word browser.
pub struct Experiments {
    pub sentence: Input,
    /// Whether the text is selected, so that typing replaces it and any other key keeps it.
    pub replaces: bool,
    /// The sentence with every channel.
    pub whole: Option<Arc<InspectedSentence>>,
    /// The sentence without the channels that are `off`.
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
    /// The matrices with and without those channels. There are none inside if the model cannot be
    /// scored on the dataset.
    pub confusions: Option<Option<[Confusion; 2]>>,
}

impl Default for Experiments {
    fn default() -> Self {
        Self {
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

/// Returns a sentence's filters, those that add most to the predicted class first.
pub fn strongest_filters(inspection: &InspectedSentence) -> Vec<&Filter> {
    let predicted = argmax(&inspection.forward_trace.logits);
    let strength = |filter: &Filter| filter.pooled() * filter.votes[predicted];
    let mut filters: Vec<&Filter> = inspection.forward_trace.filters.iter().collect();
    filters.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
    filters
}

impl Experiments {
    fn input(&mut self, view: LabView) -> &mut Input {
        if view == LabView::Map { &mut self.map_words } else { &mut self.sentence }
    }

    fn row_count(&self, view: LabView) -> usize {
        let Some(inspection) = &self.inspection else { return 0 };
        match (view, self.step) {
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

impl Lab {
    pub(super) fn list_filters(context: &mut Context, selection: Selection) {
        let show = |lab: &mut Self, _: &mut Context, table| {
            let cursor = lab.experiments.filters.take().map(|(_, cursor)| cursor);
            lab.experiments.filters = Some((table, cursor.unwrap_or_default()));
        };
        context.runtime.queries.start(
            EXPERIMENT,
            move |progress| selection.filters(progress),
            deliver(show),
        );
    }

    pub(super) fn map_words(&self, context: &mut Context, selection: Selection) {
        let typed = self.experiments.map_words.value().to_owned();
        let embeddings = self.embeddings.clone();
        let eval = selection.eval;
        let work = move |_: &Progress| {
            Ok(eval.inspected_cnn()?.maps(&typed, &embeddings.get(&eval.workspace)?))
        };
        let show = |lab: &mut Self, _: &mut Context, maps| lab.experiments.maps = Some(maps);
        context.runtime.queries.start(LOOK_UP, work, deliver(show));
    }

    /// Scores the listed tweets with every channel, and without those that are off. This is
    /// ablation.
    pub(super) fn score_channels(&self, context: &mut Context, selection: Selection) {
        let off = self.experiments.off.clone();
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
        let show = |lab: &mut Self, _: &mut Context, both| lab.experiments.confusions = Some(both);
        context.runtime.queries.start(EXPERIMENT, work, deliver(show));
    }

    /// Steps through the selected tweet, or else through the Lab's own sentence.
    pub(super) fn step_through(&mut self, context: &mut Context, row: Option<usize>) {
        if let Some((snapshot, row)) = context.snapshot.as_ref().zip(row) {
            self.experiments.sentence = Input::new(inert(snapshot.dataset().text(row)).into());
            self.experiments.step = Step::Tokens;
            self.experiments.inspection = None;
        }
        self.show_view(context, LabView::Steps);
    }

    /// Runs the sentence through the network, with every channel and without those that are off.
    pub(super) fn inspect(&self, context: &mut Context) {
        let Some(eval) = context.eval.clone() else { return };
        let text = self.experiments.sentence.value().to_owned();
        let off = self.experiments.off.clone();
        let work = move |_: &Progress| {
            let inspected_cnn = eval.inspected_cnn()?;
            let whole = Arc::new(inspected_cnn.inspect(text.clone(), &[])?);
            let changed = if off.is_empty() {
                whole.clone()
            } else {
                inspected_cnn.inspect(text, &off)?.into()
            };
            Ok([whole, changed])
        };
        context.runtime.queries.start(LOOK_UP, work, deliver(Self::show_inspection));
    }

    fn show_inspection(&mut self, _: &mut Context, [whole, changed]: [Arc<InspectedSentence>; 2]) {
        let state = &mut self.experiments;
        state.off.retain(|off| whole.inspected_cnn.channels.iter().any(|(name, _)| name == off));
        state.filter = state.filter.min(changed.forward_trace.filters.len() - 1);
        state.whole = Some(whole);
        state.inspection = Some(changed);
        state.row.at = state.row.at.min(state.row_count(self.view).saturating_sub(1));
    }

    pub(super) fn start_experiment_text(&mut self, context: &mut Context) {
        if self.view == LabView::Filters {
            self.show_view(context, LabView::Steps);
        }
        self.is_typing = context.snapshot.is_some();
        self.experiments.replaces = true;
    }

    pub(super) fn type_experiment_text(&mut self, context: &mut Context, event: &Event) {
        let is_text = event.is_paste()
            || event.as_key_event().is_some_and(|key| {
                key.code.as_char().is_some() && !key.modifiers.contains(KeyModifiers::CONTROL)
            });
        if std::mem::take(&mut self.experiments.replaces) && is_text {
            self.experiments.input(self.view).reset();
        }
        if matches!(key_code(event), Some(KeyCode::Enter | KeyCode::Tab | KeyCode::Esc)) {
            self.is_typing = false;
        } else if type_into(self.experiments.input(self.view), event) {
            self.experiments.filter = 0;
            match self.view {
                LabView::Map => self.refresh(context),
                _ => self.inspect(context),
            }
        }
    }

    pub(super) fn move_in_experiments(&mut self, movement: Move) {
        let rows = self.experiments.row_count(self.view);
        let place = self.experiments.step as usize;
        match (self.view, movement, &mut self.experiments.filters) {
            (LabView::Steps, Move::Left, _) => self.show_step(place.saturating_sub(1)),
            (LabView::Steps, Move::Right, _) => self.show_step(place + 1),
            (LabView::Filters, _, Some((table, cursor))) => cursor.step(movement, table.rows.len()),
            _ => self.experiments.row.step(movement, rows),
        }
    }

    pub(super) fn show_step(&mut self, place: usize) {
        if let Some(step) = Step::from_repr(place) {
            self.experiments.step = step;
            self.experiments.row = Cursor::default();
        }
    }

    /// Selects a row. A second click, or any on a channel, acts as Enter does.
    pub(super) fn select_in_experiments(&mut self, context: &mut Context, row: usize) {
        let state = &mut self.experiments;
        let cursor = match &mut state.filters {
            Some((_, cursor)) if self.view == LabView::Filters => cursor,
            _ => &mut state.row,
        };
        if std::mem::replace(&mut cursor.at, row) == row || self.view == LabView::Channels {
            self.enter_in_experiments(context);
        }
    }

    pub(super) fn enter_in_experiments(&mut self, context: &mut Context) {
        let state = &mut self.experiments;
        match (self.view, state.step, &state.inspection) {
            (LabView::Steps, Step::Sliding, Some(inspection)) => {
                state.filter = (state.filter + 1) % inspection.forward_trace.filters.len();
                state.row.at = 0;
            }
            (LabView::Steps, Step::Pooling, Some(_)) => {
                state.filter = state.row.at;
                self.show_step(Step::Sliding as usize);
            }
            (LabView::Steps, step, _) => self.show_step(step as usize + 1),
            (LabView::Filters, ..) => {
                let row =
                    state.filters.as_ref().and_then(|(table, cursor)| table.rows.get(cursor.at));
                if let Some(Drill::Query(query)) = row.and_then(|row| row.drill.clone()) {
                    context.list_tweets(query);
                }
            }
            (LabView::Channels, _, Some(inspection)) => {
                let Some(&(name, _)) = inspection.inspected_cnn.channels.get(state.row.at) else {
                    return;
                };
                if state.off.extract_if(.., |off| *off == name).count() == 0 {
                    state.off.push(name);
                }
                self.refresh(context);
            }
            _ => self.start_experiment_text(context),
        }
    }
}
