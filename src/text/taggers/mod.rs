//! The learned taggers: spelling, parts of speech, expressions and senses. Each is a linear model
//! over hashed features, compiled into the program. `docs/language.md` describes them.

mod idioms;
pub mod mwe;
mod naming;
pub(super) mod phrases;
pub mod pos;
mod profile;
pub(super) mod respelling;
pub(super) mod speller;
mod splitting;
pub(super) mod table;
pub(super) mod usage;
mod word_sense;
pub mod wsd;

use std::sync::LazyLock;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use idioms::{IDIOMS, gloss};
pub use naming::dictionary_form;
pub use pos::Tag;
pub use profile::Profile;
pub use word_sense::WordSense;

use super::eval::Score;
use crate::base::built_in::built_in;
use crate::base::io::storage::Format;
use table::Table;

const FORMAT: Format = Format { kind: "taggers", version: 1 };

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Taggers {
    pub usage: usage::Usage,
    pub(super) speller: speller::Speller,
    pub(super) parts: Table<{ Tag::LEARNED }>,
    pub(super) phrases: phrases::Phrases,
    pub(super) expressions: Table<{ mwe::ROLES }>,
    pub(super) senses: wsd::SenseModel,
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
