//! Which row of a file of predictions each tweet has.

use std::hash::Hash;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::corpus::{Dataset, Fingerprint};

/// Which row of a file belongs to each tweet of a dataset.
pub struct Pairing {
    /// For each tweet, its row of the file.
    pub rows: Vec<Option<usize>>,
    /// For each row of the file, whether a tweet has it.
    pub is_used: Vec<bool>,
}

impl Pairing {
    pub fn empty(tweets: usize, rows: usize) -> Self {
        Self { rows: vec![None; tweets], is_used: vec![false; rows] }
    }

    pub fn in_order(count: usize) -> Self {
        Self { rows: (0..count).map(Some).collect(), is_used: vec![true; count] }
    }

    /// Pairs those of the unpaired tweets and rows that have the same key. Tweets that share a key
    /// take its rows in order. If there are too few rows, they get none, unless they are one text.
    pub fn join<K: Hash + Eq>(
        mut self,
        data: &Dataset,
        tweet_key: impl Fn(usize) -> K,
        row_key: impl Fn(usize) -> K,
    ) -> Self {
        #[derive(Default)]
        struct Group {
            tweets: SmallVec<[usize; 2]>,
            rows: SmallVec<[usize; 2]>,
        }
        let mut groups: HashMap<K, Group> = HashMap::default();
        groups.reserve(self.is_used.iter().filter(|is_used| !**is_used).count());
        for row in (0..self.is_used.len()).filter(|&row| !self.is_used[row]) {
            groups.entry(row_key(row)).or_default().rows.push(row);
        }
        for tweet in data.rows().filter(|&tweet| self.rows[tweet].is_none()) {
            if let Some(group) = groups.get_mut(&tweet_key(tweet)) {
                group.tweets.push(tweet);
            }
        }
        for Group { tweets, rows } in groups.into_values() {
            let is_copy = |&tweet: &usize| {
                Fingerprint::of(data.text(tweet)) == Fingerprint::of(data.text(tweets[0]))
            };
            if rows.len() < tweets.len() && !tweets.iter().all(is_copy) {
                continue;
            }
            for (place, &tweet) in tweets.iter().enumerate() {
                let row = *rows.get(place).unwrap_or(&rows[0]);
                self.rows[tweet] = Some(row);
                self.is_used[row] = true;
            }
        }
        self
    }

    /// Each tweet that has a row, with that row.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.rows.iter().enumerate().filter_map(|(tweet, row)| Some((tweet, (*row)?)))
    }

    pub fn count(&self) -> usize {
        self.pairs().count()
    }

    pub fn has_every_tweet(&self) -> bool {
        self.rows.iter().all(Option::is_some)
    }

    pub fn has_every_row(&self) -> bool {
        !self.is_used.contains(&false)
    }

    pub fn is_complete(&self) -> bool {
        self.has_every_tweet() && self.has_every_row()
    }

    /// Whether it has over half of the tweets, or over half of the rows.
    pub fn has_most(&self) -> bool {
        2 * self.count() > self.rows.len().min(self.is_used.len())
    }

    pub fn is_in_order(&self) -> bool {
        self.pairs().all(|(tweet, row)| tweet == row)
    }
}
