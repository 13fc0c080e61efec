//! The learned taggers: spelling, parts of speech, expressions and senses. Each is a linear model
//! over hashed features, compiled into the program. `docs/language.md` describes them.

pub mod idioms;
pub mod mwe;
pub mod pos;
mod profile;
pub mod score;
mod sentence;
pub mod speller;
pub mod spelling_cache;
pub mod table;
pub mod usage;
pub mod wsd;

use std::sync::LazyLock;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::doc::Tag;
use crate::base::built_in::built_in;
use crate::base::io::storage::Format;
use mwe::ROLES;
use mwe::phrases::Phrases;
use score::Score;
use speller::Speller;
use table::Table;
use usage::Usage;
use wsd::SenseModel;

const FORMAT: Format = Format { kind: "taggers", version: 1 };

/// The taggers are the learned models that analyse a tweet, with their measured scores.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Taggers {
    pub usage: Usage,
    pub(super) speller: Speller,
    pub(super) pos: Table<{ Tag::LEARNED }>,
    pub(super) phrases: Phrases,
    pub(super) mwe: Table<{ ROLES }>,
    pub(super) wsd: SenseModel,
    /// Measured when they were built, on texts that they had not learned from.
    pub scores: Vec<Score>,
}

pub static TAGGERS: LazyLock<Taggers> = LazyLock::new(|| {
    built_in!("taggers.bin").and_then(Taggers::decode).expect("the built-in taggers are valid")
});

impl Taggers {
    pub fn decode(bytes: &'static [u8]) -> Result<Self> {
        FORMAT.decode(bytes)
    }

    pub fn encode(&self) -> Result<Vec<u8>> {
        FORMAT.encode(self)
    }
}

/// The depth is how much of the analysis a model reads. Each level has those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Depth {
    Spellings,
    Expressions,
    /// The senses of those words that SentiWordNet scores.
    PolarSenses,
    Senses,
}
