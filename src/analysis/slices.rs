//! Finds the terms, and pairs of terms, among whose tweets a model is wrong more than chance allows.

use anyhow::Result;

use super::row_set::RowSet;
use super::statistics::{Errors, false_discovery_rates};
use crate::base::progress::Progress;

pub const FALSE_DISCOVERY_RATE: f64 = 0.05;
/// Only the commonest so many terms are paired.
const MAX_PAIRED: usize = 1500;
const MAX_SLICES: usize = 100;
/// Below this many standard deviations a test cannot pass, so it is not worked out.
const MIN_EXCESS: f64 = 2.0;
/// A slice is news if those of its tweets that are in no better slice pass this test alone.
const NEWS_LEVEL: f64 = 0.01;

/// The tweets that are judged, and those of them that count as errors.
pub struct Frame {
    pub population: RowSet,
    pub wrong: RowSet,
}

/// Something that some tweets have.
pub struct Feature {
    pub query: String,
    /// In order.
    pub rows: Vec<u32>,
}

/// The tweets that a query chooses, with their errors.
pub struct Slice {
    pub query: String,
    pub errors: Errors,
    /// The false discovery rate at which it would still be found.
    pub q_value: f64,
}

impl Frame {
    pub fn overall(&self) -> Errors {
        self.errors(&self.population)
    }

    pub fn errors(&self, rows: &RowSet) -> Errors {
        Errors { wrong: rows.shared(&self.wrong), tweets: rows.shared(&self.population) }
    }

    fn errors_among(&self, rows: impl Iterator<Item = u32>) -> Errors {
        let mut errors = Errors::default();
        rows.for_each(|row| errors.count(self.wrong.contains(row as usize)));
        errors
    }

    fn set_of(&self, rows: &[u32]) -> RowSet {
        RowSet::of(self.population.room(), rows.iter().map(|&row| row as usize))
    }

    /// Fewer tweets are neither tested nor worth a name.
    pub fn smallest_slice(&self) -> usize {
        (self.population.count() / 1000).clamp(8, 200)
    }

    /// The slices, surest first, and how many were tested. Of two features with the same tweets,
    /// the earlier is named.
    pub fn discover(
        &self,
        mut features: Vec<Feature>,
        progress: &Progress,
    ) -> Result<(Vec<Slice>, usize)> {
        let (overall, least) = (self.overall(), self.smallest_slice());
        features
            .iter_mut()
            .for_each(|feature| feature.rows.retain(|&row| self.population.contains(row as usize)));
        features.retain(|feature| (least..overall.tweets).contains(&feature.rows.len()));
        features.sort_by_key(|feature| std::cmp::Reverse(feature.rows.len()));
        let own: Vec<Errors> =
            features.iter().map(|f| self.errors_among(f.rows.iter().copied())).collect();
        let mut tests = 0;
        let mut candidates: Vec<(f64, [usize; 2], Errors)> = Vec::new();
        // A pair must be worse than the whole, and than each of its terms. The weakest test is its own.
        let mut test = |pair: [usize; 2], errors: Errors, wholes: &[Errors]| {
            tests += 1;
            if wholes.iter().all(|&whole| errors.excess_over(whole) >= MIN_EXCESS) {
                let prob =
                    wholes.iter().map(|&whole| errors.fisher_exact_p(whole)).fold(0.0, f64::max);
                candidates.push((prob, pair, errors));
            }
        };
        own.iter().enumerate().for_each(|(at, &errors)| test([at, at], errors, &[overall]));
        self.visit_pairs(
            &features[..features.len().min(MAX_PAIRED)],
            progress,
            |[a, b], errors| {
                if errors.tweets >= least && errors.tweets < own[a].tweets.min(own[b].tweets) {
                    test([a, b], errors, &[overall, own[a], own[b]]);
                }
            },
        )?;
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
        let q_values =
            false_discovery_rates(&candidates.iter().map(|c| c.0).collect::<Vec<_>>(), tests);
        let mut chosen: Vec<(Slice, RowSet)> = Vec::new();
        let mut sets: Vec<Option<RowSet>> = vec![None; features.len()];
        for ((_, [a, b], errors), q_value) in candidates.into_iter().zip(q_values) {
            if q_value > FALSE_DISCOVERY_RATE || chosen.len() == MAX_SLICES {
                break;
            }
            let is_in = |rows: &RowSet, row: &u32| rows.contains(*row as usize);
            let first = sets[a].get_or_insert_with(|| self.set_of(&features[a].rows));
            let rows: Vec<u32> =
                features[b].rows.iter().copied().filter(|row| is_in(first, row)).collect();
            // A slice can account for this one if it lies mostly inside it, or overlaps and is as bad.
            let accounts = |(slice, theirs): &&(Slice, RowSet)| {
                let shared = rows.iter().filter(|row| is_in(theirs, row)).count();
                let is_as_bad = slice.errors.interval()[1] >= errors.interval()[0];
                2 * shared > slice.errors.tweets || 5 * shared > rows.len() && is_as_bad
            };
            let earlier: Vec<&(Slice, RowSet)> = chosen.iter().filter(accounts).collect();
            let rest = self.errors_among(
                rows.iter()
                    .copied()
                    .filter(|row| !earlier.iter().any(|other| is_in(&other.1, row))),
            );
            if 2 * rest.tweets > rows.len() && rest.fisher_exact_p(overall) <= NEWS_LEVEL {
                let query = if a == b {
                    features[a].query.clone()
                } else {
                    format!("{} {}", features[b].query, features[a].query)
                };
                chosen.push((Slice { query, errors, q_value }, self.set_of(&rows)));
            }
        }
        Ok((chosen.into_iter().map(|(slice, _)| slice).collect(), tests))
    }

    /// Calls `visit` with each pair of features that some tweet has, the earlier first.
    fn visit_pairs(
        &self,
        features: &[Feature],
        progress: &Progress,
        mut visit: impl FnMut([usize; 2], Errors),
    ) -> Result<()> {
        let rows = features
            .iter()
            .filter_map(|feature| feature.rows.last())
            .max()
            .map_or(0, |&last| last as usize + 1);
        // Each row's features lie together, in order, from its start up to its end.
        let mut starts = vec![0; rows + 1];
        features
            .iter()
            .flat_map(|feature| &feature.rows)
            .for_each(|&row| starts[row as usize + 1] += 1);
        (0..rows).for_each(|row| starts[row + 1] += starts[row]);
        let (mut ends, mut earlier) = (starts.clone(), vec![0u16; starts[rows]]);
        for (second, feature) in features.iter().enumerate() {
            progress.check()?;
            let mut together = vec![Errors::default(); second];
            for row in feature.rows.iter().map(|&row| row as usize) {
                let is_wrong = self.wrong.contains(row);
                for &first in &earlier[starts[row]..ends[row]] {
                    together[usize::from(first)].count(is_wrong);
                }
                earlier[ends[row]] = second as u16;
                ends[row] += 1;
            }
            together
                .into_iter()
                .enumerate()
                .filter(|(_, errors)| errors.tweets > 0)
                .for_each(|(first, errors)| visit([first, second], errors));
        }
        Ok(())
    }
}
