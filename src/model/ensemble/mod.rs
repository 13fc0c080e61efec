//! SwissCheese: several CNNs, whose probabilities a random forest turns into one answer.

mod forest;

use anyhow::{Result, ensure};
use candle_core::Device;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::calibration::sharpen;
use super::cnn::Cnn;
use super::column::Column;
use super::course::{Course, Lesson, Revision, Speed, Taught, class_weights, texts};
use super::explaining::Verdict;
use super::{Classifier, Encoder, Explanation, Method, Parts, Reasons};
use crate::base::Random;
use crate::base::kernel::{add_scaled, centre_rows};
use crate::corpus::LabelSet;
use crate::text::Overrides;
use forest::{Forest, Sample};

/// A fifth of fewer tweets is too little to grow a forest on.
const LEAST_TO_SPLIT: usize = 1000;
/// A longer text loses several units at a time.
const MOST_OCCLUSIONS: usize = 100;
/// Each occlusion reads the whole text again, so a very long one gets fewer: as many as fit in so
/// many units, and at least the minimum.
const MAX_UNITS_READ: usize = 50_000;
const MIN_OCCLUSIONS: usize = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EnsembleSettings {
    /// One network for each, with first filters of that width.
    pub widths: Vec<usize>,
    pub trees: usize,
    pub depth: usize,
}

pub struct Ensemble {
    /// Never empty. They read a tweet alike, and differ in their words' vectors and their weights.
    members: Vec<Cnn>,
    forest: Forest,
    /// The factor on its logits.
    sharpness: f32,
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
        let sharpness = parts.optional("sharpness")?.unwrap_or(1.0);
        Ok(Self { members, forest, sharpness })
    }

    pub fn train(
        encoder: &Encoder,
        distant: &[Lesson],
        lessons: &[Lesson],
        course: &Course,
    ) -> Result<(Self, Speed)> {
        let widths = &course.preset.ensemble.widths;
        let (starts, _) = teach_each(widths.len(), "Network", course, |place, course| {
            let mut preset = course.preset.clone();
            preset.network.widths = vec![widths[place]];
            let (course, mut random) =
                (Course { preset: &preset, ..*course }, Random::seed_from_u64(course.seed));
            Ok((Cnn::pretrained(encoder.clone(), distant, &course, &mut random)?, Speed::default()))
        })?;
        Self::supervise(&starts, course.labels, lessons, course)
    }

    /// Networks are too sure of their own training tweets, and a forest grown on those would learn to
    /// demand it. So it grows on a fifth that trial networks were not shown.
    fn supervise(
        starts: &[Cnn],
        old: &LabelSet,
        lessons: &[Lesson],
        course: &Course,
    ) -> Result<(Self, Speed)> {
        let teach = |title: &str, lessons: &[Lesson]| {
            teach_each(starts.len(), title, course, |place, course| {
                starts[place].transferred(old, lessons, course)
            })
        };
        let mut shuffled = lessons.to_vec();
        shuffled.shuffle(&mut Random::seed_from_u64(course.seed));
        let (unseen, shown) = match lessons.len() {
            ..LEAST_TO_SPLIT => (lessons, lessons),
            count => shuffled.split_at(count / 5),
        };
        let (trials, _) = teach("Trial network", shown)?;
        let (settings, classes) = (&course.preset.ensemble, course.labels.count());
        let phase = &course.preset.supervised;
        let weights = class_weights(lessons, course.labels, phase.balance, &phase.class_weights);
        let sample = |(features, lesson): (Vec<f32>, &Lesson)| {
            let class = usize::from(lesson.label);
            Sample { features, class, weight: weights[class] }
        };
        let opinions =
            opinions(&trials, &trials[0].encoder().encode(&texts(unseen)), course.device)?;
        let samples: Vec<Sample> = opinions.into_iter().zip(unseen).map(sample).collect();
        let forest = Forest::grow(&samples, classes, settings.trees, settings.depth, course.seed);
        let (members, speed) = teach("Network", lessons)?;
        Ok((Self { members, forest, sharpness: 1.0 }, speed))
    }

    fn probabilities(&self, sentences: &[Vec<Column>], device: &Device) -> Result<Vec<f32>> {
        let opinions = opinions(&self.members, sentences, device)?;
        let answer = |opinion: &Vec<f32>| {
            let mut probabilities = self.forest.probabilities(opinion);
            sharpen(&mut probabilities, self.sharpness);
            probabilities
        };
        Ok(opinions.par_iter().flat_map_iter(answer).collect())
    }

    /// A forest has no parts that add up, so each unit's is what the logits lose without it.
    fn verdict(&self, sentence: &[Column]) -> Result<Verdict> {
        let affordable = MAX_UNITS_READ / sentence.len().max(1);
        let occlusions = affordable.clamp(MIN_OCCLUSIONS, MOST_OCCLUSIONS);
        let stretch = sentence.len().div_ceil(occlusions).max(1);
        let without = |start: usize| {
            [&sentence[..start], &sentence[sentence.len().min(start + stretch)..]].concat()
        };
        let all: Vec<Vec<Column>> = [sentence.into()]
            .into_iter()
            .chain((0..sentence.len()).step_by(stretch).map(without))
            .collect();
        let mut logits = self.probabilities(&all, &Device::Cpu)?;
        logits.iter_mut().for_each(|chance| *chance = chance.max(1e-30).ln());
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
        Ok(Verdict {
            logits: whole.into(),
            attributions,
            reads_every_word: false,
            method: Method::Occlusion,
        })
    }
}

