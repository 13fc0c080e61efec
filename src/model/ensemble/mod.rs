//! SwissCheese: several CNNs, whose probabilities a random forest turns into one answer.

mod forest;

use anyhow::{Result, ensure};
use candle_core::Device;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cnn::Cnn;
use super::explain::alignment::Attributions;
use super::input::token_input::TokenInput;
use super::train::calibration::scale_logits;
use super::train::context::{
    Example, FineTuneData, Speed, TrainContext, TrainOutput, class_weights, texts,
};
use super::{
    Classifier, Encoder, Explainer, Explanation, KindSpec, LogitBreakdown, Method, Parts,
    ScratchInput, Start, Trainable,
};
use crate::base::Random;
use crate::base::math::kernel::{add_scaled, centre_rows};
use crate::corpus::LabelSet;
use crate::text::{Overrides, Pipeline};
use forest::{Forest, Sample};

pub const SPEC: KindSpec = KindSpec {
    start: Start::Embeddings(train),
    stages: |preset, of_network| (of_network + 1) * preset.ensemble.widths.len(),
    has_distant_phase: true,
    ..KindSpec::new(|parts, classes| Ok(Box::new(Ensemble::load(parts, classes)?)))
};

fn train(input: ScratchInput, train_context: &TrainContext) -> Result<TrainOutput> {
    Ok(Ensemble::train(&input.encoder, input.distant, input.examples, train_context)?.into())
}

/// A fifth of fewer tweets is too little to grow a forest on.
const MIN_TO_SPLIT: usize = 1000;
/// A longer text loses several units at a time.
const MAX_OCCLUSIONS: usize = 100;
/// Each occlusion reads the whole text again, so a very long one gets fewer: as many as fit in so
/// many units, and at least the minimum.
const MAX_UNITS_READ: usize = 50_000;
const MIN_OCCLUSIONS: usize = 4;

/// A preset's settings for an ensemble.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EnsembleSettings {
    /// One network for each, with first filters of that width.
    pub widths: Vec<usize>,
    pub trees: usize,
    pub depth: usize,
}

/// Several CNNs, whose outputs a random forest joins.
pub struct Ensemble {
    /// Never empty. They read a tweet alike, and differ in their words' vectors and their weights.
    members: Vec<Cnn>,
    forest: Forest,
    /// The factor on its logits.
    inverse_temperature: f32,
}

impl Ensemble {
    pub fn load(parts: &Parts, classes: usize) -> Result<Self> {
        let (count, forest): (usize, Forest) = parts.get("forest")?;
        let members = (0..count).map(|place| Cnn::load(parts, &format!("-{place}"), classes));
        let members = members.collect::<Result<Vec<Cnn>>>()?;
        ensure!(
            count > 0 && forest.fits((count + 1) * classes, classes),
            "its parts do not fit together"
        );
        let inverse_temperature = parts.optional("sharpness")?.unwrap_or(1.0);
        Ok(Self { members, forest, inverse_temperature })
    }

    pub fn train(
        encoder: &Encoder,
        distant: &[Example],
        examples: &[Example],
        train_context: &TrainContext,
    ) -> Result<(Self, Speed)> {
        let widths = &train_context.preset.ensemble.widths;
        let (starts, _) =
            teach_each(widths.len(), "Network", train_context, |place, train_context| {
                let mut preset = train_context.preset.clone();
                preset.network.widths = vec![widths[place]];
                let (train_context, mut random) = (
                    TrainContext { preset: &preset, ..*train_context },
                    Random::seed_from_u64(train_context.seed),
                );
                Ok((
                    Cnn::pretrained(encoder.clone(), distant, &train_context, &mut random)?,
                    Speed::default(),
                ))
            })?;
        Self::supervise(&starts, train_context.labels, examples, train_context)
    }

