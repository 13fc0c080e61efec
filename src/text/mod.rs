//! The one text pipeline that training, prediction and display share:
//! tokens → standard spellings → multi-word expressions → the units that a model reads.

mod collocations;
mod elongation;
mod features;
mod mwe;
mod pipeline;
mod senses;
mod spelling;
#[cfg(test)]
mod tests;
mod tokens;

pub use collocations::{CollocationSettings, Collocations};
pub use features::{FEATURE_COUNT, FEATURE_STEP, Features};
pub use mwe::{Mwe, MweSource};
pub use pipeline::{PIPELINE_VERSION, Pipeline, Reading, TextSettings, Token, Unit};
pub use senses::{WordSense, choose_senses};
pub use tokens::{TokenKind, tokenise};
