//! Each input's projection through the finished filters, worked out when first needed and then kept.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::convolution::Projected;
use super::weights::Weights;
use crate::base::math::kernel::Matrix;
use crate::model::Encoder;
use crate::model::input::token_input::TokenInput;
use crate::text::FEATURE_COUNT;

const INPUTS_PER_TASK: usize = 256;

/// gemm sums in another order for very few rows. Padding them out makes a tweet's probabilities the
/// same to the last bit, whatever it is predicted beside.
const MIN_ROWS: usize = 8;

/// Each input's product with every filter tap, kept once it has been worked out.
pub struct Projections {
    inputs: Vec<OnceLock<Box<[f32]>>>,
    features: Vec<Vec<f32>>,
}

impl Projections {
    pub fn new(encoder: &Encoder, weights: &Weights) -> Self {
        let width = encoder.width();
        let of_feature = |column: usize| {
            weights.first.weights[column..].iter().step_by(width).copied().collect()
        };
        Self {
            inputs: vec![OnceLock::new(); encoder.input_count()],
            features: (width - FEATURE_COUNT..width).map(of_feature).collect(),
        }
    }

    /// Projects those inputs of `columns` that are new.
    pub fn prepare<'c>(
        &self,
        columns: impl Iterator<Item = &'c TokenInput>,
        encoder: &Encoder,
        weights: &Weights,
    ) {
        let inputs = columns.flat_map(TokenInput::inputs);
        let mut new: Vec<u32> =
            inputs.filter(|&input| self.inputs[input as usize].get().is_none()).collect();
        new.sort_unstable();
        new.dedup();
        let width = encoder.width();
        new.par_chunks(INPUTS_PER_TASK).for_each(|inputs| {
            let mut vectors = encoder.vectors(inputs, None);
            vectors.resize(inputs.len().max(MIN_ROWS) * width, 0.0);
            let projected = Matrix::new(&vectors, width)
                .times(Matrix::new(&weights.first.weights, width).transposed());
            for (&input, row) in inputs.iter().zip(projected.chunks(weights.geometry.rows())) {
                self.inputs[input as usize].get_or_init(|| row.into());
            }
        });
    }
}

impl Projected for Projections {
    fn input(&self, input: u32) -> &[f32] {
        self.inputs[input as usize].get().expect("`prepare` has seen the sentence")
    }

    fn feature(&self, feature: usize) -> &[f32] {
        &self.features[feature]
    }
}