    /// Networks are too sure of their own training tweets, and a forest grown on those would learn to
    /// demand it. So it grows on a fifth that trial networks were not shown.
    fn supervise(
        starts: &[Cnn],
        old: &LabelSet,
        examples: &[Example],
        train_context: &TrainContext,
    ) -> Result<(Self, Speed)> {
        let fit = |title: &str, examples: &[Example]| {
            teach_each(starts.len(), title, train_context, |place, train_context| {
                starts[place].transferred(old, examples, train_context)
            })
        };
        let mut shuffled = examples.to_vec();
        shuffled.shuffle(&mut Random::seed_from_u64(train_context.seed));
        let (unseen, shown) = match examples.len() {
            ..MIN_TO_SPLIT => (examples, examples),
            count => shuffled.split_at(count / 5),
        };
        let (trials, _) = fit("Trial network", shown)?;
        let (settings, classes) = (&train_context.preset.ensemble, train_context.labels.count());
        let phase = &train_context.preset.supervised;
        let weights =
            class_weights(examples, train_context.labels, phase.balance, &phase.class_weights);
        let sample = |(features, example): (Vec<f32>, &Example)| {
            let class = usize::from(example.label);
            Sample { features, class, weight: weights[class] }
        };
        let label_errors = label_errors(
            &trials,
            &trials[0].encoder().encode(&texts(unseen)),
            train_context.device,
        )?;
        let samples: Vec<Sample> = label_errors.into_iter().zip(unseen).map(sample).collect();
        let forest =
            Forest::grow(&samples, classes, settings.trees, settings.depth, train_context.seed);
        let (members, speed) = fit("Network", examples)?;
        Ok((Self { members, forest, inverse_temperature: 1.0 }, speed))
    }

    fn probabilities(&self, sentences: &[Vec<TokenInput>], device: &Device) -> Result<Vec<f32>> {
        let label_errors = label_errors(&self.members, sentences, device)?;
        let answer = |opinion: &Vec<f32>| {
            let mut probabilities = self.forest.probabilities(opinion);
            scale_logits(&mut probabilities, self.inverse_temperature);
            probabilities
        };
        Ok(label_errors.par_iter().flat_map_iter(answer).collect())
    }

    /// A forest has no parts that add up, so each unit's is what the logits lose without it.
    fn verdict(&self, sentence: &[TokenInput]) -> Result<Attributions> {
        let affordable = MAX_UNITS_READ / sentence.len().max(1);
        let occlusions = affordable.clamp(MIN_OCCLUSIONS, MAX_OCCLUSIONS);
        let stretch = sentence.len().div_ceil(occlusions).max(1);
        let without = |start: usize| {
            [&sentence[..start], &sentence[sentence.len().min(start + stretch)..]].concat()
        };
        let all: Vec<Vec<TokenInput>> = [sentence.into()]
            .into_iter()
            .chain((0..sentence.len()).step_by(stretch).map(without))
            .collect();
        let mut logits = self.probabilities(&all, &Device::Cpu)?;
        logits.iter_mut().for_each(|prob| *prob = prob.max(1e-30).ln());
        let classes = logits.len() / all.len();
        logits.chunks_mut(classes).for_each(|row| centre_rows(row, classes));
        let (whole, rest) = logits.split_at(classes);
        let loss = |at: usize| {
            whole
                .iter()
                .zip(&rest[at / stretch * classes..])
                .map(|(with, without)| (with - without) / stretch as f32)
                .collect()
        };
        let attributions = (0..sentence.len()).map(loss).collect();
        Ok(Attributions {
            logits: whole.into(),
            attributions,
            reads_every_word: false,
            method: Method::Occlusion,
        })
    }
}

