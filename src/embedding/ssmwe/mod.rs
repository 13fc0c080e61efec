//! Sentiment-specific embeddings of words and multi-word expressions (Pandya and Oussalah, section
//! 4.1), which is Tang et al.'s unified SSWE over a vocabulary that has expressions in it.
//!
//! A small network gives a window of words a language-model score and a sentiment score. Both should
//! beat, by a margin of 1, those of the same window with a random word in the middle.

mod batch;
mod network;

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use super::corpus::Corpus;
use super::vectors::Vectors;
use super::vocabulary::Vocabulary;
use crate::base::Random;
use crate::base::adam::Adam;
use crate::base::kernel::add_scaled;
use crate::base::progress::Progress;
use batch::Batch;
use network::Network;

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
    let mut places = vec![None; edge + 1];
    // With the share of the work that is done by its end.
    let mut next_half = || -> Result<Option<(Batch, f32)>> {
        let mut batch = Batch::default();
        while batch.polarities.len() < WINDOWS_PER_STEP / 2 {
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
        Ok(Some((batch.renumbered(&mut places), done as f32 / total)))
    };
    // The rate is spent before a last, short step.
    let mut next_step = || anyhow::Ok(next_half()?.zip(next_half()?));
    let mut coming = next_step()?;
    while let Some(((one, _), (other, share))) = coming {
        let (mut first, second) =
            rayon::join(|| network.backward(&one).1, || network.backward(&other).1);
        let rate = settings.learning_rate * (1.0 - share);
        let step_table = || {
            network.table.add_gradients(&one.words, &first.rows);
            network.table.add_gradients(&other.words, &second.rows);
            network.table.step(rate);
        };
        let step_layers = || {
            add_scaled(&mut first.layers, 1.0, &second.layers);
            adam.step(&mut network.weights, &first.layers, rate * DENSE_RATE);
            next_step()
        };
        coming = rayon::join(step_table, step_layers).1?;
    }
    let mut table = network.table.values;
    table.truncate(edge * settings.dimensions);
    Ok(Vectors::quantise_to_unit_scale(table, settings.dimensions))
}

#[cfg(test)]
mod tests {
    use super::super::vocabulary::Entry;
    use super::*;

    pub(super) const SETTINGS: SsmweSettings = SsmweSettings {
        dimensions: 4,
        window: 3,
        hidden: 5,
        alpha: 0.4,
        learning_rate: 0.02,
        epochs: 20,
    };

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
