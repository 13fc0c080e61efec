//! A random forest over features that lie between 0 and 1, with class probabilities.

use rand::seq::index;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::base::Random;
use crate::base::math::kernel::add_scaled;

/// Features are cut into so many steps, which makes finding a split one pass.
const STEPS: usize = 128;

/// Each leaf starts with this much weight in its parent's shares, so none is empty or certain.
const PRIOR_WEIGHT: f32 = 2.0;

/// One weighted example that the forest learns from.
pub struct Sample {
    pub features: Vec<f32>,
    pub class: usize,
    pub weight: f32,
}

/// A complete tree, in the order of a binary heap.
#[derive(Clone, Serialize, Deserialize)]
struct Tree {
    /// A feature, and its last step that goes left.
    splits: Vec<(usize, usize)>,
    leaves: Vec<Vec<f32>>,
}

/// A random forest of decision trees.
#[derive(Clone, Serialize, Deserialize)]
pub struct Forest(Vec<Tree>);

fn step(value: f32) -> usize {
    ((value * STEPS as f32) as usize).min(STEPS - 1)
}

impl Forest {
    pub fn grow(samples: &[Sample], classes: usize, trees: usize, depth: usize, seed: u64) -> Self {
        let grow = |tree: u64| {
            let mut random = Random::seed_from_u64(seed.rotate_left(32) ^ tree);
            let drawn = samples.iter().map(|_| &samples[random.random_range(0..samples.len())]);
            let mut level =
                vec![(drawn.collect::<Vec<&Sample>>(), vec![1.0 / classes as f32; classes])];
            let mut splits = Vec::new();
            for _ in 0..depth {
                let mut next = Vec::new();
                for (members, prior) in level {
                    let (feature, last) = best_split(&members, classes, &mut random);
                    let own = shares(&members, &prior);
                    let (left, right) =
                        members.iter().partition(|sample| step(sample.features[feature]) <= last);
                    splits.push((feature, last));
                    next.extend([(left, own.clone()), (right, own)]);
                }
                level = next;
            }
            Tree {
                splits,
                leaves: level.iter().map(|(members, prior)| shares(members, prior)).collect(),
            }
        };
        Self((0..trees as u64).into_par_iter().map(grow).collect())
    }

    /// Whether the parts agree, as they may not in a file from elsewhere.
    pub fn fits(&self, features: usize, classes: usize) -> bool {
        let fits = |tree: &Tree| {
            tree.leaves.len() == tree.splits.len() + 1
                && tree.splits.iter().all(|split| split.0 < features)
                && tree.leaves.iter().all(|leaf| leaf.len() == classes)
        };
        !self.0.is_empty() && self.0.iter().all(fits)
    }

    pub fn probabilities(&self, features: &[f32]) -> Vec<f32> {
        let steps: Vec<usize> = features.iter().copied().map(step).collect();
        let mut mean = vec![0.0; self.0[0].leaves[0].len()];
        for tree in &self.0 {
            let mut node = 0;
            while let Some(&(feature, last)) = tree.splits.get(node) {
                node = 2 * node + 1 + usize::from(steps[feature] > last);
            }
            let leaf = &tree.leaves[node - tree.splits.len()];
            mean.iter_mut()
                .zip(leaf)
                .for_each(|(mean, share)| *mean += share / self.0.len() as f32);
        }
        mean
    }
}

fn totals(members: &[&Sample], classes: usize) -> Vec<f32> {
    let mut totals = vec![0.0; classes];
    members.iter().for_each(|sample| totals[sample.class] += sample.weight);
    totals
}

fn shares(members: &[&Sample], prior: &[f32]) -> Vec<f32> {
    let mut totals = totals(members, prior.len());
    add_scaled(&mut totals, PRIOR_WEIGHT, prior);
    let whole: f32 = totals.iter().sum();
    totals.iter().map(|total| total / whole).collect()
}

/// The split with the least Gini impurity, among the square root of the features, drawn at random.
fn best_split(members: &[&Sample], classes: usize, random: &mut Random) -> (usize, usize) {
    let features = members.first().map_or(0, |sample| sample.features.len());
    let purity = |totals: &[f32]| {
        totals.iter().map(|total| total * total).sum::<f32>() / totals.iter().sum::<f32>().max(1e-3)
    };
    let all = totals(members, classes);
    let (mut best, mut best_purity) = ((0, STEPS), purity(&all));
    for feature in index::sample(random, features, features.isqrt()) {
        let mut by_step = vec![0.0; STEPS * classes];
        for sample in members {
            by_step[step(sample.features[feature]) * classes + sample.class] += sample.weight;
        }
        let (mut left, mut right) = (vec![0.0; classes], all.clone());
        for (last, moved) in by_step.chunks(classes).enumerate() {
            add_scaled(&mut left, 1.0, moved);
            add_scaled(&mut right, -1.0, moved);
            if purity(&left) + purity(&right) > best_purity {
                (best, best_purity) = ((feature, last), purity(&left) + purity(&right));
            }
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forest_finds_a_corner_and_weighs_its_classes() {
        let mut random = Random::seed_from_u64(1);
        // Class 1 fills the upper corner, and elsewhere has a quarter of the tweets at thrice the weight.
        let sample = |_| {
            let features = vec![random.random::<f32>(), random.random()];
            let class =
                usize::from(features.iter().all(|&value| value > 0.5) || random.random_bool(0.25));
            Sample { features, class, weight: [1.0, 3.0][class] }
        };
        let forest = Forest::grow(&(0..8000).map(sample).collect::<Vec<_>>(), 2, 50, 6, 1);
        assert!(forest.fits(2, 2) && !forest.fits(1, 2));
        assert!(forest.probabilities(&[0.8, 0.8])[1] > 0.95);
        assert!((forest.probabilities(&[0.2, 0.2])[1] - 0.5).abs() < 0.08);
    }
}
