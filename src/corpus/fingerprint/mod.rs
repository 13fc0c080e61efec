//! Recognises the copies of a tweet: repeats, retweets and truncations.

mod index;
mod legacy;
mod normalise;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

pub use index::CopyIndex;
pub use legacy::legacy_fingerprints;
pub use normalise::{CopyKey, MIN_TRUNCATED};

/// A 48-bit hash of a text's [`CopyKey`]. A truncated copy has another, and takes a [`CopyIndex`]
/// to find.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint(pub(crate) u64);

impl Fingerprint {
    pub fn of(text: &str) -> Self {
        Self::of_key(&CopyKey::of(text))
    }

    pub fn of_key(key: &CopyKey) -> Self {
        Self(xxh3_64(&key.bytes) >> 16)
    }
}

/// A sorted set, stored as the gaps between its members.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Vec<u64>", into = "Vec<u64>")]
pub struct FingerprintSet(Vec<Fingerprint>);

impl FingerprintSet {
    pub fn contains(&self, fingerprint: Fingerprint) -> bool {
        self.0.binary_search(&fingerprint).is_ok()
    }

    pub fn iter(&self) -> impl Iterator<Item = Fingerprint> {
        self.0.iter().copied()
    }
}

impl FromIterator<Fingerprint> for FingerprintSet {
    fn from_iter<I: IntoIterator<Item = Fingerprint>>(fingerprints: I) -> Self {
        let mut sorted: Vec<Fingerprint> = fingerprints.into_iter().collect();
        sorted.sort_unstable();
        sorted.dedup();
        Self(sorted)
    }
}

impl From<Vec<u64>> for FingerprintSet {
    fn from(gaps: Vec<u64>) -> Self {
        let mut sum = 0u64;
        let member = |gap: u64| {
            sum = sum.saturating_add(gap);
            Fingerprint(sum)
        };
        Self(gaps.into_iter().map(member).collect())
    }
}

impl From<FingerprintSet> for Vec<u64> {
    fn from(set: FingerprintSet) -> Self {
        let mut last = 0;
        set.iter().map(|Fingerprint(hash)| hash - std::mem::replace(&mut last, hash)).collect()
    }
}
