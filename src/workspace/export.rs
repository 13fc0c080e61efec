//! A dataset's rows, with their corrections, as JSON Lines.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Serialize, Serializer};

use super::datasets::source_name;
use super::{Study, Workspace};
use crate::analysis::Order;
use crate::analysis::query::Ground;
use crate::annotation::{Aspect, Edit};
use crate::base::display::inert_json;
use crate::base::progress::Progress;
use crate::corpus::{LabelSet, TweetKey};

/// Serialises as `{label: probability}`, in the labels' order.
pub struct LabelProbabilities<'a>(pub &'a LabelSet, pub &'a [f32]);

impl Serialize for LabelProbabilities<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.names().iter().zip(self.1))
    }
}

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    text: &'a str,
    label: Option<&'a str>,
    original_label: Option<&'a str>,
    key: TweetKey,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    disputed: bool,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    tags: BTreeMap<&'a str, bool>,
    /// Each annotator's label and note.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    annotators: BTreeMap<&'a str, &'a str>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    notes: BTreeMap<&'a str, &'a str>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    columns: BTreeMap<&'a str, &'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prediction: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    probs: Option<LabelProbabilities<'a>>,
}

impl Study {
    /// Writes the rows of the scope, with the model's predictions if those have been made.
    pub fn export(&self, order: &Order, output: &mut dyn Write, progress: &Progress) -> Result<()> {
        let (data, labels, corrected) = (self.dataset(), self.subject.labels(), &self.corrected);
        let rows = self.rows(order, progress)?;
        let predictions = self.subject.outcome().map(|outcome| &outcome.predictions);
        for row in rows {
            let cells = data.columns.iter().map(|(name, column)| (name.as_str(), column.get(row)));
            let json = serde_json::to_string(&Row {
                id: data.id(row),
                text: data.text(row),
                label: corrected.labels[row].map(|label| labels.name(label)),
                original_label: data.gold()[row].map(|label| labels.name(label)),
                key: data.key(row),
                disputed: corrected.edits[row] == Edit::Disputed,
                tags: corrected.tags_of(row).collect(),
                annotators: corrected
                    .ledger
                    .votes(data, row)
                    .into_iter()
                    .map(|(remark, label)| (remark.annotator, labels.name(label)))
                    .collect(),
                notes: corrected
                    .ledger
                    .about(data.key(row))
                    .filter(|remark| *remark.aspect == Aspect::Note)
                    .filter_map(|remark| Some((remark.annotator, remark.value?)))
                    .collect(),
                columns: cells.filter(|(_, cell)| !cell.is_empty()).collect(),
                prediction: predictions.map(|predictions| labels.name(predictions.labels()[row])),
                probs: predictions
                    .filter(|all| all.has_probabilities)
                    .map(|all| LabelProbabilities(labels, all.probabilities(row))),
            })?;
            writeln!(output, "{}", inert_json(&json))?;
        }
        Ok(())
    }
}

impl Workspace {
    /// Fails if writing to `path` would destroy a file that was imported.
    pub fn check_not_a_source(&self, path: &Path) -> Result<()> {
        let target = source_name(path);
        let is_inside = self.root.canonicalize().is_ok_and(|root| {
            ["journals", "parts", "datasets", "models"]
                .iter()
                .any(|folder| Path::new(&target).starts_with(root.join(folder)))
        });
        ensure!(!is_inside, "{} is part of the workspace; write to another file", path.display());
        let datasets = self.datasets()?.into_iter().map(|info| (info.name, info.sources));
        let resources = self.resources()?.into_iter().map(|info| (info.name, vec![info.source]));
        for (name, sources) in datasets.chain(resources) {
            ensure!(
                !sources.contains(&target),
                "{} is the file that {name} came from; write to another",
                path.display()
            );
        }
        Ok(())
    }
}
