//! word2vec's skip-gram with negative sampling (Mikolov and others, 2013).
//!
//! All the words of a window share its negative samples, so a window is one small product of two
//! sets of rows, each read and written once.

use std::ops::Range;

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::corpus::{Corpus, Subsampler};
use super::sigmoid::SigmoidTable;
use super::vectors::Vectors;
use super::vocabulary::Vocabulary;
use crate::base::Random;
use crate::base::math::kernel::{LANES, add_all, dot_each, prefetch};
use crate::base::progress::Progress;

/// Negative samples are drawn from a table with about so many places for each word.
const NOISE_PLACES: f64 = 16.0;

/// These are the settings of skip-gram with negative sampling.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SkipGramSettings {
    pub dimensions: usize,
    /// The most context words on either side.
    pub window: usize,
    pub negatives: usize,
    /// Words above this share of the corpus are sometimes skipped.
    pub subsample: f32,
    pub learning_rate: f32,
    pub epochs: usize,
}

pub fn learn(
    corpus: &Corpus,
    vocabulary: &Vocabulary,
    settings: &SkipGramSettings,
    seed: u64,
    progress: &Progress,
) -> Result<Vectors> {
    let mut random = Random::seed_from_u64(seed);
    let counts: Vec<u32> = vocabulary.entries().iter().map(|entry| entry.count).collect();
    let (subsampler, noise) =
        (Subsampler::new(corpus, &counts, settings.subsample), noise(&counts));
    let mut model = SkipGram::new(counts.len(), settings.dimensions, &mut random);
    let total = (settings.epochs * corpus.tweet_count()) as f64;
    let (mut done, mut kept, mut context, mut targets) = (0.0, Vec::new(), Vec::new(), Vec::new());
    let mut draws = Vec::new();
    for _ in 0..settings.epochs {
        for (words, _) in corpus.shuffled(&mut random) {
            let rate = settings.learning_rate * (1.0 - done / total).max(1e-4) as f32;
            subsampler.thin(words, &mut kept, &mut random);
            // Drawing a tweet's samples first lets their rows be fetched while others are in use.
            draws.clear();
            for _ in &kept {
                draws.push(random.random_range(1..=settings.window));
                let draw = |_| noise[random.random_range(0..noise.len())] as usize;
                draws.extend((0..settings.negatives).map(draw));
            }
            kept.iter().for_each(|&word| prefetch(&model.inputs[model.row(word)]));
            let draws_of = |at: usize| draws.chunks(1 + settings.negatives).nth(at);
            for (at, (&word, drawn)) in
                kept.iter().zip(draws.chunks(1 + settings.negatives)).enumerate()
            {
                let coming = draws_of(at + 1).into_iter().flat_map(|drawn| &drawn[1..]);
                coming
                    .chain(kept.get(at + 1))
                    .for_each(|&word| prefetch(&model.outputs[model.row(word)]));
                let (reach, negatives) = (drawn[0], &drawn[1..]);
                let near = at.saturating_sub(reach)..kept.len().min(at + 1 + reach);
                context.clear();
                context.extend(near.filter(|&other| other != at).map(|other| kept[other]));
                targets.clear();
                targets.push(word);
                targets.extend(negatives.iter().filter(|&&other| other != word));
                model.step(&context, &targets, rate);
            }
            done += 1.0;
            progress.advance(1)?;
        }
    }
    let rows = model.inputs.chunks(model.width).flat_map(|row| &row[..settings.dimensions]);
    Ok(Vectors::quantise_to_unit_scale(rows.copied().collect(), settings.dimensions))
}

/// Each word, as often as its count to the power of ¾.
fn noise(counts: &[u32]) -> Vec<u32> {
    let weight = |&count: &u32| f64::from(count).powf(0.75);
    let scale = NOISE_PLACES * counts.len() as f64 / counts.iter().map(weight).sum::<f64>();
    let places = counts.iter().map(|count| (weight(count) * scale).round().max(1.0) as usize);
    places.zip(0..).flat_map(|(places, word)| std::iter::repeat_n(word, places)).collect()
}

type Terms<'r> = SmallVec<[(f32, &'r [f32]); 16]>;

struct SkipGram {
    /// The dimensions, rounded up with zeros that never move.
    width: usize,
    inputs: Vec<f32>,
    outputs: Vec<f32>,
    /// Working space: the step for each (context word, target), and the targets' rows before it.
    steps: Vec<f32>,
    old_outputs: Vec<f32>,
}

