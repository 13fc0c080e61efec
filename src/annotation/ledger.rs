//! What each annotator now says of each tweet. It depends on which events have been taken in, and
//! not on their order or on how often. A copy costs next to nothing, however many there are.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;

use super::aliases::Aliases;
use super::annotator::{Annotator, shown_names};
use super::event::{AnnotationKind, Event, EventId, Provenance};
use super::upgrade;
use crate::corpus::TweetKey;

pub const SHARDS: usize = 1024;
/// The place of no value.
pub(super) const NOTHING: u32 = u32::MAX;

/// Which change this is. Its small fields are places in the ledger's tables.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Key {
    pub tweet: u64,
    pub kind: u32,
    pub annotator: u32,
    pub question: u64,
    pub event: [u64; 2],
}

/// A change that nothing has replaced.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Mark {
    pub key: Key,
    pub value: u32,
    pub provenance: u32,
    /// All zeros, unless the change is an answer from a version 3 journal.
    pub chain: upgrade::Chain,
}

/// The changes to the tweets whose keys end alike. Both lists are in order of [`Key`].
#[derive(Clone, Default)]
pub(super) struct Shard {
    pub marks: Vec<Mark>,
    /// The changes that have been replaced, whether or not they have arrived.
    pub retired: Vec<Key>,
}

/// Values that are kept once, and named by their place.
#[derive(Clone, Default)]
pub(super) struct Table<T> {
    pub values: Vec<T>,
    places: HashMap<T, u32>,
}

impl<T: Clone + Eq + Hash> Table<T> {
    pub fn find<V: Eq + Hash + ?Sized>(&self, value: &V) -> Option<u32>
    where
        T: std::borrow::Borrow<V>,
    {
        self.places.get(value).copied()
    }

    /// The value is added if it is new.
    pub fn place<V: Eq + Hash + ToOwned<Owned = T> + ?Sized>(self: &mut Arc<Self>, value: &V) -> u32
    where
        T: std::borrow::Borrow<V>,
    {
        self.find(value).unwrap_or_else(|| {
            let Self { values, places } = Arc::make_mut(self);
            values.push(value.to_owned());
            *places.entry(value.to_owned()).or_insert(values.len() as u32 - 1)
        })
    }
}

/// Everyone's current annotations.
#[derive(Clone)]
pub struct Ledger {
    pub(super) shards: Vec<Arc<Shard>>,
    pub(super) kinds: Arc<Table<AnnotationKind>>,
    pub(super) annotators: Arc<Table<Annotator>>,
    pub(super) questions: Arc<Table<String>>,
    pub(super) values: Arc<Table<String>>,
    pub(super) provenances: Arc<Table<Provenance>>,
    /// What each annotator is called. [`Self::name_annotators`] brings it up to date.
    names: Arc<Vec<String>>,
    /// The place of the annotator who has the ledger open.
    own: Option<u32>,
}

/// What one annotator now says of one aspect of a tweet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Annotation<'l> {
    pub tweet: TweetKey,
    pub event: EventId,
    pub annotator: &'l str,
    /// Whether it is by the annotator who has the ledger open.
    pub is_own: bool,
    pub kind: &'l AnnotationKind,
    /// Empty unless the aspect is an answer.
    pub question: &'l str,
    /// Whether the question is known only from the name of the dataset that it was answered in.
    pub is_upgraded: bool,
    /// None where they have withdrawn it.
    pub value: Option<&'l str>,
    pub provenance: &'l Provenance,
}

impl Default for Ledger {
    fn default() -> Self {
        Self {
            shards: vec![Arc::default(); SHARDS],
            kinds: Arc::default(),
            annotators: Arc::default(),
            questions: Arc::default(),
            values: Arc::default(),
            provenances: Arc::default(),
            names: Arc::default(),
            own: None,
        }
    }
}

impl Key {
    pub fn event(&self) -> EventId {
        EventId(bytemuck::cast(self.event))
    }

    fn with_event(self, event: EventId) -> Self {
        Self { event: bytemuck::cast(event.0), ..self }
    }

    /// What one annotator's changes to one aspect of a tweet have in common.
    fn group(&self) -> (u64, u32, u32) {
        (self.tweet, self.kind, self.annotator)
    }
}

impl Shard {
    fn marks_about(&self, tweet: TweetKey) -> &[Mark] {
        let rest = &self.marks[self.marks.partition_point(|mark| mark.key.tweet < tweet.0)..];
        &rest[..rest.partition_point(|mark| mark.key.tweet == tweet.0)]
    }

    /// The places of the marks with a key's tweet, aspect and annotator, under any question.
    pub fn marks_like(&self, key: &Key) -> Range<usize> {
        let start = self.marks.partition_point(|mark| mark.key.group() < key.group());
        start..self.marks.partition_point(|mark| mark.key.group() <= key.group())
    }

    /// The replaced changes with a key's tweet, aspect and annotator, under any question.
    pub fn retired_like(&self, key: &Key) -> &[Key] {
        let start = self.retired.partition_point(|other| other.group() < key.group());
        &self.retired[start..self.retired.partition_point(|other| other.group() <= key.group())]
    }

