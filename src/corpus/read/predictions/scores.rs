//! The columns that score each label, as probabilities, percentages or logits.

use anyhow::{Context, Result, ensure};

use super::label_names::{LabelNames, class_number};
use super::{Column, PredictionFile};
use crate::base::math::kernel::softmax;
use crate::corpus::labels::POSITIVE;
use crate::corpus::read::detect::layout::SAMPLED_ROWS;
use crate::corpus::read::detect::profile::{Profile, is_number};

/// What a heading may have before or after its label, with the most trusted first.
#[rustfmt::skip]
const AFFIXES: [&str; 15] = [
    "p", "prob", "proba", "probs", "probability", "score", "scores", "confidence", "", "pred",
    "class", "logit", "logits", "logprob", "output",
];
const SEPARATORS: [char; 5] = ['_', ' ', '.', ':', '('];
/// Rounded probabilities may add up to so much more or less than 1.
const ROUNDING: f32 = 0.03;
/// fastText's probabilities reach 1.00001.
const MAX_PROBABILITY: f32 = 1.001;

/// The columns that give a score for each class.
#[derive(Clone)]
pub struct ScoreColumns {
    pub columns: Vec<usize>,
    /// What the file calls each one's label, or else its number from 0. A lone column scores the
    /// second of two labels, and the first has what is left.
    pub classes: Vec<String>,
}

/// The probabilities of each row, in the order of [`ScoreColumns::classes`].
pub struct Scores {
    /// A row with no scores has none.
    pub rows: Vec<Option<Vec<f32>>>,
    pub are_logits: bool,
}

fn number(cell: &str) -> Option<f32> {
    cell.replace(',', ".").replace('−', "-").parse().ok().filter(|number: &f32| number.is_finite())
}

pub fn is_numeric(column: &Column) -> bool {
    column.profile().is_mostly(|cell| is_number(cell) || number(cell).is_some())
}

pub fn has_fractions(profile: &Profile) -> bool {
    let numbers: Vec<f32> = profile.0.iter().filter_map(|cell| number(cell)).collect();
    2 * numbers.len() > profile.0.len() && numbers.iter().any(|number| number.fract() != 0.0)
}

/// A cell as the probability of one label.
pub fn confidence(cell: &str) -> Result<f32> {
    let value = match cell.strip_suffix('%') {
        Some(percentage) => number(percentage.trim()).map(|value| value / 100.0),
        None => number(cell),
    };
    let value = value.filter(|value| (0.0..=MAX_PROBABILITY).contains(value));
    value.map(|value| value.min(1.0)).with_context(|| {
        format!(
            "'{cell}' is not a probability from 0 to 1; apply a softmax, or leave the scores out"
        )
    })
}

/// The label in a heading such as `p_positive` or `neutral score`.
fn class_of(heading: &str, affix: &str, names: &LabelNames) -> Option<String> {
    let heading = heading.to_lowercase();
    let after = || heading.strip_prefix(affix)?.strip_prefix(SEPARATORS);
    let before = || heading.strip_suffix(affix)?.strip_suffix(SEPARATORS);
    let numbered = || heading.strip_prefix(affix).filter(|rest| rest.parse::<u8>().is_ok());
    let class = match affix {
        "" => &heading,
        _ => after().or_else(before).or_else(numbered)?.trim_end_matches(')'),
    };
    let spellings = [class.to_owned(), class.replace('_', " ")];
    spellings.into_iter().find(|own| names.find(own).is_some() || class_number(own).is_some())
}

impl PredictionFile {
    /// Whether these columns add up to 1, or to 100, on each of the first rows.
    fn is_distribution(&self, columns: &[usize]) -> bool {
        let total = |row: usize| -> f32 {
            columns.iter().filter_map(|&at| number(self.columns[at].cell(row))).sum()
        };
        let adds_up_to = |whole: f32| {
            self.rows().take(SAMPLED_ROWS).all(|row| (total(row) / whole - 1.0).abs() <= ROUNDING)
        };
        columns.len() > 1 && (adds_up_to(1.0) || adds_up_to(100.0))
    }

