//! The ways to get a network: from scratch, or from another.

use std::iter::repeat_n;
use std::time::Instant;

use anyhow::Result;
use rand::SeedableRng;
use rand::seq::IndexedRandom;

use super::Cnn;
use super::network::Network;
use super::trainer::{Example, Trainer};
use super::weights::Weights;
use crate::base::Random;
use crate::corpus::LabelSet;
use crate::embedding::Vectors;
use crate::model::column::Column;
use crate::model::course::{Advice, Course, Lesson, Revision, Speed, targets, texts};
use crate::model::preset::Phase;
use crate::model::{Encoder, Preset, calibration, rehearsal};

impl Cnn {
    /// A distant phase, if the preset has one, and then the supervised phase.
    pub fn train(
        encoder: Encoder,
        distant: &[Lesson],
        lessons: &[Lesson],
        course: &Course,
    ) -> Result<(Self, Speed)> {
        let mut random = Random::seed_from_u64(course.seed);
        let start = Self::pretrained(encoder, distant, course, &mut random)?;
        Self::supervise(start.encoder, &start.weights, lessons, course, &mut random)
    }

    /// A network for the course's labels that has had only the distant phase, on tweets labelled in
    /// [`LabelSet::two_way`].
    pub fn pretrained(
        mut encoder: Encoder,
        distant: &[Lesson],
        course: &Course,
        random: &mut Random,
    ) -> Result<Self> {
        let (geometry, phase) = (course.preset.network.geometry(), &course.preset.distant);
        if distant.is_empty() || phase.epochs == 0 {
            let weights =
                Weights::random(&geometry, encoder.width(), course.labels.count(), random);
            return Ok(Self::new(encoder, weights));
        }
        let poles = LabelSet::two_way();
        let mut weights = Weights::random(&geometry, encoder.width(), poles.count(), random);
        course.begin("Learning from the distant labels", distant.len() * phase.epochs);
        let examples = examples(&encoder, distant, &poles, phase);
        let unjudged = Course { development: &[], ..*course };
        let all = |_: &mut Random| examples.iter().collect();
        (weights, encoder.words, _) =
            run(&encoder, &weights, phase, &unjudged, examples.len(), all, random)?;
        weights.relabel(&poles, course.labels);
        Ok(Self::new(encoder, weights))
    }

    /// Keeps the filters, which learned `old_labels`, and learns another label set on top of them.
    pub fn transferred(
        &self,
        old_labels: &LabelSet,
        lessons: &[Lesson],
        course: &Course,
    ) -> Result<(Self, Speed)> {
        let mut weights = self.weights.clone();
        weights.relabel(old_labels, course.labels);
        Self::supervise(
            self.encoder.clone(),
            &weights,
            lessons,
            course,
            &mut Random::seed_from_u64(course.seed),
        )
    }

    fn supervise(
        mut encoder: Encoder,
        start: &Weights,
        lessons: &[Lesson],
        course: &Course,
        random: &mut Random,
    ) -> Result<(Self, Speed)> {
        let Preset { supervised, teaching, network, .. } = course.preset;
        let (stage, phase, shown) = match course.advice {
            [] => ("Training the classifier", supervised, 1),
            _ => ("Learning from the teacher", &teaching.phase, teaching.repeats),
        };
        let size = lessons.len() * shown + course.advice.len();
        // A small dataset is repeated, or it would be over in a few steps.
        let repeats = network.least_epoch.div_ceil(size.max(1)).max(1);
        course.begin(stage, size * repeats * phase.epochs);
        let (examples, taught) =
            (examples(&encoder, lessons, course.labels, phase), advised(&encoder, course));
        let once = || repeat_n(&examples, shown).flatten().chain(&taught);
        let all = |_: &mut Random| (0..repeats).flat_map(|_| once()).collect();
        let (weights, speed);
        (weights, encoder.words, speed) =
            run(&encoder, start, phase, course, size * repeats, all, random)?;
        Ok((Self::new(encoder, weights), speed))
    }

