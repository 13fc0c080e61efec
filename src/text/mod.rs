//! The one text pipeline that training, prediction and display share: tokens → standard spellings →
//! parts of speech → multi-word expressions → senses → the units that a model reads.

mod collocations;
mod dictionaries;
mod elongation;
mod features;
mod first;
mod fixes;
pub mod gold;
pub mod learning;
mod memo;
mod negation;
mod pipeline;
mod reading;
mod span;
mod spelling;
mod tagging;
#[cfg(test)]
mod tests;
mod tokens;
mod units;

pub use collocations::{CollocationSettings, find_collocations};
pub use dictionaries::Dictionaries;
pub use features::{FEATURE_COUNT, FEATURE_STEP, Feature, Features};
pub use first::choose_senses as look_up_senses;
pub use fixes::{FixKind, FixList, FixTarget, Fixes, GAP, REJECTED};
pub use negation::Negation;
pub use pipeline::{Depth, Manner, Overrides, PIPELINE_VERSION, Pipeline, TextSettings};
pub use reading::{Doc, Mwe, MweKind, MweSource, Token};
pub use span::Span;
pub use spelling::lower_case;
pub use tagging::{TAGGERS, Tag, WordSense, dictionary_form, gloss};
pub use tokens::{TokenKind, tokenise};
pub use units::Unit;
