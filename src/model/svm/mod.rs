//! The linear SVMs of NRC-Canada and Coooolll: hand-crafted features, pooled embeddings, or both.

mod features;
mod lexicons;
mod pooling;
mod solver;
#[cfg(test)]
mod tests;
mod training;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, ensure};
use candle_core::Device;
use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use lexicons::Lexicons;

use super::explain::alignment::Attributions;
use super::input::token_input::TokenInput;
use super::train::context::{Example, FineTuneData, TrainContext, TrainOutput};
use super::{
    Classifier, Encoder, Explainer, Explanation, KindSpec, LogitBreakdown, Method, Parts,
    ScratchInput, Start, Trainable,
};
use crate::base::math::kernel::{centre_rows, softmax};
use crate::corpus::LabelSet;
use crate::text::{Doc, Overrides, Pipeline, Unit};
use features::{Evidence, Family, gather};
use lexicons::LookedUp;
use pooling::Pooling;
use solver::Row;

pub const SPEC: KindSpec = KindSpec {
    start: Start::Embeddings(train),
    takes_lexicons: true,
    ..KindSpec::new(|parts, classes| Ok(Box::new(Svm::load(parts, classes)?)))
};

fn train(input: ScratchInput, train_context: &TrainContext) -> Result<TrainOutput> {
    let ScratchInput { encoder, lexicons, distant, examples } = input;
    Ok(Svm::train(encoder, lexicons, distant, examples, train_context)?.into())
}

/// A preset's settings for an SVM.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SvmSettings {
    /// LIBLINEAR's `-c`, `-wi` (by label; 1 for any not listed) and `-e`.
    pub cost: f32,
    pub class_weights: BTreeMap<String, f32>,
    pub tolerance: f32,
    /// Features in fewer training tweets are left out.
    pub min_count: u32,
    pub state_features: bool,
    pub longest_word_ngram: usize,
    /// The shortest and the longest.
    pub character_ngrams: [usize; 2],
    pub scales: Scales,
}

/// The size of each family of features, where a word that is present is 1.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scales {
    pub phrases: f32,
    pub characters: f32,
    pub clusters: f32,
    pub lexicons: f32,
    pub embeddings: f32,
}

impl SvmSettings {
    pub fn check(&self) -> Result<()> {
        let is_moderate = |value: &f32| (1e-6..=1e3).contains(value);
        ensure!(
            [self.cost, self.tolerance].iter().chain(self.class_weights.values()).all(is_moderate),
            "svm.cost, svm.tolerance and svm.class_weights must be from 0.000001 to 1000"
        );
        let Scales { phrases, characters, clusters, lexicons, embeddings } = self.scales;
        ensure!(
            [phrases, characters, clusters, lexicons, embeddings]
                .iter()
                .all(|scale| (0.0..=1e3).contains(scale)),
            "svm.scales must be from 0 to 1000"
        );
        ensure!(
            self.longest_word_ngram <= 8
                && self.character_ngrams.iter().all(|length| (1..=8).contains(length)),
            "an SVM's n-grams must be from 1 to 8 long"
        );
        Ok(())
    }
}

/// Turns a tweet into features.
#[derive(Clone)]
struct Extractor {
    encoder: Encoder,
    lexicons: Arc<Lexicons>,
    settings: SvmSettings,
    pools: bool,
}

/// A tweet's features, before the sparse ones have numbers.
struct Keyed {
    dense: Vec<f32>,
    sparse: Vec<(u64, f32)>,
}

impl Extractor {
    fn dense_width(&self) -> usize {
        usize::from(self.pools) * 3 * self.encoder.width()
    }

    fn analyse(
        &self,
        doc: &Doc,
        units: &[Unit],
        sentence: &[TokenInput],
        looked_up: &mut LookedUp,
    ) -> (Vec<Evidence>, Option<Pooling>) {
        let pooling = || Pooling::new(sentence, &self.encoder, self.settings.scales.embeddings);
        (gather(doc, units, (&self.lexicons, looked_up), &self.settings), self.pools.then(pooling))
    }

