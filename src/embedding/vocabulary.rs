//! The words and expressions that have embeddings, commonest first.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub key: String,
    pub count: u32,
    /// Stop words and symbols are given a single sense.
    pub is_content: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Vec<Entry>", into = "Vec<Entry>")]
pub struct Vocabulary {
    entries: Vec<Entry>,
    numbers: HashMap<String, u32>,
}

impl From<Vec<Entry>> for Vocabulary {
    fn from(entries: Vec<Entry>) -> Self {
        let numbers = entries.iter().map(|entry| entry.key.clone()).zip(0..).collect();
        Self { entries, numbers }
    }
}

impl From<Vocabulary> for Vec<Entry> {
    fn from(vocabulary: Vocabulary) -> Self {
        vocabulary.entries
    }
}

impl Vocabulary {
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