impl SkipGram {
    fn new(words: usize, dimensions: usize, random: &mut Random) -> Self {
        let width = dimensions.next_multiple_of(LANES);
        let small = |at: usize| {
            f32::from(at % width < dimensions) * (random.random::<f32>() - 0.5) / dimensions as f32
        };
        Self {
            inputs: (0..words * width).map(small).collect(),
            outputs: vec![0.0; words * width],
            steps: Vec::new(),
            old_outputs: Vec::new(),
            width,
        }
    }

    fn row(&self, word: usize) -> Range<usize> {
        word * self.width..(word + 1) * self.width
    }

    /// Each context word should predict the first of `targets`, and none of the others.
    fn step(&mut self, context: &[usize], targets: &[usize], rate: f32) {
        let Self { width, inputs, outputs, steps, old_outputs } = self;
        let row = |word: usize| word * *width..(word + 1) * *width;
        old_outputs.clear();
        targets.iter().for_each(|&target| old_outputs.extend_from_slice(&outputs[row(target)]));
        steps.clear();
        context.iter().for_each(|&word| dot_each(&inputs[row(word)], old_outputs, steps));
        let table = SigmoidTable::get();
        steps.iter_mut().for_each(|step| *step = -table.prob(*step));
        steps.iter_mut().step_by(targets.len()).for_each(|step| *step += 1.0);
        steps.iter_mut().for_each(|step| *step *= rate);
        let mut terms = Terms::new();
        for (place, &target) in targets.iter().enumerate() {
            let steps = steps.chunks_exact(targets.len()).map(|steps| steps[place]);
            terms.clear();
            terms.extend(steps.zip(context.iter().map(|&word| &inputs[row(word)])));
            add_all(&mut outputs[row(target)], &terms);
        }
        drop(terms);
        let mut terms: Terms = old_outputs.chunks_exact(*width).map(|row| (0.0, row)).collect();
        for (&word, steps) in context.iter().zip(steps.chunks_exact(targets.len())) {
            terms.iter_mut().zip(steps).for_each(|(term, &step)| term.0 = step);
            add_all(&mut inputs[row(word)], &terms);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::gradient_check::numeric_slope;
    use super::super::vocabulary::Entry;
    use super::*;
    use crate::base::math::kernel::dot;

    #[test]
    fn a_step_follows_the_gradient_of_the_likelihood() {
        let mut random = Random::seed_from_u64(1);
        let mut model = SkipGram::new(4, 16, &mut random);
        let before: Vec<f32> = (0..128).map(|_| random.random_range(-0.5..0.5)).collect();
        (model.inputs, model.outputs) = (before[..64].to_vec(), before[64..].to_vec());
        let (context, targets) = ([1, 2, 2], [0, 3, 1]);
        let likelihood = |weights: &[f32]| -> f32 {
            let pair = |word: usize, target: usize| {
                let score = dot(&weights[word * 16..][..16], &weights[64 + target * 16..]);
                -(if target == 0 { -score } else { score }).exp().ln_1p()
            };
            context.iter().flat_map(|&word| targets.map(|target| pair(word, target))).sum()
        };
        model.step(&context, &targets, 1.0);
        for (at, after) in model.inputs.iter().chain(&model.outputs).enumerate() {
            let numeric = numeric_slope(likelihood, &before, at, 0.01);
            assert!((after - before[at] - numeric).abs() < 5e-3, "weight {at}");
        }
    }

    #[test]
    fn words_of_one_topic_lie_together() {
        let mut random = Random::seed_from_u64(2);
        let mut corpus = Corpus::default();
        for tweet in 0..2000 {
            corpus.push(&[(); 6].map(|()| tweet % 2 * 10 + random.random_range(0..10)), 0);
        }
        let entry = |word: u32| Entry { key: word.to_string(), count: 600, is_content: true };
        let vocabulary = (0..20).map(entry).collect::<Vec<_>>().into();
        let settings = SkipGramSettings {
            dimensions: 10,
            window: 3,
            negatives: 5,
            subsample: 1.0,
            learning_rate: 0.025,
            epochs: 3,
        };
        let vectors = learn(&corpus, &vocabulary, &settings, 3, &Progress::default()).unwrap();
        assert!(vectors.cosine(1, 2) > vectors.cosine(1, 12) + 0.5);
    }
}
