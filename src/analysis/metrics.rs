//! The confusion matrix and the scores that follow from it. Anything over zero is zero. As in
//! scikit-learn, a mean over classes leaves out those that have neither examples nor predictions.

use serde::{Deserialize, Serialize};
use strum::{EnumCount, IntoStaticStr, VariantArray};

use crate::corpus::{Label, LabelSet};

/// Which labels to score against. Correcting only a model's errors flatters it, so they stay apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, clap::ValueEnum, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Gold {
    #[default]
    Original,
    Corrected,
}

impl Gold {
    pub const BOTH: [Self; 2] = [Self::Original, Self::Corrected];

    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A way to score predictions against the gold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, IntoStaticStr, VariantArray)]
pub enum Metric {
    #[strum(serialize = "F1-PN")]
    F1PN,
    #[strum(serialize = "macro-F1")]
    MacroF1,
    #[strum(serialize = "average recall")]
    AverageRecall,
    #[strum(serialize = "accuracy")]
    Accuracy,
}

impl Metric {
    pub const ALL: [Self; Self::COUNT] = *Self::VARIANTS.first_chunk().unwrap();

    /// The one score to show for a task.
    pub fn headline(labels: &LabelSet) -> Self {
        if labels.poles().is_some() { Self::F1PN } else { Self::MacroF1 }
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::F1PN => "mean of positive and negative F1",
            Self::MacroF1 => "mean of every class's F1",
            Self::AverageRecall => "mean of every class's recall",
            Self::Accuracy => "share of tweets predicted right",
        }
    }
}

/// The name and the meaning of [`Confusion::macro_mae`].
pub const MACRO_MAE: [&str; 2] = ["macro MAE", "points off; lower is better"];

/// The precision, recall and F1 of one label.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ClassScores {
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    /// Tweets with this gold label.
    pub support: usize,
}

/// A confusion matrix, with a row for each gold label.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Confusion {
    labels: LabelSet,
    /// Indexed by gold, then by prediction.
    counts: Vec<Vec<usize>>,
}

