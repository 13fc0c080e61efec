//! Reads what journal version 3 and store version 2 hold. They knew no questions: an answer named
//! only its dataset, and replaced the annotator's last answer on that tweet in any dataset.

use anyhow::{Result, bail, ensure};
use bytemuck::{Pod, Zeroable};
use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::annotator::Annotator;
use super::event::{Action, AnnotationKind, Change, Event, EventId, Provenance, Seen};
use super::ledger::{Key, Ledger, Mark, NOTHING};
use super::store::{self, checksum};
use crate::corpus::{TextSpan, TweetKey, unescaped};
use crate::text::{FixTarget, GAP};

/// An answer's place among the version 3 events that replaced one another across questions.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Chain {
    /// The last event of the chain, in short. It is never zero.
    last: u64,
    /// 1 if the event's `previous` was an answer to another question.
    crosses: u32,
    /// In that case, what the annotator had last said to this one.
    previous: u32,
}

impl Chain {
    pub fn exists(&self) -> bool {
        self.last != 0
    }
}

fn short(event: EventId) -> u64 {
    (event.0 ^ (event.0 >> 64)) as u64 | 1
}

impl Mark {
    fn ends_its_chain(&self) -> bool {
        !self.chain.exists() || self.chain.last == short(self.key.event())
    }
}

impl Ledger {
    /// Lets a version 3 answer replace only the earlier answers to its own question. Those to other
    /// questions stay, and are passed along the chain to whichever event replaces this one.
    pub(super) fn follow_chain(&mut self, mark: &mut Mark, action: Action, replaces: &[EventId]) {
        mark.chain = Chain { last: short(mark.key.event()), crosses: 0, previous: NOTHING };
        if replaces.is_empty() {
            return;
        }
        let shard = self.shard_mut(mark.key.tweet);
        let mut earlier = Vec::new();
        let places = shard.marks_like(&mark.key);
        for other in &mut shard.marks[places] {
            if !replaces.iter().any(|&event| short(event) == other.chain.last) {
                continue;
            }
            if other.key.question == mark.key.question {
                earlier.push(*other);
                continue;
            }
            if action == Action::Label && other.ends_its_chain() && other.value != NOTHING {
                mark.chain.crosses = 1;
            }
            other.chain.last = mark.chain.last;
        }
        for other in &earlier {
            shard.retire(other.key);
        }
        let Some(earlier) = earlier.first() else { return };
        mark.chain.previous = earlier.value;
        if action == Action::Undo && earlier.chain.crosses == 1 {
            mark.value = earlier.chain.previous;
            mark.provenance = self.provenances.place(&Provenance::default());
        } else if action == Action::Label {
            let blind = self.provenances.values[earlier.provenance as usize]
                .blind_answer(self.value(earlier.value))
                .map(String::from);
            let provenance = Provenance {
                blind_label: blind,
                ..self.provenances.values[mark.provenance as usize].clone()
            };
            mark.provenance = self.provenances.place(&provenance);
        }
    }

    /// What undoing a change should bring back, where its own `previous` belongs to another question.
    pub(super) fn true_previous(&self, tweet: TweetKey, event: EventId) -> Option<Option<&str>> {
        let mut marks = self.marks_about(tweet).iter();
        let mark = marks.find(|mark| mark.key.event() == event && mark.chain.crosses == 1)?;
        Some(self.value(mark.chain.previous))
    }
}

