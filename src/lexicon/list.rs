//! A user's lexicon, clusters or list, searchable in the form that it is stored in.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::Result;
use fst::Streamer;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// What a resource holds. The first four are sentiment lexicons, told apart so that a preset can
/// ask for the ones that its paper used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum ResourceKind {
    Mpqa,
    NrcEmotion,
    NrcPmi,
    Sentiment,
    Clusters,
    Expressions,
    Slang,
    Vectors,
}

impl ResourceKind {
    pub fn is_sentiment(self) -> bool {
        self <= Self::Sentiment
    }
}

impl fmt::Display for ResourceKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Mpqa => "MPQA lexicon",
            Self::NrcEmotion => "NRC emotion lexicon",
            Self::NrcPmi => "NRC PMI lexicon",
            Self::Sentiment => "sentiment lexicon",
            Self::Clusters => "word clusters",
            Self::Expressions => "MWE list",
            Self::Slang => "slang list",
            Self::Vectors => "word vectors",
        })
    }
}

/// Lower-case terms, each with a number: a score, a cluster's number, or nothing. A slang list's
/// terms are `typed<TAB>standard`.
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
