//! Many strings in one allocation: a column of a dataset.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Many short strings, kept in one allocation.
#[derive(Default, Serialize, Deserialize)]
pub struct Strings {
    joined: String,
    ends: Vec<usize>,
}

impl Strings {
    pub(super) fn with_room(bytes: usize) -> Self {
        let mut strings = Self::default();
        strings.joined.try_reserve(bytes).ok();
        strings
    }

    pub(super) fn push(&mut self, string: &str) {
        self.joined.push_str(string);
        self.ends.push(self.joined.len());
    }

    /// Adds a row's value, after an empty one for each earlier row that had none.
    pub(super) fn put(&mut self, row: usize, string: &str) {
        if row >= self.ends.len() {
            self.ends.resize(row, self.joined.len());
            self.push(string);
        }
    }

    pub fn get(&self, row: usize) -> &str {
        let start = row.checked_sub(1).and_then(|before| self.ends.get(before));
        self.ends.get(row).map_or("", |&end| &self.joined[start.copied().unwrap_or(0)..end])
    }

    /// Each value in lower case, and the rows that have it.
    pub fn rows_by_value(&self) -> BTreeMap<String, Vec<u32>> {
        let mut rows: BTreeMap<String, Vec<u32>> = BTreeMap::new();
        for row in (0..self.ends.len()).filter(|&row| !self.get(row).is_empty()) {
            rows.entry(self.get(row).to_lowercase()).or_default().push(row as u32);
        }
        rows
    }
}

impl<'s> FromIterator<&'s str> for Strings {
    fn from_iter<I: IntoIterator<Item = &'s str>>(strings: I) -> Self {
        let mut all = Self::default();
        strings.into_iter().for_each(|string| all.push(string));
        all
    }
}
