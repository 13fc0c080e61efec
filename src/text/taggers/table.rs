//! Features as hashed keys, and tables of their weights that are read in place.

use std::borrow::Cow;
use std::hint::select_unpredictable;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use wide::{i8x16, i16x16, u8x16, u32x4};
use xxhash_rust::xxh3::xxh3_64;

use crate::base::math::kernel::prefetch;

/// A slot starts with this much of its key. All zeros is an empty one.
const CHECK_BYTES: usize = 3;
#[cfg(any(test, feature = "data-tools"))]
const SLOTS_PER_ROW: f64 = 1.5;
/// So many slots' marks are compared at once.
const GROUP_WIDTH: usize = 16;
/// Neither an empty slot's mark nor a key's, which is odd.
const PAST_THE_END: u8 = 2;

/// A slot, and whatever follows it.
type Slot = [u8; 16];
static NO_SLOT: Slot = [0; 16];
/// Stands for a slot too near the end to be read whole, and fails every check.
static UNREAD: Slot = [PAST_THE_END; 16];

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
/// and on its place in the list, so any change to a list needs the taggers rebuilt. A list that
/// goes on from another says how many came before it.
macro_rules! keys {
    ($family:expr $(, after $earlier:expr)?; $([$($fact:expr),*]),+ $(,)?) => {{
        let mut template: u64 = ($family << 8) $(+ $earlier)?;
        [$({
            template += 1;
            let key = $crate::text::taggers::table::mix(template, 0);
            $(let key = $crate::text::taggers::table::mix(key, u64::from($fact));)*
            key
        }),+]
    }};
}
pub(crate) use keys;

/// A table maps hashed features to rows of `N` weights in int8, by open addressing.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Table<const N: usize> {
    #[serde(borrow, with = "serde_bytes")]
    slots: Cow<'static, [u8]>,
    step: f32,
    /// Each slot's first byte. They fit the processor's cache, and decide most searches.
    #[serde(skip)]
    marks: OnceLock<Vec<u8>>,
}

impl<const N: usize> Table<N> {
    const SLOT: usize = CHECK_BYTES + N;

    /// Values are rounded to whole numbers of `step`. The first rows are the quickest to find.
    #[cfg(any(test, feature = "data-tools"))]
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
        Self { slots: slots.into(), step, marks: OnceLock::new() }
    }

    fn home(key: u64, count: usize) -> usize {
        (((key >> 32) * count as u64) >> 32) as usize
    }

    fn check(key: u64) -> [u8; CHECK_BYTES] {
        [key as u8 | 1, (key >> 8) as u8, (key >> 16) as u8]
    }

    #[inline(always)]
    fn probe(&self) -> Probe<'_, N> {
        let marks = self.marks.get_or_init(|| {
            let marks = self.slots.iter().copied().step_by(Self::SLOT);
            let end = if self.slots.is_empty() { 0 } else { PAST_THE_END };
            marks.chain([end; GROUP_WIDTH]).collect()
        });
        Probe { slots: &self.slots, marks, count: marks.len() - GROUP_WIDTH }
    }

    /// Says that a key will soon be looked for.
    #[inline]
    pub fn prefetch(&self, key: u64) {
        let probe = self.probe();
        let home = Self::home(key, probe.count);
        prefetch(&probe.marks[home]);
        probe.slots.get(home * Self::SLOT).into_iter().for_each(prefetch);
    }

    /// A key's row; zeros if it has none.
    #[inline]
    pub fn steps(&self, key: u64) -> [i8; N] {
        let probe = self.probe();
        let slot = probe.read(key, probe.first_match(key)).to_array();
        std::array::from_fn(|at| slot[CHECK_BYTES + at])
    }

    /// The sum of some keys' rows.
    #[inline]
    pub fn sum(&self, keys: &[u64]) -> [f32; N] {
        let probe = self.probe();
        self.total(probe, keys.iter().map(|&key| (key, probe.first_match(key))))
    }

    /// The same for each run of keys, given where the runs end. Their rows are fetched together.
    pub fn sums(&self, keys: &[u64], ends: impl Iterator<Item = usize>) -> Vec<[f32; N]> {
        let (probe, mut first_matches) = (self.probe(), vec![(0, &NO_SLOT); keys.len()]);
        keys.iter().for_each(|&key| prefetch(&probe.marks[Self::home(key, probe.count)]));
        for (first_match, &key) in first_matches.iter_mut().zip(keys) {
            *first_match = (key, probe.first_match(key));
            prefetch(first_match.1);
        }
        let mut start = 0;
        let run =
            |end: usize| first_matches[std::mem::replace(&mut start, end)..end].iter().copied();
        ends.map(run).map(|run| self.total(probe, run)).collect()
    }

    pub fn sum_each<const K: usize>(&self, runs: &[[u64; K]]) -> Vec<[f32; N]> {
        self.sums(runs.as_flattened(), (1..runs.len() + 1).map(|run| run * K))
    }

    #[inline(always)]
    fn total<'t>(
        &self,
        probe: Probe<N>,
        first_matches: impl Iterator<Item = (u64, &'t Slot)>,
    ) -> [f32; N] {
        let mut sum = i16x16::ZERO;
        for (key, first_match) in first_matches {
            sum += i16x16::from_i8x16(probe.read(key, first_match));
        }
        let sum = sum.to_array();
        std::array::from_fn(|at| f32::from(sum[CHECK_BYTES + at]) * self.step)
    }
}

