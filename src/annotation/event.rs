//! One annotation, as a line of a journal.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::base::storage::Format;
use crate::corpus::TweetKey;

pub const FORMAT: Format = Format { kind: "journal", version: 2 };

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
    /// If it is about a tag and not the label. `label` and `previous` are then `on` or `off`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    /// The annotator's label after this event; none where an undo has withdrawn it.
    pub label: Option<String>,
    /// Their label before it.
    pub previous: Option<String>,
    pub replaces: Vec<String>,
    pub seen: Seen,
}

/// What an event is about: a tweet's label, or one of its tags.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Topic(pub TweetKey, pub Option<String>);

impl Event {
    pub fn topic(&self) -> Topic {
        Topic(self.tweet, self.tag.clone())
    }
}

impl fmt::Display for Topic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.0)?;
        self.1.iter().try_for_each(|tag| write!(f, "/{tag}"))
    }
}

impl FromStr for Topic {
    type Err = anyhow::Error;

    fn from_str(topic: &str) -> anyhow::Result<Self> {
        let (tweet, tag) =
            topic.split_once('/').map_or((topic, None), |(tweet, tag)| (tweet, Some(tag.into())));
        Ok(Self(tweet.parse()?, tag))
    }
}
