//! Recognises a text that a model has learned from, without keeping the text.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// A 48-bit hash that ignores what differs between copies of a tweet: case, spacing, quotation
/// marks and links, which Twitter shortens anew for each post.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint(pub(crate) u64);

impl Fingerprint {
    pub fn of(text: &str) -> Self {
        let mut core = String::with_capacity(text.len());
        for word in text.split_whitespace() {
            if !word.starts_with("http://") && !word.starts_with("https://") {
                core.extend(
                    word.chars().filter(|c| !matches!(c, '"' | '\'' | '‘' | '’' | '“' | '”')),
                );
            }
        }
        let core = if core.is_empty() { text } else { &core };
        Self(xxh3_64(core.to_lowercase().as_bytes()) >> 16)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_match_and_other_tweets_do_not() {
        let tweet = Fingerprint::of("It’s \"on\" :) http://t.co/a");
        assert_eq!(tweet, Fingerprint::of("it's  on :) https://t.co/b "));
        assert_ne!(tweet, Fingerprint::of("it's on :("));
        assert_ne!(Fingerprint::of("http://t.co/a"), Fingerprint::of("http://t.co/b"));
    }
}
