//! Who has been given which tweets, and whether they have handed them in.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::analysis::queues::Queue;
use crate::annotation::{AnnotationKind, Ledger, folder_name};
use crate::base::io::storage::{self, Format, content_hash};
use crate::corpus::{Dataset, LabelSet, TweetKey};
use crate::workspace::Workspace;

const FORMAT: Format = Format { kind: "assignment", version: 2 };

/// Some tweets of a dataset, shared out among annotators.
#[derive(Clone, Serialize, Deserialize)]
pub struct Assignment {
    pub name: String,
    pub dataset: String,
    /// In version 1 this is missing, and the dataset's name stands for it.
    #[serde(default)]
    pub question: String,
    pub labels: LabelSet,
    pub queue: Queue,
    pub blind: bool,
    /// Whether a blind annotator sees a tweet's other answers once they have labelled it.
    #[serde(default)]
    pub feedback: bool,
    /// Whether the tweets are the whole dataset's random order, from its start.
    pub is_sample: bool,
    /// Each annotator's tweets, in order.
    pub work: BTreeMap<String, Vec<TweetKey>>,
}

/// Each annotator's rows.
type Shares = BTreeMap<String, Vec<usize>>;

impl Workspace {
    pub fn assignments(&self) -> Result<Vec<Assignment>> {
        Ok(self.named_assignments()?.into_iter().map(|(_, assignment)| assignment).collect())
    }

    fn named_assignments(&self) -> Result<Vec<(String, Assignment)>> {
        let mut all: Vec<(String, Assignment)> = self.named_records("assignments", &FORMAT)?;
        for (_, assignment) in all.iter_mut().filter(|(_, own)| own.question.is_empty()) {
            assignment.question = assignment.dataset.clone();
        }
        Ok(all)
    }

    pub fn put_assignment(&self, name: &str, assignment: &Assignment) -> Result<()> {
        self.put_record("assignments", name, &FORMAT, assignment)
    }

    pub fn move_assignments(&self, old: &str, new: &str) -> Result<()> {
        for (name, assignment) in self.named_assignments()? {
            if assignment.dataset == old {
                self.put_assignment(&name, &Assignment { dataset: new.into(), ..assignment })?;
            }
        }
        Ok(())
    }

    /// Each assignment that has tweets of this dataset, with each annotator's rows.
    pub fn assigned_rows(&self, data: &Dataset) -> Result<Vec<(Assignment, Shares)>> {
        let (mut all, aliases) = (self.assignments()?, self.aliases()?);
        all.retain(|assignment| aliases.question(&assignment.question) == data.question);
        let rows = if all.is_empty() { Default::default() } else { data.rows_by_key() };
        let place = |assignment: Assignment| {
            let found = |tweets: &[TweetKey]| {
                tweets.iter().filter_map(|key| rows.get(key).copied()).collect::<Vec<usize>>()
            };
            let work = assignment.work.iter().map(|(name, tweets)| (name.clone(), found(tweets)));
            let work: BTreeMap<_, _> = work.filter(|(_, rows)| !rows.is_empty()).collect();
            (!work.is_empty()).then_some((assignment, work))
        };
        Ok(all.into_iter().filter_map(place).collect())
    }

    fn handed_in_path(&self, annotator: &str, assignment: &Assignment) -> PathBuf {
        let hash = content_hash(assignment.name.as_bytes());
        let name = format!("{}-{}.handed-in", folder_name(annotator), &hash[..12]);
        self.root.join("annotators").join(name)
    }

    /// Whether an assignment has blind work for this annotator, and they have handed it in.
    pub fn has_handed_in(&self, assignment: &Assignment) -> bool {
        self.handed_in_path(self.annotator(), assignment).exists()
    }

    pub fn is_open_blind_work(&self, assignment: &Assignment) -> bool {
        assignment.blind
            && assignment.work.contains_key(self.annotator())
            && !self.has_handed_in(assignment)
    }

    /// Hands in this annotator's blind assignments: those with no tweet left, or else all of them.
    /// Returns how many tweets are left in those that stay open.
    pub fn hand_in(&self, ledger: &Ledger, is_stopping: bool) -> Result<usize> {
        let mut still_left = 0;
        for assignment in self.assignments()? {
            if !self.is_open_blind_work(&assignment) {
                continue;
            }
            match self.tweets_left(self.annotator(), &assignment, ledger)? {
                left if left > 0 && !is_stopping => still_left += left,
                _ => storage::write(&self.handed_in_path(self.annotator(), &assignment), b"")?,
            }
        }
        Ok(still_left)
    }

    /// Work that was finished before there was such a thing as handing in has been handed in.
    pub fn hand_in_finished_before_upgrade(&self, ledger: &Ledger) -> Result<()> {
        for assignment in self.assignments()?.iter().filter(|assignment| assignment.blind) {
            for annotator in assignment.work.keys() {
                if self.tweets_left(annotator, assignment, ledger)? == 0 {
                    storage::write(&self.handed_in_path(annotator, assignment), b"")?;
                }
            }
        }
        Ok(())
    }

    /// How many of someone's tweets they have neither labelled nor skipped.
    fn tweets_left(
        &self,
        annotator: &str,
        assignment: &Assignment,
        ledger: &Ledger,
    ) -> Result<usize> {
        let aliases = self.aliases()?;
        let question = aliases.question(&assignment.question);
        let is_left = |tweet: &&_| {
            !ledger.about(**tweet).any(|annotation| {
                let is_theirs = annotation.annotator == annotator
                    || annotation.is_own && annotator == self.annotator();
                is_theirs
                    && annotation.question == question
                    && matches!(annotation.kind, AnnotationKind::Label | AnnotationKind::Skip)
            })
        };
        Ok(assignment.work.get(annotator).into_iter().flatten().filter(is_left).count())
    }
}