    fn find(&self, key: &Key) -> Result<usize, usize> {
        self.marks.binary_search_by_key(key, |mark| mark.key)
    }

    pub fn retire(&mut self, key: Key) {
        if let Ok(at) = self.find(&key) {
            self.marks.remove(at);
        }
        if let Err(at) = self.retired.binary_search(&key) {
            self.retired.insert(at, key);
        }
    }

    fn add(&mut self, mark: Mark) {
        if let Err(at) = self.find(&mark.key)
            && self.retired.binary_search(&mark.key).is_err()
        {
            self.marks.insert(at, mark);
        }
    }
}

impl Ledger {
    pub(super) fn shard(&self, tweet: u64) -> &Shard {
        &self.shards[(tweet % SHARDS as u64) as usize]
    }

    pub(super) fn shard_mut(&mut self, tweet: u64) -> &mut Shard {
        Arc::make_mut(&mut self.shards[(tweet % SHARDS as u64) as usize])
    }

    pub(super) fn take_in(&mut self, event: &Event, aliases: &Aliases) {
        let annotator = self.annotators.place(&event.annotator);
        for change in event.changes() {
            for tweet in aliases.keys_of(change.tweet) {
                let question = aliases.question_of(event, change, tweet);
                let key = Key {
                    tweet: tweet.0,
                    kind: self.kinds.place(&change.kind),
                    annotator,
                    question: self.questions.place(question).into(),
                    event: bytemuck::cast(change.recovers.unwrap_or(event.id).0),
                };
                let mut mark = Mark {
                    key,
                    value: change.value.as_deref().map_or(NOTHING, |own| self.values.place(own)),
                    provenance: self.place_provenance(&change.provenance),
                    chain: upgrade::Chain::zeroed(),
                };
                if change.kind.is_answer() && change.question.is_none() {
                    self.follow_chain(&mut mark, event.action, &change.replaces);
                }
                let shard = self.shard_mut(tweet.0);
                for &replaced in &change.replaces {
                    shard.retire(key.with_event(replaced));
                }
                shard.add(mark);
            }
        }
    }

    /// A ruling's events are sorted, since it may have weighed thousands and is searched for each.
    fn place_provenance(&mut self, provenance: &Provenance) -> u32 {
        if provenance.weighed.is_sorted() {
            return self.provenances.place(provenance);
        }
        let mut sorted = provenance.clone();
        sorted.weighed.sort_unstable();
        self.provenances.place(&sorted)
    }

    /// Call this after taking events in.
    pub(super) fn name_annotators(&mut self, own: Option<&Annotator>) {
        self.own = own.and_then(|own| self.annotators.find(own));
        let all = &self.annotators.values;
        if self.names.len() < all.len() {
            let names = shown_names(all.iter());
            self.names = Arc::new(all.iter().map(|annotator| names[annotator].clone()).collect());
        }
    }

    pub fn name_of<'l>(&'l self, annotator: &'l Annotator) -> &'l str {
        self.annotators.find(annotator).map_or(&annotator.name, |at| &self.names[at as usize])
    }

    pub(super) fn value(&self, place: u32) -> Option<&str> {
        self.values.values.get(place as usize).map(String::as_str)
    }

    fn annotation(&self, mark: &Mark) -> Annotation<'_> {
        Annotation {
            tweet: TweetKey(mark.key.tweet),
            event: mark.key.event(),
            annotator: &self.names[mark.key.annotator as usize],
            is_own: Some(mark.key.annotator) == self.own,
            kind: &self.kinds.values[mark.key.kind as usize],
            question: &self.questions.values[mark.key.question as usize],
            is_upgraded: mark.chain.exists(),
            value: self.value(mark.value),
            provenance: &self.provenances.values[mark.provenance as usize],
        }
    }

    pub(super) fn marks_about(&self, tweet: TweetKey) -> &[Mark] {
        self.shard(tweet.0).marks_about(tweet)
    }

    /// Every remark about a tweet under any question, even those that have been withdrawn.
    pub(super) fn standing(&self, tweet: TweetKey) -> impl Iterator<Item = Annotation<'_>> + Clone {
        self.marks_about(tweet).iter().map(|mark| self.annotation(mark))
    }

    /// Every remark about every tweet, even those that have been withdrawn.
    pub fn all_standing(&self) -> impl Iterator<Item = Annotation<'_>> {
        self.shards.iter().flat_map(|shard| &shard.marks).map(|mark| self.annotation(mark))
    }

    /// What is now said of a tweet, under any question.
    pub fn about(&self, tweet: TweetKey) -> impl Iterator<Item = Annotation<'_>> + Clone {
        self.standing(tweet).filter(|annotation| annotation.value.is_some())
    }

    pub fn annotators(&self) -> BTreeSet<&str> {
        self.names.iter().map(String::as_str).collect()
    }

    /// Whether anyone has ever answered a question.
    pub fn has_question(&self, question: &str) -> bool {
        self.questions.find(question).is_some()
    }

    pub fn queues(&self) -> BTreeSet<&str> {
        self.provenances
            .values
            .iter()
            .filter_map(|provenance| provenance.queue.as_deref())
            .collect()
    }
}
