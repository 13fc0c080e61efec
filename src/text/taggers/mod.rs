//! The learned taggers: spelling, parts of speech, expressions and senses. Each is a linear model
//! over hashed features. `docs/language.md` describes them.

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

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::doc::{Tag, Token};
use crate::base::io::storage::Format;
use crate::lexicon::Lexicon;
use mwe::ROLES;
use mwe::phrases::Phrases;
use score::Score;
use speller::Speller;
use table::Table;
use usage::Usage;
use wsd::SenseModel;

const FORMAT: Format = Format { kind: "taggers", version: 1 };

/// The taggers are the learned models that analyse a tweet, with their measured scores.
#[derive(Clone)]
pub struct Taggers {
    /// The lexicon that their features come from. It is stored apart.
    pub(super) lexicon: &'static Lexicon,
    pub usage: Usage,
    pub(super) speller: Speller,
    pub(super) pos: Table<{ Tag::LEARNED }>,
    pub(super) phrases: Phrases,
    pub(super) mwe: Table<ROLES>,
    pub(super) wsd: SenseModel,
    /// Measured when they were built, on texts that they had not learned from.
    pub scores: Vec<Score>,
    /// This stands in for the speller in the tagger build, until there is one.
    pub(super) bootstrap_speller: Option<fn(&Self, &str) -> Vec<Token>>,
}

impl Taggers {
    pub fn decode(lexicon: &'static Lexicon, bytes: &'static [u8]) -> Result<Self> {
        let (usage, speller, pos, phrases, mwe, wsd, scores) = FORMAT.decode(bytes)?;
        Ok(Self {
            lexicon,
            usage,
            speller,
            pos,
            phrases,
            mwe,
            wsd,
            scores,
            bootstrap_speller: None,
        })
    }

    #[cfg(feature = "data-tools")]
    pub fn encode(&self) -> Result<Vec<u8>> {
        let Self { usage, speller, pos, phrases, mwe, wsd, scores, .. } = self;
        FORMAT.encode(&(usage, speller, pos, phrases, mwe, wsd, scores))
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
