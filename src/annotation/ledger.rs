//! What each annotator now says of each tweet. It depends on which events have been taken in, and
//! not on their order or on how often. A copy costs next to nothing, however many there are.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::event::{Aspect, Basis, Change, Event, EventId};
use crate::corpus::TweetKey;

pub const SHARDS: usize = 1024;
const NOTHING: u32 = u32::MAX;
/// Before this format, two processes could write for one annotator without naming each other's event.
const FIRST_FORMAT_TO_LOCK: u32 = 3;

/// A change that nothing has replaced. Its small fields are places in the ledger's tables.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Mark {
    tweet: u64,
    event: [u64; 2],
    aspect: u32,
    annotator: u32,
    value: u32,
    basis: u32,
    /// For an event of an earlier format, a hash of its journal's name.
    old_journal: u64,
}

#[derive(Clone, Default)]
pub struct Shard {
    /// In order of tweet, and then of event.
    pub marks: Vec<Mark>,
    /// Sorted hashes of the changes that have been replaced, whether or not they have arrived.
    pub retired: Vec<u64>,
}

/// Values that are kept once, and named by their place.
#[derive(Clone, Default)]
pub struct Table<T> {
    pub values: Vec<T>,
    places: HashMap<T, u32>,
}

impl<T: Clone + Eq + Hash> Table<T> {
    pub fn place(self: &mut Arc<Self>, value: &T) -> u32 {
        self.places.get(value).copied().unwrap_or_else(|| {
            let Self { values, places } = Arc::make_mut(self);
            values.push(value.clone());
            *places.entry(value.clone()).or_insert(values.len() as u32 - 1)
        })
    }
}

#[derive(Clone)]
pub struct Ledger {
    pub(super) shards: Vec<Arc<Shard>>,
    pub(super) aspects: Arc<Table<Aspect>>,
    pub(super) annotators: Arc<Table<String>>,
    pub(super) values: Arc<Table<String>>,
    pub(super) bases: Arc<Table<Basis>>,
}

/// What one annotator now says of one aspect of a tweet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Remark<'l> {
    pub tweet: TweetKey,
    pub event: EventId,
    pub annotator: &'l str,
    pub aspect: &'l Aspect,
    /// None where they have withdrawn it.
    pub value: Option<&'l str>,
    pub basis: &'l Basis,
}

impl Default for Ledger {
    fn default() -> Self {
        Self {
            shards: vec![Arc::default(); SHARDS],
            aspects: Arc::default(),
            annotators: Arc::default(),
            values: Arc::default(),
            bases: Arc::default(),
        }
    }
}

fn shard_of(tweet: TweetKey) -> usize {
    (tweet.0 % SHARDS as u64) as usize
}

impl Mark {
    fn new(tweet: TweetKey, event: EventId, aspect: u32) -> Self {
        Self { tweet: tweet.0, event: bytemuck::cast(event.0), aspect, ..Self::zeroed() }
    }

    fn identity(&self) -> (u64, [u64; 2], u32) {
        (self.tweet, self.event, self.aspect)
    }

    fn hash(&self) -> u64 {
        xxh3_64(bytemuck::bytes_of(&[self.tweet, self.event[0], self.event[1], self.aspect.into()]))
    }
}

impl Shard {
    fn of(&self, tweet: TweetKey) -> &[Mark] {
        let rest = &self.marks[self.marks.partition_point(|mark| mark.tweet < tweet.0)..];
        &rest[..rest.iter().take_while(|mark| mark.tweet == tweet.0).count()]
    }

    fn find(&self, mark: &Mark) -> Result<usize, usize> {
        self.marks.binary_search_by_key(&mark.identity(), Mark::identity)
    }

    fn has_retired(&self, mark: &Mark) -> bool {
        self.retired.binary_search(&mark.hash()).is_ok()
    }

    fn retire(&mut self, mark: &Mark) {
        if let Ok(at) = self.find(mark) {
            self.marks.remove(at);
        }
        if let Err(at) = self.retired.binary_search(&mark.hash()) {
            self.retired.insert(at, mark.hash());
        }
    }
}

impl Ledger {
    pub(super) fn take_in(&mut self, event: &Event, journal: &str) {
        let annotator = self.annotators.place(&event.annotator);
        let is_old = event.format < FIRST_FORMAT_TO_LOCK && !journal.contains(super::RECEIVED);
        let old_journal = if is_old { xxh3_64(journal.as_bytes()) } else { 0 };
        for Change { tweet, aspect, value, replaces, basis, .. } in event.changes() {
            let mark = Mark {
                value: value.as_ref().map_or(NOTHING, |value| self.values.place(value)),
                basis: self.bases.place(basis),
                annotator,
                old_journal,
                ..Mark::new(*tweet, event.id, self.aspects.place(aspect))
            };
            let shard = Arc::make_mut(&mut self.shards[shard_of(*tweet)]);
            replaces.iter().for_each(|&old| shard.retire(&Mark::new(*tweet, old, mark.aspect)));
            let (Err(at), false) = (shard.find(&mark), shard.has_retired(&mark)) else { continue };
            let is_raced =
                |other: &&Mark| (other.old_journal, other.aspect) == (old_journal, mark.aspect);
            let raced: Vec<Mark> = match is_old {
                true => shard.of(*tweet).iter().filter(is_raced).copied().collect(),
                false => Vec::new(),
            };
            shard.marks.insert(at, mark);
            raced.iter().for_each(|earlier| shard.retire(earlier));
        }
    }

    fn remark(&self, mark: &Mark) -> Remark<'_> {
        Remark {
            tweet: TweetKey(mark.tweet),
            event: EventId(bytemuck::cast(mark.event)),
            annotator: &self.annotators.values[mark.annotator as usize],
            aspect: &self.aspects.values[mark.aspect as usize],
            value: self.values.values.get(mark.value as usize).map(String::as_str),
            basis: &self.bases.values[mark.basis as usize],
        }
    }

    /// Withdrawn remarks too.
    pub(super) fn standing(&self, tweet: TweetKey) -> impl Iterator<Item = Remark<'_>> + Clone {
        self.shards[shard_of(tweet)].of(tweet).iter().map(|mark| self.remark(mark))
    }

    pub(super) fn all_standing(&self) -> impl Iterator<Item = Remark<'_>> {
        self.shards.iter().flat_map(|shard| &shard.marks).map(|mark| self.remark(mark))
    }

    /// Whether a remark from another ledger stands in this one, has been replaced, or is unknown.
    pub(super) fn stands(&self, remark: &Remark) -> Option<bool> {
        let mark = Mark::new(remark.tweet, remark.event, *self.aspects.places.get(remark.aspect)?);
        let shard = &self.shards[shard_of(remark.tweet)];
        shard.find(&mark).ok().map(|_| true).or(shard.has_retired(&mark).then_some(false))
    }

    pub fn about(&self, tweet: TweetKey) -> impl Iterator<Item = Remark<'_>> + Clone {
        self.standing(tweet).filter(|remark| remark.value.is_some())
    }

    /// Whether someone has ever said anything of this aspect of a tweet.
    pub fn has_touched(&self, annotator: &str, tweet: TweetKey, aspect: &Aspect) -> bool {
        self.standing(tweet).any(|remark| remark.annotator == annotator && remark.aspect == aspect)
    }

    pub fn annotators(&self) -> BTreeSet<&str> {
        self.annotators.values.iter().map(String::as_str).collect()
    }

    pub fn queues(&self) -> BTreeSet<&str> {
        self.bases.values.iter().filter_map(|basis| basis.queue.as_deref()).collect()
    }
}
