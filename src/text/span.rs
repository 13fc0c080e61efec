//! Some neighbouring places in a tweet, which may have gaps between them.

use std::ops::Range;

use serde::{Serialize, Serializer};

/// A span is a set of neighbouring places in a tweet, which may have gaps between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    start: usize,
    /// A bit for each place from `start` on. The lowest is always set.
    members: u64,
}

impl Span {
    pub const WIDEST: usize = u64::BITS as usize;

    pub fn one(place: usize) -> Self {
        Self { start: place, members: 1 }
    }

    /// `places` must be in order. Any beyond [`Self::WIDEST`] are left out.
    pub fn of(places: impl IntoIterator<Item = usize>) -> Option<Self> {
        let mut places = places.into_iter();
        let first = Self::one(places.next()?);
        Some(places.fold(first, Self::with))
    }

    pub fn with(self, later: usize) -> Self {
        let bit = 1u64.checked_shl((later - self.start) as u32).unwrap_or(0);
        Self { members: self.members | bit, ..self }
    }

    pub fn first(self) -> usize {
        self.start
    }

    pub fn last(self) -> usize {
        self.start + self.members.ilog2() as usize
    }

    /// From the first place to the last, gaps included.
    pub fn extent(self) -> Range<usize> {
        self.start..self.last() + 1
    }

    pub fn count(self) -> usize {
        self.members.count_ones() as usize
    }

    pub fn has_gap(self) -> bool {
        self.members & self.members.wrapping_add(1) != 0
    }

    pub fn contains(self, place: usize) -> bool {
        let offset = place.wrapping_sub(self.start);
        offset < Self::WIDEST && self.members >> offset & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = usize> + Clone {
        let mut left = self.members;
        std::iter::from_fn(move || {
            let offset = (left != 0).then(|| left.trailing_zeros() as usize)?;
            left &= left - 1;
            Some(self.start + offset)
        })
    }

    pub fn gap(self) -> impl Iterator<Item = usize> + Clone {
        self.extent().filter(move |&place| !self.contains(place))
    }

    /// The stretches that have no gap.
    pub fn runs(self) -> impl Iterator<Item = Range<usize>> {
        let starts = self.iter().filter(move |&at| at == self.start || !self.contains(at - 1));
        starts.map(move |start| start..(start..).find(|&at| !self.contains(at)).unwrap_or(start))
    }
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}
