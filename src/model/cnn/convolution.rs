//! Convolution and max-pooling for the CPU, forwards and backwards.
//!
//! Convolution is linear in each token. So each distinct input vector is projected through every
//! filter tap once, in one matrix product, and a window is a sum of those projections. After
//! max-pooling only one window for each filter has a gradient, and only that one is visited.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::base::kernel::{add_all, add_scaled, vectorised};
use crate::text::{FEATURE_COUNT, FEATURE_STEP, Features};

/// The filters' shape. They are stored a row for each (bank, tap, filter); tap 0 reads a window's
/// last token. A row holds weights for the embeddings, then for the features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Geometry {
    pub widths: Vec<usize>,
    /// Filters of each width.
    pub filters: usize,
    /// Whether windows may hang over either end, so that every tap sees the first and last words.
    pub wide: bool,
}

/// The filters of one width.
#[derive(Clone, Copy)]
pub struct Bank {
    pub width: usize,
    pub first_row: usize,
    pub first_output: usize,
}

/// One column of the sentence matrix.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// Which input vector it has; none for an unknown word.
    pub input: Option<u32>,
    pub features: Features,
}

impl Column {
    /// The features that are set, as (number, value).
    #[inline(always)]
    pub fn set_features(&self) -> impl Iterator<Item = (usize, f32)> {
        let mut unvisited = (0..FEATURE_COUNT)
            .fold(0u32, |set, feature| set | u32::from(self.features[feature] != 0) << feature);
        std::iter::from_fn(move || {
            let feature = unvisited.trailing_zeros() as usize;
            unvisited &= unvisited.wrapping_sub(1);
            Some((feature, f32::from(*self.features.get(feature)?) * FEATURE_STEP))
        })
    }
}

impl Geometry {
    pub fn rows(&self) -> usize {
        self.widths.iter().sum::<usize>() * self.filters
    }

    pub fn outputs(&self) -> usize {
        self.widths.len() * self.filters
    }

    pub fn banks(&self) -> impl Iterator<Item = Bank> {
        let mut first_row = 0;
        self.widths.iter().enumerate().map(move |(index, &width)| {
            let bank = Bank { width, first_row, first_output: index * self.filters };
            first_row += width * self.filters;
            bank
        })
    }

    /// The windows over a sentence, each named by the position of its last token. Never empty.
    pub fn windows(&self, width: usize, length: usize) -> Range<usize> {
        if self.wide { 0..length.max(1) + width - 1 } else { width - 1..length.max(width) }
    }

    /// Calls `visit(output, filter row, position)` for each token under each winning window
    /// whose output is `wanted`.
    #[inline(always)]
    pub fn visit_winners(
        &self,
        winners: &[u32],
        length: usize,
        wanted: impl Fn(usize) -> bool,
        mut visit: impl FnMut(usize, usize, usize),
    ) {
        for bank in self.banks() {
            for filter in (0..self.filters).filter(|filter| wanted(bank.first_output + filter)) {
                let output = bank.first_output + filter;
                let last = winners[output] as usize;
                for tap in (last + 1).saturating_sub(length)..bank.width.min(last + 1) {
                    visit(output, bank.first_row + tap * self.filters + filter, last - tap);
                }
            }
        }
    }
}

/// Input vectors and features, each already multiplied by every row of the filters.
pub trait Projected: Sync {
    fn input(&self, input: u32) -> &[f32];
    fn feature(&self, feature: usize) -> &[f32];
}

/// Each filter's largest response to a sentence, and the window that gave it.
#[derive(Default)]
pub struct Pooled {
    pub maxima: Vec<f32>,
    pub winners: Vec<u32>,
    sums: Vec<f32>,
}

pub fn pool(
    geometry: &Geometry,
    projected: &dyn Projected,
    sentence: &[Column],
    pooled: &mut Pooled,
) {
    let filters = geometry.filters;
    let Pooled { maxima, winners, sums } = pooled;
    maxima.clear();
    maxima.resize(geometry.outputs(), f32::NEG_INFINITY);
    winners.clear();
    winners.resize(geometry.outputs(), 0);
    let mut terms = Vec::with_capacity(FEATURE_COUNT + 1);
    for bank in geometry.banks() {
        sums.clear();
        sums.resize((sentence.len() + bank.width) * filters, 0.0);
        for (position, column) in sentence.iter().enumerate() {
            terms.clear();
            terms
                .extend(column.input.map(|input| (1.0, &projected.input(input)[bank.first_row..])));
            terms.extend(
                column
                    .set_features()
                    .map(|(feature, value)| (value, &projected.feature(feature)[bank.first_row..])),
            );
            // A token's taps fall on consecutive windows.
            add_all(&mut sums[position * filters..][..bank.width * filters], &terms);
        }
        let maxima = &mut maxima[bank.first_output..][..filters];
        let winners = &mut winners[bank.first_output..][..filters];
        for window in geometry.windows(bank.width, sentence.len()) {
            vectorised(
                #[inline(always)]
                || keep_larger(maxima, winners, &sums[window * filters..], window as u32),
            );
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
                    terms.extend(
                        column.input.map(|input| (slope, &inputs[input as usize * width..])),
                    );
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
                if let Some(input) = trace.sentence[position].input {
                    let sum = &mut gradient[input as usize * width..][..tuned];
                    add_scaled(sum, trace.slopes[output], &filters[row * width..]);
                }
            },
        );
    }
}
