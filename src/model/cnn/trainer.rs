//! The training loop: mini-batches, cross-entropy with L2 on the softmax, and Adam.

use std::sync::Arc;

use anyhow::{Context, Result};
use candle_core::{Tensor, Var};
use rand::RngExt;
use rand::seq::SliceRandom;

use super::batch::Batch;
use super::inputs::Inputs;
use super::network::Network;
use super::weights::Weights;
use crate::base::Random;
use crate::base::math::kernel::LANES;
use crate::base::progress::Progress;
use crate::embedding::Vectors;
use crate::model::Encoder;
use crate::model::input::token_input::TokenInput;
use crate::model::train::losses::Losses;
use crate::model::train::optimiser::{Arithmetic, Optimiser, cross_entropy};
use crate::model::train::preset::{NetworkSettings, Phase};

/// A training tweet as the network's inputs, with its target probabilities.
#[derive(Clone)]
pub struct EncodedExample {
    pub sentence: Vec<TokenInput>,
    /// The probabilities to aim for, scaled by how much the example counts.
    pub target: Vec<f32>,
}

/// Runs one phase of training.
pub struct Trainer<'a> {
    encoder: &'a Encoder,
    settings: &'a NetworkSettings,
    phase: &'a Phase,
    network: Network,
    optimiser: Optimiser,
    inputs: Inputs,
    /// Examples seen so far, and in all.
    seen: (usize, usize),
    losses: Losses<'a>,
    progress: &'a Progress,
}

impl<'a> Trainer<'a> {
    /// `total` is the number of examples that all the epochs will hold.
    pub fn new(
        encoder: &'a Encoder,
        network: Network,
        settings: &'a NetworkSettings,
        phase: &'a Phase,
        total: usize,
        progress: &'a Progress,
    ) -> Result<Self> {
        Ok(Self {
            optimiser: Optimiser::new(network.variables(), network.arithmetic)?,
            inputs: Inputs::new(
                encoder,
                phase.embedding_rate > 0.0,
                network.arithmetic,
                network.device(),
            )?,
            seen: (0, total),
            losses: Losses::new(total / settings.batch_size, progress),
            encoder,
            settings,
            phase,
            network,
            progress,
        })
    }

    pub fn epoch(&mut self, mut examples: Vec<&EncodedExample>, random: &mut Random) -> Result<()> {
        examples.shuffle(random);
        // On one of rayon's own threads, handing out a step's parts puts no thread to sleep.
        rayon::scope(|_| {
            for examples in examples.chunks(self.settings.batch_size) {
                let loss = self.step(examples, random)?;
                self.losses.push(&loss)?;
                self.progress.advance(examples.len())?;
            }
            self.losses.mean().map(drop)
        })
    }

    /// Returns the batch's loss above the least possible, which soft targets keep from zero.
    fn step(&mut self, examples: &[&EncodedExample], random: &mut Random) -> Result<Tensor> {
        let device = self.network.device().clone();
        let gather = || {
            let batch = Batch::new(examples.iter().map(|example| &example.sentence[..]));
            self.inputs.of(&batch, self.encoder).map(|inputs| (Arc::new(batch), inputs))
        };
        let (kept, size) =
            (1.0 - self.phase.dropout, (examples.len(), self.network.geometry.top()));
        let (gathered, mask) = match self.network.arithmetic {
            Arithmetic::Kernels => rayon::join(gather, || dropout_mask(kept, size, random)),
            Arithmetic::Tensors => (gather(), dropout_mask(kept, size, random)),
        };
        let (batch, mut inputs) = gathered?;
        let mut tuned = 0;
        if self.inputs.is_tuned() {
            tuned = self.encoder.words.width().next_multiple_of(LANES);
            inputs = Var::from_tensor(&inputs)?.into_inner();
        }
        let targets: Vec<f32> =
            examples.iter().flat_map(|example| example.target.iter().copied()).collect();
        let targets = Tensor::from_vec(targets, (examples.len(), ()), &device)?;
        let mask = Tensor::from_vec(mask, size, &device)?;
        let logits = self.network.logits(&batch, &inputs, tuned, Some(&mask))?;
        let cross_entropy = cross_entropy(&logits, &targets)?;
        let penalty =
            (self.network.softmax.weights.sqr()?.sum_all()? * f64::from(self.settings.l2))?;
        let gradients = (&cross_entropy + penalty)?.backward()?;

        let left =
            if self.phase.decay { 1.0 - self.seen.0 as f32 / self.seen.1 as f32 } else { 1.0 };
        self.seen.0 += examples.len();
        self.optimiser.step(&gradients, left * self.phase.learning_rate)?;
        if tuned > 0 {
            let gradient = gradients.get(&inputs).context("the embeddings have no gradient")?;
            self.inputs.tune(&batch, self.encoder, gradient, left * self.phase.embedding_rate)?;
        }
        let floor = examples.iter().map(|example| entropy(&example.target)).sum::<f32>()
            / examples.len() as f32;
        Ok((cross_entropy - f64::from(floor))?)
    }

    pub fn probabilities(&self, sentences: &[Vec<TokenInput>]) -> Result<Vec<f32>> {
        self.network.probabilities(self.encoder, &self.inputs, sentences)
    }

    /// The weights and the words' vectors as they now are.
    pub fn snapshot(&self) -> Result<(Weights, Vectors)> {
        let words = match self.inputs.words()? {
            Some(values) => Vectors::quantise(&values, self.encoder.words.width()),
            None => self.encoder.words.clone(),
        };
        Ok((self.network.weights()?, words))
    }
}

/// Drawn from our own generator, since candle's cannot be seeded on the CPU.
fn dropout_mask(kept: f32, (rows, columns): (usize, usize), random: &mut Random) -> Vec<f32> {
    (0..rows * columns).map(|_| f32::from(random.random::<f32>() < kept) / kept).collect()
}

fn entropy(target: &[f32]) -> f32 {
    let weight: f32 = target.iter().sum();
    -target.iter().filter(|&&part| part > 0.0).map(|part| part * (part / weight).ln()).sum::<f32>()
}
