//! Whether a model is right as often as it says that it will be.

use super::statistics::Errors;

pub const BINS: usize = 10;

/// The predictions whose confidence lies in one range.
#[derive(Clone, Copy, Default)]
pub struct Bin {
    pub errors: Errors,
    confidence_sum: f64,
}

/// A bin for each tenth of confidence. Each has its upper end, and not its lower.
pub struct Reliability(pub [Bin; BINS]);

impl Bin {
    pub fn confidence(self) -> f64 {
        self.confidence_sum / self.errors.tweets.max(1) as f64
    }

    pub fn accuracy(self) -> f64 {
        1.0 - self.errors.rate()
    }
}

impl Reliability {
    /// From each prediction's confidence, and whether it is right.
    pub fn of(answers: impl Iterator<Item = (f32, bool)>) -> Self {
        let mut bins = [Bin::default(); BINS];
        for (confidence, is_right) in answers {
            // Edges are compared as a query's are, so a bin and its query have the same tweets.
            let bin =
                &mut bins[(1..BINS).filter(|&edge| confidence > edge as f32 / BINS as f32).count()];
            bin.errors.count(!is_right);
            bin.confidence_sum += f64::from(confidence);
        }
        Self(bins)
    }

    fn mean(&self, of: impl Fn(Bin) -> f64) -> f64 {
        let total: usize = self.0.iter().map(|bin| bin.errors.tweets).sum();
        self.0.iter().map(|&bin| of(bin) * bin.errors.tweets as f64).sum::<f64>()
            / total.max(1) as f64
    }

    /// The expected calibration error: the mean gap between confidence and accuracy.
    pub fn error(&self) -> f64 {
        self.mean(|bin| (bin.confidence() - bin.accuracy()).abs())
    }

    /// The same, with its sign.
    pub fn overconfidence(&self) -> f64 {
        self.mean(|bin| bin.confidence() - bin.accuracy())
    }
}