    fn extract_all<S: AsRef<str> + Sync>(
        &self,
        texts: &[S],
    ) -> impl ParallelIterator<Item = Keyed> {
        let extract = |looked_up: &mut LookedUp, text: &S| {
            let doc = self.encoder.pipeline.read(text.as_ref());
            let units = self.encoder.units(&doc);
            let sentence = if self.pools { self.encoder.columns(&doc, &units) } else { Vec::new() };
            let (evidence, pooling) = self.analyse(&doc, &units, &sentence, looked_up);
            Keyed::new(&evidence, pooling.map(|pooling| pooling.values))
        };
        let share = texts.len() / rayon::current_num_threads() / 2;
        texts.par_iter().with_min_len(share.max(32)).map_init(LookedUp::default, extract)
    }
}

impl Keyed {
    fn new(evidence: &[Evidence], dense: Option<Vec<f32>>) -> Self {
        let sum =
            |same: &[Evidence]| (same[0].key, same.iter().map(|evidence| evidence.value).sum());
        Self {
            dense: dense.unwrap_or_default(),
            sparse: evidence.chunk_by(|a, b| a.key == b.key).map(sum).collect(),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Fit {
    /// The sparse features, whose weights follow the dense ones'.
    keys: Vec<u64>,
    /// For each class, the weights that tell it from the rest.
    weights: Vec<Vec<f32>>,
    /// Turns margins into logits.
    inverse_temperature: f32,
}

/// A linear support vector machine over n-grams, lexicons and embeddings.
pub struct Svm {
    extractor: Extractor,
    fit: Fit,
    numbers: HashMap<u64, u32>,
}

impl Svm {
    fn new(extractor: Extractor, fit: Fit) -> Self {
        let numbers = fit.keys.iter().copied().zip(extractor.dense_width() as u32..).collect();
        Self { extractor, fit, numbers }
    }

    pub fn load(parts: &Parts, classes: usize) -> Result<Self> {
        let (settings, pools, fit): (SvmSettings, bool, Fit) = parts.get("svm")?;
        settings.check()?;
        let extractor = Extractor {
            encoder: Encoder::load(parts, "")?,
            lexicons: parts.get("lexicons")?,
            settings,
            pools,
        };
        let width = extractor.dense_width() + fit.keys.len();
        ensure!(
            fit.weights.len() == classes
                && fit.weights.iter().all(|weights| weights.len() == width),
            "its parts do not fit together"
        );
        Ok(Self::new(extractor, fit))
    }

    fn row(&self, Keyed { dense, sparse }: Keyed) -> Row {
        let known =
            sparse.into_iter().filter_map(|(key, value)| Some((*self.numbers.get(&key)?, value)));
        Row { dense, sparse: known.collect() }
    }

    fn margins(&self, row: &Row) -> Vec<f32> {
        self.fit.weights.iter().map(|weights| row.dot(weights)).collect()
    }

    /// Margins, or parts of them, as logits that sum to zero.
    fn to_logits(&self, margins: &mut [f32]) {
        centre_rows(margins, margins.len());
        margins.iter_mut().for_each(|margin| *margin *= self.fit.inverse_temperature);
    }

    fn logits(&self, features: Keyed) -> Vec<f32> {
        let mut logits = self.margins(&self.row(features));
        self.to_logits(&mut logits);
        logits
    }

    fn share_out(&self, doc: &Doc, units: &[Unit], sentence: &[TokenInput]) -> LogitBreakdown {
        let ((evidence, pooling), mut reasons) = (
            self.extractor.analyse(doc, units, sentence, &mut LookedUp::default()),
            LogitBreakdown::default(),
        );
        let parts = |row: Row| {
            let mut parts = self.margins(&row);
            self.to_logits(&mut parts);
            parts
        };
        for found in evidence.iter().filter(|found| !found.units.is_empty()) {
            let sparse =
                Vec::from_iter(self.numbers.get(&found.key).map(|&feature| (feature, found.value)));
            let parts = parts(Row { dense: Vec::new(), sparse });
            reasons.add_channel(found.family.name(), &parts);
            if matches!(found.family, Family::Word | Family::NegatedWord) {
                reasons.add_ngram(&units[found.units.clone()], &parts);
            }
        }
        if let Some(pooling) = pooling {
            reasons.add_channel(
                "embeddings",
                &parts(Row { dense: pooling.values, sparse: Vec::new() }),
            );
        }
        reasons
    }

    fn verdict(&self, doc: &Doc, units: &[Unit], sentence: &[TokenInput]) -> Attributions {
        let (evidence, pooling) =
            self.extractor.analyse(doc, units, sentence, &mut LookedUp::default());
        let mut attributions = vec![vec![0.0; self.fit.weights.len()]; units.len()];
        for (class, weights) in self.fit.weights.iter().enumerate() {
            for Evidence { key, value, units, .. } in &evidence {
                let weight =
                    self.numbers.get(key).map_or(0.0, |&feature| weights[feature as usize]);
                units.clone().for_each(|unit| {
                    attributions[unit][class] += weight * value / units.len() as f32
                });
            }
            if let Some(pooling) = &pooling {
                pooling.share_out(weights, |unit, amount| attributions[unit][class] += amount);
            }
        }
        attributions.iter_mut().for_each(|parts| self.to_logits(parts));
        let logits = self.logits(Keyed::new(&evidence, pooling.map(|pooling| pooling.values)));
        Attributions {
            logits,
            attributions,
            method: Method::Exact,
            reads_every_word: self.extractor.settings.state_features,
        }
    }
}

impl Svm {
    pub fn encoder(&self) -> &Encoder {
        &self.extractor.encoder
    }
}

impl Classifier for Svm {
    fn predict(&self, texts: &[&str], _: &Device) -> Result<Vec<f32>> {
        let probabilities = |keyed: Keyed| {
            let mut logits = self.logits(keyed);
            softmax(&mut logits);
            logits
        };
        Ok(self.extractor.extract_all(texts).flat_map_iter(probabilities).collect())
    }

    fn encoder(&self) -> Option<&Encoder> {
        Some(self.encoder())
    }

    fn explainer(&self) -> Option<&dyn Explainer> {
        Some(self)
    }

    fn trainable(&self) -> Option<&dyn Trainable> {
        Some(self)
    }
}

impl Explainer for Svm {
    fn explain(&self, text: &str, overrides: &Overrides, _: &Pipeline) -> Result<Explanation> {
        self.encoder()
            .explain(text, overrides, |doc, units, sentence| Ok(self.verdict(doc, units, sentence)))
    }

    fn breakdown(&self, text: &str, overrides: &Overrides) -> Result<LogitBreakdown> {
        Ok(self.encoder().with_inputs(text, overrides, |doc, units, sentence| {
            self.share_out(doc, units, sentence)
        }))
    }
}

impl Trainable for Svm {
    fn fine_tune(&self, data: &FineTuneData, train_context: &TrainContext) -> Result<TrainOutput> {
        Ok(self.fine_tuned(data, train_context)?.into())
    }

    fn transfer(
        &self,
        _: &LabelSet,
        examples: &[Example],
        train_context: &TrainContext,
    ) -> Result<TrainOutput> {
        train_context.begin("Training the SVM", Self::work(examples, train_context));
        Ok(Self::fit(self.extractor.clone(), examples, train_context)?.into())
    }

    fn scale_logits(&mut self, factor: f32) {
        self.fit.inverse_temperature *= factor;
    }

    fn store(&self, parts: &mut Parts) -> Result<()> {
        let Extractor { encoder, lexicons, settings, pools } = &self.extractor;
        encoder.store(parts, "")?;
        parts.put("lexicons", lexicons)?;
        parts.put("svm", &(settings, pools, &self.fit))
    }
}
