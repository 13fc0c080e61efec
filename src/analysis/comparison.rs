//! Two models side by side, on the tweets that neither learned from.

use std::collections::BTreeMap;

use super::metrics::Confusion;
use super::statistics::{bootstrap, mcnemar};
use super::{Outcome, RowSet};
use crate::base::display::{points, signed};
use crate::corpus::{Label, LabelSet};

const RESAMPLES: usize = 2000;

/// Each pair of values is in the order that the models were given.
pub struct Comparison {
    /// The labelled rows that neither learned from, and how many more there were.
    pub fair: RowSet,
    pub left_out: usize,
    pub confusions: [Confusion; 2],
    /// Rows that only the second model gets right, and only the first.
    pub fixed: usize,
    pub broken: usize,
    /// 95%, for the change in the headline score, by the paired bootstrap.
    pub interval: [f64; 2],
    /// McNemar's, for the change in accuracy.
    pub p_value: f64,
}

impl Comparison {
    pub fn new(
        labels: &LabelSet,
        gold: &[Option<Label>],
        rows: &RowSet,
        models: [&Outcome; 2],
    ) -> Self {
        let labelled = rows.filtered(|row| gold[row].is_some());
        let fair = labelled.filtered(|row| !models.iter().any(|model| model.learned[row]));
        // Tweets with the same gold and the same two answers are alike to every score.
        let mut kinds: BTreeMap<(Option<Label>, [Label; 2]), usize> = BTreeMap::new();
        for row in fair.iter() {
            *kinds
                .entry((gold[row], models.map(|model| model.predictions.labels()[row])))
                .or_default() += 1;
        }
        let confusions = |counts: &[usize]| {
            [0, 1].map(|model| {
                let kinds = kinds.keys().zip(counts);
                Confusion::weighted(
                    labels,
                    kinds.map(|((gold, answers), &count)| (*gold, answers[model], count)),
                )
            })
        };
        let with_outcome = |outcome: [bool; 2]| {
            let kinds = kinds.iter().filter(|((gold, answers), _)| {
                answers.map(|answer| Some(answer) == *gold) == outcome
            });
            kinds.map(|(_, count)| count).sum()
        };
        let (fixed, broken) = (with_outcome([false, true]), with_outcome([true, false]));
        let counts: Vec<usize> = kinds.values().copied().collect();
        let change = |counts: &[usize]| {
            let [old, new] = confusions(counts);
            new.headline() - old.headline()
        };
        Self {
            left_out: labelled.count() - fair.count(),
            confusions: confusions(&counts),
            interval: bootstrap(&counts, RESAMPLES, change),
            p_value: mcnemar(fixed, broken),
            fair,
            fixed,
            broken,
        }
    }

    /// In the headline score.
    pub fn difference(&self) -> f64 {
        self.confusions[1].headline() - self.confusions[0].headline()
    }

    pub fn is_significant(&self) -> bool {
        self.interval[0] > 0.0 || self.interval[1] < 0.0
    }

    /// `+0.4, within noise`.
    pub fn verdict(&self) -> String {
        let [old, new] = self.confusions.each_ref().map(Confusion::headline);
        let judgement = match self.is_significant() {
            _ if self.fair.count() == 0 => return "no tweet to compare on".into(),
            true if new > old => "a real gain",
            true => "a real loss",
            false => "within noise",
        };
        format!("{}, {judgement}", shown_change(old, new))
    }

    /// The evidence for the verdict, in a sentence.
    pub fn evidence(&self) -> String {
        let [low, high] = self.interval.map(|end| signed(100.0 * end, 1));
        let p_value =
            if self.p_value < 0.001 { "< 0.001".into() } else { format!("= {:.3}", self.p_value) };
        format!("95% interval {low} to {high}; McNemar's p {p_value}")
    }
}

/// Of two scores as they are shown, so that the sum on the page is right.
pub fn shown_change(old: f64, new: f64) -> String {
    let [old, new] = [old, new].map(|score| points(score).parse().unwrap_or(0.0));
    signed(new - old, 1)
}