fn ratio(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

impl Confusion {
    /// Counts (gold, predicted) pairs, leaving out tweets with no gold label.
    pub fn new(labels: &LabelSet, pairs: impl Iterator<Item = (Option<Label>, Label)>) -> Self {
        Self::weighted(labels, pairs.map(|(gold, predicted)| (gold, predicted, 1)))
    }

    /// The same, where each pair stands for so many tweets.
    pub fn weighted(
        labels: &LabelSet,
        pairs: impl Iterator<Item = (Option<Label>, Label, usize)>,
    ) -> Self {
        let mut counts = vec![vec![0; labels.count()]; labels.count()];
        for (gold, predicted, count) in pairs {
            if let Some(gold) = gold {
                counts[usize::from(gold)][usize::from(predicted)] += count;
            }
        }
        Self::from_counts(labels, counts)
    }

    pub fn from_counts(labels: &LabelSet, counts: Vec<Vec<usize>>) -> Self {
        Self { labels: labels.clone(), counts }
    }

    /// The matrix for the tweets of both, which have the same labels.
    pub fn plus(mut self, other: Self) -> Self {
        let pairs = self.counts.iter_mut().flatten().zip(other.counts.iter().flatten());
        pairs.for_each(|(count, more)| *count += more);
        self
    }

    pub fn counts(&self) -> &[Vec<usize>] {
        &self.counts
    }

    /// The tweets in a cell; `None` stands for a whole column or row.
    pub fn count(&self, gold: Option<Label>, predicted: Option<Label>) -> usize {
        let in_row = |row: &Vec<usize>| {
            predicted.map_or_else(|| row.iter().sum(), |label| row[usize::from(label)])
        };
        gold.map_or_else(
            || self.counts.iter().map(in_row).sum(),
            |label| in_row(&self.counts[usize::from(label)]),
        )
    }

    pub fn total(&self) -> usize {
        self.count(None, None)
    }

    pub fn wrong(&self) -> usize {
        self.total() - (0..self.counts.len()).map(|i| self.counts[i][i]).sum::<usize>()
    }

    pub fn class(&self, label: Label) -> ClassScores {
        let label = Some(label);
        let (right, support, predicted) =
            (self.count(label, label), self.count(label, None), self.count(None, label));
        ClassScores {
            precision: ratio(right, predicted),
            recall: ratio(right, support),
            f1: ratio(2 * right, support + predicted),
            support,
        }
    }

    /// Whether any tweet has this label, as its gold or as its prediction.
    pub fn has_class(&self, label: Label) -> bool {
        self.count(Some(label), None) + self.count(None, Some(label)) > 0
    }

    /// The mean of a score over those of some classes that occur, if any does.
    fn macro_average(
        &self,
        labels: impl Iterator<Item = Label>,
        score: fn(ClassScores) -> f64,
    ) -> Option<f64> {
        let present = labels.filter(|&label| self.has_class(label));
        let scores: Vec<f64> = present.map(|label| score(self.class(label))).collect();
        (!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64)
    }

    /// `None` for F1-PN where neither a positive nor a negative class occurs.
    pub fn score(&self, metric: Metric) -> Option<f64> {
        let of_all = |score| self.macro_average(self.labels.labels(), score).unwrap_or(0.0);
        match metric {
            Metric::F1PN => {
                let (negative, positive) = self.labels.poles()?;
                self.macro_average([negative, positive].into_iter(), |class| class.f1)
            }
            Metric::MacroF1 => Some(of_all(|class| class.f1)),
            Metric::AverageRecall => Some(of_all(|class| class.recall)),
            Metric::Accuracy => Some(ratio(self.total() - self.wrong(), self.total())),
        }
    }

    /// SemEval's measure for five points: the mean over the gold labels of their tweets' mean distance
    /// from the prediction. `None` unless the labels are numbers.
    pub fn macro_mae(&self) -> Option<f64> {
        let points: Vec<f64> =
            self.labels.names().iter().map(|name| name.parse().ok()).collect::<Option<_>>()?;
        let error = |(row, own): (&Vec<usize>, &f64)| {
            let (distances, tweets) = (
                row.iter().zip(&points).map(|(&count, point)| count as f64 * (point - own).abs()),
                row.iter().sum::<usize>(),
            );
            (tweets > 0).then(|| distances.sum::<f64>() / tweets as f64)
        };
        let errors: Vec<f64> = self.counts.iter().zip(&points).filter_map(error).collect();
        (points.len() > 2 && !errors.is_empty())
            .then(|| errors.iter().sum::<f64>() / errors.len() as f64)
    }

    /// Macro-F1 stands in where there is no F1-PN.
    pub fn headline(&self) -> f64 {
        self.score(Metric::headline(&self.labels)).or(self.score(Metric::MacroF1)).unwrap_or(0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scores(counts: [[usize; 3]; 3]) -> [f64; 4] {
        let confusion =
            Confusion { labels: LabelSet::three_way(), counts: counts.map(Vec::from).into() };
        Metric::ALL.map(|metric| (confusion.score(metric).unwrap() * 1e4).round() / 1e4)
    }

    #[test]
    fn scores_follow_from_the_papers_matrix() {
        // Table 6 of Pandya and Oussalah, reordered as negative, neutral, positive.
        let table_6 = [[3334, 405, 1322], [2044, 11424, 1657], [933, 2724, 7815]];
        assert_eq!(scores(table_6), [0.6442, 0.6861, 0.6984, 0.7130]);
    }

    #[test]
    fn each_gold_label_counts_alike_in_the_macro_mae() {
        let pairs = [(0, 0, 90), (0, 1, 10), (4, 1, 1), (4, 4, 1)]
            .map(|(gold, predicted, count)| (Some(gold), predicted, count));
        assert_eq!(
            Confusion::weighted(&LabelSet::five_point(), pairs.into_iter()).macro_mae(),
            Some((0.1 + 1.5) / 2.0)
        );
    }

    /// The values are from scikit-learn 1.9: `f1_score` and `recall_score` with `average="macro"`,
    /// and for F1-PN with `labels=[0, 2], zero_division=nan`.
    #[test]
    fn a_class_with_neither_examples_nor_predictions_is_in_no_average() {
        assert_eq!(scores([[50, 0, 0], [0, 0, 0], [0, 0, 49]]), [1.0; 4]);
        assert_eq!(scores([[40, 0, 10], [0, 0, 0], [4, 0, 45]]), [0.8582, 0.8582, 0.8592, 0.8586]);
        assert_eq!(scores([[0, 0, 0], [0, 7, 3], [0, 2, 8]]), [0.7619, 0.7494, 0.75, 0.75]);
        // A class that has only predictions, or only examples, scores zero and counts.
        assert_eq!(scores([[40, 6, 4], [0, 0, 0], [4, 0, 45]]), [0.8847, 0.5898, 0.5728, 0.8586]);
        assert_eq!(scores([[0, 5, 0], [0, 7, 3], [0, 2, 8]]), [0.381, 0.4484, 0.5, 0.6]);
    }

    #[test]
    fn there_is_no_f1_pn_without_a_polar_tweet_or_prediction() {
        let labels = LabelSet::three_way();
        let neutral = Confusion::new(&labels, [(Some(1), 1)].into_iter());
        assert_eq!((neutral.score(Metric::F1PN), neutral.headline()), (None, 1.0));
        assert_eq!(Confusion::new(&labels, std::iter::empty()).headline(), 0.0);
    }
}
