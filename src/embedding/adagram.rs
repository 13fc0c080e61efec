//! Adaptive skip-gram (Bartunov, Kondrashkin, Osokin and Vetrov, 2016).
//!
//! Each word has several prototypes, one for each sense, and each predicts the word's context
//! through a hierarchical softmax. A stick-breaking prior with concentration α decides how many a
//! word keeps. Training is stochastic variational inference: a local step infers the sense of one
//! occurrence, and a global step moves the prototypes and the sense counts towards it.

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use super::corpus::{Corpus, Subsampler};
use super::huffman::Tree;
use super::senses::Senses;
use super::sigmoid::SigmoidTable;
use super::vectors::Vectors;
use super::vocabulary::Vocabulary;
use crate::base::Random;
use crate::base::math::kernel::{LANES, add_all, add_scaled, dot, softmax};
use crate::base::progress::Progress;

/// A sense less likely than this, in an occurrence or by its prior, is skipped there.
const NEGLIGIBLE: f32 = 0.02;

/// A finished model keeps the senses that have at least this share of their word's uses.
const MIN_SHARE: f32 = 0.08;
/// Caps the step of a common word's sense counts, so that they average over about a tenth of its
/// uses. Counts that follow only the last few dozen uses lose senses by chance.
const COUNT_MEMORY: f32 = 10.0;

/// These are AdaGram's settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AdaGramSettings {
    pub dimensions: usize,
    /// Context words on either side.
    pub window: usize,
    pub max_senses: usize,
    pub alpha: f32,
    /// Rarer words get no prototype.
    pub min_count: u32,
    /// A word may have one sense for each so many of its uses.
    pub uses_per_sense: u32,
    /// Words above this share of the corpus are sometimes skipped, as in word2vec.
    pub subsample: f32,
    pub learning_rate: f32,
    pub epochs: usize,
}

pub fn learn(
    corpus: &Corpus,
    vocabulary: &Vocabulary,
    settings: &AdaGramSettings,
    seed: u64,
    progress: &Progress,
) -> Result<Senses> {
    let mut random = Random::seed_from_u64(seed);
    let entries = vocabulary.entries();
    let entries =
        &entries[..entries.partition_point(|entry| entry.count >= settings.min_count).max(2)];
    let counts: Vec<u32> = entries.iter().map(|entry| entry.count).collect();
    let most_senses = entries.iter().map(|entry| match entry.is_content {
        true => ((entry.count / settings.uses_per_sense) as usize).clamp(1, settings.max_senses),
        false => 1,
    });
    let mut model = AdaGram::new(&counts, most_senses, settings, &mut random);
    let subsampler = Subsampler::new(corpus, &counts, settings.subsample);

    let total = (settings.epochs * corpus.tweet_count()) as f64;
    let mut done = 0.0;
    let mut kept = Vec::new();
    for epoch in 0..settings.epochs {
        if epoch == settings.epochs / 4 {
            model.open_senses(&mut random);
        }
        for (words, _) in corpus.shuffled(&mut random) {
            let rate = settings.learning_rate * (1.0 - done / total).max(1e-4) as f32;
            subsampler.thin(words, &mut kept, &mut random);
            learn_tweet(&mut model, &kept, rate);
            done += 1.0;
            progress.advance(1)?;
        }
    }
    Ok(model.finish())
}

fn learn_tweet(model: &mut AdaGram, words: &[usize], rate: f32) {
    let window = model.settings.window;
    for (at, &word) in words.iter().enumerate() {
        let before = &words[at.saturating_sub(window)..at];
        let after = &words[at + 1..words.len().min(at + 1 + window)];
        model.gather_turns(before.iter().chain(after));
        model.local_step(word);
        model.global_step(word, rate);
    }
}

