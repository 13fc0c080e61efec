//! Annotating: the queues, what blind work hides, and the edits themselves.

mod blind;
mod corrections;
mod edit;
mod label_errors;
mod queues;
mod session;
#[cfg(test)]
mod tests;

pub use blind::{
    Exposure, Share, can_be_blind, check_nothing_is_hidden, is_held_to_blind_work, own_share,
};
pub use corrections::{CorrectionRequest, StandingFix, find_words};
pub use edit::{FLAGGED, annotate, history};
pub use queues::Ranking;
pub use session::{Confirmation, ReviewQueue, StartingPoint, starting_point};
