//! How tweets use each word: its vector, its clusters, its capitals and the company that it keeps.

use std::borrow::Cow;

use fst::Streamer;
use serde::{Deserialize, Serialize};

use super::table::{Table, mix};
use crate::base::math::kernel::dot_i8;
use crate::lexicon::{Lexicon, WordList};
use crate::text::doc::WordUsage;

/// The length of a stored vector, in steps.
pub const UNIT: f32 = 200.0;

/// These are the statistics of words and of pairs of words in unlabelled tweets.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Usage {
    /// Each word's place in `rows`. The commonest come first.
    pub(in crate::text) places: WordList,
    /// A [`WordUsage`] for each word.
    #[serde(borrow, with = "serde_bytes")]
    pub(in crate::text) rows: Cow<'static, [u8]>,
    /// Normalised mutual information in tenths, from 1 for none or less, of each common pair.
    pub(in crate::text) pairs: Table<1>,
}

impl Usage {
    fn rows(&self) -> &[WordUsage] {
        bytemuck::cast_slice(&self.rows)
    }

    pub(in crate::text) fn row(&self, word: &str) -> Option<WordUsage> {
        Some(self.rows()[self.places.get(word)? as usize])
    }

    /// How strongly two hashed words keep company, from 0 for a pair that is rare.
    #[inline]
    pub(in crate::text) fn association(&self, left: u64, right: u64) -> u8 {
        self.pairs.steps(mix(left, right))[0] as u8
    }

    pub fn vector(&self, word: &str) -> Option<Vec<f32>> {
        Some(self.row(word)?.vector.map(|steps| f32::from(steps) / UNIT).into())
    }

    /// The cosine of two words' vectors.
    pub fn similarity(&self, word: &str, other: &str) -> Option<f32> {
        Some(self.row(word)?.cosine(&self.row(other)?))
    }

    /// The other content words among the `commonest`, each with its cosine with `word`, nearest first.
    pub fn nearest(&self, lexicon: &Lexicon, word: &str, commonest: usize) -> Vec<(String, f32)> {
        let Some(own) = self.row(word) else { return Vec::new() };
        let (mut stream, mut all) = (self.places.fst().stream(), Vec::new());
        while let Some((other, place)) = stream.next() {
            let (other, place) =
                (String::from_utf8_lossy(other), f32::from_bits(place.value() as u32) as usize);
            if place < commonest
                && other != word
                && other.starts_with(char::is_alphabetic)
                && !lexicon.words.is_stop_word(&other)
            {
                all.push((other.into_owned(), own.cosine(&self.rows()[place])));
            }
        }
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        all
    }
}

impl WordUsage {
    fn cosine(&self, other: &Self) -> f32 {
        dot_i8(&self.vector, &other.vector) as f32 / (UNIT * UNIT)
    }
}
