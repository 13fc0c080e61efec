//! Throw-away classifiers that give each tweet probabilities without having seen its label: logistic
//! regression, out of fold, on n-grams, embeddings and whatever pretrained models make of it.

mod ngrams;
mod regression;

use anyhow::Result;
use rayon::prelude::*;

use super::cnn::Cnn;
use super::{LearnedTexts, Package};
use crate::base::math::kernel::{add_scaled, centre_rows};
use crate::base::progress::Progress;
use crate::corpus::fingerprint::CopyIndex;
use crate::corpus::{Label, LabelSet};
use regression::Row;

/// Larger datasets are cut into blocks of about this size, so memory stays level.
const BLOCK: usize = 40_000;
/// The length of each kind of dense feature, where a tweet's n-grams have length 1.
const EMBEDDING_LENGTH: f32 = 0.4;
const ACTIVATION_LENGTH: f32 = 0.5;
const LOGIT_SCALE: f32 = 0.3;

/// What a pretrained model says of each tweet, in its own labels.
pub struct ModelVote<'a> {
    pub labels: &'a LabelSet,
    pub probabilities: &'a [f32],
    pub learned: &'a [bool],
}

/// Predicts each tweet of a dataset with a model that has not learned from it.
pub struct OutOfFoldModel {
    starter: Cnn,
    starter_labels: LabelSet,
    starter_learned: LearnedTexts,
}

/// A model is consulted if it has learned from fewer than half of the tweets.
pub fn qualifies(learned: &[bool]) -> bool {
    2 * learned.iter().filter(|&&is_learned| is_learned).count() < learned.len()
}

impl OutOfFoldModel {
    pub fn new() -> Result<Self> {
        let Package { manifest, parts } = Package::starter()?;
        let starter_labels = manifest.card.labels.clone();
        let (starter, starter_learned) = rayon::join(
            || Cnn::load(parts, "", starter_labels.count()),
            || LearnedTexts::load(parts),
        );
        Ok(Self { starter: starter?, starter_learned: starter_learned?, starter_labels })
    }

    /// The probability of each label for each text. Copies of a text share a fold.
    pub fn predict(
        &self,
        (texts, given, labels): (&[&str], &[Option<Label>], &LabelSet),
        label_errors: &[ModelVote],
        progress: &Progress,
    ) -> Result<Vec<f32>> {
        let groups = CopyIndex::of(texts.iter().copied()).groups();
        let (blocks, classes) = (texts.len().div_ceil(BLOCK) as u64, labels.count());
        let mut probabilities = vec![0.0; texts.len() * classes];
        progress.begin("Looking for doubtful labels", 2 * texts.len());
        for block in 0..blocks {
            let places: Vec<usize> =
                (0..texts.len()).filter(|&at| (groups[at].0 >> 16) % blocks == block).collect();
            let own_texts: Vec<&str> = places.iter().map(|&at| texts[at]).collect();
            let (mut rows, features, starter) = self.rows(&own_texts, classes);
            for (row, &at) in rows.iter_mut().zip(&places) {
                (row.label, row.group) = (given[at], groups[at].0);
            }
            progress.advance(places.len())?;
            let learned = self.starter_learned.marks(&own_texts);
            let mut witnesses = Vec::from_iter(qualifies(&learned).then(|| {
                let (activations, logits) = starter.into_iter().map(|[a, b]| (a, b)).unzip();
                Witness { labels: &self.starter_labels, logits, activations, learned }
            }));
            witnesses.extend(label_errors.iter().map(|opinion| Witness::of(opinion, &places)));
            let is_unseen: Vec<bool> = (0..rows.len())
                .map(|at| witnesses.iter().all(|witness| !witness.learned[at]))
                .collect();
            let mut keep = |rows: &[Row], places: &[usize]| {
                let fitted = regression::out_of_fold(rows, features, classes, progress)?;
                for (&at, own) in places.iter().zip(fitted.chunks(classes)) {
                    probabilities[at * classes..][..classes].copy_from_slice(own);
                }
                anyhow::Ok(())
            };
            if is_unseen.contains(&false) {
                keep(&rows, &places)?;
            }
            let sharers = witnesses.iter().filter(|witness| witness.labels.same_as(labels)).count();
            witnesses.into_iter().for_each(|witness| witness.testify(&mut rows, labels, sharers));
            let unseen =
                rows.into_iter().zip(places).zip(is_unseen).filter(|(_, is_unseen)| *is_unseen);
            let (rows, places): (Vec<Row>, Vec<usize>) = unseen.map(|(row, _)| row).unzip();
            keep(&rows, &places)?;
            progress.advance(own_texts.len())?;
        }
        Ok(probabilities)
    }

