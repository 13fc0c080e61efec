//! The one text pipeline that training, prediction and display share: tokens → standard spellings →
//! parts of speech → multi-word expressions → senses → the units that a model reads.

mod collocations;
pub mod corrections;
mod dictionaries;
pub mod doc;
mod elongation;
pub mod eval;
mod features;
mod first;
mod memo;
mod negation;
mod pipeline;
mod span;
mod spelling;
pub mod taggers;
#[cfg(test)]
mod tests;
mod tokens;
#[cfg(feature = "data-tools")]
pub mod train;
mod units;

pub use collocations::{CollocationSettings, find_collocations};
pub use corrections::{FixKind, FixList, FixTarget, Fixes, GAP, REJECTED};
pub use dictionaries::Dictionaries;
pub use doc::{Doc, Mwe, MweKind, MweSource, Token};
pub use features::{FEATURE_COUNT, FEATURE_STEP, Feature, Features};
pub use first::choose_senses as look_up_senses;
pub use negation::Negation;
pub use pipeline::{Depth, Manner, Overrides, PIPELINE_VERSION, Pipeline, TextSettings};
pub use span::Span;
pub use spelling::lower_case;
pub use taggers::{TAGGERS, Tag, WordSense, dictionary_form, gloss};
pub use tokens::{TokenKind, tokenise};
pub use units::Unit;
