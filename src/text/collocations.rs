//! Pairs and triples of words that a corpus uses together far more than chance would, by normalised
//! pointwise mutual information.

use anyhow::Result;
use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::pipeline::Pipeline;
use super::tokens::TokenKind;
use crate::base::progress::Progress;
use crate::lexicon::{LEXICON, WordList};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CollocationSettings {
    pub min_count: u32,
    /// From 0 (together by chance) to 1 (only ever together).
    pub min_association: f32,
}

/// Stands between words that cannot be in one phrase.
const BREAK: u32 = 0;

struct WordType {
    form: String,
    count: u32,
    is_stop_word: bool,
}

/// The phrases, each with `_` between its words. Advances `progress` by one for each text.
pub fn find_collocations(
    texts: &[&str],
    pipeline: &Pipeline,
    settings: &CollocationSettings,
    progress: &Progress,
) -> Result<WordList> {
    let (types, stream) = number_words(texts, pipeline, progress)?;
    let count = |word: u32| types[word as usize].count;
    let is_edge = |word: u32| !types[word as usize].is_stop_word;
    let total: u32 = types.iter().map(|word| word.count).sum();

    let pairs = frequent(&stream, settings.min_count, |[a, b]| {
        count(a).min(count(b)) >= settings.min_count
    });
    let triples = frequent(&stream, settings.min_count, |[a, b, c]| {
        is_edge(a) && is_edge(c) && pairs.contains_key(&[a, b]) && pairs.contains_key(&[b, c])
    });
    let holds = |together: u32, left: u32, right: u32| {
        let share = |count: u32| f64::from(count) / f64::from(total);
        let association =
            (share(together) / (share(left) * share(right))).ln() / -share(together).ln();
        association >= f64::from(settings.min_association)
    };
    let phrase = |words: &[u32]| {
        words.iter().map(|&word| types[word as usize].form.as_str()).collect::<Vec<_>>().join("_")
    };
    let mut phrases = Vec::new();
    for (&[a, b], &n) in &pairs {
        if a != b && is_edge(a) && is_edge(b) && holds(n, count(a), count(b)) {
            phrases.push(phrase(&[a, b]));
        }
    }
    for (&[a, b, c], &n) in &triples {
        if a != c && holds(n, pairs[&[a, b]], count(c)) && holds(n, count(a), pairs[&[b, c]]) {
            phrases.push(phrase(&[a, b, c]));
        }
    }
    WordList::of_terms(phrases)
}

/// The corpus as one stream of word numbers. The stand-in at [`BREAK`] has a count of 0.
fn number_words<'t>(
    texts: &'t [&'t str],
    pipeline: &Pipeline,
    progress: &Progress,
) -> Result<(Vec<WordType>, Vec<u32>)> {
    let mut types = vec![WordType { form: String::new(), count: 0, is_stop_word: true }];
    let mut numbers: HashMap<String, u32> = HashMap::default();
    let mut stream = Vec::new();
    let read =
        |texts: &'t [&'t str]| texts.par_iter().map(|text| pipeline.read(text)).collect::<Vec<_>>();
    for reading in texts.chunks(4 * Pipeline::TEXTS_PER_TASK).flat_map(read) {
        for (place, token) in reading.tokens.iter().enumerate() {
            if token.kind != TokenKind::Word {
                stream.push(BREAK);
                continue;
            }
            for form in reading.normalized(place).split(' ') {
                let number = numbers.get(form).copied().unwrap_or_else(|| {
                    let is_stop_word = LEXICON.words.is_stop_word(form);
                    numbers.insert(form.into(), types.len() as u32);
                    types.push(WordType { form: form.into(), count: 0, is_stop_word });
                    types.len() as u32 - 1
                });
                types[number as usize].count += 1;
                stream.push(number);
            }
        }
        stream.push(BREAK);
        progress.advance(1)?;
    }
    Ok((types, stream))
}

/// The counts of those `wanted` n-grams that come at least `min_count` times.
fn frequent<const N: usize>(
    stream: &[u32],
    min_count: u32,
    wanted: impl Fn([u32; N]) -> bool,
) -> HashMap<[u32; N], u32> {
    let mut counts = HashMap::default();
    for &gram in stream.array_windows::<N>().filter(|gram| !gram.contains(&BREAK) && wanted(**gram))
    {
        *counts.entry(gram).or_default() += 1;
    }
    counts.retain(|_, count| *count >= min_count);
    counts
}
