//! Some of a dataset's rows, a bit for each.

use rayon::prelude::*;

const BITS: usize = u64::BITS as usize;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RowSet {
    rows: usize,
    words: Vec<u64>,
}

impl RowSet {
    /// The `members` among so many `rows`.
    pub fn of(rows: usize, members: impl IntoIterator<Item = usize>) -> Self {
        let mut words = vec![0; rows.div_ceil(BITS)];
        members.into_iter().for_each(|row| words[row / BITS] |= 1 << (row % BITS));
        Self { rows, words }
    }

    pub fn all(rows: usize) -> Self {
        Self::of(rows, 0..rows)
    }

    /// Those of its rows that pass, tested on all cores.
    pub fn filtered(&self, passes: impl Fn(usize) -> bool + Sync) -> Self {
        let keep = |(place, &word): (usize, &u64)| {
            let passing = ones(word).filter(|bit| passes(place * BITS + bit));
            passing.fold(0, |kept, bit| kept | 1 << bit)
        };
        let words = self.words.par_iter().enumerate().with_min_len(64).map(keep).collect();
        Self { rows: self.rows, words }
    }

    fn joined(&self, other: &Self, join: impl Fn(u64, u64) -> u64) -> Self {
        let words = self.words.iter().zip(&other.words).map(|(&a, &b)| join(a, b)).collect();
        Self { rows: self.rows, words }
    }

    pub fn and(&self, other: &Self) -> Self {
        self.joined(other, |a, b| a & b)
    }

    pub fn or(&self, other: &Self) -> Self {
        self.joined(other, |a, b| a | b)
    }

    pub fn without(&self, other: &Self) -> Self {
        self.joined(other, |a, b| a & !b)
    }

    /// How many rows the dataset has.
    pub fn room(&self) -> usize {
        self.rows
    }

    pub fn count(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// How many rows both have.
    pub fn shared(&self, other: &Self) -> usize {
        crate::base::math::kernel::vectorised(
            #[inline(always)]
            || {
                self.words
                    .iter()
                    .zip(&other.words)
                    .map(|(a, b)| (a & b).count_ones() as usize)
                    .sum()
            },
        )
    }

    pub fn contains(&self, row: usize) -> bool {
        self.words[row / BITS] >> (row % BITS) & 1 == 1
    }

    /// In order.
    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        let words = self.words.iter().enumerate();
        words.flat_map(|(place, &word)| ones(word).map(move |bit| place * BITS + bit))
    }
}

fn ones(word: u64) -> impl Iterator<Item = usize> + Clone {
    let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}
