//! Sentiment-specific embeddings of words and multi-word expressions (Pandya and Oussalah, section
//! 4.1), which is Tang et al.'s unified SSWE over a vocabulary that has expressions in it.
//!
//! A small network gives a window of words a language-model score and a sentiment score. Both should
//! beat, by a margin of 1, those of the same window with a random word in the middle.

mod batch;
mod network;
mod steps;

use anyhow::Result;
use rand::SeedableRng;
use serde::{Deserialize, Serialize};

use super::corpus::Corpus;
use super::vectors::Vectors;
use super::vocabulary::Vocabulary;
use crate::base::Random;
use crate::base::math::adam::Adam;
use crate::base::math::kernel::add_scaled;
use crate::base::progress::Progress;
use network::Network;
use steps::Steps;

/// The layers learn at this part of the table's rate, since every step moves them.
const DENSE_RATE: f32 = 0.1;

/// These are the settings of SSWE and SSMWE.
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
    let mut steps = Steps::new(corpus, settings, edge, random);
    let mut coming = steps.next(progress)?;
    while let Some([one, other]) = coming {
        let (mut first, second) =
            rayon::join(|| network.backward(&one).1, || network.backward(&other).1);
        let rate = settings.learning_rate * (1.0 - steps.share_done());
        let step_table = || {
            network.table.add_gradients(&one.words, &first.rows);
            network.table.add_gradients(&other.words, &second.rows);
            network.table.step(rate);
        };
        let step_layers = || {
            add_scaled(&mut first.layers, 1.0, &second.layers);
            adam.step(&mut network.weights, &first.layers, rate * DENSE_RATE);
            steps.next(progress)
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
