//! Why a model gave one tweet its label, and what is known of one word.

mod inspect;
mod nearest;
mod what_if;
mod why;
mod words;

pub use inspect::{InspectedCnn, InspectedSentence, WordMap, inspected_cnn};
pub use nearest::{Near, TrainingSets, training_sets};
pub use what_if::{named_overrides, switches};
pub use why::{Part, Why};
pub use words::{Headword, Meaning, Neighbourhood, SenseEntry, senses_in_context};
