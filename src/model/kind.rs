//! The kinds of model, and all that the rest of the program needs to know of each.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    Classifier, Encoder, Example, Lexicons, Parts, Preset, TrainContext, TrainOutput, cnn,
    ensemble, precomputed, svm, transformer,
};

/// The kinds of classifier. Presets and cards call one a `system`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ModelKind {
    Cnn,
    Svm,
    /// CNNs joined by a random forest.
    Ensemble,
    Transformer,
    /// Another model's predictions, read from a file.
    Predictions,
}

impl ModelKind {
    pub fn spec(self) -> &'static KindSpec {
        match self {
            Self::Cnn => &cnn::SPEC,
            Self::Svm => &svm::SPEC,
            Self::Ensemble => &ensemble::SPEC,
            Self::Transformer => &transformer::SPEC,
            Self::Predictions => &precomputed::SPEC,
        }
    }
}

/// How one kind of model is opened and trained, and what it costs to run.
pub struct KindSpec {
    /// Opens a model that has so many classes.
    pub load: fn(&Parts, usize) -> Result<Box<dyn Classifier>>,
    pub start: Start,
    pub cost: Cost,
    /// How many stages its training has, given how many one network would.
    pub stages: fn(&Preset, usize) -> usize,
    /// Whether it cuts words into subwords, so that none is unknown to it.
    pub has_open_vocabulary: bool,
    /// Whether it is a network that trains its word vectors, and first learns from distant tweets.
    pub has_distant_phase: bool,
    /// Whether a preset may give it sentiment lexicons and word clusters.
    pub takes_lexicons: bool,
    /// Whether it can be distilled from a teacher's probabilities.
    pub learns_soft_labels: bool,
}

impl KindSpec {
    /// A quick kind that cannot be trained and has no special powers. Each kind says where it differs.
    pub const fn new(load: fn(&Parts, usize) -> Result<Box<dyn Classifier>>) -> Self {
        Self {
            load,
            start: Start::Elsewhere,
            cost: Cost { is_slow: false, texts_per_pass: 4096 },
            stages: |_, _| 1,
            has_open_vocabulary: false,
            has_distant_phase: false,
            takes_lexicons: false,
            learns_soft_labels: false,
        }
    }
}

/// What a new model of some kind starts from.
pub enum Start {
    /// Embeddings that misread has learned or been given.
    Embeddings(fn(ScratchInput, &TrainContext) -> Result<TrainOutput>),
    /// A Hugging Face encoder in a folder.
    Pretrained(fn(&Path, &[Example], &TrainContext) -> Result<TrainOutput>),
    /// It is never trained here.
    Elsewhere,
}

/// All that a model is trained from when it has no parent.
pub struct ScratchInput<'a> {
    pub encoder: Encoder,
    pub lexicons: Lexicons,
    /// Labelled in [`crate::corpus::LabelSet::two_way`].
    pub distant: &'a [Example<'a>],
    pub examples: &'a [Example<'a>],
}

/// How long a kind of model takes to predict.
#[derive(Clone, Copy)]
pub struct Cost {
    /// Whether a dataset takes it minutes, so that its work is kept as it goes and never done unasked.
    pub is_slow: bool,
    /// How many texts to give it between two reports of progress.
    pub texts_per_pass: usize,
}
