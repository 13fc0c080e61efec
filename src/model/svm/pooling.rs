//! A tweet's embeddings as their least, mean and greatest value in each dimension
//! (Tang and others, section 2.1).

use crate::base::math::kernel::dot;
use crate::model::Encoder;
use crate::model::input::token_input::TokenInput;

/// A tweet's word vectors, pooled into features of a fixed number.
pub struct Pooling {
    /// The least values, then the means, then the greatest.
    pub values: Vec<f32>,
    /// The columns that have a vector, and those vectors.
    columns: Vec<usize>,
    matrix: Vec<f32>,
}

impl Pooling {
    pub fn new(sentence: &[TokenInput], encoder: &Encoder, scale: f32) -> Self {
        let is_seen = |&at: &usize| {
            sentence[at].inputs().next().is_some() || sentence[at].set_features().next().is_some()
        };
        let columns: Vec<usize> = (0..sentence.len()).filter(is_seen).collect();
        let mut matrix =
            encoder.matrix(&columns.iter().map(|&at| sentence[at]).collect::<Vec<_>>());
        matrix.iter_mut().for_each(|value| *value *= scale);
        let width = encoder.width();
        let first = matrix.get(..width).map_or(vec![0.0; width], Vec::from);
        let (mut least, mut mean, mut greatest) = (first.clone(), vec![0.0; width], first);
        let share = 1.0 / columns.len() as f32;
        for row in matrix.chunks(width) {
            for (((least, mean), greatest), &value) in
                least.iter_mut().zip(&mut mean).zip(&mut greatest).zip(row)
            {
                (*least, *mean, *greatest) =
                    (least.min(value), *mean + share * value, greatest.max(value));
            }
        }
        Self { values: [least, mean, greatest].concat(), columns, matrix }
    }

    /// Calls `credit(column, amount)` with parts that add up to `weights · values`.
    pub fn share_out(&self, weights: &[f32], mut credit: impl FnMut(usize, f32)) {
        let width = self.values.len() / 3;
        let rows = || self.columns.iter().zip(self.matrix.chunks(width));
        for (&column, row) in rows() {
            credit(column, dot(row, &weights[width..]) / self.columns.len() as f32);
        }
        for at in (0..width).chain(2 * width..3 * width) {
            if let Some((&column, _)) = rows().find(|(_, row)| row[at % width] == self.values[at]) {
                credit(column, weights[at] * self.values[at]);
            }
        }
    }
}
