//! One annotation, as a line of a journal.

use serde::{Deserialize, Serialize};

use crate::base::storage::Format;
use crate::corpus::TweetKey;

pub const FORMAT: Format = Format { kind: "journal", version: 1 };

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// Gives a tweet a label. Giving it the imported one confirms that.
    Label,
    Undo,
    Redo,
}

/// What the annotator had on screen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Seen {
    pub gold: Option<String>,
    pub prediction: Option<String>,
    pub model: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub id: String,
    pub annotator: String,
    /// For people to read. Order comes from `replaces` and from the journal, never from clocks.
    pub time: jiff::Timestamp,
    pub action: Action,
    pub tweet: TweetKey,
    pub dataset: String,
    /// The annotator's label after this event; none where an undo has withdrawn it.
    pub label: Option<String>,
    /// Their label before it.
    pub previous: Option<String>,
    pub replaces: Vec<String>,
    pub seen: Seen,
}