/// For each sentence, what the forest reads: each network's probabilities, and then each class's lead
/// over the best of the others. A tree splits on one value at a time, so it cannot work that out.
fn opinions(members: &[Cnn], sentences: &[Vec<Column>], device: &Device) -> Result<Vec<Vec<f32>>> {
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
    course: &Course,
    teach: impl Fn(usize, &Course) -> Result<(Cnn, Speed)>,
) -> Result<(Vec<Cnn>, Speed)> {
    let (mut members, mut total) = (Vec::new(), Speed::default());
    for place in 0..count {
        let title = format!("{noun} {} of {count}: ", place + 1);
        let seed = course.seed ^ (place as u64) << 48;
        let (member, speed) = teach(place, &Course { title: &title, seed, ..*course })?;
        members.push(member);
        total = Speed {
            examples: total.examples + speed.examples,
            seconds: total.seconds + speed.seconds,
        };
    }
    Ok((members, total))
}

impl Classifier for Ensemble {
    fn encoder(&self) -> &Encoder {
        self.members[0].encoder()
    }

    fn predict(&self, texts: &[&str], device: &Device) -> Result<Vec<f32>> {
        self.probabilities(&self.encoder().encode(texts), device)
    }

    fn explain(&self, text: &str, overrides: &Overrides) -> Result<Explanation> {
        self.encoder().explain(text, overrides, |_, _, sentence| self.verdict(sentence))
    }

    /// The mean of its networks'.
    fn reasons(&self, text: &str, overrides: &Overrides) -> Result<Reasons> {
        let mut mean = Reasons::default();
        for member in &self.members {
            mean.add_share(1.0 / self.members.len() as f32, &member.reasons(text, overrides)?);
        }
        Ok(mean)
    }

    fn sharpen(&mut self, factor: f32) {
        self.sharpness *= factor;
    }

    fn store(&self, parts: &mut Parts) -> Result<()> {
        for (place, member) in self.members.iter().enumerate() {
            member.store_as(parts, &format!("-{place}"))?;
        }
        parts.put("sharpness", &self.sharpness)?;
        parts.put("forest", &(self.members.len(), &self.forest))
    }

    /// The forest is kept: the networks' probabilities mean what they did.
    fn revise(&self, revision: &Revision, course: &Course) -> Result<Taught> {
        course.progress.plan(self.members.len());
        let revise = |place: usize, course: &Course| self.members[place].revised(revision, course);
        let (members, speed) = teach_each(self.members.len(), "Network", course, revise)?;
        Ok((Self { members, forest: self.forest.clone(), ..*self }, speed).into())
    }

    fn transfer(&self, old: &LabelSet, lessons: &[Lesson], course: &Course) -> Result<Taught> {
        course.progress.plan(2 * self.members.len());
        Ok(Self::supervise(&self.members, old, lessons, course)?.into())
    }
}
