//! One measurement, repeated with several seeds.

use serde::Serialize;

/// The mean and standard deviation of a score over several runs.
#[derive(Serialize)]
pub struct Spread {
    pub mean: f64,
    /// The sample standard deviation. One value has none.
    pub deviation: Option<f64>,
    pub values: Vec<f64>,
}

impl Spread {
    pub fn of(values: Vec<f64>) -> Option<Self> {
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let deviation = (count > 1.0).then(|| (squares / (count - 1.0)).sqrt());
        (count > 0.0).then_some(Self { mean, deviation, values })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_deviation_is_a_samples() {
        // The first of NIST's reference datasets for numerical accuracy.
        let spread = Spread::of(vec![10_000_001.0, 10_000_003.0, 10_000_002.0]).unwrap();
        assert_eq!((spread.mean, spread.deviation), (10_000_002.0, Some(1.0)));
        assert_eq!(Spread::of(vec![1.0]).unwrap().deviation, None);
        assert!(Spread::of(Vec::new()).is_none());
    }
}
