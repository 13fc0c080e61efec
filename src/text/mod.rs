//! The one text pipeline that training, prediction and display share: tokens → standard spellings →
//! parts of speech → multi-word expressions → senses → the units that a model reads.

// Each group uses only those above it.
mod normalize;
mod span;
mod tokens;

mod doc;

mod features;
mod negation;
mod taggers;

mod pack;

mod corrections;

mod dictionaries;

mod pipeline;

mod collocations;
pub mod eval;
mod units;

#[cfg(feature = "data-tools")]
pub mod train;

#[cfg(test)]
mod tests;

pub use collocations::{CollocationSettings, find_collocations};
pub use corrections::{FixKind, FixList, FixTarget, Fixes, GAP, Overrides, REJECTED};
pub use dictionaries::Dictionaries;
pub use doc::{Doc, Mwe, MweSource, Tag, Token, WordSense};
pub use features::{FEATURE_COUNT, FEATURE_STEP, Feature, Features};
pub use negation::Negation;
pub use normalize::lower_case;
pub use pack::{FIRST_PACK_HASH, LanguagePack};
pub use pipeline::{PIPELINE_VERSION, Pipeline, TextSettings};
pub use span::Span;
pub use taggers::Depth;
pub use taggers::mwe::describe::dictionary_form;
pub use tokens::{TokenKind, tokenise};
pub use units::Unit;

pub use crate::lexicon::MweKind;
