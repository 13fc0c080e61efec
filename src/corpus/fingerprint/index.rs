//! Finds the copies of a text among many, truncated ones included.

use rayon::prelude::*;

use super::{CopyKey, Fingerprint};

/// Some texts' keys, in order of their bytes. A truncated key then stands just before the keys that
/// begin with it.
pub struct CopyIndex {
    /// Each key, with the place of its text among those that were given.
    sorted: Vec<(CopyKey, usize)>,
    /// The places in `sorted` of the truncated keys that do not begin with another truncated key.
    shortest_truncated: Vec<usize>,
}

impl CopyIndex {
    pub fn of<'t>(texts: impl IntoIterator<Item = &'t str>) -> Self {
        let texts: Vec<&str> = texts.into_iter().collect();
        Self::from_keys(texts.into_par_iter().map(CopyKey::of).collect())
    }

    pub fn from_keys(keys: Vec<CopyKey>) -> Self {
        let mut sorted: Vec<(CopyKey, usize)> = keys.into_iter().zip(0..).collect();
        sorted.par_sort_unstable_by(|(a, a_place), (b, b_place)| {
            (&a.bytes, !a.is_truncated, a_place).cmp(&(&b.bytes, !b.is_truncated, b_place))
        });
        let mut shortest_truncated: Vec<usize> = Vec::new();
        for (at, (key, _)) in sorted.iter().enumerate() {
            let last = shortest_truncated.last().map(|&last| &sorted[last].0);
            if key.is_truncated && !last.is_some_and(|last| key.bytes.starts_with(&last.bytes)) {
                shortest_truncated.push(at);
            }
        }
        Self { sorted, shortest_truncated }
    }

    /// Each key with its text's place, in no useful order.
    pub fn keys(&self) -> &[(CopyKey, usize)] {
        &self.sorted
    }

    pub fn contains(&self, text: &str) -> bool {
        !self.sorted.is_empty() && self.find(&CopyKey::of(text)).is_some()
    }

    /// The place of a copy. One with the same key is preferred.
    pub fn find(&self, key: &CopyKey) -> Option<usize> {
        let at = self.sorted.partition_point(|(other, _)| other.bytes < key.bytes);
        match self.sorted.get(at) {
            Some((other, place)) if other.bytes == key.bytes => Some(*place),
            _ => self.find_longer_or_shorter(key),
        }
    }

    /// The place of a text that this one was truncated from, or of a truncation of this one.
    pub fn find_longer_or_shorter(&self, key: &CopyKey) -> Option<usize> {
        if key.is_truncated {
            let next = self.sorted.partition_point(|(other, _)| other.bytes <= key.bytes);
            if let Some((longer, place)) = self.sorted.get(next)
                && longer.bytes.starts_with(&key.bytes)
            {
                return Some(*place);
            }
        }
        let next =
            self.shortest_truncated.partition_point(|&at| self.sorted[at].0.bytes < key.bytes);
        let (shorter, place) = &self.sorted[*self.shortest_truncated[..next].last()?];
        key.bytes.starts_with(&shorter.bytes).then_some(*place)
    }

    /// For each text, a fingerprint that it shares with all of its copies, and they with theirs.
    /// Two different texts thus share one where a third could be a truncation of either.
    pub fn groups(&self) -> Vec<Fingerprint> {
        let mut groups = vec![Fingerprint(0); self.sorted.len()];
        let Some(mut first) = self.sorted.first().map(|(key, _)| key) else { return groups };
        for (key, place) in &self.sorted {
            if !first.is_truncated || !key.bytes.starts_with(&first.bytes) {
                first = key;
            }
            groups[*place] = Fingerprint::of_key(first);
        }
        groups
    }

    /// For each text, the fingerprint of a fullest copy. Different complete texts never share one.
    pub fn originals(&self) -> Vec<Fingerprint> {
        let mut originals = vec![Fingerprint(0); self.sorted.len()];
        let Some(mut fullest) = self.sorted.last().map(|(key, _)| key) else { return originals };
        for alike in self.sorted.chunk_by(|a, b| a.0.bytes == b.0.bytes).rev() {
            let key = &alike[0].0;
            let is_truncated = alike.iter().all(|(key, _)| key.is_truncated);
            if !is_truncated || !fullest.bytes.starts_with(&key.bytes) {
                fullest = key;
            }
            let original = Fingerprint::of_key(fullest);
            for (_, place) in alike {
                originals[*place] = original;
            }
        }
        originals
    }
}
