//! A user's lexicon, clusters or list, searchable in the form that it is stored in.

use std::collections::BTreeMap;

use anyhow::Result;
use fst::Streamer;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// What a resource holds. The first four are sentiment lexicons, told apart so that a preset can
/// ask for the ones that its paper used.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum ResourceKind {
    #[strum(to_string = "MPQA lexicon")]
    Mpqa,
    #[strum(to_string = "NRC emotion lexicon")]
    NrcEmotion,
    #[strum(to_string = "NRC PMI lexicon")]
    NrcPmi,
    #[strum(to_string = "sentiment lexicon")]
    Sentiment,
    #[strum(to_string = "word clusters")]
    Clusters,
    #[strum(to_string = "MWE list")]
    Expressions,
    #[strum(to_string = "slang list")]
    Slang,
    #[strum(to_string = "word vectors")]
    Vectors,
}

impl ResourceKind {
    pub fn is_sentiment(self) -> bool {
        self <= Self::Sentiment
    }
}

/// A word list maps lower-case terms to numbers: a score, a cluster's number, or nothing. A slang
/// list's terms are `typed<TAB>standard`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(try_from = "ByteBuf", into = "ByteBuf")]
pub struct WordList(fst::Map<Vec<u8>>);

impl TryFrom<ByteBuf> for WordList {
    type Error = fst::Error;

    fn try_from(bytes: ByteBuf) -> Result<Self, fst::Error> {
        let map = fst::Map::new(bytes.into_vec())?;
        map.as_fst().verify().map(|()| Self(map))
    }
}

impl From<WordList> for ByteBuf {
    fn from(list: WordList) -> Self {
        list.0.into_fst().into_inner().into()
    }
}

impl WordList {
    pub fn new(entries: BTreeMap<String, f32>) -> Result<Self> {
        let packed = entries.into_iter().map(|(term, value)| (term, u64::from(value.to_bits())));
        Ok(Self(fst::Map::from_iter(packed)?))
    }

    pub fn of_terms(terms: impl IntoIterator<Item = String>) -> Result<Self> {
        Self::new(terms.into_iter().map(|term| (term, 0.0)).collect())
    }

    pub fn get(&self, term: &str) -> Option<f32> {
        self.0.get(term).map(|bits| f32::from_bits(bits as u32))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn entries(&self) -> impl Iterator<Item = (String, f32)> {
        let mut stream = self.0.stream();
        std::iter::from_fn(move || {
            let (term, bits) = stream.next()?;
            Some((String::from_utf8_lossy(term).into(), f32::from_bits(bits as u32)))
        })
    }

    pub fn terms(&self) -> impl Iterator<Item = String> {
        self.entries().map(|(term, _)| term)
    }

    pub fn fst(&self) -> &fst::raw::Fst<Vec<u8>> {
        self.0.as_fst()
    }
}
