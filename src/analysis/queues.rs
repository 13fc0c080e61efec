//! The orders in which tweets are worth reviewing, and what a random one says of the whole.

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::Predictions;
use super::statistics::Errors;
use crate::annotation::{Ledger, Verdict};
use crate::corpus::Dataset;
use crate::lexicon::LEXICON;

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
        1.0 - predictions.confidence(row) + others.map(|(_, chance)| *chance).fold(0.0, f32::max)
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
    let text = text.to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric());
    let content = words.filter(|word| word.len() > 2 && !LEXICON.words.is_stop_word(word));
    let mut hashes: Vec<u64> = content.map(|word| xxh3_64(word.as_bytes())).collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

/// What the blind labels of the random queue say of the imported ones.
#[derive(Debug, Default, PartialEq)]
pub struct Sample {
    pub errors: Errors,
    /// How many of its tweets were labelled blind in that queue.
    pub blind: usize,
    /// Tweets that the queue has gone past with no label.
    pub passed: usize,
}

/// The sample is the random order, up to its last blind label. Tweets in it that had been labelled in
/// another queue count too, since leaving them out would leave out the suspects.
pub fn sample(data: &Dataset, ledger: &Ledger) -> Sample {
    let mut rows: Vec<usize> = data.rows().filter(|&row| data.gold()[row].is_some()).collect();
    shuffle(&mut rows, data);
    let sampled = |row: usize| {
        ledger.labels_of(data, row).filter_map(|remark| remark.basis.sampled.as_deref())
    };
    rows.truncate(
        rows.iter().rposition(|&row| sampled(row).next().is_some()).map_or(0, |last| last + 1),
    );
    let (mut blind, mut others, mut passed) = (Errors::default(), Errors::default(), 0);
    for row in rows {
        let gold = data.gold()[row].map(|label| data.labels().name(label));
        let (given, against) =
            (sampled(row).count(), sampled(row).filter(|own| Some(*own) != gold).count());
        match ledger.verdict(data, row) {
            Verdict::Settled(label) if given > 0 => blind.count(Some(label) != gold),
            _ if given > 0 => blind.count(2 * against > given),
            Verdict::Settled(label) | Verdict::Agreed(label) => others.count(Some(label) != gold),
            Verdict::Disputed => others.count(false),
            Verdict::Unlabelled => passed += 1,
        }
    }
    // Where the queue has gaps, the others are thinned to match.
    let thinned = |count: usize| {
        (count as f64 * blind.tweets as f64 / (blind.tweets + passed).max(1) as f64).round()
            as usize
    };
    let errors = Errors {
        wrong: blind.wrong + thinned(others.wrong),
        tweets: blind.tweets + thinned(others.tweets),
    };
    Sample { errors, blind: blind.tweets, passed }
}
