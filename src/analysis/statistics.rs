//! Intervals and tests. Each has a defined answer for empty counts.

use rand::SeedableRng;
use rand_distr::Distribution;
use statrs::distribution::{Binomial, DiscreteCDF, Hypergeometric};

use crate::base::Random;

/// The normal quantile for 95% intervals.
const Z: f64 = 1.959_963_984_540_054;

/// Wilson's 95% interval for a rate.
pub fn wilson(part: usize, whole: usize) -> [f64; 2] {
    let (part, whole) = (part as f64, whole as f64);
    let spread = Z * (part * (whole - part) / whole.max(1.0) + Z * Z / 4.0).sqrt();
    [-spread, spread].map(|side| ((part + Z * Z / 2.0 + side) / (whole + Z * Z)).clamp(0.0, 1.0))
}

/// McNemar's exact test, two-sided, on the two counts of pairs that disagree.
pub fn mcnemar(first: usize, second: usize) -> f64 {
    let tosses = Binomial::new(0.5, (first + second) as u64);
    tosses.map_or(1.0, |tosses| (2.0 * tosses.cdf(first.min(second) as u64)).min(1.0))
}

/// So many errors among so many tweets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Errors {
    pub wrong: usize,
    pub tweets: usize,
}

impl Errors {
    pub fn count(&mut self, is_wrong: bool) {
        self.wrong += usize::from(is_wrong);
        self.tweets += 1;
    }

    pub fn rate(self) -> f64 {
        self.wrong as f64 / self.tweets.max(1) as f64
    }

    pub fn interval(self) -> [f64; 2] {
        wilson(self.wrong, self.tweets)
    }

    /// How many standard deviations its errors lie above those of a random part of `whole`.
    pub fn excess_over(self, whole: Self) -> f64 {
        let (drawn, rate) = (self.tweets as f64, whole.rate());
        let undrawn = (whole.tweets - self.tweets) as f64 / whole.tweets.max(1) as f64;
        (self.wrong as f64 - drawn * rate)
            / (drawn * rate * (1.0 - rate) * undrawn).sqrt().max(1e-9)
    }

    /// Fisher's exact test, one-sided: the chance that a random part of `whole` has as many errors.
    pub fn fisher_exact_p(self, whole: Self) -> f64 {
        let draws =
            Hypergeometric::new(whole.tweets as u64, whole.wrong as u64, self.tweets as u64);
        let fewer = (self.wrong as u64).checked_sub(1);
        draws.ok().zip(fewer).map_or(1.0, |(draws, fewer)| draws.sf(fewer))
    }
}

/// Benjamini and Hochberg's adjusted values for the smallest of so many `tests`, given in order.
pub fn false_discovery_rates(sorted: &[f64], tests: usize) -> Vec<f64> {
    let mut adjusted: Vec<f64> =
        sorted.iter().zip(1u32..).map(|(p, rank)| p * tests as f64 / f64::from(rank)).collect();
    let mut least = 1.0f64;
    for value in adjusted.iter_mut().rev() {
        least = least.min(*value);
        *value = least;
    }
    adjusted
}

/// The 95% percentile interval of a statistic of some counts, when their items are resampled.
/// Drawing each count at once costs the same for any number of items.
pub fn bootstrap(counts: &[usize], rounds: usize, statistic: impl Fn(&[usize]) -> f64) -> [f64; 2] {
    let (mut random, total) = (Random::seed_from_u64(1), counts.iter().sum::<usize>());
    let mut resample = || {
        let (mut to_draw, mut left) = (total as u64, total);
        let draw = |&count: &usize| {
            let share = count as f64 / left.max(1) as f64;
            let drawn = rand_distr::Binomial::new(to_draw, share)
                .map_or(0, |tosses| tosses.sample(&mut random));
            (to_draw, left) = (to_draw - drawn, left - count);
            drawn as usize
        };
        statistic(&counts.iter().map(draw).collect::<Vec<usize>>())
    };
    let mut values: Vec<f64> = (0..rounds).map(|_| resample()).collect();
    values.sort_unstable_by(f64::total_cmp);
    [values[rounds / 40], values[rounds - 1 - rounds / 40]]
}
