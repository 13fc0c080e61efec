//! A model's answers for a dataset, in the dataset's own labels.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::Confusion;
use crate::base::math::kernel::argmax;
use crate::corpus::{Label, LabelSet};
use crate::error::{Problem, Remedy};

/// For each of a model's labels, the dataset's label that it counts as. One that counts as none is
/// left out, so that the model's next choice is taken.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LabelMap(pub BTreeMap<String, Option<String>>);

impl LabelMap {
    /// The map that needs no asking, where both have the same labels.
    pub fn between(model: &LabelSet, dataset: &LabelSet) -> Option<Self> {
        let same = |name: &String| (name.clone(), Some(name.clone()));
        model.same_as(dataset).then(|| Self(model.names().iter().map(same).collect()))
    }

    /// Reads `MODEL=DATASET` pairs; labels that both sides have need no pair. No pairs, no map.
    pub fn parse(pairs: &[String], model: &LabelSet, dataset: &LabelSet) -> Result<Option<Self>> {
        (!pairs.is_empty()).then(|| Self::from_pairs(pairs, model, dataset)).transpose()
    }

    pub fn from_pairs(pairs: &[String], model: &LabelSet, dataset: &LabelSet) -> Result<Self> {
        let shared = model.names().iter().filter(|name| dataset.find(name).is_some());
        let mut map = Self(shared.map(|name| (name.clone(), Some(name.clone()))).collect());
        for pair in pairs {
            let (from, to) = pair.split_once('=').unwrap_or((pair, ""));
            let to = (!to.is_empty()).then(|| dataset.parse(to)).transpose()?;
            map.0.insert(
                model.name(model.parse(from)?).into(),
                to.map(|label| dataset.name(label).into()),
            );
        }
        for name in model.names() {
            ensure!(
                map.0.contains_key(name),
                Problem::new(
                    format!("say what '{name}' counts as"),
                    Remedy::MapModelLabel(name.clone())
                )
            );
        }
        ensure!(
            map.0.values().any(Option::is_some),
            "at least one of the model's labels must count as something"
        );
        Ok(map)
    }

    /// The dataset's label that one of the model's counts as.
    fn target(&self, name: &str, dataset: &LabelSet) -> Option<Label> {
        dataset.find(self.0.get(name)?.as_deref()?)
    }
}

/// A model's label and probabilities for each row of a dataset.
#[derive(Clone)]
pub struct Predictions {
    probabilities: Vec<f32>,
    labels: Vec<Label>,
    classes: usize,
    /// If not, each tweet's label has a probability of 1.
    pub has_probabilities: bool,
}

/// What one model makes of one dataset.
pub struct Outcome {
    pub predictions: Predictions,
    /// For each row, whether the model learned from its text.
    pub learned: Vec<bool>,
}

/// A model's confusion matrix on some tweets, and how many of them it learned from.
pub struct Evaluation {
    pub confusion: Confusion,
    /// How many of the scored tweets the model learned from.
    pub learned: usize,
}

impl Outcome {
    pub fn evaluate(
        &self,
        labels: &LabelSet,
        gold: &[Option<Label>],
        rows: impl Iterator<Item = usize> + Clone,
    ) -> Evaluation {
        let predicted = self.predictions.labels();
        Evaluation {
            confusion: Confusion::new(labels, rows.clone().map(|row| (gold[row], predicted[row]))),
            learned: rows.filter(|&row| self.learned[row] && gold[row].is_some()).count(),
        }
    }
}

impl Predictions {
    /// `probabilities` has a row of the `model`'s labels for each tweet.
    pub fn new(
        probabilities: &[f32],
        model: &LabelSet,
        dataset: &LabelSet,
        map: &LabelMap,
    ) -> Self {
        let target = |name: &String| map.target(name, dataset);
        let targets: Vec<Option<Label>> = model.names().iter().map(target).collect();
        let classes = dataset.count();
        let mut mapped = vec![0.0; probabilities.len() / model.count() * classes];
        for (row, source) in mapped.chunks_mut(classes).zip(probabilities.chunks(model.count())) {
            for (target, probability) in targets.iter().zip(source) {
                if let Some(target) = target {
                    row[usize::from(*target)] += probability;
                }
            }
            if targets.contains(&None) {
                let total = row.iter().sum::<f32>().max(f32::MIN_POSITIVE);
                row.iter_mut().for_each(|probability| *probability /= total);
            }
        }
        let labels = mapped.chunks(classes).map(|row| argmax(row) as Label).collect();
        Self { probabilities: mapped, labels, classes, has_probabilities: true }
    }

    /// Another model's own choice stands, even where its probabilities favour another label.
    pub fn recorded(
        answers: &[&(Label, Option<Vec<f32>>)],
        model: &LabelSet,
        dataset: &LabelSet,
        map: &LabelMap,
    ) -> Self {
        let certain = |label: Label| {
            model.labels().map(|other| f32::from(other == label)).collect::<Vec<f32>>()
        };
        let all: Vec<f32> = answers
            .iter()
            .flat_map(|(label, probs)| probs.clone().unwrap_or_else(|| certain(*label)))
            .collect();
        let mut predictions = Self::new(&all, model, dataset, map);
        for (label, (own, _)) in predictions.labels.iter_mut().zip(answers) {
            *label = map.target(model.name(*own), dataset).unwrap_or(*label);
        }
        Self { has_probabilities: answers.iter().all(|answer| answer.1.is_some()), ..predictions }
    }

    pub fn shown_confidence(&self, row: usize) -> Option<f32> {
        self.has_probabilities.then(|| self.confidence(row))
    }

    /// Row by row.
    pub fn all_probabilities(&self) -> &[f32] {
        &self.probabilities
    }

    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    pub fn probabilities(&self, row: usize) -> &[f32] {
        &self.probabilities[row * self.classes..][..self.classes]
    }

    /// The probability of the predicted label.
    pub fn confidence(&self, row: usize) -> f32 {
        self.probabilities(row)[usize::from(self.labels[row])]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_left_out_gives_way_to_the_next_choice() {
        let (model, dataset) = (LabelSet::three_way(), LabelSet::two_way());
        assert_eq!(LabelMap::between(&model, &dataset), None);
        assert!(LabelMap::parse(&["neg=pos".into()], &model, &dataset).is_err());
        let map = LabelMap::parse(&["neutral=".into()], &model, &dataset).unwrap().unwrap();
        let predictions = Predictions::new(&[0.125, 0.5, 0.375], &model, &dataset, &map);
        assert_eq!(
            (predictions.labels(), predictions.probabilities(0)),
            (&[1][..], &[0.25, 0.75][..])
        );
    }
}
