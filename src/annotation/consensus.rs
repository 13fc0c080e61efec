//! The rule that turns everyone's labels into the corrected gold.

use foldhash::HashMap;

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

/// A dataset's labels with the annotations applied.
pub struct Corrected {
    pub labels: Vec<Option<Label>>,
    pub edits: Vec<Edit>,
}

/// The distinct labels that annotators now give each tweet.
#[derive(Clone, Default)]
pub struct Consensus(pub(super) HashMap<TweetKey, Vec<String>>);

impl Consensus {
    /// A label replaces the imported one when every annotator who gave the tweet one agrees.
    pub fn apply_to(&self, dataset: &Dataset) -> Corrected {
        let row = |row: usize| {
            let original = dataset.gold()[row];
            match self.0.get(&dataset.key(row)).map_or(&[][..], Vec::as_slice) {
                [] => (original, Edit::None),
                [name] => match dataset.labels().find(name) {
                    None => (original, Edit::None),
                    given if given == original => (original, Edit::Confirmed),
                    given => (given, Edit::Corrected),
                },
                _ => (original, Edit::Disputed),
            }
        };
        let (labels, edits) = dataset.rows().map(row).unzip();
        Corrected { labels, edits }
    }
}

impl Corrected {
    pub fn count(&self, edit: Edit) -> usize {
        self.edits.iter().filter(|&&other| other == edit).count()
    }
}
