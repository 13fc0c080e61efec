//! How accurate each tagger is.

use serde::{Deserialize, Serialize};
use strum::{EnumCount, IntoStaticStr, VariantArray};

/// A task is what one tagger does, and is scored on.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    EnumCount,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
pub enum Task {
    #[strum(serialize = "MWEs")]
    Expressions,
    #[strum(serialize = "WordNet senses")]
    Senses,
    #[strum(serialize = "spelling")]
    Spelling,
    #[strum(serialize = "parts of speech")]
    PartsOfSpeech,
}

impl Task {
    pub const ALL: [Self; Self::COUNT] = *Self::VARIANTS.first_chunk().unwrap();

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn measure(self) -> &'static str {
        match self {
            Self::Expressions => "link F1",
            Self::Spelling => "F1",
            Self::Senses | Self::PartsOfSpeech => "accuracy",
        }
    }
}

/// A score is one tagger's accuracy on some annotated texts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Score {
    pub task: Task,
    /// F1 or accuracy, as [`Task::measure`] says.
    pub value: f64,
    pub precision: f64,
    pub recall: f64,
    /// How many links, words or changes the annotators marked.
    pub items: usize,
    pub data: String,
}