/// Searches with hardly a branch, since whether a feature has a row cannot be predicted.
#[derive(Clone, Copy)]
struct Probe<'t, const N: usize> {
    slots: &'t [u8],
    marks: &'t [u8],
    count: usize,
}

impl<'t, const N: usize> Probe<'t, N> {
    const SLOT: usize = Table::<N>::SLOT;

    /// The first slot with the key's mark, or [`NO_SLOT`] if an empty one comes sooner.
    #[inline(always)]
    fn first_match(self, key: u64) -> &'t Slot {
        let home = Table::<N>::home(key, self.count);
        let marks: u8x16 = bytemuck::pod_read_unaligned(&self.marks[home..home + GROUP_WIDTH]);
        let mark: u8x16 = bytemuck::cast(u32x4::splat(u32::from(key as u8 | 1) * 0x0101_0101));
        let same = (marks.simd_eq(mark).to_bitmask() | 1 << GROUP_WIDTH).trailing_zeros();
        let empty = (marks.simd_eq(u8x16::ZERO).to_bitmask() | 1 << GROUP_WIDTH).trailing_zeros();
        let start = (home + same as usize) * Self::SLOT;
        let slot = self.slots.get(start..).and_then(<[u8]>::first_chunk).unwrap_or(&UNREAD);
        select_unpredictable(empty < same, &NO_SLOT, slot)
    }

    #[inline(always)]
    fn read(self, key: u64, first_match: &Slot) -> i8x16 {
        let check =
            u32::from_le_bytes([first_match[0], first_match[1], first_match[2], first_match[3]])
                << 8;
        let wanted =
            select_unpredictable(std::ptr::eq(first_match, &NO_SLOT), 0, (key as u32 | 1) << 8);
        if check == wanted { bytemuck::cast(*first_match) } else { self.search(key) }
    }

    #[cold]
    fn search(self, key: u64) -> i8x16 {
        let (home, check) = (Table::<N>::home(key, self.count), Table::<N>::check(key));
        let (mut place, mut found) = (home, NO_SLOT);
        while self.marks[place] != 0 {
            let slot = &self.slots[place * Self::SLOT..][..Self::SLOT];
            if self.marks[place] == check[0] && slot[..CHECK_BYTES] == check {
                found[..Self::SLOT].copy_from_slice(slot);
                break;
            }
            place = if place + 1 == self.count { 0 } else { place + 1 };
        }
        bytemuck::cast(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_finds_its_own_row_and_no_other() {
        for count in [0, 1, 7, 40, 5000] {
            let row = |number: u64| (mix(number, 1), [(number % 100) as f32, -1.0]);
            let rows: Vec<_> = (0..count).map(row).collect();
            let table = Table::new(&rows, 1.0);
            let (keys, mut wanted): (Vec<u64>, Vec<_>) = (0..count + 2000).map(row).unzip();
            wanted[count as usize..].fill([0.0; 2]);
            assert_eq!(table.sums(&keys, 1..=keys.len()), wanted);
            assert_eq!(table.sum(&keys)[1], -(count as f32));
        }
        assert_eq!(Table::<1>::default().steps(5), [0]);
    }
}
