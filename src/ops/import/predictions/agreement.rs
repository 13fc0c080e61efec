//! How well a reading of a file agrees with the gold, which is the evidence that it is the right one.

use crate::corpus::Label;

/// On fewer tweets than this, even a perfect score could be luck.
const MIN_TWEETS: usize = 5;
/// A score is clearly above chance if it is so many standard deviations above it,
const MIN_DEVIATIONS: f64 = 3.0;
/// or if it has this Cohen's kappa, which a small file can reach.
const MIN_KAPPA: f64 = 0.4;

/// A confusion matrix.
pub struct Agreement {
    labels: usize,
    /// A row for each predicted label, with a count for each gold one.
    counts: Vec<usize>,
}

impl Agreement {
    pub fn of(predicted: &[Option<Label>], gold: &[Option<Label>], labels: usize) -> Self {
        let mut counts = vec![0; labels * labels];
        for (predicted, gold) in predicted.iter().zip(gold) {
            if let (Some(predicted), Some(gold)) = (predicted, gold) {
                counts[usize::from(*predicted) * labels + usize::from(*gold)] += 1;
            }
        }
        Self { labels, counts }
    }

    fn count(&self, predicted: usize, gold: usize) -> usize {
        self.counts[predicted * self.labels + gold]
    }

    pub fn total(&self) -> usize {
        self.counts.iter().sum()
    }

    pub fn correct(&self) -> usize {
        (0..self.labels).map(|label| self.count(label, label)).sum()
    }

    pub fn accuracy(&self) -> f64 {
        self.correct() as f64 / self.total().max(1) as f64
    }

    pub fn is_perfect(&self) -> bool {
        self.total() > 0 && self.correct() == self.total()
    }

    fn predicted_as(&self, label: usize) -> usize {
        (0..self.labels).map(|gold| self.count(label, gold)).sum()
    }

    fn gold_as(&self, label: usize) -> usize {
        (0..self.labels).map(|predicted| self.count(predicted, label)).sum()
    }

    /// The mean accuracy of the same predictions in a random order.
    pub fn chance(&self) -> f64 {
        let pairs =
            (0..self.labels).map(|own| self.predicted_as(own) as f64 * self.gold_as(own) as f64);
        pairs.sum::<f64>() / (self.total().max(1) as f64).powi(2)
    }

    /// Whether the order of the predictions could show in their score.
    pub fn is_telling(&self) -> bool {
        let total = self.total();
        total >= MIN_TWEETS
            && (0..self.labels)
                .all(|own| self.predicted_as(own) < total && self.gold_as(own) < total)
    }

    pub fn is_above_chance(&self) -> bool {
        let prob = self.chance();
        let gain = self.accuracy() - prob;
        let deviation = (prob * (1.0 - prob) / self.total().max(1) as f64).sqrt();
        self.is_telling()
            && (gain >= MIN_DEVIATIONS * deviation || gain >= MIN_KAPPA * (1.0 - prob))
    }

    /// Whether the predictions would score higher if two labels changed places.
    pub fn has_better_swap(&self) -> bool {
        let is_better = |a: usize, b: usize| {
            self.count(a, b) + self.count(b, a) > self.count(a, a) + self.count(b, b)
        };
        (0..self.labels).any(|a| (0..a).any(|b| is_better(a, b)))
    }
}
