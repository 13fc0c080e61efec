//! The open dataset and model with the annotations and the filter applied, which the screens draw.

use std::ops::Deref;

use super::Context;
use super::requests::Change;
use crate::analysis::query::{Completions, QueryContext, QueryError};
use crate::analysis::{Evaluation, Gold, RowSet};
use crate::annotation::Edit;
use crate::base::progress::Progress;
use crate::ops::evaluate::Selection;
use crate::tui::runtime::queries::Query;

pub const SNAPSHOT: Query = Query::quick("snapshot");

/// The listed tweets and their scores at one moment. Drawing reads this, and never the disk.
pub struct ViewSnapshot {
    pub selection: Selection,
    /// How many tweets have been corrected, confirmed or disputed.
    pub edits: usize,

    /// The scores on the whole dataset, indexed by [`Gold`].
    pub overall: Option<[Evaluation; 2]>,
    /// The scores on the filter's tweets, indexed likewise.
    pub evaluations: Option<[Evaluation; 2]>,
}

impl Deref for ViewSnapshot {
    type Target = Selection;

    fn deref(&self) -> &Selection {
        &self.selection
    }
}

impl ViewSnapshot {
    fn new(selection: Selection) -> Self {
        let evaluate = |rows: &RowSet| {
            let outcome = selection.eval.outcome()?;
            Some(Gold::BOTH.map(|gold| {
                outcome.evaluate(selection.eval.labels(), selection.labels_in(gold), rows.iter())
            }))
        };
        Self {
            edits: selection.corrected.edits.len() - selection.corrected.count(Edit::None),

            overall: evaluate(&RowSet::all(selection.dataset().rows().len())),
            evaluations: evaluate(&selection.scope),
            selection,
        }
    }
}

/// What applying the filter afresh gives, besides a snapshot.
struct Listing {
    rows: Vec<usize>,
    query_error: Option<QueryError>,
    completions: Completions,
}

impl Context {
    /// Makes the list afresh. An edit alone does not, so a corrected tweet stays in sight.
    pub fn refilter(&mut self) {
        self.filter.is_stale = true;
        self.refresh_snapshot();
    }

    /// Takes a new snapshot in the background, which includes every edit made so far.
    pub fn refresh_snapshot(&mut self) {
        let Some(eval) = self.eval.clone() else { return };
        let typed = self.filter.input.value().to_owned();
        let order = self.filter.order.clone();
        let earlier = self
            .snapshot
            .as_ref()
            .map(|snapshot| (snapshot.filter.clone(), snapshot.scope.clone()));
        let ledger = self.runtime.writer.ledger();
        let gold = self.filter.gold;
        let is_stale = self.filter.is_stale;
        let models: Vec<String> = self.models.list.iter().map(|(name, _)| name.clone()).collect();
        let datasets: Vec<String> = self.datasets.iter().map(|info| info.name.clone()).collect();

        let work = move |progress: &Progress| -> anyhow::Result<_> {
            let ledger = ledger()?;
            progress.check()?;
            let whole = Selection::new(eval, &ledger, gold)?;
            progress.check()?;
            if let Some((filter, scope)) = earlier.clone().filter(|_| !is_stale) {
                return Ok((ViewSnapshot::new(Selection { filter, scope, ..whole }), None));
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
            Ok((ViewSnapshot::new(selection), Some(Listing { rows, query_error, completions })))
        };
        let work = move |progress: &Progress| {
            let (snapshot, listing) = work(progress)?;
            let has_changed = snapshot.eval.workspace.has_changed(&snapshot.eval.dataset)?;
            Ok((snapshot, listing, has_changed))
        };
        self.runtime.queries.start(SNAPSHOT, work, |context, (snapshot, listing, has_changed)| {
            if has_changed {
                context.reopen_changed_dataset();
            }
            context.snapshot = Some(snapshot);
            if let Some(Listing { rows, query_error, completions }) = listing {
                context.filter.query_error = query_error;
                context.filter.completions = completions;
                context.filter.is_stale = false;
                context.announce(Change::Listed(rows));
            }
            context.announce(Change::Snapshot);
        });
    }
}
