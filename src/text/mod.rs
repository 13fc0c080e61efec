//! The one text pipeline that training, prediction and display share:
//! tokens → standard spellings → multi-word expressions → the units that a model reads.

mod collocations;
mod dictionaries;
mod elongation;
mod features;
mod mwe;
mod pipeline;
mod senses;
mod spelling;
#[cfg(test)]
mod tests;
mod tokens;

pub use collocations::{CollocationSettings, find_collocations};
pub use dictionaries::Dictionaries;
pub use features::{FEATURE_COUNT, FEATURE_STEP, Feature, Features};
pub use mwe::{Mwe, MweSource};
pub use pipeline::{PIPELINE_VERSION, Pipeline, Reading, TextSettings, Token, Unit};
pub use senses::{WordSense, choose_senses};
pub use tokens::{TokenKind, tokenise};
