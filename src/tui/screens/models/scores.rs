//! Two models' scores on the open dataset.

use crate::analysis::{Comparison, Gold, Outcome};
use crate::annotation::Edit;
use crate::ops::evaluate::Selection;

/// An older model and the selected one, on the open dataset. With no other to hand, both are the
/// same.
pub struct ModelScores {
    pub names: [String; 2],
    pub dataset: String,
    /// There are none where the selected model cannot be scored on it.
    pub results: Option<Results>,
}

/// How the two models compare, by each gold and on the corrected tweets.
pub struct Results {
    /// The comparisons, indexed by [`Gold`].
    pub comparisons: [Comparison; 2],
    /// The gold that leads: the original, unless it has no tweet to compare on.
    pub gold: Gold,
    /// Whether the two would score any tweet differently.
    pub golds_differ: bool,
    /// Rows with a corrected label, learned from or not, and how many each model gets right.
    pub corrections: usize,
    pub corrections_right: [usize; 2],
}

impl Results {
    pub fn new(selection: &Selection, outcomes: [&Outcome; 2]) -> Self {
        let corrected = &selection.corrected;
        let comparisons = Gold::BOTH.map(|gold| {
            Comparison::new(
                selection.eval.labels(),
                selection.labels_in(gold),
                &selection.scope,
                outcomes,
            )
        });
        let corrections = selection.scope.filtered(|row| corrected.edits[row] == Edit::Corrected);
        let right = |outcome: &Outcome| {
            corrections
                .iter()
                .filter(|&row| corrected.labels[row] == Some(outcome.predictions.labels()[row]))
                .count()
        };
        let [by_original, by_corrected] = &comparisons;
        let compared = by_original.fair.or(&by_corrected.fair);
        let original = selection.labels_in(Gold::Original);
        let has_only_corrected = by_original.fair.count() == 0 && compared.count() > 0;
        Self {
            golds_differ: compared.iter().any(|row| original[row] != corrected.labels[row]),
            corrections: corrections.count(),
            corrections_right: outcomes.map(right),
            gold: if has_only_corrected { Gold::Corrected } else { Gold::Original },
            comparisons,
        }
    }

    pub fn comparison(&self) -> &Comparison {
        &self.comparisons[self.gold as usize]
    }
}
