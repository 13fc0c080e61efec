//! The training loop: mini-batches, cross-entropy with L2 on the softmax, and Adam.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use candle_core::{Device, Tensor, Var};
use rand::RngExt;
use rand::seq::SliceRandom;

use super::batch::{Batch, input_tensor};
use super::network::Network;
use super::weights::Weights;
use crate::base::Random;
use crate::base::adam::LearningTable;
use crate::base::kernel::LANES;
use crate::base::progress::Progress;
use crate::embedding::Vectors;
use crate::model::Encoder;
use crate::model::column::Column;
use crate::model::optimiser::{Optimiser, cross_entropy};
use crate::model::preset::{NetworkSettings, Phase};

/// The loss is reported as the mean of each of so many stretches of a phase.
const LOSS_POINTS: usize = 80;

#[derive(Clone)]
pub struct Example {
    pub sentence: Vec<Column>,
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
    /// The words' vectors, where the phase tunes them.
    table: Option<LearningTable>,
    /// Examples seen so far, and in all.
    seen: (usize, usize),
    recent_losses: Vec<f32>,
}

impl<'a> Trainer<'a> {
    /// `total` is the number of examples that all the epochs will hold.
    pub fn new(
        encoder: &'a Encoder,
        weights: &Weights,
        settings: &'a NetworkSettings,
        phase: &'a Phase,
        total: usize,
        device: &Device,
    ) -> Result<Self> {
        let network = Network::new(weights, device)?;
        let table = || LearningTable::new(encoder.words.values(), encoder.words.width());
        Ok(Self {
            optimiser: Optimiser::new(network.variables(), network.arithmetic)?,
            table: (phase.embedding_rate > 0.0).then(table),
            seen: (0, total),
            recent_losses: Vec::new(),
            encoder,
            settings,
            phase,
            network,
        })
    }

    pub fn epoch(
        &mut self,
        mut examples: Vec<&Example>,
        random: &mut Random,
        progress: &Progress,
    ) -> Result<()> {
        examples.shuffle(random);
        let steps_per_point = (self.seen.1 / self.settings.batch_size / LOSS_POINTS).max(1);
        for examples in examples.chunks(self.settings.batch_size) {
            let loss = self.step(examples, random)?;
            ensure!(loss.is_finite(), "training has diverged; lower the preset's learning rates");
            progress.advance(examples.len())?;
            self.recent_losses.push(loss);
            if self.recent_losses.len() == steps_per_point {
                progress.record_loss(
                    f64::from(self.recent_losses.drain(..).sum::<f32>()) / steps_per_point as f64,
                );
            }
        }
        Ok(())
    }

    /// Returns the batch's loss above the least possible, which soft targets keep from zero.
    fn step(&mut self, examples: &[&Example], random: &mut Random) -> Result<f32> {
        let device = self.network.device().clone();
        let batch = Arc::new(Batch::new(examples.iter().map(|example| &example.sentence[..])));
        let vectors = self.encoder.vectors(&batch.inputs, self.table.as_ref());
        let mut inputs = input_tensor(vectors, self.encoder.width(), &device)?;
        let tuned =
            self.table.as_ref().map_or(0, |_| self.encoder.words.width().next_multiple_of(LANES));
        if tuned > 0 {
            inputs = Var::from_tensor(&inputs)?.into_inner();
        }
        let targets: Vec<f32> =
            examples.iter().flat_map(|example| example.target.iter().copied()).collect();
        let targets = Tensor::from_vec(targets, (examples.len(), ()), &device)?;
        let mask = self.dropout_mask(examples.len(), random, &device)?;
        let logits = self.network.logits(&batch, &inputs, tuned, Some(&mask))?;
        let cross_entropy = cross_entropy(&logits, &targets)?;
        let penalty =
            (self.network.softmax.weights.sqr()?.sum_all()? * f64::from(self.settings.l2))?;
        let gradients = (&cross_entropy + penalty)?.backward()?;

        let left =
            if self.phase.decay { 1.0 - self.seen.0 as f32 / self.seen.1 as f32 } else { 1.0 };
        self.seen.0 += examples.len();
        self.optimiser.step(&gradients, left * self.phase.learning_rate)?;
        if let Some(table) = &mut self.table {
            let gradient = gradients.get(&inputs).context("the embeddings have no gradient")?;
            let gradient = gradient.flatten_all()?.to_vec1::<f32>()?;
            for (&input, row) in batch.inputs.iter().zip(gradient.chunks(self.encoder.width())) {
                if let Some(word) = self.encoder.word_of(input) {
                    table.add_gradient(word, row);
                }
            }
            table.step(left * self.phase.embedding_rate);
        }
        let floor = examples.iter().map(|example| entropy(&example.target)).sum::<f32>()
            / examples.len() as f32;
        Ok(cross_entropy.to_scalar::<f32>()? - floor)
    }

    /// Drawn from our own generator, since candle's cannot be seeded on the CPU.
    fn dropout_mask(&self, rows: usize, random: &mut Random, device: &Device) -> Result<Tensor> {
        let kept = 1.0 - self.phase.dropout;
        let outputs = self.network.geometry.top();
        let mask = (0..rows * outputs).map(|_| f32::from(random.random::<f32>() < kept) / kept);
        Ok(Tensor::from_vec(mask.collect(), (rows, outputs), device)?)
    }

    pub fn probabilities(&self, sentences: &[Vec<Column>]) -> Result<Vec<f32>> {
        self.network.probabilities(self.encoder, self.table.as_ref(), sentences)
    }

    /// The weights and the words' vectors as they now are.
    pub fn snapshot(&self) -> Result<(Weights, Vectors)> {
        let words = match &self.table {
            Some(table) => Vectors::quantise(&table.values, self.encoder.words.width()),
            None => self.encoder.words.clone(),
        };
        Ok((self.network.weights()?, words))
    }
}

fn entropy(target: &[f32]) -> f32 {
    let weight: f32 = target.iter().sum();
    -target.iter().filter(|&&part| part > 0.0).map(|part| part * (part / weight).ln()).sum::<f32>()
}
