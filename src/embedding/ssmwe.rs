//! Sentiment-specific embeddings of words and multi-word expressions (Pandya and Oussalah, section
//! 4.1), which is Tang et al.'s unified SSWE over a vocabulary that has expressions in it.
//!
//! A small network gives a window of words a language-model score and a sentiment score. Both should
//! beat, by a margin of 1, those of the same window with a random word in the middle.

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use super::corpus::Corpus;
use super::vectors::Vectors;
use super::vocabulary::Vocabulary;
use crate::base::Random;
use crate::base::adam::{Adam, LearningTable};
use crate::base::kernel::{Matrix, add_scaled, dot, prefetch};
use crate::base::progress::Progress;

const WINDOWS_PER_STEP: usize = 512;
/// The layers learn at this part of the table's rate, since every step moves them.
const DENSE_RATE: f32 = 0.1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SsmweSettings {
    pub dimensions: usize,
    /// Words in a window; an odd number.
    pub window: usize,
    pub hidden: usize,
    /// The language-model loss's share; the sentiment loss has the rest.
    pub alpha: f32,
    pub learning_rate: f32,
    pub epochs: usize,
}

pub fn learn(
    corpus: &Corpus,
    vocabulary: &Vocabulary,
    settings: &SsmweSettings,
    seed: u64,
    progress: &Progress,
) -> Result<Vectors> {
    let mut random = Random::seed_from_u64(seed);
    // One more row stands for the space beyond either end of a tweet.
    let edge = vocabulary.count();
    let mut network = Network::new(edge + 1, settings, &mut random);
    let mut adam = Adam::new(network.weights.len());
    let total = (settings.epochs * corpus.words.len()) as f32;
    let (mut epochs, mut tweets, mut done) = (0..settings.epochs, None, 0);
    // With the share of the work that is done by its end. The rate is spent before a last, short one.
    let mut next_batch = || -> Result<Option<(Batch, f32)>> {
        let mut batch = Batch::default();
        while batch.polarities.len() < WINDOWS_PER_STEP {
            let Some((words, polarity)) = tweets.as_mut().and_then(Iterator::next) else {
                let Some(_) = epochs.next() else { return Ok(None) };
                tweets = Some(corpus.shuffled(&mut random));
                continue;
            };
            batch.add(words, polarity, settings.window, edge);
            let drawn = words.iter().map(|_| random.random_range(0..corpus.words.len()));
            batch.impostors.extend(drawn);
            done += words.len();
            progress.advance(1)?;
        }
        batch.impostors.iter_mut().for_each(|drawn| *drawn = corpus.words[*drawn] as usize);
        Ok(Some((batch, done as f32 / total)))
    };
    let mut coming = next_batch()?;
    while let Some((batch, share)) = coming {
        let (_, gradient) = backward(&mut network, &batch);
        let rate = settings.learning_rate * (1.0 - share);
        let step_layers = || {
            adam.step(&mut network.weights, &gradient, rate * DENSE_RATE);
            next_batch()
        };
        coming = rayon::join(|| network.table.step(rate), step_layers).1?;
    }
    let mut table = network.table.values;
    table.truncate(edge * settings.dimensions);
    Ok(Vectors::quantise_to_unit_scale(table, settings.dimensions))
}

#[derive(Default)]
struct Batch {
    /// The words of each window, one window after another.
    windows: Vec<usize>,
    /// For each window, the word that corrupts it.
    impostors: Vec<usize>,
    /// δ for each window, or 0 where the tweet has no polarity.
    polarities: Vec<f32>,
}

impl Batch {
    /// A window round each of a tweet's words.
    fn add(&mut self, words: &[u32], polarity: i8, window: usize, edge: usize) {
        for middle in 0..words.len() {
            let word_at = |offset: usize| {
                let at = (middle + offset).checked_sub(window / 2);
                at.and_then(|at| words.get(at)).map_or(edge, |&word| word as usize)
            };
            self.windows.extend((0..window).map(word_at));
            self.polarities.push(f32::from(polarity));
        }
    }
}

