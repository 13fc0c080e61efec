//! Fine-tuning. Each step depends only on the seed and its number, so a run that resumes from its
//! checkpoint ends with the same weights as one that never stopped.

use std::collections::BTreeMap;
use std::iter::repeat_n;
use std::time::Instant;

use anyhow::Result;
use candle_core::{Device, Tensor, Var};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;

use super::network::{Dropout, Network};
use super::{Transformer, decode, encode};
use crate::base::Random;
use crate::base::io::storage::{self, Format};
use crate::base::math::adam::Adam;
use crate::model::Encoder;
use crate::model::train::context::{Example, FineTuneData, Speed, TrainContext, targets, texts};
use crate::model::train::losses::Losses;
use crate::model::train::optimiser::{Optimiser, cross_entropy};
use crate::model::train::rehearsal;

const CHECKPOINT: Format = Format { kind: "checkpoint", version: 1 };
/// The rate climbs for this share of the steps, and then falls to zero.
const WARM_UP: f32 = 0.1;

/// A preset's settings for fine-tuning a transformer.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TransformerSettings {
    /// A Hugging Face id or folder.
    pub base: String,
    pub epochs: usize,
    pub learning_rate: f32,
    pub batch_size: usize,
    pub dropout: f32,
    pub balance: f32,
    /// When continuing, the tweets on which the old model's answers are the target.
    pub rehearsals: usize,
    pub checkpoint_seconds: u64,
}

/// A sentence's pieces, and the probabilities to aim for, scaled by how much it counts.
type EncodedExample = (Vec<u32>, Vec<f32>);

/// A network in training, and how far it has come.
struct Run {
    network: Network,
    optimiser: Optimiser,
    step: usize,
}

impl Run {
    /// From the checkpoint, if there is one that can be read.
    fn start(start: &Network, train_context: &TrainContext) -> Result<Self> {
        let resume = |bytes: Vec<u8>| {
            let (step, weights, memory): (usize, &Bytes, Vec<Adam>) =
                CHECKPOINT.decode(&bytes).ok()?;
            Some((step, decode(weights).ok()?, Some(memory)))
        };
        let saved =
            train_context.checkpoint.and_then(|path| storage::read(path).ok()).and_then(resume);
        let (step, weights, memory) = saved.unwrap_or((0, start.weights.clone(), None));
        let mut network = Network { weights, ..start.clone() }.on(train_context.device)?;
        let mut variables = Vec::new();
        for weights in network.weights.values_mut() {
            let variable = Var::from_tensor(weights)?;
            *weights = variable.as_tensor().clone();
            variables.push(variable);
        }
        let optimiser = match memory {
            Some(memory) => Optimiser::resume(variables, memory, network.arithmetic)?,
            None => Optimiser::new(variables, network.arithmetic)?,
        };
        Ok(Self { network, optimiser, step })
    }

    fn save(&mut self, train_context: &TrainContext) -> Result<()> {
        let Some(path) = train_context.checkpoint else { return Ok(()) };
        let weights = encode(&self.network.weights)?;
        let saved = (self.step, Bytes::new(&weights), self.optimiser.memory()?);
        storage::write(path, &CHECKPOINT.encode(&saved)?)
    }

    fn learn(
        &mut self,
        batch: &[&EncodedExample],
        steps: usize,
        train_context: &TrainContext,
    ) -> Result<Tensor> {
        let settings = &train_context.preset.transformer;
        let sentences: Vec<&[u32]> = batch.iter().map(|example| &example.0[..]).collect();
        let targets: Vec<f32> = batch.iter().flat_map(|example| example.1.clone()).collect();
        let targets = Tensor::from_vec(targets, (batch.len(), ()), train_context.device)?;
        let random = Random::seed_from_u64(train_context.seed ^ (self.step as u64 + 1) << 32);
        let dropout = Dropout { share: settings.dropout, random };
        let loss = cross_entropy(&self.network.logits(&sentences, Some(dropout))?, &targets)?;
        let done = (self.step as f32 + 0.5) / steps as f32;
        let rate = settings.learning_rate * (done / WARM_UP).min((1.0 - done) / (1.0 - WARM_UP));
        self.optimiser.step(&loss.backward()?, rate)?;
        self.step += 1;
        Ok(loss)
    }
}