struct AdaGram<'s> {
    settings: &'s AdaGramSettings,
    /// The dimensions, rounded up with zeros that never move.
    width: usize,
    tree: Tree,
    /// Word `w` has the senses from `first_senses[w]` up to `first_senses[w + 1]`.
    first_senses: Vec<usize>,
    prototypes: Vec<f32>,
    forks: Vec<f32>,
    frequencies: Vec<f32>,
    /// The expected number of uses of each sense: the variational parameters of the sticks.
    sense_counts: Vec<f32>,
    occurrence: Occurrence,
}

/// Working space for one occurrence of a word.
#[derive(Default)]
struct Occurrence {
    /// The forks on the paths to the context words. Paths overlap, so each is visited once.
    forks: Vec<usize>,
    /// For every fork of the tree, how many of those paths take each side.
    turns: Vec<[f32; 2]>,
    /// For each sense, its probability of side 0 at each of `forks`.
    side_chances: Vec<f32>,
    /// q(z), the probability of each sense here.
    posterior: Vec<f32>,
    old_prototype: Vec<f32>,
}

impl<'s> AdaGram<'s> {
    fn new(
        counts: &[u32],
        most_senses: impl Iterator<Item = usize>,
        settings: &'s AdaGramSettings,
        random: &mut Random,
    ) -> Self {
        let tree = Tree::new(counts);
        let width = settings.dimensions.next_multiple_of(LANES);
        let frequencies: Vec<f32> = counts.iter().map(|&count| count as f32).collect();
        let (mut first_senses, mut sense_counts) = (vec![0], Vec::new());
        for (&frequency, senses) in frequencies.iter().zip(most_senses) {
            sense_counts.extend((0..senses).map(|sense| if sense == 0 { frequency } else { 0.0 }));
            first_senses.push(sense_counts.len());
        }
        let small = |at: usize| {
            f32::from(at % width < settings.dimensions) * (random.random::<f32>() - 0.5)
                / width as f32
        };
        Self {
            prototypes: (0..sense_counts.len() * width).map(small).collect(),
            forks: vec![0.0; tree.forks() * width],
            occurrence: Occurrence { turns: vec![[0.0; 2]; tree.forks()], ..Occurrence::default() },
            settings,
            width,
            tree,
            first_senses,
            frequencies,
            sense_counts,
        }
    }

    /// Starts every sense as a jittered copy of the first, with an equal share. From random starts,
    /// a corpus of tweets is too small for a second sense ever to outbid a trained first one.
    fn open_senses(&mut self, random: &mut Random) {
        let width = self.width;
        for (word, bounds) in self.first_senses.windows(2).enumerate() {
            let (first, end) = (bounds[0], bounds[1]);
            self.sense_counts[first..end].fill(self.frequencies[word] / (end - first) as f32);
            let (original, copies) =
                self.prototypes[first * width..end * width].split_at_mut(width);
            for (copy, value) in copies.iter_mut().zip(original.iter().cycle()) {
                *copy = value * random.random_range(0.5..1.5);
            }
        }
    }

