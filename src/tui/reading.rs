//! The selected tweet as the model read it, and the word chosen in it.

use std::sync::Arc;

use super::app::App;
use super::jobs::Job;
use super::keymap::Move;
use crate::base::progress::Progress;
use crate::model::Explanation;
use crate::text::{Overrides, Span};
use crate::workspace::{NamedModel, SenseEntry, senses_in_context};

/// One tweet as one model read it.
pub struct Analysis {
    pub row: usize,
    pub model: Arc<NamedModel>,
    pub explanation: Arc<Explanation>,
    pub phrases: Vec<Span>,
    /// The phrase that was last chosen, and its senses.
    pub senses: Option<(usize, Vec<SenseEntry>)>,
}

impl App {
    pub fn explain(&mut self) {
        self.jobs.cancel(Job::Explain);
        let (Some(survey), Some(row)) = (&self.survey, self.tweets.row()) else { return };
        let (dataset, model) = (survey.subject.dataset.clone(), survey.subject.model.clone());
        if self.tweets.analysis().is_some_and(|analysis| Arc::ptr_eq(&analysis.model, &model)) {
            return;
        }
        self.jobs.cancel(Job::Senses);
        (self.tweets.analysis, self.tweets.phrase) = (None, None);
        let work = move |_: &Progress| {
            let explanation =
                model.model.classifier().explain(dataset.data.text(row), &Overrides::default())?;
            Ok(Analysis {
                row,
                model,
                phrases: explanation.phrases(),
                explanation: explanation.into(),
                senses: None,
            })
        };
        self.jobs.start(Job::Explain, work, |app, analysis| app.tweets.analysis = Some(analysis));
    }

    pub fn step_through_phrases(&mut self, movement: Move) {
        let Some(count @ 1..) = self.tweets.analysis().map(|analysis| analysis.phrases.len())
        else {
            return;
        };
        self.choose_phrase(match movement {
            Move::Left => (self.tweets.phrase.unwrap_or(0) + count - 1) % count,
            _ => self.tweets.phrase.map_or(0, |phrase| phrase + 1) % count,
        });
    }

    pub fn choose_phrase(&mut self, phrase: usize) {
        let (Some(analysis), Some(subject)) = (self.tweets.analysis(), self.subject.clone()) else {
            return;
        };
        let Some(&tokens) = analysis.phrases.get(phrase) else { return };
        let (row, model, explanation) =
            (analysis.row, analysis.model.clone(), analysis.explanation.clone());
        self.tweets.phrase = Some(phrase);
        let work = move |_: &Progress| {
            let tweet = (subject.dataset.data.text(row), &Overrides::default());
            Ok(senses_in_context(
                tweet,
                (&explanation, tokens),
                model.model.classifier().encoder(),
                subject.index.as_deref(),
            ))
        };
        self.jobs.start(Job::Senses, work, move |app, senses| {
            if let Some(analysis) = &mut app.tweets.analysis {
                analysis.senses = Some((phrase, senses));
            }
        });
    }
}