    /// Each set of columns whose headings name labels in one way, with the most trusted first.
    pub(super) fn named_scores(&self, names: &LabelNames) -> Vec<ScoreColumns> {
        let mut groups = Vec::new();
        for affix in AFFIXES {
            let mut group = ScoreColumns { columns: Vec::new(), classes: Vec::new() };
            for (at, column) in self.columns.iter().enumerate() {
                if let Some(class) = class_of(&column.heading, affix, names)
                    && is_numeric(column)
                {
                    group.columns.push(at);
                    group.classes.push(class);
                }
            }
            let has_fractions =
                group.columns.iter().any(|&at| has_fractions(&self.columns[at].profile()));
            if !has_fractions && !self.is_distribution(&group.columns) {
                continue;
            }
            if let [class] = &group.classes[..] {
                // pandas heads any lone column with 0, which then names no label.
                if names.labels.count() > 2 || affix.is_empty() && class == "0" {
                    continue;
                }
                group = ScoreColumns::lone(group.columns[0], class, names);
            }
            groups.push(group);
        }
        groups
    }

    /// The scores at the end of rows that have no header.
    pub(super) fn trailing_scores(&self) -> Vec<usize> {
        let count = self.columns.iter().rev().take_while(|column| is_numeric(column)).count();
        let numeric: Vec<usize> = (self.columns.len() - count..self.columns.len()).collect();
        // Whole numbers before the scores are ids or labels.
        let start = (0..count).find(|&start| {
            has_fractions(&self.columns[numeric[start]].profile())
                || self.is_distribution(&numeric[start..])
        });
        numeric[start.unwrap_or(count)..].to_vec()
    }
}

impl ScoreColumns {
    /// One column with the probability of `class`, in a task with two labels.
    fn lone(column: usize, class: &str, names: &LabelNames) -> Self {
        let other = match names.find(class) {
            Some(label) => names.labels.name(u8::from(label == 0)),
            None if class_number(class) == Some(0) => "1",
            None => "0",
        };
        Self { columns: vec![column], classes: vec![other.into(), class.into()] }
    }

    /// One column that names no label, in a task with two. By custom it scores the positive class.
    pub(super) fn binary(column: usize, names: &LabelNames) -> Self {
        let is_polar = names.labels.poles().is_some() && names.find("1").is_none();
        Self::lone(column, if is_polar { POSITIVE } else { "1" }, names)
    }

    pub(super) fn numbered(columns: Vec<usize>) -> Self {
        Self { classes: (0..columns.len()).map(|number| number.to_string()).collect(), columns }
    }

    fn row(&self, file: &PredictionFile, row: usize) -> Result<Option<Vec<f32>>> {
        let cells: Vec<&str> = self.columns.iter().map(|&at| file.columns[at].cell(row)).collect();
        if cells.iter().all(|cell| cell.is_empty()) {
            return Ok(None);
        }
        if let [cell] = cells[..] {
            let probability = confidence(cell)?;
            return Ok(Some(vec![1.0 - probability, probability]));
        }
        let value = |cell: &&str| match cell.is_empty() {
            true => Ok(0.0),
            false => number(cell).with_context(|| format!("'{cell}' is not a number; mend it")),
        };
        cells.iter().map(value).collect::<Result<_>>().map(Some)
    }

    pub fn read(&self, file: &PredictionFile) -> Result<Scores> {
        let mut rows = Vec::new();
        for row in file.rows() {
            rows.push(self.row(file, row).with_context(|| file.place(row))?);
        }
        let is_within = |scores: &[f32], top: f32| {
            scores.iter().all(|score| (0.0..=top * MAX_PROBABILITY).contains(score))
        };
        let is_percentages = |scores: &Vec<f32>| {
            is_within(scores, 100.0) && (scores.iter().sum::<f32>() / 100.0 - 1.0).abs() <= ROUNDING
        };
        let is_probabilities = |scores: &&Vec<f32>| {
            is_within(scores, 1.0) && (scores.iter().sum::<f32>() - 1.0).abs() <= ROUNDING
        };
        let are_percentages = rows.iter().flatten().all(is_percentages);
        // One bad row among probabilities is a slip, and does not make logits of them all.
        let are_logits = !are_percentages
            && rows.iter().flatten().any(|scores| !is_within(scores, 1.0))
            && 2 * rows.iter().flatten().filter(is_probabilities).count() < rows.len();
        for (row, scores) in rows.iter_mut().enumerate() {
            let Some(scores) = scores else { continue };
            if are_logits {
                softmax(scores);
                continue;
            }
            let total: f32 = scores.iter().sum();
            ensure!(
                are_percentages || is_probabilities(&&*scores),
                "{}: the probabilities add up to {total:.2}; give one from 0 to 1 for each label, so that they add up to 1",
                file.place(row)
            );
            for score in scores {
                *score /= total;
            }
        }
        Ok(Scores { rows, are_logits })
    }
}
