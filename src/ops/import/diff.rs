//! What a newer copy of a file does to a dataset's tweets and their annotations.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use foldhash::HashSet;
use serde::Serialize;

use crate::annotation::Ledger;
use crate::base::display::{counted, grouped, some_of};
use crate::corpus::{Dataset, Preview, Source};
use crate::error::{Problem, Remedy};
use crate::workspace::{OpenDataset, Workspace};

/// Fails if reading `sources` would put a dataset's answers, given or still to come, beside another column's labels.
pub fn check_same_question(
    workspace: &Workspace,
    old: &OpenDataset,
    sources: &[Source],
    ledger: &Ledger,
) -> Result<()> {
    let heading = |preview: Preview| Some(preview.heading(preview.chosen[1]?));
    let old_column = workspace.preview(&old.info).ok().and_then(heading);
    let new_column = sources[0].stream().ok().and_then(|reader| heading(reader.preview));
    let has_answers = old.data.rows().any(|row| ledger.labels_of(&old.data, row).next().is_some())
        || !workspace.assigned_rows(&old.data)?.is_empty();
    match old_column.zip(new_column) {
        Some((old_column, new_column)) if has_answers && old_column != new_column => {
            let dataset = old.info.name.clone();
            let cause = format!("annotators have been asked about “{old_column}” in {dataset}");
            bail!(Problem::new(cause, Remedy::ConfirmQuestion { dataset, old_column, new_column }))
        }
        _ => Ok(()),
    }
}

/// How a newer copy of a dataset differs from the old one.
#[derive(Serialize)]
pub struct DatasetDiff {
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
    /// Each label that annotators gave and the import has mapped, and what it now counts as.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub labels_mapped: BTreeMap<String, String>,
}

impl DatasetDiff {
    /// Fails if a label that an annotator has given would no longer count.
    pub fn between(old: &Dataset, new: &Dataset, ledger: &Ledger) -> Result<Self> {
        let (old_rows, new_rows) = (old.rows_by_key(), new.rows_by_key());
        let arrivals = new.rows().filter(|&row| !old_rows.contains_key(&new.key(row)));
        let arrived_ids: HashSet<&str> = arrivals.clone().map(|row| new.id(row)).collect();
        let (kept, gone): (Vec<usize>, Vec<usize>) =
            old.rows().partition(|&row| new_rows.contains_key(&old.key(row)));
        let changed = gone.iter().filter(|&&row| arrived_ids.contains(old.id(row))).count();
        let annotated = |rows: &[usize]| -> Vec<usize> {
            rows.iter()
                .copied()
                .filter(|&row| ledger.annotations_of(old, row).next().is_some())
                .collect()
        };
        let label = |data: &Dataset, row: usize| {
            data.gold()[row].map(|label| data.labels().name(label).to_owned())
        };
        let relabelled = annotated(&kept).into_iter().filter(|&row| {
            let before = label(old, row).map(|name| new.current_name(&name).to_owned());
            before != label(new, new_rows[&old.key(row)])
        });
        Ok(Self {
            labels_mapped: mapped_labels(old, new, &kept, ledger)?,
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
        })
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
        for (old, new) in &self.labels_mapped {
            all.push(format!("Annotators' “{old}” now counts as “{new}”."));
        }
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

/// `rows` are those of `old` that `new` has too.
fn mapped_labels(
    old: &Dataset,
    new: &Dataset,
    rows: &[usize],
    ledger: &Ledger,
) -> Result<BTreeMap<String, String>> {
    let mut mapped = BTreeMap::new();
    for annotation in rows.iter().flat_map(|&row| ledger.annotations_of(old, row)) {
        let Some(given) = annotation.value.filter(|_| annotation.kind.is_label()) else { continue };
        let (before, after) = (old.current_name(given), new.current_name(given));
        if new.labels().find(after).is_some() {
            if before != after {
                mapped.insert(before.to_owned(), after.to_owned());
            }
        } else if old.labels().find(before).is_some() {
            let cause = format!(
                "{} has labelled a tweet '{given}', which would no longer be a label",
                annotation.annotator
            );
            let (label, labels) = (given.to_owned(), new.labels().names().to_vec());
            bail!(Problem::new(cause, Remedy::MapOrKeepLabel { label, labels }));
        }
    }
    Ok(mapped)
}
