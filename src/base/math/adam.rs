//! Adam (Kingma and Ba, 2014), fused into one pass, for dense weights and for embedding tables.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::kernel::{add_scaled, prefetch, vectorised};

pub const BETA_1: f32 = 0.9;
pub const BETA_2: f32 = 0.999;
pub const EPSILON: f32 = 1e-8;
const WEIGHTS_PER_TASK: usize = 1 << 15;

/// The optimiser's memory of one array of weights.
#[derive(Serialize, Deserialize)]
pub struct Adam {
    pub mean: Vec<f32>,
    pub variance: Vec<f32>,
    steps: i32,
}

impl Adam {
    pub fn new(weights: usize) -> Self {
        Self { mean: vec![0.0; weights], variance: vec![0.0; weights], steps: 0 }
    }

    pub fn step(&mut self, weights: &mut [f32], gradient: &[f32], rate: f32) {
        let rate = self.corrected(rate);
        let moments = self
            .mean
            .par_chunks_mut(WEIGHTS_PER_TASK)
            .zip(self.variance.par_chunks_mut(WEIGHTS_PER_TASK));
        let parts =
            weights.par_chunks_mut(WEIGHTS_PER_TASK).zip(gradient.par_chunks(WEIGHTS_PER_TASK));
        parts.zip(moments).for_each(|((weights, gradient), (mean, variance))| {
            update(weights, gradient, mean, variance, rate)
        });
    }

    /// Counts a step, and folds both bias corrections into its rate.
    pub fn corrected(&mut self, rate: f32) -> f32 {
        self.steps = self.steps.saturating_add(1);
        rate * (1.0 - BETA_2.powi(self.steps)).sqrt() / (1.0 - BETA_1.powi(self.steps))
    }
}

fn update(
    weights: &mut [f32],
    gradient: &[f32],
    mean: &mut [f32],
    variance: &mut [f32],
    rate: f32,
) {
    // Moments of idle weights would decay into subnormal numbers, which are very slow.
    let flushed = |value: f32| if value.abs() < 1e-30 { 0.0 } else { value };
    let moments = mean.iter_mut().zip(variance);
    vectorised(
        #[inline(always)]
        || {
            for ((weight, gradient), (mean, variance)) in
                weights.iter_mut().zip(gradient).zip(moments)
            {
                *mean = flushed(BETA_1 * *mean + (1.0 - BETA_1) * gradient);
                *variance = flushed(BETA_2 * *variance + (1.0 - BETA_2) * gradient * gradient);
                *weight -= rate * *mean / (variance.sqrt() + EPSILON);
            }
        },
    );
}

/// An embedding table in training. A step touches only the rows that were given a gradient.
pub struct LearningTable {
    pub values: Vec<f32>,
    width: usize,
    adam: Adam,
    gradients: Vec<f32>,
    touched: Vec<usize>,
    /// For each row, its place in `touched`.
    places: Vec<Option<u32>>,
}

impl LearningTable {
    pub fn new(values: Vec<f32>, width: usize) -> Self {
        Self {
            width,
            adam: Adam::new(values.len()),
            gradients: Vec::new(),
            touched: Vec::new(),
            places: vec![None; values.len() / width],
            values,
        }
    }

    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.width..][..self.width]
    }

    pub fn add_gradient(&mut self, row: usize, gradient: &[f32]) {
        match self.places[row] {
            Some(place) => {
                let sum = &mut self.gradients[place as usize * self.width..][..self.width];
                add_scaled(sum, 1.0, gradient);
            }
            None => {
                self.places[row] = Some(self.touched.len() as u32);
                self.touched.push(row);
                self.gradients.extend_from_slice(&gradient[..self.width]);
            }
        }
    }

    pub fn add_gradients(&mut self, rows: &[usize], gradients: &[f32]) {
        for (&row, gradient) in rows.iter().zip(gradients.chunks(self.width)) {
            self.add_gradient(row, gradient);
        }
    }

    /// The gradient gathered since the last step, for the whole table.
    #[cfg(test)]
    pub fn dense_gradient(&self) -> Vec<f32> {
        let row = |place: &Option<u32>| match place {
            Some(place) => self.gradients[*place as usize * self.width..][..self.width].to_vec(),
            None => vec![0.0; self.width],
        };
        self.places.iter().flat_map(row).collect()
    }

    pub fn step(&mut self, rate: f32) {
        let rate = self.adam.corrected(rate);
        let stretch = |row: usize| row * self.width..(row + 1) * self.width;
        for (place, gradient) in self.gradients.chunks(self.width).enumerate() {
            if let Some(&coming) = self.touched.get(place + 2) {
                for table in [&self.values, &self.adam.mean, &self.adam.variance] {
                    prefetch(&table[stretch(coming)]);
                }
            }
            let (row, at) = (self.touched[place], stretch(self.touched[place]));
            let mean = &mut self.adam.mean[at.clone()];
            let variance = &mut self.adam.variance[at.clone()];
            update(&mut self.values[at], gradient, mean, variance, rate);
            self.places[row] = None;
        }
        self.touched.clear();
        self.gradients.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_step_sums_gradients_and_spares_other_rows() {
        let mut table = LearningTable::new(vec![1.0; 6], 2);
        table.add_gradient(1, &[3.0, 1.0]);
        table.add_gradient(1, &[-1.0, -4.0]);
        table.step(0.1);
        // Adam's first step is the learning rate, against the gradient's sign.
        let expected = [1.0, 1.0, 0.9, 1.1, 1.0, 1.0];
        for (value, expected) in table.values.iter().zip(expected) {
            assert!((value - expected).abs() < 1e-5);
        }
    }
}