    /// Rows of features that owe nothing to any label, how many sparse ones there are, and the
    /// starter's activations and logits.
    fn rows(&self, texts: &[&str], classes: usize) -> (Vec<Row>, usize, Vec<[Vec<f32>; 2]>) {
        let encoder = self.starter.encoder();
        let (sentences, (sparse, features)) = rayon::join(
            || encoder.encode(texts),
            || ngrams::weighted(texts, regression::max_features(classes)),
        );
        let (width, tuned) = (encoder.width(), encoder.words.width());
        let mean = |sentence: &Vec<_>| {
            let (mut sum, weight) = (vec![0.0; width - tuned], (sentence.len() as f32).powf(-0.5));
            for column in encoder.matrix(sentence).chunks(width) {
                add_scaled(&mut sum, weight, &column[tuned..]);
            }
            sum
        };
        let embeddings = standardised(sentences.par_iter().map(mean).collect(), EMBEDDING_LENGTH);
        let row = |(sparse, dense)| Row {
            sparse,
            dense,
            offsets: vec![0.0; classes],
            label: None,
            group: 0,
        };
        (
            sparse.into_iter().zip(embeddings).map(row).collect(),
            features,
            self.starter.activations(&sentences),
        )
    }
}

/// A pretrained model's view of one block.
struct Witness<'a> {
    labels: &'a LabelSet,
    logits: Vec<Vec<f32>>,
    /// Empty, unless it is the starter.
    activations: Vec<Vec<f32>>,
    learned: Vec<bool>,
}

impl<'a> Witness<'a> {
    fn of(opinion: &ModelVote<'a>, places: &[usize]) -> Self {
        let count = opinion.labels.count();
        let logits = |&at: &usize| {
            opinion.probabilities[at * count..][..count]
                .iter()
                .map(|prob| prob.max(0.005).ln())
                .collect()
        };
        Self {
            labels: opinion.labels,
            logits: places.iter().map(logits).collect(),
            activations: Vec::new(),
            learned: places.iter().map(|&at| opinion.learned[at]).collect(),
        }
    }

    /// The regression starts from the mean answer of the `sharers` that have these very labels.
    fn testify(self, rows: &mut [Row], labels: &LabelSet, sharers: usize) {
        for (row, mut logits) in rows.iter_mut().zip(self.logits) {
            centre_rows(&mut logits, self.labels.count());
            for (name, logit) in self.labels.names().iter().zip(logits) {
                if let Some(label) = labels.find(name).filter(|_| self.labels.same_as(labels)) {
                    row.offsets[usize::from(label)] += logit / sharers as f32;
                }
                row.dense.push(LOGIT_SCALE * logit);
            }
        }
        for (row, own) in rows.iter_mut().zip(standardised(self.activations, ACTIVATION_LENGTH)) {
            row.dense.extend(own);
        }
    }
}

/// Centres each column, and scales them alike so that a row has about this `length`.
fn standardised(mut rows: Vec<Vec<f32>>, length: f32) -> Vec<Vec<f32>> {
    let (width, share) = (rows.first().map_or(0, Vec::len), 1.0 / rows.len() as f32);
    let (mut means, mut variances) = (vec![0.0; width], vec![0.0f32; width]);
    rows.iter().for_each(|row| add_scaled(&mut means, share, row));
    for row in &mut rows {
        add_scaled(row, -1.0, &means);
        variances.iter_mut().zip(&*row).for_each(|(sum, value)| *sum += share * value * value);
    }
    // A rare feature must not be blown up.
    let floor = 0.1 * variances.iter().sum::<f32>() / width as f32 + f32::MIN_POSITIVE;
    let scales: Vec<f32> =
        variances.iter().map(|own| length / ((own + floor) * width as f32).sqrt()).collect();
    rows.iter_mut()
        .for_each(|row| row.iter_mut().zip(&scales).for_each(|(value, scale)| *value *= scale));
    rows
}
