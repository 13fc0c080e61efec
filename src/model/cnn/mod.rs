//! The convolutional classifier of Pandya and Oussalah, and SwissCheese's two-layer one.

mod attribution;
mod batch;
mod convolution;
mod forward_trace;
mod geometry;
mod inputs;
mod network;
mod pooling_op;
mod projections;
mod recipes;
#[cfg(test)]
mod tests;
mod trainer;
mod weights;

use std::sync::OnceLock;

use anyhow::{Result, ensure};
use candle_core::Device;
use rayon::prelude::*;

pub use forward_trace::{Filter, FilterProfile, ForwardTrace};
pub use geometry::{Geometry, SecondLayer};

use super::input::token_input::TokenInput;
use super::train::context::{Example, FineTuneData, TrainContext, TrainOutput};
use super::{
    Classifier, Encoder, Explainer, Explanation, KindSpec, LogitBreakdown, Parts, ScratchInput,
    Start, Trainable,
};
use crate::base::math::kernel::{dot, softmax};
use crate::corpus::LabelSet;
use crate::text::{Overrides, Pipeline};
use convolution::Pooled;
use inputs::Inputs;
use network::Network;
use projections::Projections;
use weights::Weights;

pub const SPEC: KindSpec = KindSpec {
    start: Start::Embeddings(train),
    stages: |_, of_network| of_network,
    has_distant_phase: true,
    learns_soft_labels: true,
    ..KindSpec::new(|parts, classes| Ok(Box::new(Cnn::load(parts, "", classes)?)))
};

fn train(input: ScratchInput, train_context: &TrainContext) -> Result<TrainOutput> {
    Ok(Cnn::train(input.encoder, input.distant, input.examples, train_context)?.into())
}

/// The convolutional classifier of the papers.
pub struct Cnn {
    encoder: Encoder,
    weights: Weights,
    projections: Projections,
    /// On the CPU and on the GPU, once they are needed.
    networks: [OnceLock<(Network, Inputs)>; 2],
}

impl Cnn {
    fn new(encoder: Encoder, weights: Weights) -> Self {
        let projections = Projections::new(&encoder, &weights);
        Self { encoder, weights, projections, networks: Default::default() }
    }

    /// A `tag` tells apart the networks of an ensemble.
    pub fn load(parts: &Parts, tag: &str, classes: usize) -> Result<Self> {
        let encoder = Encoder::load(parts, tag)?;
        let weights: Weights = parts.get(&format!("network{tag}"))?;
        weights.geometry.check()?;
        ensure!(weights.fits(encoder.width(), classes), "its parts do not fit together");
        Ok(Self::new(encoder, weights))
    }

    pub fn store_as(&self, parts: &mut Parts, tag: &str) -> Result<()> {
        self.encoder.store(parts, tag)?;
        parts.put(&format!("network{tag}"), &self.weights)
    }

    /// For a network of one layer. Leaves the activations after ReLU in `pooled.maxima`.
    fn logits(&self, sentence: &[TokenInput], pooled: &mut Pooled, logits: &mut [f32]) {
        let Weights { geometry, first, softmax, .. } = &self.weights;
        convolution::pool(geometry, &self.projections, sentence, pooled);
        for (maximum, bias) in pooled.maxima.iter_mut().zip(&first.biases) {
            *maximum = (*maximum + bias).max(0.0);
        }
        let classes = softmax.weights.chunks(pooled.maxima.len()).zip(&softmax.biases);
        for (logit, (row, bias)) in logits.iter_mut().zip(classes) {
            *logit = dot(row, &pooled.maxima) + bias;
        }
    }

    /// For a network of one layer: each sentence's pooled activations, and then its logits.
    pub fn activations(&self, sentences: &[Vec<TokenInput>]) -> Vec<[Vec<f32>; 2]> {
        self.projections.prepare(sentences.iter().flatten(), &self.encoder, &self.weights);
        let activate = |pooled: &mut Pooled, sentence: &Vec<TokenInput>| {
            let mut logits = vec![0.0; self.weights.classes()];
            self.logits(sentence, pooled, &mut logits);
            [pooled.maxima.clone(), logits]
        };
        sentences.par_iter().with_min_len(32).map_init(Pooled::default, activate).collect()
    }

    pub fn probabilities(
        &self,
        sentences: &[Vec<TokenInput>],
        device: &Device,
    ) -> Result<Vec<f32>> {
        if !device.is_cpu() || self.weights.deep.is_some() {
            let held = &self.networks[usize::from(!device.is_cpu())];
            let (network, inputs) = match held.get() {
                Some(loaded) => loaded,
                None => {
                    let network = Network::new(&self.weights, device)?;
                    let inputs = Inputs::new(&self.encoder, false, network.arithmetic, device)?;
                    held.get_or_init(|| (network, inputs))
                }
            };
            return network.probabilities(&self.encoder, inputs, sentences);
        }
        self.projections.prepare(sentences.iter().flatten(), &self.encoder, &self.weights);
        let classes = self.weights.classes();
        let mut probabilities = vec![0.0; sentences.len() * classes];
        let rows = probabilities.par_chunks_mut(classes).zip(sentences).with_min_len(32);
        rows.for_each_init(Pooled::default, |pooled, (row, sentence)| {
            self.logits(sentence, pooled, row);
            softmax(row);
        });
        Ok(probabilities)
    }
}

impl Cnn {
    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }
}

impl Classifier for Cnn {
    fn predict(&self, texts: &[&str], device: &Device) -> Result<Vec<f32>> {
        self.probabilities(&self.encoder.encode(texts), device)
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

    fn inspectable(&self) -> Option<&Cnn> {
        self.weights.deep.is_none().then_some(self)
    }
}

impl Explainer for Cnn {
    fn explain(&self, text: &str, overrides: &Overrides, _: &Pipeline) -> Result<Explanation> {
        self.encoder.explain(text, overrides, |_, _, sentence| self.verdict(sentence))
    }

    fn breakdown(&self, text: &str, overrides: &Overrides) -> Result<LogitBreakdown> {
        self.encoder
            .with_inputs(text, overrides, |_, units, sentence| self.share_out(units, sentence))
    }
}

impl Trainable for Cnn {
    fn fine_tune(&self, data: &FineTuneData, train_context: &TrainContext) -> Result<TrainOutput> {
        Ok(self.fine_tuned(data, train_context)?.into())
    }

    fn transfer(
        &self,
        old: &LabelSet,
        examples: &[Example],
        train_context: &TrainContext,
    ) -> Result<TrainOutput> {
        Ok(self.transferred(old, examples, train_context)?.into())
    }

    fn scale_logits(&mut self, factor: f32) {
        self.networks = Default::default();
        let layer = &mut self.weights.softmax;
        layer.weights.iter_mut().chain(&mut layer.biases).for_each(|weight| *weight *= factor);
    }

    fn store(&self, parts: &mut Parts) -> Result<()> {
        self.store_as(parts, "")
    }
}