impl Transformer {
    pub(super) fn tuned(
        &self,
        examples: &[Example],
        train_context: &TrainContext,
    ) -> Result<(Self, Speed)> {
        let encoded = self.encode_examples(
            examples,
            train_context.preset.transformer.balance,
            train_context,
        )?;
        // A small dataset is repeated, or it would be over in a few steps.
        let repeats = train_context.preset.network.least_epoch.div_ceil(examples.len().max(1));
        self.run(repeat_n(&encoded, repeats).flatten().collect(), train_context)
    }

    /// Learns what is new, while holding to this model's own answers on rehearsed tweets.
    pub(super) fn fine_tuned(
        &self,
        fine_tune_data: &FineTuneData,
        train_context: &TrainContext,
    ) -> Result<(Self, Speed)> {
        let TransformerSettings { rehearsals, balance, .. } = train_context.preset.transformer;
        let mut random = Random::seed_from_u64(train_context.seed);
        let rehearsed = rehearsal::tweets(
            rehearsals,
            fine_tune_data,
            &Encoder::built_in().vocabulary,
            &mut random,
        )?;
        train_context.begin("Noting what the model knows", 0);
        let sentences = self.tokenizer.cut(&rehearsed)?;
        let answers = self.network.on(train_context.device)?.probabilities(&sentences)?;
        let answers = answers.chunks(self.classes).map(<[f32]>::to_vec);
        let mut others: Vec<EncodedExample> = sentences.into_iter().zip(answers).collect();
        others.extend(self.encode_examples(fine_tune_data.examples, balance, train_context)?);
        let corrections = self.encode_examples(fine_tune_data.corrections, 0.0, train_context)?;
        let repeats = (rehearsals / 4 / corrections.len().max(1))
            .clamp(1, train_context.preset.continuing.repeats);
        self.run(repeat_n(&corrections, repeats).flatten().chain(&others).collect(), train_context)
    }

    fn encode_examples(
        &self,
        examples: &[Example],
        balance: f32,
        train_context: &TrainContext,
    ) -> Result<Vec<EncodedExample>> {
        let targets = targets(examples, train_context.labels, balance, &BTreeMap::new());
        Ok(self.tokenizer.cut(&texts(examples))?.into_iter().zip(targets).collect())
    }

    fn run(
        &self,
        mut encoded: Vec<&EncodedExample>,
        train_context: &TrainContext,
    ) -> Result<(Self, Speed)> {
        let TransformerSettings { epochs, batch_size, checkpoint_seconds, .. } =
            train_context.preset.transformer;
        let (mut run, progress) =
            (Run::start(&self.network, train_context)?, train_context.progress);
        let per_epoch = encoded.len().div_ceil(batch_size);
        let steps = epochs * per_epoch;
        let stage = match run.step {
            0 => "Fine-tuning".into(),
            step => format!("Fine-tuning, resumed at {}%", 100 * step / steps.max(1)),
        };
        train_context.begin(&stage, steps.saturating_sub(run.step));
        let development = self.tokenizer.cut(&texts(train_context.development))?;
        let (mut random, mut speed) = (Random::seed_from_u64(train_context.seed), Speed::default());
        let (mut saved, mut losses) = (Instant::now(), Losses::new(steps, progress));
        for epoch in 0..epochs {
            progress.set_epoch(epoch + 1, epochs);
            encoded.shuffle(&mut random);
            for batch in encoded.chunks(batch_size).skip(run.step.saturating_sub(epoch * per_epoch))
            {
                let started = Instant::now();
                losses.push(&run.learn(batch, steps, train_context)?)?;
                speed.seconds += started.elapsed().as_secs_f64();
                speed.examples += batch.len();
                let carries_on = progress.advance(1);
                if carries_on.is_err() || saved.elapsed().as_secs() >= checkpoint_seconds {
                    losses.mean()?;
                    run.save(train_context)?;
                    saved = Instant::now();
                }
                carries_on?;
            }
            losses.mean()?;
            // The last epoch's score comes with calibration.
            if !development.is_empty() && epoch + 1 < epochs && run.step == (epoch + 1) * per_epoch
            {
                let probabilities =
                    run.network.on(train_context.device)?.probabilities(&development)?;
                progress.record_score(train_context.judge_probabilities(&probabilities));
            }
        }
        Ok((self.with(run.network.on(&Device::Cpu)?, self.classes), speed))
    }
}
