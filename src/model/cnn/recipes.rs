//! The ways to get a network: from scratch, or from another.

use std::iter::repeat_n;
use std::time::Instant;

use anyhow::Result;
use rand::SeedableRng;
use rand::seq::IndexedRandom;

use super::Cnn;
use super::network::Network;
use super::trainer::{EncodedExample, Trainer};
use super::weights::Weights;
use crate::base::Random;
use crate::corpus::LabelSet;
use crate::embedding::Vectors;
use crate::model::input::token_input::TokenInput;
use crate::model::train::context::{
    Example, FineTuneData, SoftLabel, Speed, TrainContext, targets, texts,
};
use crate::model::train::preset::Phase;
use crate::model::train::{calibration, rehearsal};
use crate::model::{Encoder, Preset};

impl Cnn {
    /// A distant phase, if the preset has one, and then the supervised phase.
    pub fn train(
        encoder: Encoder,
        distant: &[Example],
        examples: &[Example],
        train_context: &TrainContext,
    ) -> Result<(Self, Speed)> {
        let mut random = Random::seed_from_u64(train_context.seed);
        let start = Self::pretrained(encoder, distant, train_context, &mut random)?;
        Self::supervise(start.encoder, &start.weights, examples, train_context, &mut random)
    }

    /// A network for the course's labels that has had only the distant phase, on tweets labelled in
    /// [`LabelSet::two_way`].
    pub fn pretrained(
        mut encoder: Encoder,
        distant: &[Example],
        train_context: &TrainContext,
        random: &mut Random,
    ) -> Result<Self> {
        let (geometry, phase) =
            (train_context.preset.network.geometry(), &train_context.preset.distant);
        if distant.is_empty() || phase.epochs == 0 {
            let weights =
                Weights::random(&geometry, encoder.width(), train_context.labels.count(), random);
            return Ok(Self::new(encoder, weights));
        }
        let poles = LabelSet::two_way();
        let mut weights = Weights::random(&geometry, encoder.width(), poles.count(), random);
        train_context.begin("Learning from the distant labels", distant.len() * phase.epochs);
        let encoded = encode_examples(&encoder, distant, &poles, phase);
        let unjudged = TrainContext { development: &[], ..*train_context };
        let all = |_: &mut Random| encoded.iter().collect();
        (weights, encoder.words, _) =
            run(&encoder, &weights, phase, &unjudged, encoded.len(), all, random)?;
        weights.relabel(&poles, train_context.labels);
        Ok(Self::new(encoder, weights))
    }

    /// Keeps the filters, which learned `old_labels`, and learns another label set on top of them.
    pub fn transferred(
        &self,
        old_labels: &LabelSet,
        examples: &[Example],
        train_context: &TrainContext,
    ) -> Result<(Self, Speed)> {
        let mut weights = self.weights.clone();
        weights.relabel(old_labels, train_context.labels);
        Self::supervise(
            self.encoder.clone(),
            &weights,
            examples,
            train_context,
            &mut Random::seed_from_u64(train_context.seed),
        )
    }

    fn supervise(
        mut encoder: Encoder,
        start: &Weights,
        examples: &[Example],
        train_context: &TrainContext,
        random: &mut Random,
    ) -> Result<(Self, Speed)> {
        let Preset { supervised, teaching, network, .. } = train_context.preset;
        let (stage, phase, shown) = match train_context.soft_labels {
            [] => ("Training the classifier", supervised, 1),
            _ => ("Learning from the teacher", &teaching.phase, teaching.repeats),
        };
        let size = examples.len() * shown + train_context.soft_labels.len();
        // A small dataset is repeated, or it would be over in a few steps.
        let repeats = network.least_epoch.div_ceil(size.max(1)).max(1);
        train_context.begin(stage, size * repeats * phase.epochs);
        let (encoded, distilled) = (
            encode_examples(&encoder, examples, train_context.labels, phase),
            advised(&encoder, train_context),
        );
        let once = || repeat_n(&encoded, shown).flatten().chain(&distilled);
        let all = |_: &mut Random| (0..repeats).flat_map(|_| once()).collect();
        let (weights, speed);
        (weights, encoder.words, speed) =
            run(&encoder, start, phase, train_context, size * repeats, all, random)?;
        Ok((Self::new(encoder, weights), speed))
    }

