//! Recognises the texts that a model has learned from, without keeping them.

use std::sync::OnceLock;

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::corpus::fingerprint::{CopyIndex, CopyKey, MIN_TRUNCATED, legacy_fingerprints};
use crate::corpus::{Fingerprint, FingerprintSet};
use crate::model::Parts;

const FINGERPRINTS: &str = "learned";
/// Older models lack this part.
const PREFIXES: &str = "learned-prefixes";
const OPENING_BYTES: usize = 6;
/// A text is hashed no further than so many characters after its opening.
const MAX_CHECKS: usize = 1000;

/// The fingerprints of the texts that a model learned from.
#[derive(Default)]
pub struct LearnedTexts {
    fingerprints: FingerprintSet,
    prefixes: PrefixHashes,
    /// It is built on first use, since most commands only predict.
    prefix_index: OnceLock<CopyIndex>,
}

impl LearnedTexts {
    /// These texts, and all that some other models learned from.
    pub fn new(texts: &[&str], inherited: &[&Self]) -> Self {
        let hash = |text: &&str| {
            let key = CopyKey::of(text);
            (Fingerprint::of_key(&key), hash_prefixes(&key))
        };
        let (mut fingerprints, prefixes): (Vec<_>, Vec<_>) = texts.par_iter().map(hash).unzip();
        let mut prefixes: Vec<CopyKey> = prefixes.into_iter().flatten().collect();
        for other in inherited {
            fingerprints.extend(other.fingerprints.iter());
            prefixes.extend(other.prefixes.unpack());
        }
        prefixes.par_sort_unstable();
        prefixes.dedup();
        Self {
            fingerprints: fingerprints.into_iter().collect(),
            prefixes: PrefixHashes::pack(&prefixes),
            prefix_index: OnceLock::new(),
        }
    }

    pub fn load(parts: &Parts) -> Result<Self> {
        Ok(Self {
            fingerprints: parts.get(FINGERPRINTS)?,
            prefixes: parts.optional(PREFIXES)?.unwrap_or_default(),
            prefix_index: OnceLock::new(),
        })
    }

    pub fn store(&self, parts: &mut Parts) -> Result<()> {
        if !self.prefixes.shapes.is_empty() {
            parts.put(PREFIXES, &self.prefixes)?;
        }
        parts.put(FINGERPRINTS, &self.fingerprints)
    }

    /// For each text, whether the model learned from a copy of it.
    pub fn marks(&self, texts: &[&str]) -> Vec<bool> {
        // Building runs on the thread pool, so it is not done while other threads wait on the cell.
        let index = self.prefix_index.get().unwrap_or_else(|| {
            let index = CopyIndex::from_keys(self.prefixes.unpack());
            self.prefix_index.get_or_init(|| index)
        });
        let has = |fingerprint| self.fingerprints.contains(fingerprint);
        let is_learned = |text: &&str| {
            let key = CopyKey::of(text);
            has(Fingerprint::of_key(&key))
                || hash_prefixes(&key)
                    .is_some_and(|own| index.find_longer_or_shorter(&own).is_some())
                || legacy_fingerprints(text).into_iter().any(has)
        };
        texts.par_iter().map(is_learned).collect()
    }
}

/// A key that begins with another wherever the texts do: a hash of the text's opening, and then a
/// two-bit check of each longer prefix. A truncated text that differs from a learned one in its
/// last `n` characters passes for it one time in `4ⁿ`. A text too short to be truncated has no key.
fn hash_prefixes(key: &CopyKey) -> Option<CopyKey> {
    let text = str::from_utf8(&key.bytes).ok()?;
    let (last, c) = text.char_indices().nth(MIN_TRUNCATED - 1)?;
    let (opening, rest) = text.split_at(last + c.len_utf8());
    let mut hash = xxh3_64(opening.as_bytes());
    let mut bytes = Vec::with_capacity(OPENING_BYTES + rest.len());
    bytes.extend(&hash.to_le_bytes()[..OPENING_BYTES]);
    for c in rest.chars().take(MAX_CHECKS) {
        hash = xxh3_64_with_seed(&u32::from(c).to_le_bytes(), hash);
        bytes.push((hash >> 62) as u8);
    }
    Some(CopyKey { bytes: bytes.into(), is_truncated: key.is_truncated })
}

/// The stored form of the keys from [`hash_prefixes`].
#[derive(Default, Serialize, Deserialize)]
struct PrefixHashes {
    /// For each key, twice its number of checks, plus one if it is truncated.
    shapes: Vec<u16>,
    /// For each key, the hash of its opening and then its checks, four to a byte.
    bytes: ByteBuf,
}

impl PrefixHashes {
    fn pack(keys: &[CopyKey]) -> Self {
        let mut packed = Self::default();
        for key in keys {
            let (opening, checks) = key.bytes.split_at(OPENING_BYTES);
            packed.shapes.push(2 * checks.len() as u16 + u16::from(key.is_truncated));
            packed.bytes.extend(opening);
            for four in checks.chunks(4) {
                packed.bytes.push(four.iter().rfold(0, |byte, check| byte << 2 | check));
            }
        }
        packed
    }

    fn unpack(&self) -> Vec<CopyKey> {
        let mut keys = Vec::with_capacity(self.shapes.len());
        let mut rest = &self.bytes[..];
        for shape in &self.shapes {
            let count = usize::from(shape / 2);
            let Some(own) = rest.split_off(..OPENING_BYTES + count.div_ceil(4)) else { break };
            let (opening, packed) = own.split_at(OPENING_BYTES);
            let checks = (0..count).map(|at| packed[at / 4] >> (2 * (at % 4)) & 3);
            let bytes = opening.iter().copied().chain(checks).collect();
            keys.push(CopyKey { bytes, is_truncated: shape % 2 == 1 });
        }
        keys
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WHOLE: &str = "The night train was late again, but the tea in the café made up for it";
    const CUT: &str = "RT @ann: The night train was late again, but the tea in the café ma…";

    #[test]
    fn truncations_are_recognised_either_way_when_stored_and_inherited() {
        for learned in [WHOLE, CUT] {
            let parent = LearnedTexts::new(&[learned, "short"], &[]);
            let mut parts = Parts::default();
            LearnedTexts::new(&["another"], &[&parent]).store(&mut parts).unwrap();
            let child = LearnedTexts::load(&parts).unwrap();
            let copies = [WHOLE, CUT, "The night train was late again, but…", "RT @a: Short"];
            assert_eq!(child.marks(&copies), [true; 4]);
            let others = [
                "The night train was late again, but the tea in the station was cold",
                "The night train was late again, but the tea in the station…",
                "The night train was late again, but",
            ];
            assert_eq!(child.marks(&others), [false; 3]);
        }
    }

    #[test]
    fn older_fingerprints_of_undecoded_texts_are_recognised() {
        let old = ["tea&amp;cake&lt;3", "rt@ann:hello", "&#128557;&amp;"];
        let fingerprints = old.map(|core| Fingerprint(xxh3_64(core.as_bytes()) >> 16));
        let mut parts = Parts::default();
        parts.put("learned", &FingerprintSet::from_iter(fingerprints)).unwrap();
        let texts = ["Tea & cake <3", "RT @b: tea &amp; cake &lt;3", "RT @ann: hello", "😭 &"];
        assert_eq!(LearnedTexts::load(&parts).unwrap().marks(&texts), [true; 4]);
    }
}
