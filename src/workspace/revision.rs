//! What a newer copy of a file does to a dataset's tweets and their annotations.

use foldhash::HashSet;
use serde::Serialize;

use crate::annotation::Ledger;
use crate::base::display::{counted, grouped, some_of};
use crate::corpus::Dataset;

#[derive(Serialize)]
pub struct Revision {
    pub unchanged: usize,
    /// Tweets whose id is still there, with another text.
    pub changed: usize,
    pub removed: usize,
    pub added: usize,
    pub annotations_kept: usize,
    /// The ids of the annotated tweets that have changed or gone.
    pub annotations_left_behind: Vec<String>,
    /// The ids of the annotated tweets that the file now labels otherwise.
    pub annotated_and_relabelled: Vec<String>,
}

impl Revision {
    pub fn between(old: &Dataset, new: &Dataset, ledger: &Ledger) -> Self {
        let (old_rows, new_rows) = (old.rows_by_key(), new.rows_by_key());
        let arrivals = new.rows().filter(|&row| !old_rows.contains_key(&new.key(row)));
        let arrived_ids: HashSet<&str> = arrivals.clone().map(|row| new.id(row)).collect();
        let (kept, gone): (Vec<usize>, Vec<usize>) =
            old.rows().partition(|&row| new_rows.contains_key(&old.key(row)));
        let changed = gone.iter().filter(|&&row| arrived_ids.contains(old.id(row))).count();
        let annotated = |rows: &[usize]| -> Vec<usize> {
            rows.iter()
                .copied()
                .filter(|&row| ledger.about(old.key(row)).next().is_some())
                .collect()
        };
        let label = |data: &Dataset, row: usize| {
            data.gold()[row].map(|label| data.labels().name(label).to_owned())
        };
        let relabelled = annotated(&kept)
            .into_iter()
            .filter(|&row| label(old, row) != label(new, new_rows[&old.key(row)]));
        Self {
            unchanged: kept.len(),
            removed: gone.len() - changed,
            added: arrivals.count().saturating_sub(changed),
            annotations_kept: annotated(&kept).len(),
            annotations_left_behind: annotated(&gone)
                .into_iter()
                .map(|row| old.id(row).into())
                .collect(),
            annotated_and_relabelled: relabelled.map(|row| old.id(row).into()).collect(),
            changed,
        }
    }

    pub fn sentences(&self) -> Vec<String> {
        let [unchanged, changed, removed, added] =
            [self.unchanged, self.changed, self.removed, self.added].map(grouped);
        let mut all = vec![format!(
            "{unchanged} unchanged, {changed} changed, {removed} removed and {added} new."
        )];
        all.extend((self.annotations_kept > 0).then(|| {
            format!("Kept the annotations of {}.", counted(self.annotations_kept, "tweet"))
        }));
        let listed = |ids: &[String]| {
            (!ids.is_empty()).then(|| (counted(ids.len(), "annotated tweet"), some_of(ids)))
        };
        all.extend(listed(&self.annotations_left_behind).map(|(count, ids)| {
            format!("{count} changed or went, so their annotations no longer apply: {ids}. They stay in the journals.")
        }));
        all.extend(listed(&self.annotated_and_relabelled).map(|(count, ids)| {
            format!("The file has a new label for {count}, and the annotation still counts: {ids}.")
        }));
        all
    }
}