    /// Learns what is new, while holding to this model's own answers on rehearsed tweets.
    pub fn revised(&self, revision: &Revision, course: &Course) -> Result<(Self, Speed)> {
        let Revision { corrections, lessons, .. } = revision;
        let settings = &course.preset.continuing;
        let phase = &settings.phase;
        let mut random = Random::seed_from_u64(course.seed);
        let repeats =
            (settings.rehearsals / 8 / corrections.len().max(1)).clamp(1, settings.repeats);
        let epoch_size = corrections.len() * repeats + lessons.len() + settings.rehearsals;
        course.begin("Learning the corrections", epoch_size * phase.epochs);

        let count = settings.rehearsals * phase.epochs;
        let rehearsed = rehearsal::tweets(count, revision, &self.encoder.vocabulary, &mut random)?;
        let sentences =
            self.encoder.encode(&rehearsed.iter().map(String::as_str).collect::<Vec<_>>());
        let answers = self.probabilities(&sentences, course.device)?;
        let classes = course.labels.count();
        let rehearse = |(sentence, answer): (Vec<Column>, &[f32])| Example {
            sentence,
            target: answer
                .iter()
                .map(|probability| probability * settings.rehearsal_weight)
                .collect(),
        };
        let rehearsals: Vec<Example> =
            sentences.into_iter().zip(answers.chunks(classes)).map(rehearse).collect();

        let corrections = examples(
            &self.encoder,
            corrections,
            course.labels,
            &Phase { balance: 0.0, ..phase.clone() },
        );
        let lessons = examples(&self.encoder, lessons, course.labels, phase);
        let mixture = |random: &mut Random| {
            let corrections = repeat_n(&corrections, repeats).flatten();
            corrections
                .chain(&lessons)
                .chain(rehearsals.sample(random, settings.rehearsals))
                .collect()
        };
        let (weights, words, speed) =
            run(&self.encoder, &self.weights, phase, course, epoch_size, mixture, &mut random)?;
        Ok((Self::new(Encoder { words, ..self.encoder.clone() }, weights), speed))
    }
}

fn examples(
    encoder: &Encoder,
    lessons: &[Lesson],
    labels: &LabelSet,
    phase: &Phase,
) -> Vec<Example> {
    let targets = targets(lessons, labels, phase.balance, &phase.class_weights);
    let examples = encoder.encode(&texts(lessons)).into_iter().zip(targets);
    examples.map(|(sentence, target)| Example { sentence, target }).collect()
}

fn advised(encoder: &Encoder, course: &Course) -> Vec<Example> {
    let teaching = &course.preset.teaching;
    let example = |(sentence, advice): (Vec<Column>, &Advice)| {
        let mut target = advice.probabilities.clone();
        calibration::sharpen(&mut target, teaching.temperature.recip());
        for (part, name) in target.iter_mut().zip(course.labels.names()) {
            *part *= teaching.phase.class_weights.get(name).unwrap_or(&1.0);
        }
        Example { sentence, target }
    };
    let texts: Vec<&str> = course.advice.iter().map(|advice| advice.text).collect();
    encoder.encode(&texts).into_iter().zip(course.advice).map(example).collect()
}

/// Trains for a phase's epochs, each on the `epoch_size` examples that `draw` gives.
fn run<'e>(
    encoder: &Encoder,
    start: &Weights,
    phase: &Phase,
    course: &Course,
    epoch_size: usize,
    draw: impl Fn(&mut Random) -> Vec<&'e Example>,
    random: &mut Random,
) -> Result<(Weights, Vectors, Speed)> {
    let mut speed = Speed { examples: epoch_size * phase.epochs, seconds: 0.0 };
    let network = Network::new(start, course.device)?;
    let mut trainer = Trainer::new(
        encoder,
        network,
        &course.preset.network,
        phase,
        speed.examples,
        course.progress,
    )?;
    let development = encoder.encode(&texts(course.development));
    let judge = |trainer: &Trainer| -> Result<Option<f64>> {
        if development.is_empty() {
            return Ok(None);
        }
        let score = course.judge_probabilities(&trainer.probabilities(&development)?);
        course.progress.record_score(score);
        Ok(Some(score))
    };
    judge(&trainer)?;
    let (mut best_score, mut best) = (f64::NEG_INFINITY, None);
    for epoch in 1..=phase.epochs {
        course.progress.set_epoch(epoch, phase.epochs);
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
