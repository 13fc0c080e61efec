//! Blind work: what an annotator may not see until they have handed it in, and which labels count as blind.

use std::path::PathBuf;

use anyhow::{Result, bail};
use foldhash::HashSet;

use super::{Assignment, OpenDataset, Workspace};
use crate::annotation::{AnnotationKind, Ledger, folder_name};
use crate::base::io::storage::{self, content_hash};
use crate::corpus::Dataset;

/// A blind assignment that has not been handed in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlindWork {
    /// Whether the lead lets the annotator see the other answers to a tweet once they have labelled it.
    pub shows_feedback: bool,
}

/// What one annotator has had on screen of a dataset, since they opened it.
#[derive(Default)]
pub struct Exposure {
    /// The rows whose gold, prediction or other labels have been shown.
    shown: HashSet<usize>,
    /// The rows that have been labelled blind, with nothing revealed since.
    labelled_blind: HashSet<usize>,
}

impl Exposure {
    pub fn show(&mut self, row: usize) {
        self.shown.insert(row);
    }

    /// Anything may be looked up from now on, so no label that has been given can be changed blind.
    pub fn leave_blind_mode(&mut self) {
        self.labelled_blind.clear();
    }

    /// Whether a label that is given now, with all else hidden, counts as blind. Call it once for each.
    pub fn counts_as_blind(
        &mut self,
        data: &Dataset,
        row: usize,
        ledger: &Ledger,
        work: Option<BlindWork>,
    ) -> bool {
        let was_hidden_throughout = work.is_some_and(|work| !work.shows_feedback);
        let is_blind = !self.shown.contains(&row)
            && (was_hidden_throughout
                || self.labelled_blind.contains(&row)
                || !ledger.has_ever_labelled(data, row));
        if work.is_some_and(|work| work.shows_feedback) {
            self.show(row);
        } else if is_blind {
            self.labelled_blind.insert(row);
        }
        is_blind
    }
}

impl Workspace {
    fn handed_in_path(&self, annotator: &str, assignment: &Assignment) -> PathBuf {
        let hash = content_hash(assignment.name.as_bytes());
        let name = format!("{}-{}.handed-in", folder_name(annotator), &hash[..12]);
        self.root.join("annotators").join(name)
    }

    /// Whether an assignment has blind work for this annotator, and they have handed it in.
    pub fn has_handed_in(&self, assignment: &Assignment) -> bool {
        self.handed_in_path(self.annotator(), assignment).exists()
    }

    fn is_open_blind_work(&self, assignment: &Assignment) -> bool {
        assignment.blind
            && assignment.work.contains_key(self.annotator())
            && !self.has_handed_in(assignment)
    }

    /// This annotator's blind work on a dataset's tweets, if they have any to hand in.
    pub fn blind_work(&self, data: &Dataset) -> Result<Option<BlindWork>> {
        if !self.assignments()?.iter().any(|given| self.is_open_blind_work(given)) {
            return Ok(None);
        }
        let mut open = self.assigned_rows(data)?;
        open.retain(|(given, rows)| {
            self.is_open_blind_work(given) && rows.contains_key(self.annotator())
        });
        let shows_feedback = open.iter().all(|(given, _)| given.feedback);
        Ok((!open.is_empty()).then_some(BlindWork { shows_feedback }))
    }

    /// Fails if a command would show a named annotator what their blind work hides. With
    /// `shows_predictions` false, a dataset that has no labels but their own has nothing to hide.
    pub fn check_nothing_is_hidden(
        &self,
        dataset: &OpenDataset,
        ledger: &Ledger,
        shows_predictions: bool,
    ) -> Result<()> {
        let data = &dataset.data;
        if !self.is_name_chosen() || self.blind_work(data)?.is_none() {
            return Ok(());
        }
        let has_others = |row: usize| ledger.labels_of(data, row).any(|remark| !remark.is_own);
        if shows_predictions
            || data.gold().iter().any(Option::is_some)
            || data.rows().any(has_others)
        {
            bail!(
                "{} has blind work on {} to hand in first; finish it and run `misread send`, or stop early with `misread send --finished`",
                self.annotator(),
                dataset.info.name
            );
        }
        Ok(())
    }

    /// Hands in this annotator's blind assignments: those with no tweet left, or else all of them.
    /// Returns how many tweets are left in those that stay open.
    pub(super) fn hand_in(&self, ledger: &Ledger, is_stopping: bool) -> Result<usize> {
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
    pub(super) fn hand_in_finished_before_upgrade(&self, ledger: &Ledger) -> Result<()> {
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
            !ledger.about(**tweet).any(|remark| {
                let is_theirs =
                    remark.annotator == annotator || remark.is_own && annotator == self.annotator();
                is_theirs
                    && remark.question == question
                    && matches!(remark.kind, AnnotationKind::Label | AnnotationKind::Skip)
            })
        };
        Ok(assignment.work.get(annotator).into_iter().flatten().filter(is_left).count())
    }
}
