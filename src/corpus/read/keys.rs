//! How each row of a file comes by its key, and keeps it in a newer copy of the file.

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::reader::Record;
use super::source::Source;
use crate::corpus::TweetKey;
use crate::corpus::dataset::Dataset;

/// Gives each row its key.
#[derive(Default)]
pub struct Keys(HashMap<u64, u32>);

impl Keys {
    /// Or why the row is skipped.
    pub fn next(&mut self, record: &Record) -> Result<TweetKey, &'static str> {
        Self::pair(record).map(|pair| self.number(pair))
    }

    /// A hash of its id and its text.
    pub fn pair(record: &Record) -> Result<u64, &'static str> {
        if record.id.is_empty() && record.label.is_none() && record.text.trim().is_empty() {
            return Err("with nothing in it");
        }
        if record.is_unavailable() {
            return Err("marked Not Available");
        }
        Ok(xxh3_64_with_seed(record.text.as_bytes(), xxh3_64_with_seed(record.id.as_bytes(), 0)))
    }

    fn number(&mut self, pair: u64) -> TweetKey {
        Self::key(pair, *self.0.entry(pair).and_modify(|n| *n += 1).or_default())
    }

    fn key(pair: u64, repeat: u32) -> TweetKey {
        TweetKey(xxh3_64_with_seed(&pair.to_le_bytes(), repeat.into()))
    }

    /// The keys of many rows at once. Sorting finds the few repeats faster than a table of all would.
    pub fn of_all(mut pairs: Vec<u64>) -> Vec<u64> {
        let (mut sorted, mut keys) = (pairs.clone(), Self::default());
        sorted.par_sort_unstable();
        let repeated: HashSet<u64> =
            sorted.array_windows().filter(|[a, b]| a == b).map(|[a, _]| *a).collect();
        for pair in &mut pairs {
            *pair =
                if repeated.contains(pair) { keys.number(*pair) } else { Self::key(*pair, 0) }.0;
        }
        pairs
    }
}

impl Dataset {
    /// Gives each row the key that it had in an `old` copy of the file, where its own would differ:
    /// because its id or its entities are written otherwise, or because rows that differ only in
    /// their topic have changed places.
    pub fn inherit_keys(&mut self, old: &Self) {
        let has_topics = self.column("topic").is_some() && old.column("topic").is_some();
        let topic = |data: &Self, row: usize| match data.column("topic") {
            Some(topics) if has_topics => xxh3_64_with_seed(topics.get(row).as_bytes(), 0),
            _ => 0,
        };
        // The surest likeness comes first: the key, then the id and the text, and then the text alone.
        let likeness = |round: usize, data: &Self, row: usize| {
            let text = || xxh3_64_with_seed(data.text(row).as_bytes(), topic(data, row));
            match round {
                0 => data.keys[row] ^ topic(data, row),
                1 => xxh3_64_with_seed(data.id(row).as_bytes(), text()),
                _ => text(),
            }
        };
        let mut keys = self.keys.clone();
        let (mut old_rows, mut new_rows) =
            (Vec::from_iter(old.rows()), Vec::from_iter(self.rows()));
        for round in 0..3 {
            // Where most ids have stayed, a new id is a new tweet, whatever its text.
            if round == 2 && 2 * new_rows.len() < keys.len() {
                break;
            }
            let mut waiting: HashMap<u64, SmallVec<[usize; 1]>> = HashMap::default();
            for &row in old_rows.iter().rev() {
                waiting.entry(likeness(round, old, row)).or_default().push(row);
            }
            new_rows.retain(|&row| {
                let same = waiting.get_mut(&likeness(round, self, row)).and_then(SmallVec::pop);
                same.inspect(|&same| keys[row] = old.keys[same]).is_none()
            });
            old_rows = waiting.into_values().flatten().collect();
            old_rows.sort_unstable();
        }
        // A new row must not have the key of an old one with another topic.
        let mut taken: HashSet<u64> = old.keys.iter().copied().collect();
        for row in new_rows {
            while !taken.insert(keys[row]) {
                keys[row] = xxh3_64_with_seed(&topic(self, row).to_le_bytes(), keys[row]);
            }
        }
        self.keys = keys;
    }

    /// A row's key depends on whether its entities were decoded and how its id was read, which releases
    /// differ in. For each such row of `sources`, this gives the key that it lacks here and the one that it has.
    pub fn other_keys(&self, sources: &[Source]) -> Result<Vec<(TweetKey, TweetKey)>> {
        let own: HashSet<u64> = self.keys.iter().copied().collect();
        let (mut current, mut earlier, mut pairs) = (Keys::default(), Keys::default(), Vec::new());
        for source in sources {
            for record in source.stream()? {
                let mut record = record?;
                if record.written_text.is_none() && record.written_id.is_none() {
                    continue;
                }
                let Ok(now) = current.next(&record) else { continue };
                record.text = record.written_text.take().unwrap_or(record.text);
                record.id = record.written_id.take().unwrap_or(record.id);
                let Ok(then) = earlier.next(&record) else { continue };
                let both_ways = [(then, now), (now, then)].into_iter();
                pairs.extend(
                    both_ways
                        .filter(|(other, key)| own.contains(&key.0) && !own.contains(&other.0)),
                );
            }
        }
        Ok(pairs)
    }
}
