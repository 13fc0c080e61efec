//! The convolutional classifier of Pandya and Oussalah, over SSMWE, SDWE and hand-crafted features.

mod batch;
mod convolution;
mod encoder;
mod network;
mod optimiser;
mod pooling_op;
mod projections;
mod recipes;
mod rehearsal;
#[cfg(test)]
mod tests;
mod trainer;

use anyhow::{Result, ensure};
use candle_core::Device;
use rayon::prelude::*;

pub use convolution::Geometry;
pub use encoder::Encoder;
pub use recipes::{Course, Lesson, Speed};

use super::Classifier;
use super::explanation::{Explanation, InducedSense, ReadUnit};
use super::parts::Parts;
use crate::base::kernel::{dot, softmax};
use crate::embedding::Embeddings;
use crate::text::TextSettings;
use convolution::{Column, Pooled, Projected};
use network::{Network, Weights};
use projections::Projections;

/// Rarer words make poor examples of a sense.
const LEAST_NEIGHBOUR_COUNT: u32 = 30;

pub struct Cnn {
    encoder: Encoder,
    weights: Weights,
    projections: Projections,
}

impl Cnn {
    fn new(encoder: Encoder, weights: Weights) -> Self {
        Self { projections: Projections::new(&encoder, &weights), encoder, weights }
    }

    pub fn load(parts: &Parts, text: &TextSettings, classes: usize) -> Result<Self> {
        let embeddings = Embeddings {
            collocations: parts.get("collocations")?,
            vocabulary: parts.get("vocabulary")?,
            ssmwe: parts.get("ssmwe")?,
            senses: parts.get("senses")?,
        };
        let encoder = Encoder::new(text.clone(), embeddings);
        let weights: Weights = parts.get("network")?;
        super::preset::check_geometry(&weights.geometry)?;
        ensure!(
            encoder.is_whole() && weights.fits(encoder.width(), classes),
            "its parts do not fit together"
        );
        Ok(Self::new(encoder, weights))
    }

    pub fn store(&self, parts: &mut Parts) -> Result<()> {
        parts.put("collocations", &self.encoder.pipeline.collocations)?;
        parts.put("vocabulary", &self.encoder.vocabulary)?;
        parts.put("ssmwe", &self.encoder.ssmwe)?;
        parts.put("senses", &self.encoder.senses)?;
        parts.put("network", &self.weights)
    }

    /// Leaves the activations after ReLU in `pooled.maxima`.
    fn logits(&self, sentence: &[Column], pooled: &mut Pooled, logits: &mut [f32]) {
        let weights = &self.weights;
        convolution::pool(&weights.geometry, &self.projections, sentence, pooled);
        for (maximum, bias) in pooled.maxima.iter_mut().zip(&weights.filter_biases) {
            *maximum = (*maximum + bias).max(0.0);
        }
        let classes = weights.softmax.chunks(pooled.maxima.len()).zip(&weights.softmax_biases);
        for (logit, (row, bias)) in logits.iter_mut().zip(classes) {
            *logit = dot(row, &pooled.maxima) + bias;
        }
    }

    fn probabilities(&self, sentences: &[Vec<Column>]) -> Vec<f32> {
        self.projections.prepare(sentences, &self.encoder, &self.weights);
        let classes = self.weights.classes();
        let mut probabilities = vec![0.0; sentences.len() * classes];
        let rows = probabilities.par_chunks_mut(classes).zip(sentences).with_min_len(32);
        rows.for_each_init(Pooled::default, |pooled, (row, sentence)| {
            self.logits(sentence, pooled, row);
            softmax(row);
        });
        probabilities
    }

    /// What each column adds to each logit. A logit is a sum over the tokens in the winning windows,
    /// plus biases, so these are exact.
    fn attributions(&self, sentence: &[Column], pooled: &Pooled) -> Vec<Vec<f32>> {
        let Weights { geometry, softmax, .. } = &self.weights;
        let mut attributions = vec![vec![0.0; self.weights.classes()]; sentence.len()];
        let fired = |output: usize| pooled.maxima[output] > 0.0;
        geometry.visit_winners(&pooled.winners, sentence.len(), fired, |output, row, position| {
            let column = &sentence[position];
            let embedded = column.input.map_or(0.0, |input| self.projections.input(input)[row]);
            let featured = column
                .set_features()
                .map(|(feature, value)| value * self.projections.feature(feature)[row]);
            let response = embedded + featured.sum::<f32>();
            for (class, attribution) in attributions[position].iter_mut().enumerate() {
                *attribution += response * softmax[class * geometry.outputs() + output];
            }
        });
        attributions
    }

    fn induced_sense(&self, input: u32, words: &[u32], place: usize) -> Option<InducedSense> {
        let senses = &self.encoder.senses;
        let id = self.encoder.sense_of(input)?;
        let all = senses.of(words[place]);
        let probability = senses.posterior(words, place)[id - all.start];
        Some(InducedSense { id, number: id - all.start + 1, out_of: all.len(), probability })
    }
}

impl Classifier for Cnn {
    fn predict(&self, texts: &[&str], device: &Device) -> Result<Vec<f32>> {
        let sentences = self.encoder.encode(texts);
        if device.is_cpu() {
            return Ok(self.probabilities(&sentences));
        }
        trainer::probabilities(
            &Network::new(&self.weights, device)?,
            &self.encoder,
            None,
            &sentences,
        )
    }

    fn explain(&self, text: &str) -> Explanation {
        let reading = self.encoder.pipeline.read(text);
        let units = self.encoder.units(&reading);
        let sentences = [self.encoder.columns(&units)];
        self.projections.prepare(&sentences, &self.encoder, &self.weights);
        let [sentence] = &sentences;
        let (mut pooled, mut logits) = (Pooled::default(), vec![0.0; self.weights.classes()]);
        self.logits(sentence, &mut pooled, &mut logits);

        let words: Vec<u32> = units.iter().filter_map(|unit| unit.word).collect();
        let mut places = 0..;
        let read = (units.iter().zip(sentence).zip(self.attributions(sentence, &pooled))).map(
            |((unit, column), attributions)| ReadUnit {
                tokens: unit.tokens.clone(),
                key: unit.key,
                is_known: unit.word.is_some(),
                induced_sense: column
                    .input
                    .and_then(|input| self.induced_sense(input, &words, places.next()?))
                    .filter(|_| unit.is_content),
                attributions,
            },
        );
        Explanation::new(&reading, read.collect(), logits)
    }

    fn neighbours(&self, sense: &InducedSense, count: usize) -> Vec<String> {
        let entries = self.encoder.vocabulary.entries();
        let is_telling = |word: u32| {
            entries[word as usize].is_content
                && entries[word as usize].count >= LEAST_NEIGHBOUR_COUNT
        };
        let nearest = self.encoder.senses.neighbours(sense.id, count, is_telling);
        nearest.iter().map(|&word| entries[word as usize].key.replace('_', " ")).collect()
    }
}
