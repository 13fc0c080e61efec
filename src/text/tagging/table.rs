//! Features as hashed keys, and tables of their weights that are read in place.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// A slot starts with this much of its key. All zeros is an empty one.
const CHECK_BYTES: usize = 3;
const SLOTS_PER_ROW: f64 = 1.5;

pub fn hash(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

#[inline(always)]
pub fn mix(key: u64, part: u64) -> u64 {
    let product = u128::from(key ^ 0x9E37_79B9_7F4A_7C15)
        * u128::from(part.wrapping_add(0xD1B5_4A32_D192_ED03));
    product as u64 ^ (product >> 64) as u64
}

/// An array with a key for each bracketed conjunction of facts. A key also depends on the family
/// and on its place in the list, so any change to a list needs the taggers rebuilt.
macro_rules! keys {
    ($family:expr; $([$($fact:expr),*]),+ $(,)?) => {{
        let mut template: u64 = $family << 8;
        [$({
            template += 1;
            let key = $crate::text::tagging::table::mix(template, 0);
            $(let key = $crate::text::tagging::table::mix(key, u64::from($fact));)*
            key
        }),+]
    }};
}
pub(crate) use keys;

/// `N` weights for each key that has any.
pub trait Weights<const N: usize> {
    fn row(&self, key: u64) -> Option<[f32; N]>;

    #[inline]
    fn sum(&self, keys: &[u64]) -> [f32; N] {
        let rows = keys.iter().filter_map(|&key| self.row(key));
        rows.fold([0.0; N], |sum, row| std::array::from_fn(|at| sum[at] + row[at]))
    }
}

/// An open-addressed table of rows in int8.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Table<const N: usize> {
    #[serde(borrow, with = "serde_bytes")]
    slots: Cow<'static, [u8]>,
    step: f32,
}

impl<const N: usize> Table<N> {
    const SLOT: usize = CHECK_BYTES + N;

    /// Values are rounded to whole numbers of `step`. The first rows are the quickest to find.
    pub fn new(rows: &[(u64, [f32; N])], step: f32) -> Self {
        let count = (rows.len() as f64 * SLOTS_PER_ROW) as usize + 1;
        let mut slots = vec![0; count * Self::SLOT];
        for &(key, row) in rows {
            let mut place = Self::home(key, count);
            while slots[place * Self::SLOT] != 0 {
                place = (place + 1) % count;
            }
            let slot = &mut slots[place * Self::SLOT..][..Self::SLOT];
            slot[..CHECK_BYTES].copy_from_slice(&Self::check(key));
            slot[CHECK_BYTES..]
                .copy_from_slice(&row.map(|value| (value / step).round() as i8 as u8));
        }
        Self { slots: slots.into(), step }
    }

    /// Tells this table from any other that is in memory.
    pub fn address(&self) -> usize {
        self.slots.as_ptr().addr()
    }

    fn home(key: u64, count: usize) -> usize {
        (((key >> 32) * count as u64) >> 32) as usize
    }

    /// Reads each key's first slot with no branch between, so that the cache misses overlap.
    #[inline(always)]
    pub fn warm(&self, keys: &[u64]) {
        let (slots, count) = (&*self.slots, self.slots.len() / Self::SLOT);
        let first_bytes =
            keys.iter().filter_map(|&key| slots.get(Self::home(key, count) * Self::SLOT));
        std::hint::black_box(first_bytes.fold(0, |all, byte| all | byte));
    }

    fn check(key: u64) -> [u8; CHECK_BYTES] {
        [key as u8 | 1, (key >> 8) as u8, (key >> 16) as u8]
    }

    #[inline(always)]
    pub fn steps(&self, key: u64) -> Option<[i8; N]> {
        let (slots, check) = (&*self.slots, Self::check(key));
        let mut start = Self::home(key, slots.len() / Self::SLOT) * Self::SLOT;
        loop {
            let slot = slots.get(start..start + Self::SLOT)?;
            if slot[..CHECK_BYTES] == check {
                return Some(std::array::from_fn(|at| slot[CHECK_BYTES + at] as i8));
            }
            if slot[0] == 0 {
                return None;
            }
            start = if start + Self::SLOT == slots.len() { 0 } else { start + Self::SLOT };
        }
    }
}

impl<const N: usize> Weights<N> for Table<N> {
    #[inline(always)]
    fn row(&self, key: u64) -> Option<[f32; N]> {
        Some(self.steps(key)?.map(|steps| f32::from(steps) * self.step))
    }

    #[inline]
    fn sum(&self, keys: &[u64]) -> [f32; N] {
        self.warm(keys);
        let rows = keys.iter().filter_map(|&key| self.steps(key));
        let add =
            |sum: [i16; N], row: [i8; N]| std::array::from_fn(|at| sum[at] + i16::from(row[at]));
        rows.fold([0; N], add).map(|steps| f32::from(steps) * self.step)
    }
}
