//! Words, pairs of words and runs of characters, weighted by TF-IDF.

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::text::{TokenKind, tokenise};

const BITS: u32 = 21;

/// The buckets of a text's words and pairs, and those of its runs of characters.
fn buckets(text: &str) -> [Vec<u32>; 2] {
    let (mut words, mut runs, mut before) = (Vec::new(), Vec::new(), 1);
    let bucket = |hash: u64| (hash >> (64 - BITS)) as u32;
    for (range, kind) in tokenise(text) {
        let word = match kind {
            TokenKind::Link => " http ".into(),
            TokenKind::Mention => " @ ".into(),
            _ => format!(" {} ", text[range].to_lowercase()),
        };
        let hash = xxh3_64_with_seed(word.as_bytes(), 0);
        words.extend([hash, xxh3_64_with_seed(word.as_bytes(), before)].map(bucket));
        before = hash;
        for length in 3..=5 {
            runs.extend(
                word.as_bytes().windows(length).map(|run| bucket(xxh3_64_with_seed(run, 2))),
            );
        }
    }
    [words, runs].map(|mut all| {
        all.sort_unstable();
        all.dedup();
        all
    })
}

/// Each text's features, and how many there are: the commonest of those in two texts or more.
pub fn weighted(texts: &[&str], most: usize) -> (Vec<Vec<(u32, f32)>>, usize) {
    let all: Vec<[Vec<u32>; 2]> = texts.par_iter().map(|text| buckets(text)).collect();
    let mut counts = vec![0u32; 1 << BITS];
    all.iter().flatten().flatten().for_each(|&bucket| counts[bucket as usize] += 1);
    let mut kept: Vec<u32> = (0..1 << BITS).filter(|&bucket| counts[bucket as usize] > 1).collect();
    kept.sort_by_key(|&bucket| std::cmp::Reverse(counts[bucket as usize]));
    kept.truncate(most);
    let mut features = vec![(0, 0.0); 1 << BITS];
    for (&bucket, number) in kept.iter().zip(0..) {
        let rarity = 1.0 + ((1 + texts.len()) as f32 / (1 + counts[bucket as usize]) as f32).ln();
        features[bucket as usize] = (number, rarity);
    }
    let weigh = |buckets: Vec<u32>| {
        let mut own: Vec<(u32, f32)> = buckets
            .iter()
            .map(|&bucket| features[bucket as usize])
            .filter(|own| own.1 > 0.0)
            .collect();
        let length = own.iter().map(|(_, value)| value * value).sum::<f32>().sqrt();
        own.iter_mut().for_each(|(_, value)| *value /= length);
        own
    };
    (all.into_par_iter().map(|kinds| kinds.map(weigh).concat()).collect(), kept.len())
}
