//! Another model's predictions, kept by tweet. It can be studied, but not asked about a new text.

use anyhow::{Result, bail, ensure};
use candle_core::Device;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Card, Classifier, KindSpec, ModelKind, Package, Parts};
use crate::corpus::{FingerprintSet, Label, LabelSet, TweetKey};

pub const SPEC: KindSpec =
    KindSpec::new(|parts, classes| Ok(Box::new(PrecomputedPredictions::load(parts, classes)?)));

/// A label, and every label's probability if the file gave them.
type Prediction = (Label, Option<Vec<f32>>);

/// Another model's prediction for each of some tweets.
#[derive(Default, Serialize, Deserialize)]
pub struct PrecomputedPredictions(HashMap<TweetKey, Prediction>);

impl PrecomputedPredictions {
    pub fn insert(&mut self, tweet: TweetKey, label: Label, probabilities: Option<Vec<f32>>) {
        self.0.insert(tweet, (label, probabilities));
    }

    pub fn get(&self, tweet: TweetKey) -> Option<&Prediction> {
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

    fn load(parts: &Parts, classes: usize) -> Result<Self> {
        let all: Self = parts.get("answers")?;
        let fits = |(label, probs): &Prediction| {
            usize::from(*label) < classes && probs.as_ref().is_none_or(|all| all.len() == classes)
        };
        ensure!(all.0.values().all(fits), "its parts do not fit together");
        Ok(all)
    }
}

impl Classifier for PrecomputedPredictions {
    fn predict(&self, _: &[&str], _: &Device) -> Result<Vec<f32>> {
        bail!(
            "this model is a file of predictions, so it cannot read a new text; choose another model"
        )
    }

    fn precomputed(&self) -> Option<&Self> {
        Some(self)
    }
}
