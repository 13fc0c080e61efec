//! What `explain --why` adds.

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use crate::analysis::counterfactuals::smallest_counterfactuals;
use crate::annotation::Ledger;
use crate::base::math::kernel::argmax;
use crate::base::progress::Progress;
use crate::cli::output::Output;
use crate::corpus::Label;
use crate::model::Explanation;
use crate::ops::explain::{Near, Part, TrainingSets, Why};
use crate::ops::export::LabelProbabilities;
use crate::text::Overrides;
use crate::workspace::NamedModel;

const SHOWN: usize = 5;

/// What `explain --why` prints about one text.
#[derive(Serialize)]
pub struct WhyReport {
    against: String,
    #[serde(flatten)]
    why: Why,
    nearest: Vec<Value>,
    #[serde(rename = "flips")]
    counterfactuals: Vec<Value>,
}

/// What is opened once for all the tweets.
pub struct Inquiry<'a> {
    pub model: &'a NamedModel,
    pub training: TrainingSets,
    pub ledger: Ledger,
}

impl Inquiry<'_> {
    pub fn reasons(
        &self,
        tweet @ (text, overrides): (&str, &Overrides),
        explanation: &Explanation,
        wanted: Option<Label>,
    ) -> Result<WhyReport> {
        let (labels, classifier) = (self.model.model.labels(), self.model.model.classifier());
        let against = explanation.rival(wanted);
        let counterfactuals = match *overrides == Overrides::default() {
            true => smallest_counterfactuals(
                (text, explanation),
                classifier,
                (wanted, SHOWN),
                &Progress::default(),
            )?,
            false => Vec::new(),
        };
        let near = |Near { dataset, row, likeness, is_learned }: Near| {
            let data = &dataset.data;
            let label = self.ledger.label(data, row).0.map(|label| data.labels().name(label));
            json!({ "dataset": dataset.info.name, "id": data.id(row), "key": data.key(row), "label": label, "text": data.text(row), "likeness": likeness, "learned_from": is_learned })
        };
        let counterfactuals = counterfactuals.iter().map(|flip| {
            let label = labels.name(argmax(&flip.probabilities) as Label);
            json!({ "edits": flip.edits, "text": flip.text, "label": label, "probs": LabelProbabilities(labels, &flip.probabilities) })
        });
        Ok(WhyReport {
            against: labels.name(against).into(),
            why: Why::new(tweet, explanation, against, &self.model.model)?,
            nearest: self
                .training
                .nearest(text, explanation, self.model)
                .into_iter()
                .map(near)
                .collect(),
            counterfactuals: counterfactuals.collect(),
        })
    }
}

impl WhyReport {
    pub fn print(&self, output: &mut Output, predicted: &str) -> Result<()> {
        let Self { against, why, nearest, counterfactuals } = self;
        output.line(&format!(
            "Why {predicted} and not {against}: it leads by {:+.2}, of which {:+.2} is bias",
            why.lead, why.bias
        ))?;
        let listed = |parts: &[Part]| {
            parts
                .iter()
                .take(SHOWN)
                .map(|part| format!("{} {:+.2}", part.text, part.lead))
                .collect::<Vec<_>>()
                .join(" · ")
        };
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let parts = [("words", &why.words), ("n-grams", &why.ngrams), ("channels", &why.channels)];
        let mut rows: Vec<Vec<String>> =
            parts.map(|(name, parts)| vec![name.into(), listed(parts)]).into();
        for (place, flip) in counterfactuals.iter().enumerate() {
            let edits: Vec<String> =
                flip["edits"].as_array().into_iter().flatten().map(text).collect();
            rows.push(vec![
                if place == 0 { "flips" } else { "" }.into(),
                format!("{}: {}", edits.join(", "), text(&flip["label"])),
            ]);
        }
        for (place, near) in nearest.iter().take(SHOWN).enumerate() {
            let [label, dataset, id, tweet] =
                ["label", "dataset", "id", "text"].map(|field| text(&near[field]));
            rows.push(vec![
                if place == 0 { "nearest" } else { "" }.into(),
                format!("{label} ({dataset} {id}): {tweet}"),
            ]);
        }
        output.columns("<<", &rows)?;
        output.line("")
    }
}
