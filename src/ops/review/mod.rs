//! Annotating: the queues, what blind work hides, and the edits themselves.

mod blind;
mod corrections;
mod edit;
mod label_errors;
mod queues;

pub use blind::{Exposure, Share, check_nothing_is_hidden, own_share};
pub use corrections::{CorrectionRequest, StandingFix, find_words};
pub use edit::{FLAGGED, annotate, history};
pub use queues::Ranking;