struct Network<'s> {
    settings: &'s SsmweSettings,
    table: LearningTable,
    /// M₁ (a row for each input), then b₁, M₂ᴸᴹ and M₂ˢˢ. The output biases cancel in the losses.
    weights: Vec<f32>,
}

impl<'s> Network<'s> {
    fn new(words: usize, settings: &'s SsmweSettings, random: &mut Random) -> Self {
        let mut uniform = |count: usize, bound: f32| -> Vec<f32> {
            (0..count).map(|_| random.random_range(-bound..bound)).collect()
        };
        let (inputs, hidden) = (settings.window * settings.dimensions, settings.hidden);
        let table =
            LearningTable::new(uniform(words * settings.dimensions, 0.01), settings.dimensions);
        let first = uniform(inputs * hidden, (inputs as f32).powf(-0.5));
        let second = uniform(2 * hidden, (hidden as f32).powf(-0.5));
        Self { settings, table, weights: [first, vec![0.0; hidden], second].concat() }
    }

    fn look_up(&self, words: impl Iterator<Item = usize> + Clone) -> Vec<f32> {
        words.clone().for_each(|word| prefetch(self.table.row(word)));
        let mut rows = Vec::with_capacity(words.size_hint().0 * self.settings.dimensions);
        words.for_each(|word| rows.extend_from_slice(self.table.row(word)));
        rows
    }
}

/// The batch's summed loss and the gradient of the layers; the table's gradient is left in the table.
///
/// A corrupted window differs only in the middle, so its hidden layer is the true one's plus the
/// projection of (impostor − middle word).
fn backward(network: &mut Network, batch: &Batch) -> (f32, Vec<f32>) {
    let SsmweSettings { dimensions, window, hidden, alpha, .. } = *network.settings;
    let middles = || batch.windows.iter().copied().skip(window / 2).step_by(window);
    let (first, rest) = network.weights.split_at(window * dimensions * hidden);
    let (bias, language, sentiment) =
        (&rest[..hidden], &rest[hidden..2 * hidden], &rest[2 * hidden..]);
    let middle_part = window / 2 * dimensions * hidden..(window / 2 + 1) * dimensions * hidden;
    let (first_middle, first) =
        (Matrix::new(&first[middle_part.clone()], hidden), Matrix::new(first, hidden));

    let true_windows = || {
        let inputs = network.look_up(batch.windows.iter().copied());
        (Matrix::new(&inputs, window * dimensions).times(first), inputs)
    };
    let corruptions = || {
        let mut swaps = network.look_up(batch.impostors.iter().copied());
        add_scaled(&mut swaps, -1.0, &network.look_up(middles()));
        (Matrix::new(&swaps, dimensions).times(first_middle), swaps)
    };
    // `sums` and `shifts` hold forward values, and are overwritten with their gradients.
    let ((mut sums, inputs), (mut shifts, swaps)) = rayon::join(true_windows, corruptions);
    let (inputs, swaps) =
        (Matrix::new(&inputs, window * dimensions), Matrix::new(&swaps, dimensions));
    let mut rest_gradient = vec![0.0; 3 * hidden];
    let mut gap = vec![0.0; hidden];
    let mut loss = 0.0;
    let rows = sums.chunks_mut(hidden).zip(shifts.chunks_mut(hidden));
    for ((sum, shift), &polarity) in rows.zip(&batch.polarities) {
        add_scaled(sum, 1.0, bias);
        for unit in 0..hidden {
            gap[unit] = (sum[unit] + shift[unit]).clamp(-1.0, 1.0) - sum[unit].clamp(-1.0, 1.0);
        }
        let language_hinge = (1.0 + dot(language, &gap)).max(0.0);
        let sentiment_hinge = polarity.abs() * (1.0 + polarity * dot(sentiment, &gap)).max(0.0);
        loss += alpha * language_hinge + (1.0 - alpha) * sentiment_hinge;

        let language_slope = alpha * f32::from(language_hinge > 0.0);
        let sentiment_slope = (1.0 - alpha) * polarity * f32::from(sentiment_hinge > 0.0);
        for unit in 0..hidden {
            let slope = language_slope * language[unit] + sentiment_slope * sentiment[unit];
            let unclipped = |value: f32| if value.abs() < 1.0 { slope } else { 0.0 };
            shift[unit] = unclipped(sum[unit] + shift[unit]);
            sum[unit] = shift[unit] - unclipped(sum[unit]);
        }
        add_scaled(&mut rest_gradient[..hidden], 1.0, sum);
        add_scaled(&mut rest_gradient[hidden..2 * hidden], language_slope, &gap);
        add_scaled(&mut rest_gradient[2 * hidden..], sentiment_slope, &gap);
    }

    let (sums, shifts) = (Matrix::new(&sums, hidden), Matrix::new(&shifts, hidden));
    let of_layers = || {
        let mut gradient = inputs.transposed().times(sums);
        add_scaled(&mut gradient[middle_part], 1.0, &swaps.transposed().times(shifts));
        gradient.extend(rest_gradient);
        gradient
    };
    let table = &mut network.table;
    let of_table = || {
        let mut input_gradient = sums.times(first.transposed());
        let swap_gradient = shifts.times(first_middle.transposed());
        let windows = input_gradient.chunks_mut(window * dimensions);
        for ((inputs, swap), &impostor) in
            windows.zip(swap_gradient.chunks(dimensions)).zip(&batch.impostors)
        {
            add_scaled(&mut inputs[window / 2 * dimensions..][..dimensions], -1.0, swap);
            table.add_gradient(impostor, swap);
        }
        for (&word, row) in batch.windows.iter().zip(input_gradient.chunks(dimensions)) {
            table.add_gradient(word, row);
        }
    };
    (loss, rayon::join(of_table, of_layers).1)
}