/// A correction's target in a tweet as it now reads. One that was made while the tweet still had
/// entities such as `&amp;` points too far to the right.
pub fn located(target: &FixTarget, text: &str) -> FixTarget {
    let gap = format!(" {GAP} ");
    let span = TextSpan { ranges: target.ranges.clone(), label: String::new() };
    if target.ranges.is_empty() || span.pieces(text).join(&gap) == target.words {
        return target.clone();
    }
    let words = unescaped(&target.words);
    let mut ranges = Vec::new();
    let mut limit = usize::MAX;
    for (piece, [old_start, _]) in words.rsplit(&gap).zip(target.ranges.iter().rev()) {
        let length = piece.chars().count();
        let starts = text.rmatch_indices(piece).map(|(at, _)| text[..at].chars().count());
        let mut fitting = starts.filter(|start| start <= old_start && start + length <= limit);
        let Some(start) = fitting.next() else { return target.clone() };
        ranges.insert(0, [start, start + length]);
        limit = start;
    }
    FixTarget { kind: target.kind, words: words.into(), ranges }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MarkV2 {
    tweet: u64,
    event: [u64; 2],
    kind: u32,
    annotator: u32,
    value: u32,
    provenance: u32,
    unused: u64,
}

/// A version 2 store. It is read only for the edits that its journals may have lost.
#[derive(Default)]
pub(super) struct StoreV2 {
    marks: Vec<MarkV2>,
    /// Hashes of the changes that had been replaced.
    retired: HashSet<u64>,
    kinds: Vec<AnnotationKind>,
    annotators: Vec<String>,
    values: Vec<String>,
    provenances: Vec<Provenance>,
}

impl StoreV2 {
    pub fn load(db: &sled::Db) -> Result<Self> {
        type Head = (std::collections::BTreeMap<String, (u64, u64)>, u64);
        let (mut all, mut expected, mut sum) = (Self::default(), 0, 0u64);
        for entry in db.iter() {
            let (key, value) = entry?;
            if key == store::HEAD {
                expected = store::FORMAT.decode::<Head>(&value)?.1;
                continue;
            }
            sum = sum.wrapping_add(checksum(&value));
            match key.first() {
                Some(b'm') => all.marks.extend(bytemuck::pod_collect_to_vec::<_, MarkV2>(&value)),
                Some(b'r') => all.retired.extend(bytemuck::pod_collect_to_vec::<_, u64>(&value)),
                Some(b'a') => all.kinds.push(serde_json::from_slice(&value)?),
                Some(b'n') => all.annotators.push(serde_json::from_slice(&value)?),
                Some(b'v') => all.values.push(serde_json::from_slice(&value)?),
                Some(b'b') => all.provenances.push(serde_json::from_slice(&value)?),
                _ => bail!("this store is damaged"),
            }
        }
        ensure!(sum == expected, "this store is damaged");
        Ok(all)
    }

    /// Version 3 events that say again whatever `ledger` lacks.
    pub fn missing_from(&self, ledger: &Ledger) -> Vec<Event> {
        self.marks.iter().filter_map(|mark| self.recover(mark, ledger)).collect()
    }

    fn recover(&self, old: &MarkV2, ledger: &Ledger) -> Option<Event> {
        let kind = &self.kinds[old.kind as usize];
        let annotator =
            Annotator { name: self.annotators[old.annotator as usize].clone(), id: None };
        let key = Key {
            tweet: old.tweet,
            kind: ledger.kinds.find(kind).unwrap_or(NOTHING),
            annotator: ledger.annotators.find(&annotator).unwrap_or(NOTHING),
            question: 0,
            event: old.event,
        };
        let shard = ledger.shard(old.tweet);
        let marks = &shard.marks[shard.marks_like(&key)];
        let was_replaced = |mark: &&Mark| {
            let fields = [old.tweet, mark.key.event[0], mark.key.event[1], old.kind.into()];
            mark.ends_its_chain() && self.retired.contains(&xxh3_64(bytemuck::bytes_of(&fields)))
        };
        let stale: Vec<&Mark> = marks.iter().filter(was_replaced).collect();
        let same = marks.iter().find(|mark| mark.key.event == old.event);
        let is_retired = shard.retired_like(&key).iter().any(|other| other.event == old.event);
        if (same.is_some() || is_retired) && stale.is_empty() {
            return None;
        }
        let question = same.or(stale.first().copied()).map(|mark| mark.key.question as usize);
        let dataset = question.map(|at| ledger.questions.values[at].clone()).unwrap_or_default();
        let change = Change {
            value: self.values.get(old.value as usize).cloned(),
            replaces: stale.iter().map(|mark| mark.key.event()).collect(),
            provenance: self.provenances[old.provenance as usize].clone(),
            recovers: Some(key.event()),
            ..Change::new(TweetKey(old.tweet), kind.clone(), "")
        };
        Event::new(&annotator, Action::Label, (dataset, Seen::default()), vec![change])
    }
}
