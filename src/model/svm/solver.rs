//! An L2-regularised, squared-hinge linear SVM by dual coordinate descent: the problem of
//! LIBLINEAR's `-s 1`, and the method of Hsieh and others (2008).

use anyhow::Result;
use rand::seq::SliceRandom;

use crate::base::Random;
use crate::base::kernel::{add_scaled, dot};
use crate::base::progress::Progress;

const MOST_PASSES: usize = 1000;

/// A tweet's features. The dense ones take the first weights.
#[derive(Default)]
pub struct Row {
    pub dense: Vec<f32>,
    pub sparse: Vec<(u32, f32)>,
}

impl Row {
    pub fn dot(&self, weights: &[f32]) -> f32 {
        let sparse = self.sparse.iter().map(|&(feature, value)| value * weights[feature as usize]);
        dot(&self.dense, weights) + sparse.sum::<f32>()
    }

    fn add_to(&self, weights: &mut [f32], scale: f32) {
        add_scaled(&mut weights[..self.dense.len()], scale, &self.dense);
        self.sparse.iter().for_each(|&(feature, value)| weights[feature as usize] += scale * value);
    }

    fn squared_length(&self) -> f32 {
        dot(&self.dense, &self.dense)
            + self.sparse.iter().map(|(_, value)| value * value).sum::<f32>()
    }
}

/// Adds `cost × max(0, margin − sign × row·w)²` to the objective.
pub struct Constraint<'r> {
    pub row: &'r Row,
    pub sign: f32,
    pub margin: f32,
    pub cost: f32,
}

/// Minimises the constraints' costs plus half the squared distance from where `weights` start.
pub fn solve(
    constraints: &[Constraint],
    weights: &mut [f32],
    tolerance: f32,
    random: &mut Random,
    progress: &Progress,
) -> Result<()> {
    let lengths: Vec<f32> =
        constraints.iter().map(|constraint| constraint.row.squared_length()).collect();
    let mut alphas = vec![0.0f32; constraints.len()];
    let mut order: Vec<usize> = (0..constraints.len()).collect();
    for _ in 0..MOST_PASSES {
        progress.check()?;
        order.shuffle(random);
        let (mut least, mut most) = (0.0f32, 0.0f32);
        for &at in &order {
            let (Constraint { row, sign, margin, cost }, alpha) =
                (&constraints[at], &mut alphas[at]);
            let softness = 0.5 / cost;
            let slope = sign * row.dot(weights) - margin + softness * *alpha;
            if *alpha > 0.0 || slope < 0.0 {
                (least, most) = (least.min(slope), most.max(slope));
                let step = (-slope / (lengths[at] + softness)).max(-*alpha);
                *alpha += step;
                row.add_to(weights, step * sign);
            }
        }
        if most - least <= tolerance {
            break;
        }
    }
    Ok(())
}
