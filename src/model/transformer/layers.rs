//! What a transformer does to each token alone: linear maps, layer normalisation and GELU.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use candle_core::{Result, Tensor};
use rayon::prelude::*;

use super::operation::Operation;
use crate::base::math::kernel::{Matrix, add_scaled, dot, exp, sum, vectorised};

/// Enough rows to be worth handing to another core.
const ROWS_PER_TASK: usize = 32;

/// Fills a matrix shaped like `like`, row by row, on all cores.
fn by_rows(like: &[f32], width: usize, fill: impl Fn(usize, &mut [f32]) + Sync) -> Vec<f32> {
    let mut filled = vec![0.0; like.len()];
    let rows = filled.par_chunks_mut(width).enumerate().with_min_len(ROWS_PER_TASK);
    rows.for_each(|(row, values)| fill(row * width, values));
    filled
}

fn column_sums(rows: &[f32], width: usize) -> Vec<f32> {
    let mut sums = vec![0.0; width];
    rows.chunks(width).for_each(|row| add_scaled(&mut sums, 1.0, row));
    sums
}

/// Its weights have a row for each output.
pub struct Linear;

impl Operation<3> for Linear {
    fn forward(&self, [rows, weights, biases]: [&[f32]; 3], width: usize) -> Vec<f32> {
        let mut outputs =
            Matrix::new(rows, width).par_times(Matrix::new(weights, width).transposed());
        let all = outputs.par_chunks_mut(biases.len()).with_min_len(ROWS_PER_TASK);
        all.for_each(|row| add_scaled(row, 1.0, biases));
        outputs
    }

    fn backward(&self, inputs: [&[f32]; 3], width: usize, gradient: &[f32]) -> [Vec<f32>; 3] {
        let [rows, weights, biases] = inputs;
        let slopes = Matrix::new(gradient, biases.len());
        let (of_rows, of_weights) = rayon::join(
            || slopes.par_times(Matrix::new(weights, width)),
            || slopes.transposed().par_times(Matrix::new(rows, width)),
        );
        [of_rows, of_weights, column_sums(gradient, biases.len())]
    }

    fn with_tensors(&self, [rows, weights, biases]: [&Tensor; 3]) -> Result<Tensor> {
        rows.matmul(&weights.t()?)?.broadcast_add(biases)
    }
}

/// Layer normalisation.
pub struct Norm {
    pub epsilon: f32,
}

impl Norm {
    /// Gives `row` a mean of 0 and a variance of 1 in `standard`, and returns what it was scaled by.
    fn standardise(&self, row: &[f32], standard: &mut [f32]) -> f32 {
        let count = standard.len() as f32;
        let mean = sum(&row[..standard.len()]) / count;
        standard.iter_mut().zip(row).for_each(|(centred, value)| *centred = value - mean);
        let factor = (dot(standard, standard) / count + self.epsilon).sqrt().recip();
        standard.iter_mut().for_each(|centred| *centred *= factor);
        factor
    }
}

impl Operation<3> for Norm {
    fn forward(&self, [rows, scales, shifts]: [&[f32]; 3], width: usize) -> Vec<f32> {
        by_rows(rows, width, |start, row| {
            self.standardise(&rows[start..], row);
            for ((value, scale), shift) in row.iter_mut().zip(scales).zip(shifts) {
                *value = *value * scale + shift;
            }
        })
    }

    fn backward(&self, inputs: [&[f32]; 3], width: usize, gradient: &[f32]) -> [Vec<f32>; 3] {
        let [rows, scales, _] = inputs;
        let (mut of_rows, mut of_scales) = (vec![0.0; rows.len()], vec![0.0; width]);
        let mut standard = vec![0.0; width];
        let all = rows.chunks(width).zip(gradient.chunks(width)).zip(of_rows.chunks_mut(width));
        for ((row, slopes), of_row) in all {
            let factor = self.standardise(row, &mut standard);
            for (((own, of_scale), slope), (scale, standard)) in
                of_row.iter_mut().zip(&mut of_scales).zip(slopes).zip(scales.iter().zip(&standard))
            {
                *own = slope * scale;
                *of_scale += slope * standard;
            }
            let [mean, along] = [sum(of_row), dot(of_row, &standard)].map(|all| all / width as f32);
            for (own, standard) in of_row.iter_mut().zip(&standard) {
                *own = factor * (*own - mean - along * standard);
            }
        }
        [of_rows, of_scales, column_sums(gradient, width)]
    }

    fn with_tensors(&self, [rows, scales, shifts]: [&Tensor; 3]) -> Result<Tensor> {
        candle_nn::ops::layer_norm_slow(rows, scales, shifts, self.epsilon)
    }
}

/// The GELU activation.
pub struct Gelu;

/// The normal distribution's share below `x`, and its density there. Abramowitz and Stegun's
/// formula 7.1.26 is exact to single precision, and has no branch to keep it from being vectorised.
#[inline(always)]
fn normal(x: f32) -> [f32; 2] {
    const TERMS: [f32; 5] = [1.061_405_4, -1.453_152, 1.421_413_8, -0.284_496_72, 0.254_829_6];
    let (t, bell) = (1.0 / (1.0 + 0.327_591_1 * FRAC_1_SQRT_2 * x.abs()), exp(-0.5 * x * x));
    let tail = 0.5 * bell * TERMS.iter().fold(0.0, |sum, term| (sum + term) * t);
    [if x < 0.0 { tail } else { 1.0 - tail }, bell * TAU.sqrt().recip()]
}

impl Operation<1> for Gelu {
    fn forward(&self, [rows]: [&[f32]; 1], width: usize) -> Vec<f32> {
        by_rows(rows, width, |start, row| {
            vectorised(
                #[inline(always)]
                || {
                    for (output, &x) in row.iter_mut().zip(&rows[start..]) {
                        *output = x * normal(x)[0];
                    }
                },
            )
        })
    }

    fn backward(&self, [rows]: [&[f32]; 1], width: usize, gradient: &[f32]) -> [Vec<f32>; 1] {
        [by_rows(rows, width, |start, row| {
            vectorised(
                #[inline(always)]
                || {
                    for ((own, &x), slope) in
                        row.iter_mut().zip(&rows[start..]).zip(&gradient[start..])
                    {
                        let [share, density] = normal(x);
                        *own = slope * (share + x * density);
                    }
                },
            )
        })]
    }

    fn with_tensors(&self, [rows]: [&Tensor; 1]) -> Result<Tensor> {
        rows.gelu_erf()
    }
}