#[cfg(test)]
mod tests {
    use super::super::gradient_check::numeric_slope;
    use super::super::vocabulary::Entry;
    use super::*;

    const SETTINGS: SsmweSettings = SsmweSettings {
        dimensions: 4,
        window: 3,
        hidden: 5,
        alpha: 0.4,
        learning_rate: 0.02,
        epochs: 20,
    };

    #[test]
    fn gradients_match_finite_differences() {
        let mut random = Random::seed_from_u64(4);
        let batch = Batch {
            windows: vec![0, 1, 2, 1, 2, 3, 3, 3, 0],
            impostors: vec![4, 0, 1],
            polarities: vec![1.0, -1.0, 0.0],
        };
        let layers = Network::new(5, &SETTINGS, &mut random).weights.len();
        let weights: Vec<f32> = (0..layers + 20).map(|_| random.random_range(-0.7..0.7)).collect();
        let run = |weights: &[f32]| {
            let table = LearningTable::new(weights[layers..].to_vec(), 4);
            let mut network =
                Network { settings: &SETTINGS, table, weights: weights[..layers].to_vec() };
            let (loss, gradient) = backward(&mut network, &batch);
            (loss, [gradient, network.table.dense_gradient()].concat())
        };
        for (at, analytic) in run(&weights).1.iter().enumerate() {
            let numeric = numeric_slope(|weights| run(weights).0, &weights, at, 1e-3);
            assert!((analytic - numeric).abs() < 2e-3, "weight {at}: {analytic} against {numeric}");
        }
    }

    #[test]
    fn words_of_one_polarity_lie_together_though_all_share_their_contexts() {
        let mut corpus = Corpus::default();
        for tweet in 0..2000 {
            corpus.push(&[4, tweet % 4, 5], if tweet % 4 < 2 { 1 } else { -1 });
        }
        let entry = |word: u32| Entry { key: word.to_string(), count: 500, is_content: true };
        let vocabulary = (0..6).map(entry).collect::<Vec<_>>().into();
        let vectors = learn(&corpus, &vocabulary, &SETTINGS, 5, &Progress::default()).unwrap();
        assert!(vectors.cosine(0, 1) > vectors.cosine(0, 2) + 0.5);
        assert!(vectors.cosine(2, 3) > vectors.cosine(1, 3) + 0.5);
    }
}
