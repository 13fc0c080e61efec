//! An L2-regularised, squared-hinge linear SVM by dual coordinate descent: the problem of
//! LIBLINEAR's `-s 1`, and the method of Hsieh and others (2008).

use std::array::from_fn;

use anyhow::Result;
use rand::seq::SliceRandom;
use wide::f32x4;

use crate::base::Random;
use crate::base::math::kernel::{add_scaled, dot, prefetch};
use crate::base::progress::Progress;

const MAX_PASSES: usize = 1000;
/// One row in so many gets further steps after each pass.
const STUBBORN_ROWS: usize = 16;
pub const TOGETHER: usize = 4;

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

    fn sparse_dots(&self, weights: &[f32x4]) -> f32x4 {
        let term = |&(feature, value): &(u32, f32)| weights[feature as usize] * value;
        let (blocks, rest) = self.sparse.as_chunks::<4>();
        let blocks = blocks.iter().map(|[a, b, c, d]| (term(a) + term(b)) + (term(c) + term(d)));
        blocks.chain(rest.iter().map(term)).sum()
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

/// For each of up to [`TOGETHER`] classes, minimises its constraints' costs plus half the squared
/// distance from where its weights start. All must list the same rows in the same order.
///
/// The work is in fetching a row and its features' weights, so the classes' lie side by side.
pub fn solve(
    constraints: &[Vec<Constraint>],
    weights: &mut [Vec<f32>],
    tolerance: f32,
    random: &mut Random,
    progress: &Progress,
) -> Result<()> {
    let rows: Vec<&Row> = constraints[0].iter().map(|constraint| constraint.row).collect();
    let side_by_side = |at: usize| {
        f32x4::from_array(from_fn(|class| weights.get(class).map_or(0.0, |own| own[at])))
    };
    let joint = (0..weights[0].len()).map(side_by_side).collect();
    let duals = (0..rows.len()).map(|at| Dual::new(constraints, at)).collect();
    let mut order: Vec<usize> = (0..rows.len()).collect();
    let is_open = from_fn(|class| class < weights.len());
    let mut descent = Descent { rows, duals, joint, weights, is_open };
    for _ in 0..MAX_PASSES {
        progress.check()?;
        order.shuffle(random);
        descent.is_open = descent.pass(&order).map(|(least, most)| most - least > tolerance);
        if !descent.is_open.contains(&true) {
            break;
        }
        // A few rows, such as near copies with other labels, take most of the steps to settle.
        let (count, duals) = (order.len() / STUBBORN_ROWS, &descent.duals);
        if count > 0 {
            order.select_nth_unstable_by(count, |&a, &b| {
                duals[b].worst_slope.total_cmp(&duals[a].worst_slope)
            });
            for _ in 0..STUBBORN_ROWS / 2 {
                order[..count].shuffle(random);
                descent.pass(&order[..count]);
            }
        }
    }
    let Descent { rows, joint, weights, .. } = descent;
    let dense = rows.first().map_or(0, |row| row.dense.len());
    for (class, own) in weights.iter_mut().enumerate() {
        own.iter_mut()
            .zip(&joint)
            .skip(dense)
            .for_each(|(weight, all)| *weight = all.to_array()[class]);
    }
    Ok(())
}

struct Descent<'d> {
    rows: Vec<&'d Row>,
    duals: Vec<Dual>,
    /// The sparse features' weights. The dense ones' stay in `weights`.
    joint: Vec<f32x4>,
    weights: &'d mut [Vec<f32>],
    /// Whether each class has yet to converge.
    is_open: [bool; TOGETHER],
}

impl Descent<'_> {
    /// Steps along each of some rows' coordinates. Returns each class's least and greatest slope.
    fn pass(&mut self, order: &[usize]) -> [(f32, f32); TOGETHER] {
        let Self { rows, duals, joint, weights, is_open } = self;
        let mut ranges = [(0.0f32, 0.0f32); TOGETHER];
        for (place, &at) in order.iter().enumerate() {
            if let [_, _, soon, later, ..] = order[place..] {
                prefetch(&rows[soon].sparse[..]);
                prefetch(rows[later]);
                prefetch(&duals[later]);
            }
            let (row, dual) = (rows[at], &mut duals[at]);
            let (margins, mut moves) = (row.sparse_dots(joint).to_array(), [0.0; TOGETHER]);
            dual.worst_slope = 0.0;
            for (class, own) in weights.iter_mut().enumerate().filter(|(class, _)| is_open[*class])
            {
                let (sign, softness, alpha) =
                    (dual.signs[class], dual.softnesses[class], &mut dual.alphas[class]);
                let slope = sign * (margins[class] + dot(&row.dense, own)) - dual.margins[class]
                    + softness * *alpha;
                if *alpha > 0.0 || slope < 0.0 {
                    ranges[class] = (ranges[class].0.min(slope), ranges[class].1.max(slope));
                    dual.worst_slope = dual.worst_slope.max(slope.abs());
                    let step = (-slope / (dual.squared_length + softness)).max(-*alpha);
                    *alpha += step;
                    moves[class] = step * sign;
                    add_scaled(&mut own[..row.dense.len()], moves[class], &row.dense);
                }
            }
            if moves != [0.0; TOGETHER] {
                let moves = f32x4::from_array(moves);
                row.sparse
                    .iter()
                    .for_each(|&(feature, value)| joint[feature as usize] += moves * value);
            }
        }
        ranges
    }
}

/// One row's dual variables, with the terms of its constraints.
struct Dual {
    alphas: [f32; TOGETHER],
    signs: [f32; TOGETHER],
    margins: [f32; TOGETHER],
    softnesses: [f32; TOGETHER],
    squared_length: f32,
    /// At its last step.
    worst_slope: f32,
}

impl Dual {
    fn new(constraints: &[Vec<Constraint>], at: usize) -> Self {
        let each = |term: fn(&Constraint) -> f32| {
            from_fn(|class| constraints.get(class).map_or(0.0, |own| term(&own[at])))
        };
        Self {
            alphas: [0.0; TOGETHER],
            worst_slope: 0.0,
            signs: each(|own| own.sign),
            margins: each(|own| own.margin),
            softnesses: each(|own| 0.5 / own.cost),
            squared_length: constraints[0][at].row.squared_length(),
        }
    }
}
