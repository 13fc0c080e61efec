//! Blind work: what an annotator may not see until they have handed it in, and which labels count as blind.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use foldhash::HashSet;

use crate::analysis::queues::Queue;
use crate::annotation::{AnnotationKind, Ledger};
use crate::corpus::Dataset;
use crate::error::{Problem, Remedy};
use crate::ops::evaluate::Selection;
use crate::workspace::{OpenDataset, ReviewMark, Workspace};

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

    /// Counts the tweets of blind work that has been handed in as seen.
    pub fn show_handed_in(&mut self, share: &Share) {
        self.shown.extend(&share.handed_in);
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

/// This annotator's blind work on a dataset's tweets, if they have any to hand in.
fn blind_work(workspace: &Workspace, data: &Dataset) -> Result<Option<BlindWork>> {
    if !workspace.assignments()?.iter().any(|given| workspace.is_open_blind_work(given)) {
        return Ok(None);
    }
    let mut open = workspace.assigned_rows(data)?;
    open.retain(|(given, rows)| {
        workspace.is_open_blind_work(given) && rows.contains_key(workspace.annotator())
    });
    let shows_feedback = open.iter().all(|(given, _)| given.feedback);
    Ok((!open.is_empty()).then_some(BlindWork { shows_feedback }))
}

/// Whether the annotator goes by a name, and has blind work on a dataset's tweets to hand in.
pub fn is_held_to_blind_work(workspace: &Workspace, data: &Dataset) -> Result<bool> {
    Ok(workspace.is_name_chosen() && blind_work(workspace, data)?.is_some())
}

/// Fails if a command would show a named annotator what their blind work hides. With
/// `shows_predictions` false, a dataset that has no labels but their own has nothing to hide.
pub fn check_nothing_is_hidden(
    workspace: &Workspace,
    dataset: &OpenDataset,
    shows_predictions: bool,
) -> Result<()> {
    let data = &dataset.data;
    if !is_held_to_blind_work(workspace, data)? {
        return Ok(());
    }
    let ledger = workspace.ledger()?;
    let has_others = |row: usize| ledger.labels_of(data, row).any(|annotation| !annotation.is_own);
    if shows_predictions || data.gold().iter().any(Option::is_some) || data.rows().any(has_others) {
        let cause = format!(
            "{} has blind work on {} to hand in first",
            workspace.annotator(),
            dataset.info.name
        );
        bail!(Problem::new(cause, Remedy::HandIn));
    }
    Ok(())
}

/// What this annotator has been given of a dataset.
pub fn own_share(workspace: &Workspace, data: &Dataset) -> Result<Share> {
    let mut share = Share { is_sample: true, ..Share::default() };
    let mut met = BTreeSet::new();
    for (assignment, mut work) in workspace.assigned_rows(data)? {
        let Some(own) = work.remove(workspace.annotator()) else { continue };
        if workspace.has_handed_in(&assignment) {
            share.handed_in.extend(&own);
        }
        share.rows.extend(own.into_iter().filter(|&row| met.insert(row)));
        share.is_sample &= assignment.is_sample;
    }
    share.blind_work = blind_work(workspace, data)?;
    Ok(share)
}

/// One annotator's tweets in a dataset, from all of their assignments.
#[derive(Clone, Default)]
pub struct Share {
    pub rows: Vec<usize>,
    /// Whether they are all part of a random sample.
    pub is_sample: bool,
    pub blind_work: Option<BlindWork>,
    /// The rows of blind work that has been handed in, whose answers may have been seen since.
    pub handed_in: Vec<usize>,
}

impl Share {
    /// Returns the queues on offer. The assigned one is among them only if it has tweets.
    pub fn queues(&self) -> &'static [Queue] {
        &Queue::ALL[usize::from(self.rows.is_empty())..]
    }

    /// Returns the settings that a queue starts with. Blind work and random samples start blind.
    pub fn new_mark(&self, queue: Queue, filter: &str) -> ReviewMark {
        let is_blind = match queue {
            Queue::Assigned => self.blind_work.is_some(),
            other => other == Queue::Random,
        };
        let query = if queue == Queue::Query { filter.into() } else { String::new() };
        ReviewMark { queue, query, is_blind, ..ReviewMark::default() }
    }

    /// Returns the queue that blind work requires, unless that is the one being shown.
    pub fn forced_mark(&self, shown: Option<&ReviewMark>) -> Option<ReviewMark> {
        let is_in_place = shown.is_some_and(|mark| mark.is_blind && mark.queue == Queue::Assigned);
        (self.blind_work.is_some() && !is_in_place).then(|| self.new_mark(Queue::Assigned, ""))
    }

    /// Says whether the lead lets a tweet's other answers be seen once it has been labelled.
    pub fn shows_feedback(&self) -> bool {
        self.blind_work.is_some_and(|work| work.shows_feedback)
    }

    /// Says whether all that bears on a tweet's label is to be kept from the annotator.
    pub fn hides_labels(&self, is_blind_mode: bool, selection: &Selection, row: usize) -> bool {
        is_blind_mode && !(self.shows_feedback() && selection.has_said(row, &AnnotationKind::Label))
    }

    /// Says whether the annotator has labelled or skipped every tweet that they were given.
    pub fn is_finished(&self, selection: &Selection) -> bool {
        let kinds = [AnnotationKind::Label, AnnotationKind::Skip];
        self.rows.iter().all(|&row| kinds.iter().any(|kind| selection.has_said(row, kind)))
    }
}

/// Says whether a queue can be reviewed blind. Settling a disagreement needs the labels in sight.
pub fn can_be_blind(queue: Queue) -> bool {
    queue != Queue::Disputed
}
