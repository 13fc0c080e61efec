//! Some of a dataset's rows, a bit for each.

use fixedbitset::{Block, FixedBitSet};
use rayon::prelude::*;

use crate::base::math::kernel::vectorised;

const BLOCK_BITS: usize = Block::BITS as usize;

/// A set of rows of one dataset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RowSet(FixedBitSet);

impl RowSet {
    /// The `members` among so many `rows`.
    pub fn of(rows: usize, members: impl IntoIterator<Item = usize>) -> Self {
        let mut bits = FixedBitSet::with_capacity(rows);
        members.into_iter().for_each(|row| bits.insert(row));
        Self(bits)
    }

    pub fn all(rows: usize) -> Self {
        let mut bits = FixedBitSet::with_capacity(rows);
        bits.insert_range(..);
        Self(bits)
    }

    /// Those of its rows that pass, tested on all cores.
    pub fn filtered(&self, passes: impl Fn(usize) -> bool + Sync) -> Self {
        let mut kept = self.clone();
        let blocks = kept.0.as_mut_slice().par_iter_mut().enumerate().with_min_len(64);
        blocks.filter(|(_, block)| **block != 0).for_each(|(place, block)| {
            for bit in 0..BLOCK_BITS {
                let mask = 1 << bit;
                if *block & mask != 0 && !passes(place * BLOCK_BITS + bit) {
                    *block ^= mask;
                }
            }
        });
        kept
    }

    pub fn and(&self, other: &Self) -> Self {
        Self(&self.0 & &other.0)
    }

    pub fn or(&self, other: &Self) -> Self {
        Self(&self.0 | &other.0)
    }

    pub fn without(&self, other: &Self) -> Self {
        let mut rest = self.clone();
        rest.0.difference_with(&other.0);
        rest
    }

    /// How many rows the dataset has.
    pub fn room(&self) -> usize {
        self.0.len()
    }

    pub fn count(&self) -> usize {
        self.0.count_ones(..)
    }

    /// How many rows both have. The search for slices spends its time here, so it is compiled for the
    /// processor's own bit-counting instruction.
    pub fn shared(&self, other: &Self) -> usize {
        let pairs = self.0.as_slice().iter().zip(other.0.as_slice());
        vectorised(
            #[inline(always)]
            || pairs.map(|(a, b)| (a & b).count_ones() as usize).sum(),
        )
    }

    pub fn contains(&self, row: usize) -> bool {
        self.0.contains(row)
    }

    /// In order.
    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        self.0.ones()
    }
}
