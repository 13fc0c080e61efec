//! A network's shape: its filters, its windows over a sentence, and the pools of those windows.

use std::ops::Range;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

/// Filters are stored a row for each (bank, tap, filter); tap 0 reads a window's last token.
/// A row holds weights for the embeddings, then for the features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Geometry {
    pub widths: Vec<usize>,
    /// Filters of each width.
    pub filters: usize,
    /// Whether windows may hang over either end, so that every tap sees the first and last words.
    pub wide: bool,
    pub second: Option<SecondLayer>,
}

/// A second convolution over local maxima of the first, and a hidden layer as wide as it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SecondLayer {
    /// The windows in each pool of the first layer, and from one pool to the next.
    pub pool_size: usize,
    pub pool_step: usize,
    pub width: usize,
    pub filters: usize,
}

impl SecondLayer {
    pub fn geometry(&self) -> Geometry {
        Geometry { widths: vec![self.width], filters: self.filters, wide: true, second: None }
    }
}

/// The filters of one width.
#[derive(Clone, Copy)]
pub struct Bank {
    pub width: usize,
    pub first_row: usize,
    pub first_output: usize,
}

impl Geometry {
    pub fn check(&self) -> Result<()> {
        let Self { widths, filters, second, .. } = self;
        ensure!((1..=2048).contains(filters), "network.filters must be from 1 to 2048");
        ensure!(
            (1..=8).contains(&widths.len()) && widths.iter().all(|width| (1..=16).contains(width)),
            "network.widths must list 1 to 8 widths, each from 1 to 16"
        );
        let Some(second) = second else { return Ok(()) };
        ensure!(
            (1..=second.pool_size.min(16)).contains(&second.pool_step) && second.pool_size <= 16,
            "network.second.pool_step must be from 1 to pool_size, which is at most 16"
        );
        second.geometry().check()
    }

    pub fn rows(&self) -> usize {
        self.widths.iter().sum::<usize>() * self.filters
    }

    pub fn widest(&self) -> usize {
        self.widths.iter().copied().max().unwrap_or(1)
    }

    pub fn outputs(&self) -> usize {
        self.widths.len() * self.filters
    }

    /// The number of values that the softmax reads.
    pub fn top(&self) -> usize {
        self.second.as_ref().map_or(self.outputs(), |second| second.filters)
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
    fn windows(&self, width: usize, length: usize) -> Range<usize> {
        if self.wide { 0..length.max(1) + width - 1 } else { width - 1..length.max(width) }
    }

    /// One, unless there is a second layer.
    pub fn pool_count(&self, length: usize) -> usize {
        let Some(second) = &self.second else { return 1 };
        let counts = self.widths.iter().map(|&width| self.windows(width, length).len());
        counts.min().unwrap_or(0).saturating_sub(second.pool_size).div_ceil(second.pool_step) + 1
    }

    /// The windows of each pool. The last takes all that are left.
    pub fn pools(&self, width: usize, length: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let (windows, count) = (self.windows(width, length), self.pool_count(length));
        let (size, step) =
            self.second.as_ref().map_or((0, 0), |second| (second.pool_size, second.pool_step));
        (0..count).map(move |pool| {
            let start = windows.start + pool * step;
            start..if pool + 1 == count { windows.end } else { start + size }
        })
    }

    /// Calls `visit(output, filter row, position)` for each token under each winning window of a
    /// pool whose output is `wanted`.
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
