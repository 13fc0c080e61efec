//! The queues that tweets are reviewed in.

use anyhow::Result;

use crate::analysis::Predictions;
use crate::analysis::query::QueryContext;
use crate::analysis::queues::{self, Queue};
use crate::annotation::{AnnotationKind, Edit};
use crate::base::progress::Progress;
use crate::corpus::Label;
use crate::ops::evaluate::Selection;

/// A queue's rows, and the predictions that ordered them if those are not the model's own.
pub struct Ranking {
    pub rows: Vec<usize>,
    pub predictions: Option<Predictions>,
}

impl Selection {
    /// Orders some rows, and leaves out those that the queue is not for. With `relearns`, the model
    /// first learns what has been labelled.
    pub fn rank(
        &self,
        queue: Queue,
        mut rows: Vec<usize>,
        relearns: bool,
        progress: &Progress,
    ) -> Result<Ranking> {
        let (data, corrected) = (self.dataset(), &self.corrected);
        // Two people need not check one label, unless they were asked to.
        let is_open = |row: &usize| {
            let mut labels = corrected.ledger.labels_of(data, *row);
            corrected.edits[*row] == Edit::None || labels.any(|annotation| annotation.is_own)
        };
        let relearns = relearns || queue == Queue::Uncertain && !self.eval.can_predict();
        let mut predictions = match queue {
            Queue::Doubtful => Some(self.out_of_fold_predictions(&[], progress)?),
            _ if relearns => self.relearn(progress)?,
            _ => None,
        };
        match (queue, &mut predictions) {
            (Queue::Doubtful, Some(opinion)) => {
                rows.retain(|row| is_open(row) && self.gold()[*row].is_some());
                self.sort_by_doubt(&mut rows, opinion);
            }
            (Queue::Uncertain, learned) => {
                let is_partly_labelled = data.gold().contains(&None);
                rows.retain(|row| {
                    is_open(row) && !(is_partly_labelled && data.gold()[*row].is_some())
                });
                let outcome = (learned.is_none() && self.eval.can_predict())
                    .then(|| self.outcome(None, progress));
                let outcome = outcome.transpose()?;
                match learned.as_ref().or(outcome.as_ref().map(|outcome| &outcome.predictions)) {
                    Some(predictions) => queues::sort_by_uncertainty(&mut rows, data, predictions),
                    None => queues::shuffle(&mut rows, data),
                }
            }
            (Queue::Disputed, _) => rows.retain(|&row| corrected.edits[row] == Edit::Disputed),
            (Queue::Random, _) => queues::shuffle(&mut rows, data),
            _ => {}
        }
        Ok(Ranking { rows, predictions })
    }

    /// Whether this annotator has said something of one aspect of a row.
    pub fn has_said(&self, row: usize, kind: &AnnotationKind) -> bool {
        self.corrected.ledger.has_own(self.dataset(), row, kind)
    }

    /// The label that a ruling is most likely to give: the one that most annotators chose, or of
    /// several such the imported one. It is never a label that nobody chose.
    pub fn leading_label(&self, row: usize) -> Option<Label> {
        let data = self.dataset();
        let votes = self.corrected.ledger.votes(data, row);
        let counts = data.labels().tally(votes.iter().map(|(_, name)| data.labels().find(name)));
        let most = counts.iter().copied().max().filter(|&most| most > 0)?;
        let leaders: Vec<Label> =
            data.labels().labels().filter(|&label| counts[usize::from(label)] == most).collect();
        match leaders[..] {
            [only] => Some(only),
            _ => data.gold()[row].filter(|imported| leaders.contains(imported)),
        }
    }
}
