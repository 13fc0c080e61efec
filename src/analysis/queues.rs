//! The orders in which tweets are worth reviewing.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use strum::{EnumCount, IntoStaticStr, VariantArray};
use xxhash_rust::xxh3::xxh3_64;

use super::Predictions;
use crate::corpus::Dataset;
use crate::text::LanguagePack;

/// So many of the least certain tweets are spread out; nobody gets further before the next ranking.
const SPREAD_OUT: usize = 600;

/// The same for everyone, so that a team's samples overlap.
pub fn shuffle(rows: &mut [usize], data: &Dataset) {
    rows.par_sort_by_cached_key(|&row| xxh3_64(&data.key(row).0.to_le_bytes()));
}

/// Smallest margin first, but a tweet waits for as long as it is like one that comes before it, and
/// the predicted labels take turns, so that a rare one is learned too.
pub fn sort_by_uncertainty(rows: &mut [usize], data: &Dataset, predictions: &Predictions) {
    let doubt = |row: usize| {
        let own = usize::from(predictions.labels()[row]);
        let others = predictions.probabilities(row).iter().enumerate().filter(|(at, _)| *at != own);
        1.0 - predictions.confidence(row) + others.map(|(_, prob)| *prob).fold(0.0, f32::max)
    };
    shuffle(rows, data);
    rows.par_sort_by_cached_key(|&row| std::cmp::Reverse((doubt(row) * 1e6) as u32));
    let mut waiting: Vec<(usize, f32, Vec<u64>)> = rows
        .iter()
        .take(SPREAD_OUT)
        .map(|&row| (row, doubt(row), content_words(data.text(row))))
        .collect();
    let mut turns = vec![0usize; data.labels().count()];
    for place in rows.iter_mut().take(SPREAD_OUT) {
        let turns_of = |at: usize| turns[usize::from(predictions.labels()[waiting[at].0])];
        let best = (0..waiting.len()).rev().max_by(|&a, &b| {
            turns_of(b).cmp(&turns_of(a)).then(waiting[a].1.total_cmp(&waiting[b].1))
        });
        let (row, _, words) = waiting.remove(best.unwrap_or(0));
        turns[usize::from(predictions.labels()[row])] += 1;
        *place = row;
        for (other, worth, own) in &mut waiting {
            let shared = own.iter().filter(|word| words.binary_search(word).is_ok()).count();
            let likeness = shared as f32 / (own.len() + words.len() - shared).max(1) as f32;
            if shared > 0 {
                *worth = worth.min(doubt(*other) * (1.0 - likeness));
            }
        }
    }
}

fn content_words(text: &str) -> Vec<u64> {
    let lexicon = LanguagePack::built_in().lexicon();
    let text = text.to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric());
    let content = words.filter(|word| word.len() > 2 && !lexicon.words.is_stop_word(word));
    let mut hashes: Vec<u64> = content.map(|word| xxh3_64(word.as_bytes())).collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

/// The ways to choose and order tweets for review.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    clap::ValueEnum,
    EnumCount,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Queue {
    /// The tweets that you were given
    #[value(skip)]
    Assigned,
    /// Labels that are likely to be wrong, worst first
    Doubtful,
    /// Varied tweets that the model is least sure of
    Uncertain,
    /// Annotators disagree: settle them side by side
    Disputed,
    /// A random sample. Blind, it estimates the label-error rate
    #[default]
    Random,
    /// Those that the filter lists, in their order
    Query,
}

impl Queue {
    pub const ALL: [Self; Self::COUNT] = *Self::VARIANTS.first_chunk().unwrap();

    pub fn name(self) -> &'static str {
        self.into()
    }
}
