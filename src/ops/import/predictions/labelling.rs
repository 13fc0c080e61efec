//! Turns what a file of predictions writes into the dataset's labels.

use anyhow::{Result, anyhow};
use foldhash::HashMap;

use super::Request;
use super::agreement::Agreement;
use crate::base::math::kernel::argmax;
use crate::corpus::Label;
use crate::corpus::read::predictions::{ScoreColumns, Scores, class_number};
use crate::error::{Problem, Remedy};

/// The classes that a column names, as the file writes them.
pub struct Classes {
    /// Each different one.
    pub values: Vec<String>,
    /// For each row, the place of its own among them.
    pub rows: Vec<Option<usize>>,
}

/// The label of each of some [`Classes::values`].
pub struct Meaning {
    pub labels: Vec<Label>,
    /// Whether numbers were taken for places in the label set, which nothing had declared.
    pub is_guess: bool,
}

impl Classes {
    /// The class with the highest score on each row.
    pub fn of_scores(columns: &ScoreColumns, scores: &Scores) -> Self {
        let rows = scores.rows.iter().map(|row| row.as_deref().map(argmax)).collect();
        Self { values: columns.classes.clone(), rows }
    }

    pub fn labelled(&self, labels: &[Label]) -> Vec<Option<Label>> {
        self.rows.iter().map(|place| place.map(|place| labels[place])).collect()
    }
}

impl Request<'_> {
    pub fn classes(&self, column: usize) -> Classes {
        let column = &self.file.columns[column];
        let mut places: HashMap<&str, usize> = HashMap::default();
        let mut classes = Classes { values: Vec::new(), rows: Vec::new() };
        for cell in self.file.rows().map(|row| column.cell(row)) {
            if cell.is_empty() {
                classes.rows.push(None);
                continue;
            }
            let place = *places.entry(cell).or_insert(classes.values.len());
            if place == classes.values.len() {
                classes.values.push(cell.into());
            }
            classes.rows.push(Some(place));
        }
        classes
    }

    /// The label of each value, by its name, the dataset's own number for it, or the user's word.
    pub fn declared_labels(&self, values: &[String]) -> Option<Vec<Label>> {
        values.iter().map(|value| self.names.find(value)).collect()
    }

    /// The ways in which numbers could be places in the label set, with the likeliest first.
    pub fn numberings(&self, values: &[String], gold: &[Option<Label>]) -> Vec<Vec<Label>> {
        let numbers: Option<Vec<i32>> = values.iter().map(|value| class_number(value)).collect();
        let Some(numbers) = numbers.filter(|_| self.options.map.is_empty()) else {
            return Vec::new();
        };
        let labels = self.names.labels;
        let counts = labels.tally(gold.iter().copied());
        let every: Vec<Label> = labels.labels().collect();
        // A small two-way dataset has the label neutral too, though its models do not.
        let used: Vec<Label> =
            labels.labels().filter(|&own| counts[usize::from(own)] > 0).collect();
        let mut numberings = Vec::new();
        for order in [every, used] {
            for first in [0, 1, -1] {
                let label = |number: &i32| {
                    order.get(usize::try_from(number.checked_sub(first)?).ok()?).copied()
                };
                if let Some(own) = numbers.iter().map(label).collect::<Option<Vec<Label>>>()
                    && !numberings.contains(&own)
                {
                    numberings.push(own);
                }
            }
        }
        numberings
    }

    /// Undeclared numbers are read as places in the label set only where the gold bears that out.
    pub fn meaning(&self, classes: &Classes, gold: &[Option<Label>]) -> Result<Meaning> {
        if let Some(labels) = self.declared_labels(&classes.values) {
            return Ok(Meaning { labels, is_guess: false });
        }
        let numberings = self.numberings(&classes.values, gold);
        let agreement = |labels: &[Label]| {
            Agreement::of(&classes.labelled(labels), gold, self.names.labels.count())
        };
        let Some(best) = numberings.iter().rev().max_by_key(|own| agreement(own).correct()) else {
            return Err(self.unknown_label(classes));
        };
        let evidence = agreement(best);
        if evidence.is_above_chance() && !evidence.has_better_swap() {
            return Ok(Meaning { labels: best.clone(), is_guess: true });
        }
        let cause = format!(
            "{} numbers its labels, and the gold of {} does not show which is which",
            self.file.path.display(),
            self.name
        );
        let likely = numberings.iter().map(|labels| self.pairs(&classes.values, labels));
        let first = classes.values.iter().min_by_key(|value| class_number(value));
        let remedy = Remedy::NumberPredictions {
            likely: likely.collect(),
            first: first.cloned().unwrap_or_default(),
            labels: self.names.labels.names().to_vec(),
        };
        Err(Problem::new(cause, remedy).into())
    }

    /// `0=negative` and so on, in the order of the numbers.
    pub fn pairs(&self, values: &[String], labels: &[Label]) -> Vec<String> {
        let mut pairs: Vec<(i32, Label)> = values
            .iter()
            .zip(labels)
            .filter_map(|(value, label)| Some((class_number(value)?, *label)))
            .collect();
        pairs.sort_unstable();
        pairs.dedup();
        pairs
            .iter()
            .map(|(number, label)| format!("{number}={}", self.names.labels.name(*label)))
            .collect()
    }

    fn unknown_label(&self, classes: &Classes) -> anyhow::Error {
        let place = classes.values.iter().position(|value| self.names.find(value).is_none());
        let row = classes.rows.iter().position(|own| *own == place).unwrap_or(0);
        let value = place.map_or("", |place| &classes.values[place]);
        let labels = self.names.labels;
        let cause = format!(
            "{}: '{value}' is not one of the dataset's labels ({labels})",
            self.file.place(row)
        );
        let remedy =
            Remedy::MapPredictions { label: value.into(), labels: labels.names().to_vec() };
        anyhow!(Problem::new(cause, remedy))
    }
}
