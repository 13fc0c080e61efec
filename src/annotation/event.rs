//! One step of annotation, as a line of a journal.

use std::fmt;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::annotator::Annotator;
use crate::base::io::storage::Format;
use crate::corpus::TweetKey;
use crate::text::FixTarget;

const FORMAT: Format = Format { kind: "journal", version: 4 };

/// Whether an event makes a change, or takes one back, or makes it again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// Says something new. Giving a tweet its imported label confirms that.
    Label,
    Undo,
    Redo,
}

/// Names one event in every journal that holds it.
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
pub enum AnnotationKind {
    #[default]
    Label,
    /// The label that settles a disagreement.
    #[serde(rename = "ruling")]
    Adjudication,
    Note,
    Skip,
    Tag(String),
    Fix(FixTarget),
}

impl AnnotationKind {
    pub fn is_label(&self) -> bool {
        matches!(self, Self::Label | Self::Adjudication)
    }

    /// Whether it belongs to one question. Notes, tags and corrections are about the tweet itself.
    pub fn is_answer(&self) -> bool {
        matches!(self, Self::Label | Self::Adjudication | Self::Skip)
    }
}

/// How a label came to be given. It stays with the label through undo and redo.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queue: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub blind: bool,
    /// The label that was last given blind, where this one was not. Agreement goes by that one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blind_label: Option<String>,
    /// The label that was given blind in the random sample, even if it has been changed since.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sampled: Option<String>,
    /// The labels and rulings that were on screen when a ruling was made.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub weighed: Vec<EventId>,
}

impl Provenance {
    /// The annotator's last blind label, if they gave one. `value` is what they now say.
    pub fn blind_answer<'a>(&'a self, value: Option<&'a str>) -> Option<&'a str> {
        if self.blind { value } else { self.blind_label.as_deref() }
    }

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

/// What an event does to one aspect of one tweet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub tweet: TweetKey,
    /// The question that it answers. In version 3 only the event's dataset tells.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    #[serde(default, rename = "about", skip_serializing_if = "is_of_the_label")]
    pub kind: AnnotationKind,
    /// What the annotator says after the event; none where they have withdrawn it.
    #[serde(rename = "label")]
    pub value: Option<String>,
    pub previous: Option<String>,
    pub replaces: Vec<EventId>,
    #[serde(default, rename = "basis", skip_serializing_if = "Provenance::is_plain")]
    pub provenance: Provenance,
    #[serde(default, rename = "previous_basis", skip_serializing_if = "Provenance::is_plain")]
    pub previous_provenance: Provenance,
    /// The lost event that first made this change, where it has been written again from a store.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recovers: Option<EventId>,
}

impl Change {
    /// A change that says nothing and replaces nothing. An empty `question` stands for none.
    pub(super) fn new(tweet: TweetKey, kind: AnnotationKind, question: &str) -> Self {
        Self {
            question: (kind.is_answer() && !question.is_empty()).then(|| question.into()),
            tweet,
            kind,
            value: None,
            previous: None,
            replaces: Vec::new(),
            provenance: Provenance::default(),
            previous_provenance: Provenance::default(),
            recovers: None,
        }
    }
}

fn is_of_the_label(kind: &AnnotationKind) -> bool {
    *kind == AnnotationKind::Label
}

/// Its changes are one line, so they land together and are undone together.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub id: EventId,
    pub annotator: Annotator,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    annotator_id: Option<String>,
    time: jiff::Timestamp,
    action: Action,
    tweet: TweetKey,
    dataset: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    question: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tag: Option<String>,
    #[serde(default, skip_serializing_if = "is_of_the_label")]
    about: AnnotationKind,
    label: Option<String>,
    previous: Option<String>,
    replaces: Vec<EventId>,
    seen: Seen,
    #[serde(default, rename = "basis", skip_serializing_if = "Provenance::is_plain")]
    provenance: Provenance,
    #[serde(default, rename = "previous_basis", skip_serializing_if = "Provenance::is_plain")]
    previous_provenance: Provenance,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    recovers: Option<EventId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    more: Vec<Change>,
}

impl Event {
    /// `None` if there are no changes.
    pub(super) fn new(
        annotator: &Annotator,
        action: Action,
        (dataset, seen): (String, Seen),
        mut changes: Vec<Change>,
    ) -> Option<Self> {
        Some(Self {
            change: (!changes.is_empty()).then(|| changes.remove(0))?,
            more: changes,
            id: EventId(rand::random()),
            annotator: annotator.clone(),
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
        let (tag, about) = match change.kind {
            AnnotationKind::Tag(tag) => (Some(tag), AnnotationKind::Label),
            other => (None, other),
        };
        let line = Line {
            format,
            id,
            annotator: annotator.name,
            annotator_id: annotator.id,
            time,
            action,
            tweet: change.tweet,
            dataset,
            question: change.question,
            tag,
            about,
            label: change.value,
            previous: change.previous,
            replaces: change.replaces,
            seen,
            provenance: change.provenance,
            previous_provenance: change.previous_provenance,
            recovers: change.recovers,
            more,
        };
        Ok(serde_json::to_string(&line)? + "\n")
    }

    /// `None` for a line that is torn or damaged. One from a later misread is an error.
    pub(super) fn from_line(bytes: &[u8]) -> Result<Option<Self>> {
        let Ok(line) = serde_json::from_slice::<Line>(bytes) else {
            return FORMAT.check_version(bytes).map(|()| None);
        };
        FORMAT.accept(line.format)?;
        let change = Change {
            tweet: line.tweet,
            question: line.question,
            kind: line.tag.map_or(line.about, AnnotationKind::Tag),
            value: line.label,
            previous: line.previous,
            replaces: line.replaces,
            provenance: line.provenance,
            previous_provenance: line.previous_provenance,
            recovers: line.recovers,
        };
        Ok(Some(Self {
            id: line.id,
            annotator: Annotator { name: line.annotator, id: line.annotator_id },
            time: line.time,
            action: line.action,
            dataset: line.dataset,
            seen: line.seen,
            change,
            more: line.more,
            format: line.format,
        }))
    }
}

impl fmt::Display for AnnotationKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Tag(tag) => write!(f, "tag {tag}"),
            Self::Fix(target) => f.write_str(target.kind.name()),
            Self::Adjudication => f.write_str("ruling"),
            plain => f.write_str(&format!("{plain:?}").to_lowercase()),
        }
    }
}
