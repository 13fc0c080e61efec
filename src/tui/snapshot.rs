//! The open evaluation context with the annotations and the filter applied, which is what the screens draw.

use std::ops::Deref;
use std::sync::Arc;

use super::app::App;
use super::jobs::Job;
use crate::analysis::query::{QueryContext, QueryError};
use crate::analysis::{Evaluation, Gold, RowSet};
use crate::annotation::{AnnotationKind, Edit};
use crate::base::progress::Progress;
use crate::ops::evaluate::Selection;

pub struct ViewSnapshot {
    pub selection: Selection,
    pub edits: usize,
    /// How many of the review queue's tweets this annotator has dealt with.
    pub reviewed: usize,
    /// Of the whole dataset, and of the filter's tweets. Each is indexed by [`Gold`].
    pub overall: Option<[Evaluation; 2]>,
    pub evaluations: Option<[Evaluation; 2]>,
}

impl Deref for ViewSnapshot {
    type Target = Selection;

    fn deref(&self) -> &Selection {
        &self.selection
    }
}

impl ViewSnapshot {
    fn new(
        selection: Selection,
        (queue, kind): &(Option<Arc<Vec<usize>>>, AnnotationKind),
    ) -> Self {
        let is_done = |row: &&usize| selection.has_said(**row, kind);
        let evaluate = |rows: &RowSet| {
            let outcome = selection.eval.outcome()?;
            Some(Gold::BOTH.map(|gold| {
                outcome.evaluate(selection.eval.labels(), selection.labels_in(gold), rows.iter())
            }))
        };
        Self {
            edits: selection.corrected.edits.len() - selection.corrected.count(Edit::None),
            reviewed: queue.iter().flat_map(|rows| rows.iter()).filter(is_done).count(),
            overall: evaluate(&RowSet::all(selection.dataset().rows().len())),
            evaluations: evaluate(&selection.scope),
            selection,
        }
    }
}

impl App {
    /// Makes the list afresh. An edit alone does not, so a corrected tweet stays in sight.
    pub fn refilter(&mut self) {
        self.filter.is_stale = true;
        self.refresh_snapshot();
    }

    pub fn refresh_snapshot(&mut self) {
        let Some(eval) = self.eval.clone() else { return };
        let (typed, order) = (self.filter.input.value().to_owned(), self.tweets.order.clone());
        let earlier = self
            .snapshot
            .as_ref()
            .map(|snapshot| (snapshot.filter.clone(), snapshot.scope.clone()));
        let (ledger, gold, is_stale) = (self.writer.ledger(), self.gold, self.filter.is_stale);
        let models: Vec<String> = self.models.list.iter().map(|(name, _)| name.clone()).collect();
        let datasets: Vec<String> = self.datasets.iter().map(|info| info.name.clone()).collect();
        let queue = (self.review.rows.clone(), self.review.kind());
        let work = move |progress: &Progress| -> anyhow::Result<_> {
            let ledger = ledger()?;
            progress.check()?;
            let whole = Selection::new(eval, &ledger, gold)?;
            progress.check()?;
            if let Some((filter, scope)) = earlier.clone().filter(|_| !is_stale) {
                return Ok((ViewSnapshot::new(Selection { filter, scope, ..whole }, &queue), None));
            }
            let (selection, query_error) = match whole.filtered(&typed, progress) {
                Ok(selection) => (selection, None),
                Err(error) => {
                    let query_error: QueryError = error.downcast()?;
                    let last =
                        earlier.and_then(|(filter, _)| whole.filtered(&filter, progress).ok());
                    (last.unwrap_or(whole), Some(query_error))
                }
            };
            // The order may be by a prediction that this model cannot make.
            let rows = selection
                .rows(&order, progress)
                .unwrap_or_else(|_| selection.scope.iter().collect());
            let completions = selection.complete(&typed, [&models, &datasets]);
            Ok((ViewSnapshot::new(selection, &queue), Some((rows, query_error, completions))))
        };
        let work = move |progress: &Progress| {
            let (snapshot, listing) = work(progress)?;
            let has_changed = snapshot.eval.workspace.has_changed(&snapshot.eval.dataset)?;
            Ok((snapshot, listing, has_changed))
        };
        self.jobs.start(Job::ViewSnapshot, work, |app, (snapshot, listing, has_changed)| {
            if has_changed {
                app.reopen_changed_dataset();
            }
            app.snapshot = Some(snapshot);
            if let Some((rows, query_error, completions)) = listing {
                (app.filter.query_error, app.filter.completions, app.filter.is_stale) =
                    (query_error, completions, false);
                app.tweets.replace_rows(rows);
            }
            app.explain();
            app.refresh_lab();
            app.find();
        });
    }
}
