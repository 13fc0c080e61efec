//! Another model's predictions, kept by tweet. It can be studied, but not asked about a new text.

use anyhow::{Result, bail, ensure};
use candle_core::Device;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::train::context::{Example, FineTuneData, TrainContext, TrainOutput};
use super::{Card, Classifier, Encoder, Explanation, LogitBreakdown, ModelKind, Package, Parts};
use crate::corpus::{FingerprintSet, Label, LabelSet, TweetKey};
use crate::text::Overrides;

const NO_INSIDES: &str = "this model is a file of predictions, so it cannot read a new text or learn; choose another model";

type Answer = (Label, Option<Vec<f32>>);

#[derive(Default, Serialize, Deserialize)]
pub struct PrecomputedPredictions(HashMap<TweetKey, Answer>);

impl PrecomputedPredictions {
    pub fn insert(&mut self, tweet: TweetKey, label: Label, probabilities: Option<Vec<f32>>) {
        self.0.insert(tweet, (label, probabilities));
    }

    pub fn get(&self, tweet: TweetKey) -> Option<&Answer> {
        self.0.get(&tweet)
    }

    /// `None` if both answer for one tweet, and differ.
    pub fn joined(mut self, earlier: &Self) -> Option<Self> {
        for (&tweet, answer) in &earlier.0 {
            if self.0.insert(tweet, answer.clone()).is_some_and(|own| own != *answer) {
                return None;
            }
        }
        Some(self)
    }

    pub fn package(&self, labels: &LabelSet, answers_for: Vec<String>) -> Result<Package<'static>> {
        let mut parts = Parts::default();
        parts.put("learned", &FingerprintSet::default())?;
        parts.put("answers", self)?;
        let card = Card { answers_for, ..Card::imported(labels.clone(), ModelKind::Predictions) };
        Ok(Package::new(card, parts))
    }
}

/// Its tweets are analysed as the starter reads them.
pub struct PrecomputedModel {
    answers: PrecomputedPredictions,
    classes: usize,
    encoder: Encoder,
}

impl PrecomputedModel {
    pub fn load(parts: &Parts, classes: usize) -> Result<Self> {
        let answers: PrecomputedPredictions = parts.get("answers")?;
        let fits = |(label, probs): &Answer| {
            usize::from(*label) < classes && probs.as_ref().is_none_or(|all| all.len() == classes)
        };
        ensure!(answers.0.values().all(fits), "its parts do not fit together");
        Ok(Self { answers, classes, encoder: Encoder::load(&Package::starter()?.parts, "")? })
    }
}

impl Classifier for PrecomputedModel {
    fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    fn answers(&self) -> Option<&PrecomputedPredictions> {
        Some(&self.answers)
    }

    fn predict(&self, _: &[&str], _: &Device) -> Result<Vec<f32>> {
        bail!(NO_INSIDES)
    }

    fn explain(&self, text: &str, overrides: &Overrides) -> Result<Explanation> {
        Ok(Explanation::of_language(&self.encoder.pipeline.analyse(text, overrides), self.classes))
    }

    fn reasons(&self, _: &str, _: &Overrides) -> Result<LogitBreakdown> {
        Ok(LogitBreakdown::default())
    }

    fn scale_logits(&mut self, _: f32) {}

    fn store(&self, parts: &mut Parts) -> Result<()> {
        parts.put("answers", &self.answers)
    }

    fn fine_tune(&self, _: &FineTuneData, _: &TrainContext) -> Result<TrainOutput> {
        bail!(NO_INSIDES)
    }

    fn transfer(&self, _: &LabelSet, _: &[Example], _: &TrainContext) -> Result<TrainOutput> {
        bail!(NO_INSIDES)
    }
}