    fn gather_turns<'w>(&mut self, context: impl Iterator<Item = &'w usize>) {
        let Occurrence { forks, turns, .. } = &mut self.occurrence;
        for fork in forks.drain(..) {
            turns[fork] = [0.0; 2];
        }
        for &word in context {
            for turn in self.tree.path(word) {
                if turns[turn.fork] == [0.0; 2] {
                    forks.push(turn.fork);
                }
                turns[turn.fork][turn.side] += 1.0;
            }
        }
    }

    /// q(z = k) ∝ exp(E[log π_k] + Σ log p(context word | prototype k)).
    fn local_step(&mut self, word: usize) {
        let width = self.width;
        let senses = self.first_senses[word]..self.first_senses[word + 1];
        let Occurrence { forks, turns, side_chances, posterior, .. } = &mut self.occurrence;
        expected_log_prior(&self.sense_counts[senses.clone()], self.settings.alpha, posterior);
        side_chances.resize(senses.len() * forks.len(), 0.0);
        let is_ambiguous = senses.len() > 1;
        for (index, sense) in senses.enumerate() {
            if is_ambiguous && self.sense_counts[sense] < NEGLIGIBLE * self.frequencies[word] {
                posterior[index] = f32::NEG_INFINITY;
                continue;
            }
            let prototype = &self.prototypes[sense * width..][..width];
            for (&fork, prob) in forks.iter().zip(&mut side_chances[index * forks.len()..]) {
                let activation = dot(prototype, &self.forks[fork * width..][..width]);
                let (table, [left, right]) = (SigmoidTable::get(), turns[fork]);
                *prob = table.prob(activation);
                posterior[index] -=
                    left * table.cost(activation, 0) + right * table.cost(activation, 1);
            }
        }
        softmax(posterior);
    }

    /// A gradient step on the vectors, and a natural-gradient step on the sense counts.
    fn global_step(&mut self, word: usize, rate: f32) {
        let width = self.width;
        let Occurrence { forks, turns, side_chances, posterior, old_prototype } =
            &mut self.occurrence;
        for (index, &responsibility) in posterior.iter().enumerate() {
            let sense = self.first_senses[word] + index;
            let count = &mut self.sense_counts[sense];
            let memory = rate.min(COUNT_MEMORY / self.frequencies[word]);
            *count += memory * (responsibility * self.frequencies[word] - *count);
            if responsibility < NEGLIGIBLE {
                continue;
            }
            let prototype = &mut self.prototypes[sense * width..][..width];
            let steps =
                forks.iter().zip(&side_chances[index * forks.len()..]).map(|(&fork, prob)| {
                    let [left, right] = turns[fork];
                    (
                        rate * responsibility * (left - (left + right) * prob),
                        fork * width..(fork + 1) * width,
                    )
                });
            prototype.clone_into(old_prototype);
            add_all(
                prototype,
                &steps.clone().map(|(step, fork)| (step, &self.forks[fork])).collect::<Vec<_>>(),
            );
            steps.for_each(|(step, fork)| add_scaled(&mut self.forks[fork], step, old_prototype));
        }
    }

    /// Keeps the senses in use, commonest first.
    fn finish(self) -> Senses {
        let (width, dimensions) = (self.width, self.settings.dimensions);
        let (mut first_senses, mut shares, mut prototypes) = (vec![0], Vec::new(), Vec::new());
        for bounds in self.first_senses.windows(2) {
            let count = |sense: &usize| self.sense_counts[*sense];
            let mut senses: Vec<usize> = (bounds[0]..bounds[1]).collect();
            senses.sort_by(|a, b| count(b).total_cmp(&count(a)));
            let least = count(&senses[0]).min(MIN_SHARE * senses.iter().map(count).sum::<f32>());
            senses.retain(|sense| count(sense) >= least);
            let total: f32 = senses.iter().map(count).sum();
            for sense in &senses {
                shares.push(count(sense) / total);
                prototypes.extend_from_slice(&self.prototypes[sense * width..][..dimensions]);
            }
            first_senses.push(shares.len() as u32);
        }
        let forks: Vec<f32> =
            self.forks.chunks(width).flat_map(|fork| &fork[..dimensions]).copied().collect();
        let [prototypes, forks] =
            [prototypes, forks].map(|values| Vectors::quantise(&values, dimensions));
        Senses::new(self.settings.window, first_senses, shares, prototypes, forks, self.tree)
    }
}

/// E[log π_k] under the stick-breaking posterior, where β_k ~ Beta(1 + n_k, α + Σ_{r>k} n_r)
/// and the last sense takes what is left of the stick.
fn expected_log_prior(counts: &[f32], alpha: f32, log_prior: &mut Vec<f32>) {
    log_prior.clear();
    let mut log_left = 0.0;
    for sense in 0..counts.len() - 1 {
        let (a, b) = (1.0 + counts[sense], alpha + counts[sense + 1..].iter().sum::<f32>());
        log_prior.push(log_left + digamma(a) - digamma(a + b));
        log_left += digamma(b) - digamma(a + b);
    }
    log_prior.push(log_left);
}

