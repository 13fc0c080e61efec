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
use crate::base::adam::Adam;
use crate::base::storage::{self, Format};
use crate::model::course::{Course, Lesson, Revision, Speed, targets, texts};
use crate::model::losses::Losses;
use crate::model::optimiser::{Optimiser, cross_entropy};
use crate::model::rehearsal;

const CHECKPOINT: Format = Format { kind: "checkpoint", version: 1 };
/// The rate climbs for this share of the steps, and then falls to zero.
const WARM_UP: f32 = 0.1;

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
type Example = (Vec<u32>, Vec<f32>);

/// A network in training, and how far it has come.
struct Run {
    network: Network,
    optimiser: Optimiser,
    step: usize,
}

impl Run {
    /// From the checkpoint, if there is one that can be read.
    fn start(start: &Network, course: &Course) -> Result<Self> {
        let resume = |bytes: Vec<u8>| {
            let (step, weights, memory): (usize, &Bytes, Vec<Adam>) =
                CHECKPOINT.decode(&bytes).ok()?;
            Some((step, decode(weights).ok()?, Some(memory)))
        };
        let saved = course.checkpoint.and_then(|path| storage::read(path).ok()).and_then(resume);
        let (step, weights, memory) = saved.unwrap_or((0, start.weights.clone(), None));
        let mut network = Network { weights, ..start.clone() }.on(course.device)?;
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

    fn save(&mut self, course: &Course) -> Result<()> {
        let Some(path) = course.checkpoint else { return Ok(()) };
        let weights = encode(&self.network.weights)?;
        let saved = (self.step, Bytes::new(&weights), self.optimiser.memory()?);
        storage::write(path, &CHECKPOINT.encode(&saved)?)
    }

    fn learn(&mut self, batch: &[&Example], steps: usize, course: &Course) -> Result<Tensor> {
        let settings = &course.preset.transformer;
        let sentences: Vec<&[u32]> = batch.iter().map(|example| &example.0[..]).collect();
        let targets: Vec<f32> = batch.iter().flat_map(|example| example.1.clone()).collect();
        let targets = Tensor::from_vec(targets, (batch.len(), ()), course.device)?;
        let random = Random::seed_from_u64(course.seed ^ (self.step as u64 + 1) << 32);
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
    pub(super) fn tuned(&self, lessons: &[Lesson], course: &Course) -> Result<(Self, Speed)> {
        let examples = self.examples(lessons, course.preset.transformer.balance, course)?;
        // A small dataset is repeated, or it would be over in a few steps.
        let repeats = course.preset.network.least_epoch.div_ceil(lessons.len().max(1));
        self.run(repeat_n(&examples, repeats).flatten().collect(), course)
    }

    /// Learns what is new, while holding to this model's own answers on rehearsed tweets.
    pub(super) fn revised(&self, revision: &Revision, course: &Course) -> Result<(Self, Speed)> {
        let TransformerSettings { rehearsals, balance, .. } = course.preset.transformer;
        let mut random = Random::seed_from_u64(course.seed);
        let rehearsed =
            rehearsal::tweets(rehearsals, revision, &self.language.vocabulary, &mut random)?;
        course.begin("Noting what the model knows", 0);
        let sentences = self.cutter.cut(&rehearsed)?;
        let answers = self.network.on(course.device)?.probabilities(&sentences)?;
        let answers = answers.chunks(self.classes).map(<[f32]>::to_vec);
        let mut others: Vec<Example> = sentences.into_iter().zip(answers).collect();
        others.extend(self.examples(revision.lessons, balance, course)?);
        let corrections = self.examples(revision.corrections, 0.0, course)?;
        let repeats =
            (rehearsals / 4 / corrections.len().max(1)).clamp(1, course.preset.continuing.repeats);
        self.run(repeat_n(&corrections, repeats).flatten().chain(&others).collect(), course)
    }

    fn examples(&self, lessons: &[Lesson], balance: f32, course: &Course) -> Result<Vec<Example>> {
        let targets = targets(lessons, course.labels, balance, &BTreeMap::new());
        Ok(self.cutter.cut(&texts(lessons))?.into_iter().zip(targets).collect())
    }

    fn run(&self, mut examples: Vec<&Example>, course: &Course) -> Result<(Self, Speed)> {
        let TransformerSettings { epochs, batch_size, checkpoint_seconds, .. } =
            course.preset.transformer;
        let (mut run, progress) = (Run::start(&self.network, course)?, course.progress);
        let per_epoch = examples.len().div_ceil(batch_size);
        let steps = epochs * per_epoch;
        let stage = match run.step {
            0 => "Fine-tuning".into(),
            step => format!("Fine-tuning, resumed at {}%", 100 * step / steps.max(1)),
        };
        course.begin(&stage, steps.saturating_sub(run.step));
        let development = self.cutter.cut(&texts(course.development))?;
        let (mut random, mut speed) = (Random::seed_from_u64(course.seed), Speed::default());
        let (mut saved, mut losses) = (Instant::now(), Losses::new(steps, progress));
        for epoch in 0..epochs {
            progress.set_epoch(epoch + 1, epochs);
            examples.shuffle(&mut random);
            for batch in
                examples.chunks(batch_size).skip(run.step.saturating_sub(epoch * per_epoch))
            {
                let started = Instant::now();
                losses.push(&run.learn(batch, steps, course)?)?;
                speed.seconds += started.elapsed().as_secs_f64();
                speed.examples += batch.len();
                let carries_on = progress.advance(1);
                if carries_on.is_err() || saved.elapsed().as_secs() >= checkpoint_seconds {
                    losses.mean()?;
                    run.save(course)?;
                    saved = Instant::now();
                }
                carries_on?;
            }
            losses.mean()?;
            // The last epoch's score comes with calibration.
            if !development.is_empty() && epoch + 1 < epochs && run.step == (epoch + 1) * per_epoch
            {
                let probabilities = run.network.on(course.device)?.probabilities(&development)?;
                progress.record_score(course.judge_probabilities(&probabilities));
            }
        }
        Ok((self.with(run.network.on(&Device::Cpu)?, self.classes), speed))
    }
}
