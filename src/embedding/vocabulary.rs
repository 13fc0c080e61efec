//! The words and expressions that have embeddings, commonest first.

use compact_str::CompactString;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

/// Rarer words have poor vectors, and make poor examples of a meaning.
const TELLING_WORDS: usize = 6000;

/// An entry is one word or expression of a vocabulary.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub key: String,
    pub count: u32,
    /// Stop words and symbols are given a single sense.
    pub is_content: bool,
}

/// A vocabulary gives each word and expression a number.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Vec<Entry>", into = "Vec<Entry>")]
pub struct Vocabulary {
    entries: Vec<Entry>,
    numbers: HashMap<CompactString, u32>,
}

impl From<Vec<Entry>> for Vocabulary {
    fn from(entries: Vec<Entry>) -> Self {
        let numbers = entries.iter().map(|entry| entry.key.as_str().into()).zip(0..).collect();
        Self { entries, numbers }
    }
}

impl From<Vocabulary> for Vec<Entry> {
    fn from(vocabulary: Vocabulary) -> Self {
        vocabulary.entries
    }
}

/// A neighbour is a word whose vector lies near another's.
#[derive(Clone, Serialize)]
pub struct Neighbour {
    pub word: String,
    pub cosine: f32,
}

impl Vocabulary {
    /// The common content words that are nearest to `key`, by the `cosine` of two words' numbers.
    pub fn neighbours(
        &self,
        key: &str,
        count: usize,
        cosine: impl Fn(usize, usize) -> f32,
    ) -> Vec<Neighbour> {
        let Some(own) = self.number(key).map(|own| own as usize) else { return Vec::new() };
        let content =
            self.entries.iter().enumerate().filter(|(at, entry)| entry.is_content && *at != own);
        let mut all: Vec<(f32, &Entry)> =
            content.take(TELLING_WORDS).map(|(at, entry)| (cosine(own, at), entry)).collect();
        all.sort_by(|a, b| b.0.total_cmp(&a.0));
        let nearest = all.into_iter().take(count).filter(|(cosine, _)| *cosine > -1.0);
        nearest
            .map(|(cosine, entry)| Neighbour { word: entry.key.replace('_', " "), cosine })
            .collect()
    }

    pub fn push(&mut self, entry: Entry) {
        self.numbers.insert(entry.key.as_str().into(), self.entries.len() as u32);
        self.entries.push(entry);
    }

    pub fn number(&self, key: &str) -> Option<u32> {
        self.numbers.get(key).copied()
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }
}
