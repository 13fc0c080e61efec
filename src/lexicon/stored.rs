//! The layout of `data/lexicon.bin`. Large tables are plain bytes, so opening it copies nothing.

use serde::{Deserialize, Serialize};

use super::wordnet::PartOfSpeech;
use crate::base::io::storage::Format;

pub const FORMAT: Format = Format { kind: "lexicon", version: 1 };

/// Synsets are compressed this many at a time: enough to compress well, few enough to open quickly.
pub const SYNSETS_PER_BLOCK: usize = 64;

/// SentiWordNet's scores are stored as whole numbers of this part of one.
pub const SCORE_STEPS: f32 = 200.0;

/// This is the whole of the file.
#[derive(Serialize, Deserialize)]
pub struct Stored<'a> {
    #[serde(borrow)]
    pub wordnet: StoredWordNet<'a>,
    pub words: StoredWords<'a>,
}

/// These are WordNet's tables, borrowed from the file.
#[derive(Serialize, Deserialize)]
pub struct StoredWordNet<'a> {
    /// An `fst` map from a lemma to `first sense << 7 | number of senses`.
    #[serde(with = "serde_bytes")]
    pub lemmas: &'a [u8],
    /// For each sense, a little-endian `synset << 15 | lex_id << 11 | tag count`.
    #[serde(with = "serde_bytes")]
    pub senses: &'a [u8],
    /// For each synset: its type as in a sense key, its lexicographer file, and its two scores.
    #[serde(with = "serde_bytes")]
    pub synsets: &'a [u8],
    /// Deflated lists of [`super::wordnet::Synset`].
    pub blocks: Vec<&'a serde_bytes::Bytes>,
    /// Sorted (inflected form, part of speech, base form).
    pub irregular: Vec<(&'a str, PartOfSpeech, &'a str)>,
}

/// These are the tables of single words, borrowed from the file.
#[derive(Serialize, Deserialize)]
pub struct StoredWords<'a> {
    /// An `fst` map from a word to its count in tweets.
    #[serde(with = "serde_bytes")]
    pub counts: &'a [u8],
    /// An `fst` map from a word to two signed bytes: VADER's score in tenths, and Hu and Liu's sign.
    #[serde(with = "serde_bytes")]
    pub scores: &'a [u8],
    pub stop_words: Vec<&'a str>,
}
