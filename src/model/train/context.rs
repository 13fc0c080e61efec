//! What every kind of training is given, and gives back.

use std::collections::BTreeMap;
use std::path::Path;

use candle_core::Device;

use crate::base::math::kernel::argmax;
use crate::base::progress::Progress;
use crate::corpus::{Label, LabelSet};
use crate::model::{Preset, Trainable};

/// A labelled tweet to learn from.
#[derive(Clone, Copy)]
pub struct Example<'a> {
    pub text: &'a str,
    pub label: Label,
}

/// What a teacher makes of a text.
pub struct SoftLabel<'a> {
    pub text: &'a str,
    pub probabilities: Vec<f32>,
}

pub fn texts<'a>(examples: &[Example<'a>]) -> Vec<&'a str> {
    examples.iter().map(|example| example.text).collect()
}

/// What a tweet of each class counts for in a phase: its rarity to the power of the balance, times any
/// weight of its own, and 1 on average.
pub fn class_weights(
    examples: &[Example],
    labels: &LabelSet,
    balance: f32,
    own: &BTreeMap<String, f32>,
) -> Vec<f32> {
    let mut counts = vec![0.0f32; labels.count()];
    examples.iter().for_each(|example| counts[usize::from(example.label)] += 1.0);
    let weight = |(name, count): (&String, &f32)| {
        count.max(1.0).powf(-balance) * own.get(name).unwrap_or(&1.0)
    };
    let weights: Vec<f32> = labels.names().iter().zip(&counts).map(weight).collect();
    let total: f32 = counts.iter().zip(&weights).map(|(count, weight)| count * weight).sum();
    weights.iter().map(|weight| weight * examples.len() as f32 / total).collect()
}

/// For each example, the probabilities to aim for, scaled by its [`class_weights`].
pub fn targets(
    examples: &[Example],
    labels: &LabelSet,
    balance: f32,
    own: &BTreeMap<String, f32>,
) -> Vec<Vec<f32>> {
    let weights = class_weights(examples, labels, balance, own);
    let target = |example: &Example| {
        let shares = labels.labels().zip(&weights);
        shares.map(|(label, weight)| f32::from(label == example.label) * weight).collect()
    };
    examples.iter().map(target).collect()
}

/// What a model that already exists is to learn.
pub struct FineTuneData<'a> {
    pub corrections: &'a [Example<'a>],
    pub examples: &'a [Example<'a>],
    /// Tweets that it has already learned from, and should answer as before.
    pub familiar: &'a [&'a str],
}

/// What every kind of model is given for one training run.
#[derive(Clone, Copy)]
pub struct TrainContext<'a> {
    pub preset: &'a Preset,
    pub labels: &'a LabelSet,
    pub seed: u64,
    pub device: &'a Device,
    /// Empty unless the run has a teacher.
    pub soft_labels: &'a [SoftLabel<'a>],
    pub development: &'a [Example<'a>],
    /// Scores the labels predicted for `development`; higher is better.
    pub judge: &'a dyn Fn(&[Label]) -> f64,
    pub progress: &'a Progress,
    /// Where a long run keeps its place.
    pub checkpoint: Option<&'a Path>,
    /// Goes before the name of each stage.
    pub title: &'a str,
}

impl TrainContext<'_> {
    pub fn begin(&self, stage: &str, total: usize) {
        self.progress.begin(format!("{}{stage}", self.title), total);
    }

    pub fn judge_probabilities(&self, probabilities: &[f32]) -> f64 {
        let rows = probabilities.chunks(self.labels.count());
        (self.judge)(&rows.map(|row| argmax(row) as Label).collect::<Vec<_>>())
    }
}

/// How long the classifier's own epochs took.
#[derive(Clone, Copy, Debug, Default)]
pub struct Speed {
    pub examples: usize,
    pub seconds: f64,
}

/// A model that has just been trained, and how fast that went.
pub struct TrainOutput {
    pub classifier: Box<dyn Trainable>,
    pub speed: Speed,
}

impl<C: Trainable + 'static> From<(C, Speed)> for TrainOutput {
    fn from((classifier, speed): (C, Speed)) -> Self {
        Self { classifier: Box::new(classifier), speed }
    }
}