/// ψ(x) for x > 0, by its recurrence and its asymptotic series.
fn digamma(mut x: f32) -> f32 {
    let mut shift = 0.0;
    while x < 6.0 {
        shift -= 1.0 / x;
        x += 1.0;
    }
    let inverse_square = 1.0 / (x * x);
    shift + x.ln() - 0.5 / x - inverse_square * (1.0 / 12.0 - inverse_square / 120.0)
}

#[cfg(test)]
mod tests {
    use super::super::gradient_check::numeric_slope;
    use super::super::vocabulary::Entry;
    use super::*;

    fn settings() -> AdaGramSettings {
        AdaGramSettings {
            dimensions: 16,
            window: 4,
            max_senses: 2,
            alpha: 0.1,
            min_count: 1,
            uses_per_sense: 600,
            subsample: 1.0,
            learning_rate: 0.025,
            epochs: 4,
        }
    }

    #[test]
    fn digamma_matches_its_closed_forms() {
        let euler = 0.577_215_7;
        assert!((digamma(1.0) + euler).abs() < 1e-5);
        assert!((digamma(0.5) + euler + 2.0 * 2f32.ln()).abs() < 1e-5);
    }

    #[test]
    fn the_global_step_follows_the_gradient_of_the_likelihood() {
        let settings = settings();
        let mut random = Random::seed_from_u64(1);
        let mut model = AdaGram::new(&[9, 7, 5, 3, 2], [1; 5].into_iter(), &settings, &mut random);
        for value in model.prototypes.iter_mut().chain(&mut model.forks) {
            *value = random.random_range(-0.5..0.5);
        }
        let context = [1, 3, 3, 4];
        let tree = model.tree.clone();
        let likelihood = |weights: &[f32]| -> f32 {
            let (prototype, forks) = weights.split_at(16);
            let turns = context.iter().flat_map(|&word| tree.path(word));
            let sign = [1.0, -1.0];
            turns
                .map(|turn| {
                    -(-sign[turn.side] * dot(prototype, &forks[turn.fork * 16..][..16]))
                        .exp()
                        .ln_1p()
                })
                .sum()
        };
        let weights = |model: &AdaGram| [&model.prototypes[..16], &model.forks].concat();
        let before = weights(&model);
        model.gather_turns(context.iter());
        model.local_step(0);
        model.global_step(0, 1.0);
        for (at, after) in weights(&model).iter().enumerate() {
            let numeric = numeric_slope(likelihood, &before, at, 0.01);
            assert!((after - before[at] - numeric).abs() < 5e-3, "weight {at}");
        }
    }

    #[test]
    fn a_word_used_in_two_topics_gets_a_sense_for_each() {
        let mut random = Random::seed_from_u64(2);
        let mut corpus = Corpus::default();
        for tweet in 0..2000 {
            let mut topic_word = || 1 + tweet % 2 * 10 + random.random_range(0..10);
            corpus.push(&[topic_word(), topic_word(), 0, topic_word(), topic_word()], 0);
        }
        let entry = |word: u32| Entry {
            key: word.to_string(),
            count: if word == 0 { 2000 } else { 400 },
            is_content: true,
        };
        let vocabulary = (0..21).map(entry).collect::<Vec<_>>().into();
        let senses = learn(&corpus, &vocabulary, &settings(), 3, &Progress::default()).unwrap();
        let first = senses.posterior(&[1, 2, 0, 3, 4], 2);
        let second = senses.posterior(&[11, 12, 0, 13, 14], 2);
        assert!((first[0] - second[0]).abs() > 0.9, "{first:?} {second:?}");
    }
}
