//! Writes back the edits that a store still has and its journals have lost to damage.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::event::{Action, Change, Event, Seen};
use super::ledger::{Key, Ledger, Mark, NOTHING, Shard};
use super::store::Contents;
use crate::corpus::TweetKey;

impl Contents {
    /// Events that say again whatever the journals, read into `fresh`, no longer say.
    pub fn missing_from(&self, fresh: &Ledger) -> Vec<Event> {
        match self {
            Self::Current(stored, _) => missing_from(stored, fresh),
            Self::Version2(stored) => stored.missing_from(fresh),
        }
    }
}

/// One event for each annotator. Each change keeps the id that it had, so it is the same edit to
/// whoever has the original, and the rulings that weighed it still hold.
pub fn missing_from(stored: &Ledger, fresh: &Ledger) -> Vec<Event> {
    let mut lost: BTreeMap<u32, Vec<Change>> = BTreeMap::new();
    for shard in &stored.shards {
        for mark in &shard.marks {
            if let Some(change) = recover(stored, shard, mark, fresh) {
                lost.entry(mark.key.annotator).or_default().push(change);
            }
        }
    }
    let event = |(annotator, changes): (u32, Vec<Change>)| {
        let annotator = &stored.annotators.values[annotator as usize];
        Event::new(annotator, Action::Label, (String::new(), Seen::default()), changes)
    };
    lost.into_iter().filter_map(event).collect()
}

/// A mark needs saying again if it is unknown, or if a change that led up to it is.
fn recover(stored: &Ledger, shard: &Shard, mark: &Mark, fresh: &Ledger) -> Option<Change> {
    let kind = &stored.kinds.values[mark.key.kind as usize];
    let annotator = &stored.annotators.values[mark.key.annotator as usize];
    let key = Key {
        kind: fresh.kinds.find(kind).unwrap_or(NOTHING),
        annotator: fresh.annotators.find(annotator).unwrap_or(NOTHING),
        ..mark.key
    };
    // Questions are left out of the comparison, since the aliases may have changed in between.
    let now = fresh.shard(key.tweet);
    let retired: HashSet<[u64; 2]> = now.retired_like(&key).iter().map(|key| key.event).collect();
    let stands = now.marks[now.marks_like(&key)].iter().any(|other| other.key.event == key.event);
    let replaced =
        shard.retired_like(&mark.key).iter().filter(|old| old.question == mark.key.question);
    if (stands || retired.contains(&key.event))
        && replaced.clone().all(|old| retired.contains(&old.event))
    {
        return None;
    }
    let question = &stored.questions.values[mark.key.question as usize];
    Some(Change {
        value: stored.value(mark.value).map(String::from),
        replaces: replaced.map(Key::event).collect(),
        provenance: stored.provenances.values[mark.provenance as usize].clone(),
        recovers: Some(mark.key.event()),
        ..Change::new(TweetKey(key.tweet), kind.clone(), question)
    })
}
