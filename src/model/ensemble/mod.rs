//! SwissCheese: several CNNs, whose probabilities a random forest turns into one answer.

mod forest;

use anyhow::{Result, ensure};
use candle_core::Device;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cnn::Cnn;
use super::column::Column;
use super::course::{Course, Lesson, Revision, Speed, Taught, class_weights, texts};
use super::encoder::Verdict;
use super::{Classifier, Encoder, Explanation, Parts};
use crate::base::kernel::{add_scaled, centre_rows};
use crate::corpus::LabelSet;
use forest::{Forest, Sample};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EnsembleSettings {
    /// One network for each, with first filters of that width.
    pub widths: Vec<usize>,
    pub trees: usize,
    pub depth: usize,
    /// For the forest, from 0 (every tweet counts alike) to 1 (every class does).
    pub balance: f32,
}

pub struct Ensemble {
    /// Never empty. They read a tweet alike, and differ in their words' vectors and their weights.
    members: Vec<Cnn>,
    forest: Forest,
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
        Ok(Self { members, forest })
    }

    pub fn train(
        encoder: &Encoder,
        distant: &[Lesson],
        lessons: &[Lesson],
        course: &Course,
    ) -> Result<(Self, Speed)> {
        let widths = &course.preset.ensemble.widths;
        let (members, speed) = teach_each(widths.len(), course, |place, course| {
            let mut preset = course.preset.clone();
            preset.network.widths = vec![widths[place]];
            Cnn::train(encoder.clone(), distant, lessons, &Course { preset: &preset, ..*course })
        })?;
        Ok((Self::join(members, lessons, course)?, speed))
    }

    fn join(members: Vec<Cnn>, lessons: &[Lesson], course: &Course) -> Result<Self> {
        let (settings, classes) = (&course.preset.ensemble, course.labels.count());
        let weights = class_weights(lessons, classes, settings.balance);
        let sample = |(features, lesson): (Vec<f32>, &Lesson)| {
            let class = usize::from(lesson.label);
            Sample { features, class, weight: weights[class] }
        };
        let opinions =
            opinions(&members, &members[0].encoder().encode(&texts(lessons)), course.device)?;
        let samples: Vec<Sample> = opinions.into_iter().zip(lessons).map(sample).collect();
        let forest = Forest::grow(&samples, classes, settings.trees, settings.depth, course.seed);
        Ok(Self { members, forest })
    }

    fn probabilities(&self, sentences: &[Vec<Column>], device: &Device) -> Result<Vec<f32>> {
        let opinions = opinions(&self.members, sentences, device)?;
        Ok(opinions
            .par_iter()
            .flat_map_iter(|opinion| self.forest.probabilities(opinion))
            .collect())
    }

    /// The forest's logits, with the mean of the networks' attributions. The forest's own answer
    /// moves in steps, and hardly at all for one word of a clear tweet.
    fn verdict(&self, sentence: &[Column]) -> Result<Verdict> {
        let probabilities = self.probabilities(&[sentence.into()], &Device::Cpu)?;
        let mut logits: Vec<f32> =
            probabilities.iter().map(|chance| chance.max(1e-30).ln()).collect();
        centre_rows(&mut logits, probabilities.len());
        let mut attributions = vec![vec![0.0; logits.len()]; sentence.len()];
        for member in &self.members {
            for (mean, own) in attributions.iter_mut().zip(member.verdict(sentence)?.attributions) {
                add_scaled(mean, 1.0 / self.members.len() as f32, &own);
            }
        }
        Ok(Verdict { logits, attributions, reads_every_word: false })
    }
}

/// For each sentence: the networks' mean probabilities, and then each one's own.
fn opinions(members: &[Cnn], sentences: &[Vec<Column>], device: &Device) -> Result<Vec<Vec<f32>>> {
    let mut opinions = vec![Vec::new(); sentences.len()];
    for member in members.iter().filter(|_| !sentences.is_empty()) {
        let probabilities = member.probabilities(sentences, device)?;
        for (opinion, own) in
            opinions.iter_mut().zip(probabilities.chunks(probabilities.len() / sentences.len()))
        {
            opinion.resize(opinion.len().max(own.len()), 0.0);
            add_scaled(&mut opinion[..own.len()], 1.0 / members.len() as f32, own);
            opinion.extend(own);
        }
    }
    Ok(opinions)
}

/// Gives each network a course with a seed and a title of its own.
fn teach_each(
    count: usize,
    course: &Course,
    teach: impl Fn(usize, &Course) -> Result<(Cnn, Speed)>,
) -> Result<(Vec<Cnn>, Speed)> {
    let (mut members, mut total) = (Vec::new(), Speed::default());
    for place in 0..count {
        let title = format!("Network {} of {count}: ", place + 1);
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

    fn explain(&self, text: &str) -> Result<Explanation> {
        self.encoder().explain(text, |_, _, sentence| self.verdict(sentence))
    }

    fn store(&self, parts: &mut Parts) -> Result<()> {
        for (place, member) in self.members.iter().enumerate() {
            member.store_as(parts, &format!("-{place}"))?;
        }
        parts.put("forest", &(self.members.len(), &self.forest))
    }

    /// The forest is kept: the networks' probabilities mean what they did.
    fn revise(&self, revision: &Revision, course: &Course) -> Result<Taught> {
        course.progress.plan(self.members.len());
        let revise = |place: usize, course: &Course| self.members[place].revised(revision, course);
        let (members, speed) = teach_each(self.members.len(), course, revise)?;
        Ok((Self { members, forest: self.forest.clone() }, speed).into())
    }

    fn transfer(&self, old: &LabelSet, lessons: &[Lesson], course: &Course) -> Result<Taught> {
        course.progress.plan(self.members.len());
        let transfer =
            |place: usize, course: &Course| self.members[place].transferred(old, lessons, course);
        let (members, speed) = teach_each(self.members.len(), course, transfer)?;
        Ok((Self::join(members, lessons, course)?, speed).into())
    }
}
