//! One step of annotation, as a line of a journal.

use std::fmt;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::base::storage::Format;
use crate::corpus::TweetKey;
use crate::text::FixTarget;

const FORMAT: Format = Format { kind: "journal", version: 3 };

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// Says something new. Giving a tweet its imported label confirms that.
    Label,
    Undo,
    Redo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct EventId(pub(super) u128);

impl From<String> for EventId {
    fn from(id: String) -> Self {
        Self(u128::from_str_radix(&id, 16).unwrap_or_else(|_| xxh3_128(id.as_bytes())))
    }
}

impl From<EventId> for String {
    fn from(id: EventId) -> Self {
        format!("{:032x}", id.0)
    }
}

/// What is being said of a tweet.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Aspect {
    #[default]
    Label,
    /// The label that settles a disagreement.
    Ruling,
    Note,
    Skip,
    Tag(String),
    Fix(FixTarget),
}

impl Aspect {
    pub fn is_label(&self) -> bool {
        matches!(self, Self::Label | Self::Ruling)
    }
}

/// How a label came to be given. It stays with the label through undo and redo.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Basis {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queue: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub blind: bool,
    /// The label that was given blind in the random sample, even if it has been changed since.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sampled: Option<String>,
    /// The labels and rulings that were on screen when a ruling was made.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub weighed: Vec<EventId>,
}

impl Basis {
    fn is_plain(&self) -> bool {
        *self == Self::default()
    }
}

/// What the annotator had on screen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Seen {
    pub gold: Option<String>,
    pub prediction: Option<String>,
    pub model: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub tweet: TweetKey,
    #[serde(default, rename = "about", skip_serializing_if = "is_of_the_label")]
    pub aspect: Aspect,
    /// What the annotator says after the event; none where they have withdrawn it.
    #[serde(rename = "label")]
    pub value: Option<String>,
    pub previous: Option<String>,
    pub replaces: Vec<EventId>,
    #[serde(default, skip_serializing_if = "Basis::is_plain")]
    pub basis: Basis,
    #[serde(default, skip_serializing_if = "Basis::is_plain")]
    pub previous_basis: Basis,
}

fn is_of_the_label(aspect: &Aspect) -> bool {
    *aspect == Aspect::Label
}

/// Its changes are one line, so they land together and are undone together.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub id: EventId,
    pub annotator: String,
    /// For people to read. Order comes from `replaces`, never from clocks.
    pub time: jiff::Timestamp,
    pub action: Action,
    pub dataset: String,
    pub seen: Seen,
    pub change: Change,
    pub more: Vec<Change>,
    pub(super) format: u32,
}

/// An event as it is stored. `flatten` would say this in fewer lines, and read three times slower.
#[derive(Serialize, Deserialize)]
struct Line {
    format: u32,
    id: EventId,
    annotator: String,
    time: jiff::Timestamp,
    action: Action,
    tweet: TweetKey,
    dataset: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tag: Option<String>,
    #[serde(default, skip_serializing_if = "is_of_the_label")]
    about: Aspect,
    label: Option<String>,
    previous: Option<String>,
    replaces: Vec<EventId>,
    seen: Seen,
    #[serde(default, skip_serializing_if = "Basis::is_plain")]
    basis: Basis,
    #[serde(default, skip_serializing_if = "Basis::is_plain")]
    previous_basis: Basis,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    more: Vec<Change>,
}

impl Event {
    /// `None` if there are no changes.
    pub(super) fn new(
        annotator: &str,
        action: Action,
        (dataset, seen): (String, Seen),
        mut changes: Vec<Change>,
    ) -> Option<Self> {
        Some(Self {
            change: (!changes.is_empty()).then(|| changes.remove(0))?,
            more: changes,
            id: EventId(rand::random()),
            annotator: annotator.into(),
            time: jiff::Timestamp::now(),
            format: FORMAT.version,
            action,
            dataset,
            seen,
        })
    }

    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        std::iter::once(&self.change).chain(&self.more)
    }

    /// With its line ending.
    pub(super) fn to_line(&self) -> Result<String> {
        let Self { id, annotator, time, action, dataset, seen, change, more, format } =
            self.clone();
        let Change { tweet, aspect, value: label, previous, replaces, basis, previous_basis } =
            change;
        let (tag, about) = match aspect {
            Aspect::Tag(tag) => (Some(tag), Aspect::Label),
            other => (None, other),
        };
        #[rustfmt::skip]
        let line = Line {
            format, id, annotator, time, action, tweet, dataset, tag, about, label, previous,
            replaces, seen, basis, previous_basis, more,
        };
        Ok(serde_json::to_string(&line)? + "\n")
    }

    /// `None` for a line that is not whole JSON: a torn edit, which was never confirmed.
    pub(super) fn from_line(bytes: &[u8]) -> Result<Option<Self>> {
        let line: Line = match serde_json::from_slice(bytes) {
            Ok(line) => line,
            Err(_) if serde_json::from_slice::<serde::de::IgnoredAny>(bytes).is_err() => {
                return Ok(None);
            }
            Err(_) => {
                FORMAT.parse_json::<serde::de::IgnoredAny>(bytes)?;
                bail!("this line is not an annotation")
            }
        };
        FORMAT.accept(line.format)?;
        #[rustfmt::skip]
        let Line {
            format, id, annotator, time, action, tweet, dataset, tag, about, label: value, previous,
            replaces, seen, basis, previous_basis, more,
        } = line;
        let aspect = tag.map_or(about, Aspect::Tag);
        let change = Change { tweet, aspect, value, previous, replaces, basis, previous_basis };
        Ok(Some(Self { id, annotator, time, action, dataset, seen, change, more, format }))
    }
}

impl fmt::Display for Aspect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Tag(tag) => write!(f, "tag {tag}"),
            Self::Fix(target) => f.write_str(target.kind.name()),
            plain => f.write_str(&format!("{plain:?}").to_lowercase()),
        }
    }
}
