//! The rule that turns everyone's labels into the corrected gold.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::event::Topic;
use crate::corpus::{Dataset, Label, TweetKey};

/// What annotation has done to a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    None,
    Confirmed,
    Corrected,
    /// Its annotators disagree, so the imported label stands.
    Disputed,
}

/// For each tag, the rows that it has been turned on or off for.
pub type Tags = BTreeMap<String, BTreeMap<usize, bool>>;

pub(super) const ON: &str = "on";

/// A dataset's labels with the annotations applied.
pub struct Corrected {
    pub labels: Vec<Option<Label>>,
    pub edits: Vec<Edit>,
    pub tags: Tags,
}

#[derive(Clone, Default)]
pub struct Consensus {
    /// The distinct labels that annotators now give each tweet.
    pub(super) labels: HashMap<TweetKey, Vec<String>>,
    /// A tag is on if anyone has it on.
    tags: HashMap<TweetKey, BTreeMap<String, bool>>,
}

impl Consensus {
    pub(super) fn set(&mut self, Topic(tweet, tag): Topic, given: Vec<String>) {
        let Some(tag) = tag else { return drop(self.labels.insert(tweet, given)) };
        let tags = self.tags.entry(tweet).or_default();
        if given.is_empty() {
            tags.remove(&tag);
        } else {
            tags.insert(tag, given.iter().any(|state| state == ON));
        }
    }

    /// A label replaces the imported one when every annotator who gave the tweet one agrees.
    pub fn label(&self, dataset: &Dataset, row: usize) -> (Option<Label>, Edit) {
        let original = dataset.gold()[row];
        match self.labels.get(&dataset.key(row)).map_or(&[][..], Vec::as_slice) {
            [] => (original, Edit::None),
            [name] if dataset.has_left_out(name) => (None, Edit::Corrected),
            [name] => match dataset.labels().find(name) {
                None => (original, Edit::None),
                given if given == original => (original, Edit::Confirmed),
                given => (given, Edit::Corrected),
            },
            _ => (original, Edit::Disputed),
        }
    }

    pub fn apply_to(&self, dataset: &Dataset) -> Corrected {
        let (labels, edits) = dataset.rows().map(|row| self.label(dataset, row)).unzip();
        let mut tags = Tags::new();
        for row in dataset.rows().filter(|_| !self.tags.is_empty()) {
            for (tag, &is_on) in self.tags.get(&dataset.key(row)).into_iter().flatten() {
                tags.entry(tag.clone()).or_default().insert(row, is_on);
            }
        }
        Corrected { labels, edits, tags }
    }
}

impl Corrected {
    /// Each tag that is on or off for a row.
    pub fn tags_of(&self, row: usize) -> impl Iterator<Item = (&str, bool)> {
        self.tags.iter().filter_map(move |(name, rows)| Some((name.as_str(), *rows.get(&row)?)))
    }

    pub fn count(&self, edit: Edit) -> usize {
        self.edits.iter().filter(|&&other| other == edit).count()
    }
}
