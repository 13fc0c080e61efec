//! Convolution and max-pooling for the CPU, forwards and backwards.
//!
//! Convolution is linear in each token. So each distinct input vector is projected through every
//! filter tap once, in one matrix product, and a window is a sum of those projections. After
//! max-pooling only one window for each filter has a gradient, and only that one is visited.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::geometry::{Bank, Geometry};
use crate::base::math::kernel::{add_all, add_scaled, prefetch, vectorised};
use crate::model::input::token_input::TokenInput;
use crate::text::{FEATURE_COUNT, FEATURE_STEP};

/// Input vectors and features, each already multiplied by every row of the filters.
pub trait Projected: Sync {
    fn input(&self, input: u32) -> &[f32];
    fn feature(&self, feature: usize) -> &[f32];

    /// The weighted projections that add up to a column's.
    #[inline(always)]
    fn terms(&self, column: &TokenInput) -> impl Iterator<Item = (f32, &[f32])> {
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
    sentence: &[TokenInput],
    pooled: &mut Pooled,
) {
    let (filters, outputs) = (geometry.filters, geometry.outputs());
    let Pooled { maxima, winners, sums } = pooled;
    maxima.clear();
    maxima.resize(geometry.pool_count(sentence.len()) * outputs, f32::NEG_INFINITY);
    winners.clear();
    winners.resize(maxima.len(), 0);
    // Each bank has a row of sums for each of its windows.
    let bank_size = (sentence.len() + geometry.widest()) * filters;
    sums.clear();
    sums.resize(geometry.widths.len() * bank_size, 0.0);
    let mut terms = [(0.0, &[][..]); FEATURE_COUNT + 2];
    for (position, column) in sentence.iter().enumerate() {
        for input in sentence.get(position + 1).iter().flat_map(|next| next.inputs()) {
            prefetch(projected.input(input));
        }
        let mut count = 0;
        projected.terms(column).for_each(|term| (terms[count], count) = (term, count + 1));
        for (bank, sums) in geometry.banks().zip(sums.chunks_mut(bank_size)) {
            // A token's taps fall on consecutive windows.
            let size = bank.width * filters;
            add_all(&mut sums[position * filters..][..size], &terms[..count]);
            terms[..count].iter_mut().for_each(|(_, row)| *row = &row[size..]);
        }
    }
    for (bank, sums) in geometry.banks().zip(sums.chunks(bank_size)) {
        for (pool, windows) in geometry.pools(bank.width, sentence.len()).enumerate() {
            let maxima = &mut maxima[pool * outputs + bank.first_output..][..filters];
            let winners = &mut winners[pool * outputs + bank.first_output..][..filters];
            vectorised(
                #[inline(always)]
                || keep_largest(maxima, winners, sums, windows),
            );
        }
    }
}

/// Each block of filters stays in registers while every window is tried.
#[inline(always)]
fn keep_largest(maxima: &mut [f32], winners: &mut [u32], sums: &[f32], windows: Range<usize>) {
    #[inline(always)]
    fn blocks<const N: usize>(
        (maxima, winners): (&mut [f32], &mut [u32]),
        (sums, stride): (&[f32], usize),
        windows: &Range<usize>,
    ) {
        let blocks = maxima.as_chunks_mut::<N>().0.iter_mut().zip(winners.as_chunks_mut::<N>().0);
        for (block, (maxima, winners)) in blocks.enumerate() {
            let (mut largest, mut best) = (*maxima, *winners);
            for window in windows.clone() {
                let responses = &sums[window * stride + block * N..][..N];
                for lane in 0..N {
                    let is_larger = responses[lane] > largest[lane];
                    best[lane] = select_unpredictable(is_larger, window as u32, best[lane]);
                    largest[lane] = select_unpredictable(is_larger, responses[lane], largest[lane]);
                }
            }
            (*maxima, *winners) = (largest, best);
        }
    }
    let (filters, whole) = (maxima.len(), maxima.len() / 32 * 32);
    blocks::<32>((maxima, winners), (sums, filters), &windows);
    blocks::<1>((&mut maxima[whole..], &mut winners[whole..]), (&sums[whole..], filters), &windows);
}

/// What the backward pass knows of one sentence.
pub struct Trace<'a> {
    pub sentence: &'a [TokenInput],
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