    /// Learns what is new, while holding to this model's own answers on rehearsed tweets.
    pub fn fine_tuned(
        &self,
        fine_tune_data: &FineTuneData,
        train_context: &TrainContext,
    ) -> Result<(Self, Speed)> {
        let FineTuneData { corrections, examples, .. } = fine_tune_data;
        let settings = &train_context.preset.continuing;
        let phase = &settings.phase;
        let mut random = Random::seed_from_u64(train_context.seed);
        let repeats =
            (settings.rehearsals / 8 / corrections.len().max(1)).clamp(1, settings.repeats);
        let epoch_size = corrections.len() * repeats + examples.len() + settings.rehearsals;
        train_context.begin("Learning the corrections", epoch_size * phase.epochs);

        let count = settings.rehearsals * phase.epochs;
        let rehearsed =
            rehearsal::tweets(count, fine_tune_data, &self.encoder.vocabulary, &mut random)?;
        let sentences =
            self.encoder.encode(&rehearsed.iter().map(String::as_str).collect::<Vec<_>>());
        let answers = self.probabilities(&sentences, train_context.device)?;
        let classes = train_context.labels.count();
        let rehearse = |(sentence, answer): (Vec<TokenInput>, &[f32])| EncodedExample {
            sentence,
            target: answer
                .iter()
                .map(|probability| probability * settings.rehearsal_weight)
                .collect(),
        };
        let rehearsals: Vec<EncodedExample> =
            sentences.into_iter().zip(answers.chunks(classes)).map(rehearse).collect();

        let corrections = encode_examples(
            &self.encoder,
            corrections,
            train_context.labels,
            &Phase { balance: 0.0, ..phase.clone() },
        );
        let examples = encode_examples(&self.encoder, examples, train_context.labels, phase);
        let mixture = |random: &mut Random| {
            let corrections = repeat_n(&corrections, repeats).flatten();
            corrections
                .chain(&examples)
                .chain(rehearsals.sample(random, settings.rehearsals))
                .collect()
        };
        let (weights, words, speed) = run(
            &self.encoder,
            &self.weights,
            phase,
            train_context,
            epoch_size,
            mixture,
            &mut random,
        )?;
        Ok((Self::new(Encoder { words, ..self.encoder.clone() }, weights), speed))
    }
}

fn encode_examples(
    encoder: &Encoder,
    examples: &[Example],
    labels: &LabelSet,
    phase: &Phase,
) -> Vec<EncodedExample> {
    let targets = targets(examples, labels, phase.balance, &phase.class_weights);
    let encoded = encoder.encode(&texts(examples)).into_iter().zip(targets);
    encoded.map(|(sentence, target)| EncodedExample { sentence, target }).collect()
}

fn advised(encoder: &Encoder, train_context: &TrainContext) -> Vec<EncodedExample> {
    let teaching = &train_context.preset.teaching;
    let example = |(sentence, soft_labels): (Vec<TokenInput>, &SoftLabel)| {
        let mut target = soft_labels.probabilities.clone();
        calibration::scale_logits(&mut target, teaching.temperature.recip());
        for (part, name) in target.iter_mut().zip(train_context.labels.names()) {
            *part *= teaching.phase.class_weights.get(name).unwrap_or(&1.0);
        }
        EncodedExample { sentence, target }
    };
    let texts: Vec<&str> =
        train_context.soft_labels.iter().map(|soft_labels| soft_labels.text).collect();
    encoder.encode(&texts).into_iter().zip(train_context.soft_labels).map(example).collect()
}

/// Trains for a phase's epochs, each on the `epoch_size` examples that `draw` gives.
fn run<'e>(
    encoder: &Encoder,
    start: &Weights,
    phase: &Phase,
    train_context: &TrainContext,
    epoch_size: usize,
    draw: impl Fn(&mut Random) -> Vec<&'e EncodedExample>,
    random: &mut Random,
) -> Result<(Weights, Vectors, Speed)> {
    let mut speed = Speed { examples: epoch_size * phase.epochs, seconds: 0.0 };
    let network = Network::new(start, train_context.device)?;
    let mut trainer = Trainer::new(
        encoder,
        network,
        &train_context.preset.network,
        phase,
        speed.examples,
        train_context.progress,
    )?;
    let development = encoder.encode(&texts(train_context.development));
    let judge = |trainer: &Trainer| -> Result<Option<f64>> {
        if development.is_empty() {
            return Ok(None);
        }
        let score = train_context.judge_probabilities(&trainer.probabilities(&development)?);
        train_context.progress.record_score(score);
        Ok(Some(score))
    };
    judge(&trainer)?;
    let (mut best_score, mut best) = (f64::NEG_INFINITY, None);
    for epoch in 1..=phase.epochs {
        train_context.progress.set_epoch(epoch, phase.epochs);
        let started = Instant::now();
        trainer.epoch(draw(random), random)?;
        speed.seconds += started.elapsed().as_secs_f64();
        if let Some(score) =
            judge(&trainer)?.filter(|&score| phase.keep_best_epoch && score >= best_score)
        {
            (best_score, best) = (score, Some(trainer.snapshot()?));
        }
    }
    let (mut weights, words) = best.map_or_else(|| trainer.snapshot(), Ok)?;
    weights.centre();
    Ok((weights, words, speed))
}
