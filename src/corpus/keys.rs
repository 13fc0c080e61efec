//! The key by which a tweet is known everywhere, and how each row comes by its own.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::reader::Record;

/// A tweet's identity: a hash of its source id, its text and which repeat of that pair it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct TweetKey(pub(crate) u64);

impl TweetKey {
    /// What is said of this is said of every tweet.
    pub const EVERY: Self = Self(0);
}

impl fmt::Display for TweetKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "k{:016x}", self.0)
    }
}

impl FromStr for TweetKey {
    type Err = anyhow::Error;

    fn from_str(key: &str) -> Result<Self> {
        let hex = key.strip_prefix('k').context("a key starts with k")?;
        Ok(Self(u64::from_str_radix(hex, 16)?))
    }
}

impl TryFrom<String> for TweetKey {
    type Error = anyhow::Error;

    fn try_from(key: String) -> Result<Self> {
        key.parse()
    }
}

impl From<TweetKey> for String {
    fn from(key: TweetKey) -> Self {
        key.to_string()
    }
}

/// Gives each row its key.
#[derive(Default)]
pub(super) struct Keys(HashMap<u64, u32>);

impl Keys {
    /// Or why the row is skipped.
    pub fn next(&mut self, record: &Record) -> Result<TweetKey, &'static str> {
        Self::pair(record).map(|pair| self.number(pair))
    }

    /// A hash of its id and its text.
    pub fn pair(record: &Record) -> Result<u64, &'static str> {
        if record.id.is_empty() && record.label.is_none() && record.text.trim().is_empty() {
            return Err("with nothing in it");
        }
        if record.is_unavailable() {
            return Err("marked Not Available");
        }
        Ok(xxh3_64_with_seed(record.text.as_bytes(), xxh3_64_with_seed(record.id.as_bytes(), 0)))
    }

    fn number(&mut self, pair: u64) -> TweetKey {
        Self::key(pair, *self.0.entry(pair).and_modify(|n| *n += 1).or_default())
    }

    fn key(pair: u64, repeat: u32) -> TweetKey {
        TweetKey(xxh3_64_with_seed(&pair.to_le_bytes(), repeat.into()))
    }

    /// The keys of many rows at once. Sorting finds the few repeats faster than a table of all would.
    pub fn of_all(mut pairs: Vec<u64>) -> Vec<u64> {
        let (mut sorted, mut keys) = (pairs.clone(), Self::default());
        sorted.par_sort_unstable();
        let repeated: HashSet<u64> =
            sorted.array_windows().filter(|[a, b]| a == b).map(|[a, _]| *a).collect();
        for pair in &mut pairs {
            *pair =
                if repeated.contains(pair) { keys.number(*pair) } else { Self::key(*pair, 0) }.0;
        }
        pairs
    }
}