/// For each sentence, what the forest reads: each network's probabilities, and then each class's lead
/// over the best of the others. A tree splits on one value at a time, so it cannot work that out.
fn label_errors(
    members: &[Cnn],
    sentences: &[Vec<TokenInput>],
    device: &Device,
) -> Result<Vec<Vec<f32>>> {
    let all = members
        .iter()
        .map(|member| member.probabilities(sentences, device))
        .collect::<Result<Vec<_>>>()?;
    let opinion = |sentence: usize| {
        let classes = all[0].len() / sentences.len();
        let (mut opinion, mut mean) = (Vec::new(), vec![0.0; classes]);
        for own in all.iter().map(|probabilities| &probabilities[sentence * classes..][..classes]) {
            add_scaled(&mut mean, 1.0 / all.len() as f32, own);
            opinion.extend(own);
        }
        let rival = |class: usize| {
            mean[..class].iter().chain(&mean[class + 1..]).copied().fold(0.0, f32::max)
        };
        opinion.extend((0..classes).map(|class| (1.0 + mean[class] - rival(class)) / 2.0));
        opinion
    };
    Ok((0..sentences.len()).map(opinion).collect())
}

/// Gives each network a course with a seed and a title of its own.
fn teach_each(
    count: usize,
    noun: &str,
    train_context: &TrainContext,
    fit: impl Fn(usize, &TrainContext) -> Result<(Cnn, Speed)>,
) -> Result<(Vec<Cnn>, Speed)> {
    let (mut members, mut total) = (Vec::new(), Speed::default());
    for place in 0..count {
        let title = format!("{noun} {} of {count}: ", place + 1);
        let seed = train_context.seed ^ (place as u64) << 48;
        let (member, speed) = fit(place, &TrainContext { title: &title, seed, ..*train_context })?;
        members.push(member);
        total = Speed {
            examples: total.examples + speed.examples,
            seconds: total.seconds + speed.seconds,
        };
    }
    Ok((members, total))
}

impl Ensemble {
    pub fn encoder(&self) -> &Encoder {
        self.members[0].encoder()
    }
}

impl Classifier for Ensemble {
    fn predict(&self, texts: &[&str], device: &Device) -> Result<Vec<f32>> {
        self.probabilities(&self.encoder().encode(texts), device)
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

impl Explainer for Ensemble {
    fn explain(&self, text: &str, overrides: &Overrides, _: &Pipeline) -> Result<Explanation> {
        self.encoder().explain(text, overrides, |_, _, sentence| self.verdict(sentence))
    }

    /// The mean of its networks'.
    fn breakdown(&self, text: &str, overrides: &Overrides) -> Result<LogitBreakdown> {
        let mut mean = LogitBreakdown::default();
        for member in &self.members {
            mean.add_share(1.0 / self.members.len() as f32, &member.breakdown(text, overrides)?);
        }
        Ok(mean)
    }
}

impl Trainable for Ensemble {
    /// The forest is kept: the networks' probabilities mean what they did.
    fn fine_tune(&self, data: &FineTuneData, train_context: &TrainContext) -> Result<TrainOutput> {
        train_context.progress.plan(self.members.len());
        let fine_tune = |place: usize, train_context: &TrainContext| {
            self.members[place].fine_tuned(data, train_context)
        };
        let (members, speed) = teach_each(self.members.len(), "Network", train_context, fine_tune)?;
        Ok((Self { members, forest: self.forest.clone(), ..*self }, speed).into())
    }

    fn transfer(
        &self,
        old: &LabelSet,
        examples: &[Example],
        train_context: &TrainContext,
    ) -> Result<TrainOutput> {
        train_context.progress.plan(2 * self.members.len());
        Ok(Self::supervise(&self.members, old, examples, train_context)?.into())
    }

    fn scale_logits(&mut self, factor: f32) {
        self.inverse_temperature *= factor;
    }

    fn store(&self, parts: &mut Parts) -> Result<()> {
        for (place, member) in self.members.iter().enumerate() {
            member.store_as(parts, &format!("-{place}"))?;
        }
        parts.put("sharpness", &self.inverse_temperature)?;
        parts.put("forest", &(self.members.len(), &self.forest))
    }
}
