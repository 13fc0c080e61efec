//! Two models side by side, on the tweets that neither learned from.

use super::metrics::{Confusion, Gold};
use crate::annotation::{Corrected, Edit};
use crate::corpus::{Dataset, Label};

/// One model's results on a dataset.
#[derive(Clone, Copy)]
pub struct Contender<'a> {
    pub predicted: &'a [Label],
    /// For each row, whether the model learned from its text.
    pub learned: &'a [bool],
}

/// Each pair of values is in the order that the models were given.
pub struct Comparison {
    /// Indexed by [`Gold`].
    pub confusions: [[Confusion; 2]; 2],
    /// Rows left out because a model learned from them.
    pub left_out: usize,
    /// By corrected gold: rows that only the second model gets right, and only the first.
    pub fixed: usize,
    pub broken: usize,
    /// Corrected rows that neither learned from. With none, both golds score alike.
    pub corrected_among_fair: usize,
    /// Rows with a corrected label, learned from or not, and how many each model gets right.
    pub corrections: usize,
    pub corrections_right: [usize; 2],
}

impl Comparison {
    pub fn new(dataset: &Dataset, corrected: &Corrected, models: [Contender; 2]) -> Self {
        let fair: Vec<usize> =
            dataset.rows().filter(|&row| !models.iter().any(|model| model.learned[row])).collect();
        let confusion = |gold: Gold, model: Contender| {
            let gold = if gold == Gold::Original { dataset.gold() } else { &corrected.labels };
            Confusion::new(
                dataset.labels(),
                fair.iter().map(|&row| (gold[row], model.predicted[row])),
            )
        };
        let is_right =
            |model: Contender, row: usize| corrected.labels[row] == Some(model.predicted[row]);
        let with_outcome = |outcome: [bool; 2]| {
            fair.iter().filter(|&&row| models.map(|model| is_right(model, row)) == outcome).count()
        };
        let corrections = || dataset.rows().filter(|&row| corrected.edits[row] == Edit::Corrected);
        Self {
            confusions: Gold::BOTH.map(|gold| models.map(|model| confusion(gold, model))),
            left_out: dataset.rows().len() - fair.len(),
            fixed: with_outcome([false, true]),
            broken: with_outcome([true, false]),
            corrected_among_fair: corrections()
                .filter(|row| fair.binary_search(row).is_ok())
                .count(),
            corrections: corrections().count(),
            corrections_right: models
                .map(|model| corrections().filter(|&row| is_right(model, row)).count()),
        }
    }
}
