//! A workbench for finding out why a tweet classifier is wrong, and for fixing it.
//!
//! misread is mostly a program. As a library it does one thing: it loads a [`Model`] and predicts.
//!
//! ```
//! let model = misread::Model::starter()?; // or Model::open("mine.model")?
//! let answers = model.predict(&["what a lovely day", "my flight got called off again"])?;
//!
//! assert_eq!(model.labels(), ["negative", "neutral", "positive"]);
//! assert_eq!(answers[0].label, "positive");
//! assert!(answers[1].probabilities[0] > 0.5);
//! # Ok::<(), misread::Error>(())
//! ```

// Much that the lower modules offer is used only by the program.
#![cfg_attr(not(feature = "app"), allow(dead_code, unused_imports))]

// Each group uses only those above it. `docs/architecture.md` maps them.
mod base;

mod error;

#[cfg(feature = "app")]
mod report;

mod corpus;
mod lexicon;

mod text;

mod embedding;

#[cfg(feature = "app")]
mod annotation;
mod model;

#[cfg(feature = "app")]
mod analysis;

#[cfg(feature = "app")]
mod workspace;

#[cfg(feature = "app")]
mod ops;

#[cfg(feature = "app")]
mod launch;

mod api;
#[cfg(feature = "app")]
mod cli;
#[cfg(feature = "app")]
mod tui;

pub use anyhow::Error;
pub use api::{Model, Prediction};

/// What `main` and the programs in `examples/` are made of. It may change in any release.
#[doc(hidden)]
#[cfg(feature = "app")]
pub mod internal {
    pub use crate::analysis::query::QueryContext;
    pub use crate::analysis::queues::Queue;
    pub use crate::analysis::{Confusion, Gold};
    pub use crate::annotation::AnnotationKind;
    pub use crate::base::Random;
    pub use crate::base::io::storage;
    pub use crate::base::progress::Progress;
    pub use crate::corpus::fingerprint::CopyIndex;
    pub use crate::corpus::{LabelSet, Role, Source, data_files};
    pub use crate::embedding::{Embeddings, Method, Tweet};
    pub use crate::model::{Device, Preset, STARTER};
    pub use crate::ops::evaluate::{Selection, eval_context};
    pub use crate::ops::import::{ImportOptions, import};
    pub use crate::text::{
        Depth, Dictionaries, LanguagePack, Pipeline, TokenKind, eval, find_collocations, tokenise,
    };
    pub use crate::workspace::Workspace;
    #[cfg(feature = "data-tools")]
    pub use crate::{lexicon::compile, text::train};

    pub fn main() -> std::process::ExitCode {
        crate::cli::run(crate::cli::App { open: crate::tui::run, keys: crate::tui::keys })
    }
}
