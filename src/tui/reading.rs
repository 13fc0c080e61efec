//! The selected tweet as the model read it, and the word chosen in it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::app::App;
use super::jobs::Job;
use super::keymap::Move;
use crate::analysis::TextAttribute;
use crate::base::progress::Progress;
use crate::model::Explanation;
use crate::ops::evaluate::causes_of;
use crate::ops::explain::{SenseEntry, senses_in_context};
use crate::text::{Overrides, Span};
use crate::workspace::NamedModel;

/// One tweet as one model read it.
pub struct Analysis {
    pub row: usize,
    pub model: Arc<NamedModel>,
    pub explanation: Arc<Explanation>,
    pub phrases: Vec<Span>,
    pub causes: Vec<TextAttribute>,
    /// The phrase that was last chosen, and its senses.
    pub senses: Option<(usize, Vec<SenseEntry>)>,
}

impl Analysis {
    pub fn new(
        row: usize,
        (text, overrides): (&str, &Overrides),
        model: &Arc<NamedModel>,
    ) -> Result<Self> {
        let explanation = model.model.explain(text, overrides)?;
        Ok(Self {
            row,
            model: model.clone(),
            phrases: explanation.phrases(),
            causes: causes_of(text, overrides, &explanation, model.model.language()),
            explanation: explanation.into(),
            senses: None,
        })
    }
}

impl App {
    pub fn explain(&mut self) {
        self.jobs.cancel(Job::Explain);
        let (Some(snapshot), Some(row)) = (&self.snapshot, self.tweets.row()) else { return };
        let eval = snapshot.eval.clone();
        if self.tweets.analysis().is_some_and(|analysis| Arc::ptr_eq(&analysis.model, &eval.model))
        {
            return self.ask_why();
        }
        self.jobs.cancel(Job::Senses);
        (self.tweets.analysis, self.tweets.phrase) = (None, None);
        self.tweets.why.iter_mut().for_each(|why| why.cursor.at = 0);
        let work = move |progress: &Progress| {
            // Scrolling past tweets must not start a slow explanation of each.
            if eval.model.model.cost().is_slow {
                std::thread::sleep(Duration::from_millis(120));
                progress.check()?;
            }
            Analysis::new(row, (eval.dataset.data.text(row), &Overrides::default()), &eval.model)
        };
        self.jobs.start(Job::Explain, work, |app, analysis| {
            app.tweets.analysis = Some(analysis);
            app.ask_why();
        });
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
        let (Some(analysis), Some(eval)) = (self.tweets.analysis(), self.eval.clone()) else {
            return;
        };
        let Some(&tokens) = analysis.phrases.get(phrase) else { return };
        let (row, model, explanation) =
            (analysis.row, analysis.model.clone(), analysis.explanation.clone());
        self.tweets.phrase = Some(phrase);
        let work = move |_: &Progress| {
            let tweet = (eval.dataset.data.text(row), &Overrides::default());
            Ok(senses_in_context(
                tweet,
                (&explanation, tokens),
                model.model.language(),
                eval.index(),
            ))
        };
        self.jobs.start(Job::Senses, work, move |app, senses| {
            if let Some(analysis) = &mut app.tweets.analysis {
                analysis.senses = Some((phrase, senses));
            }
        });
    }
}
