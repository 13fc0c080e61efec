//! Convolution and max-pooling for the CPU, forwards and backwards.
//!
//! Convolution is linear in each token. So each distinct input vector is projected through every
//! filter tap once, in one matrix product, and a window is a sum of those projections. After
//! max-pooling only one window for each filter has a gradient, and only that one is visited.

use super::geometry::{Bank, Geometry};
use crate::base::kernel::{add_all, add_scaled, vectorised};
use crate::model::column::Column;
use crate::text::{FEATURE_COUNT, FEATURE_STEP};

/// Input vectors and features, each already multiplied by every row of the filters.
pub trait Projected: Sync {
    fn input(&self, input: u32) -> &[f32];
    fn feature(&self, feature: usize) -> &[f32];

    /// The weighted projections that add up to a column's.
    #[inline(always)]
    fn terms(&self, column: &Column) -> impl Iterator<Item = (f32, &[f32])> {
        let features = column.set_features().map(|(feature, value)| (value, self.feature(feature)));
        column.inputs().map(|input| (1.0, self.input(input))).chain(features)
    }
}

/// For each pool of a sentence, each filter's largest response and the window that gave it.
#[derive(Default)]
pub struct Pooled {
    pub maxima: Vec<f32>,
    pub winners: Vec<u32>,
    sums: Vec<f32>,
}

pub fn pool(
    geometry: &Geometry,
    projected: &impl Projected,
    sentence: &[Column],
    pooled: &mut Pooled,
) {
    let (filters, outputs) = (geometry.filters, geometry.outputs());
    let Pooled { maxima, winners, sums } = pooled;
    maxima.clear();
    maxima.resize(geometry.pool_count(sentence.len()) * outputs, f32::NEG_INFINITY);
    winners.clear();
    winners.resize(maxima.len(), 0);
    let mut terms = Vec::with_capacity(FEATURE_COUNT + 2);
    for bank in geometry.banks() {
        sums.clear();
        sums.resize((sentence.len() + bank.width) * filters, 0.0);
        for (position, column) in sentence.iter().enumerate() {
            terms.clear();
            projected
                .terms(column)
                .for_each(|(value, row)| terms.push((value, &row[bank.first_row..])));
            // A token's taps fall on consecutive windows.
            add_all(&mut sums[position * filters..][..bank.width * filters], &terms);
        }
        for (pool, windows) in geometry.pools(bank.width, sentence.len()).enumerate() {
            let maxima = &mut maxima[pool * outputs + bank.first_output..][..filters];
            let winners = &mut winners[pool * outputs + bank.first_output..][..filters];
            for window in windows {
                vectorised(
                    #[inline(always)]
                    || keep_larger(maxima, winners, &sums[window * filters..], window as u32),
                );
            }
        }
    }
}

#[inline(always)]
fn keep_larger(maxima: &mut [f32], winners: &mut [u32], responses: &[f32], window: u32) {
    for ((maximum, winner), &response) in maxima.iter_mut().zip(winners).zip(responses) {
        // Windows come in rising order, so `max` serves where a branch would be mispredicted.
        *winner = (*winner).max(window * u32::from(response > *maximum));
        *maximum = maximum.max(response);
    }
}

/// What the backward pass knows of one sentence.
pub struct Trace<'a> {
    pub sentence: &'a [Column],
    pub winners: &'a [u32],
    /// The loss's slope at each pooled output; zero where ReLU or dropout cut it.
    pub slopes: &'a [f32],
}

/// The gradient of each input's and each feature's projection. Where there are many pools, most
/// windows win one, and going through the projections beats visiting each.
pub fn projection_gradient(geometry: &Geometry, traces: &[Trace], inputs: usize) -> Vec<f32> {
    let (filters, outputs, rows) = (geometry.filters, geometry.outputs(), geometry.rows());
    let (mut gradient, mut sums) = (vec![0.0; (inputs + FEATURE_COUNT) * rows], Vec::new());
    for trace in traces {
        for bank in geometry.banks() {
            sums.clear();
            sums.resize((trace.sentence.len() + bank.width) * filters, 0.0);
            for (winners, slopes) in trace.winners.chunks(outputs).zip(trace.slopes.chunks(outputs))
            {
                let own = winners.iter().zip(slopes).skip(bank.first_output).take(filters);
                for (filter, (&window, slope)) in own.enumerate() {
                    sums[window as usize * filters + filter] += slope;
                }
            }
            for (position, column) in trace.sentence.iter().enumerate() {
                let features =
                    column.set_features().map(|(feature, value)| (inputs + feature, value));
                for (row, value) in
                    column.inputs().map(|input| (input as usize, 1.0)).chain(features)
                {
                    let sum = &mut gradient[row * rows + bank.first_row..][..bank.width * filters];
                    add_scaled(sum, value, &sums[position * filters..]);
                }
            }
        }
    }
    gradient
}

/// Adds up the gradient of one tap of all the filters in a bank. Rows are `width` long.
pub fn tap_gradient(
    traces: &[Trace],
    inputs: &[f32],
    width: usize,
    bank: Bank,
    tap: usize,
    gradient: &mut [f32],
) {
    let mut terms = Vec::with_capacity(traces.len());
    for (row, output) in gradient.chunks_exact_mut(width).zip(bank.first_output..) {
        let (embedding_part, feature_part) = row.split_at_mut(width - FEATURE_COUNT);
        let mut features = [0.0; FEATURE_COUNT];
        terms.clear();
        vectorised(
            #[inline(always)]
            || {
                for trace in traces {
                    let (slope, position) =
                        (trace.slopes[output], (trace.winners[output] as usize).wrapping_sub(tap));
                    let Some(column) = trace.sentence.get(position).filter(|_| slope != 0.0) else {
                        continue;
                    };
                    for input in column.inputs() {
                        terms.push((slope, &inputs[input as usize * width..]));
                    }
                    features = std::array::from_fn(|feature| {
                        features[feature] + slope * f32::from(column.features[feature])
                    });
                }
            },
        );
        add_all(embedding_part, &terms);
        add_scaled(feature_part, FEATURE_STEP, &features);
    }
}

/// Adds up the gradient of the first `tuned` values of each input vector. Rows are `width` long.
pub fn input_gradient(
    geometry: &Geometry,
    traces: &[Trace],
    filters: &[f32],
    width: usize,
    tuned: usize,
    gradient: &mut [f32],
) {
    for trace in traces {
        let has_slope = |output: usize| trace.slopes[output] != 0.0;
        geometry.visit_winners(
            trace.winners,
            trace.sentence.len(),
            has_slope,
            |output, row, position| {
                for input in trace.sentence[position].inputs() {
                    let sum = &mut gradient[input as usize * width..][..tuned];
                    add_scaled(sum, trace.slopes[output], &filters[row * width..]);
                }
            },
        );
    }
}
