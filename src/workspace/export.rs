//! A dataset's rows, with their corrections, as JSON Lines.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Serialize, Serializer};

use super::datasets::source_name;
use super::{OpenDataset, Workspace};
use crate::analysis::{Gold, LabelMap, Query};
use crate::annotation::Edit;
use crate::base::display::inert_json;
use crate::base::progress::Progress;
use crate::corpus::{LabelSet, TweetKey};
use crate::model::{Device, STARTER};

pub struct ExportOptions<'a> {
    pub query: &'a str,
    /// The gold that the query means.
    pub gold: Gold,
    /// Adds this model's predictions.
    pub model: Option<&'a str>,
    pub map: &'a [String],
    pub device: &'a Device,
}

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
    #[serde(skip_serializing_if = "Option::is_none")]
    prediction: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    probs: Option<LabelProbabilities<'a>>,
}

impl Workspace {
    /// Writes the rows that the query selects, in import order, and returns how many there were.
    pub fn export(
        &self,
        dataset: &OpenDataset,
        options: &ExportOptions,
        output: &mut dyn Write,
        progress: &Progress,
    ) -> Result<usize> {
        let (data, labels) = (&dataset.data, dataset.data.labels());
        let query = Query::parse(options.query, labels)?;
        let predict = |name: &str| {
            let model = self.model(name)?;
            let map = LabelMap::parse(options.map, model.model.labels(), labels)?;
            self.outcome(&model, dataset, map, options.device, progress)
        };
        let outcome = options
            .model
            .or(query.needs_predictions().then_some(STARTER))
            .map(predict)
            .transpose()?;
        let predictions = outcome.as_ref().map(|outcome| &outcome.predictions);
        let corrected = self.annotations()?.consensus().apply_to(data);
        let rows = dataset.select(&query, options.gold, &corrected, outcome.as_ref(), progress)?;
        for &row in &rows {
            let json = serde_json::to_string(&Row {
                id: data.id(row),
                text: data.text(row),
                label: corrected.labels[row].map(|label| labels.name(label)),
                original_label: data.gold()[row].map(|label| labels.name(label)),
                key: data.key(row),
                disputed: corrected.edits[row] == Edit::Disputed,
                prediction: predictions.map(|predictions| labels.name(predictions.labels()[row])),
                probs: predictions
                    .map(|predictions| LabelProbabilities(labels, predictions.probabilities(row))),
            })?;
            writeln!(output, "{}", inert_json(&json))?;
        }
        Ok(rows.len())
    }

    /// Fails if writing to `path` would destroy a file that was imported.
    pub fn check_not_a_source(&self, path: &Path) -> Result<()> {
        let target = source_name(path);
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
