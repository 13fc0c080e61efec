//! Pairs and triples of words that a corpus uses together far more than chance would, by normalised
//! pointwise mutual information.

use anyhow::Result;
use compact_str::CompactString;
use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::doc::Doc;
use super::pipeline::Pipeline;
use super::tokens::TokenKind;
use crate::base::progress::Progress;
use crate::lexicon::WordList;

/// These settings say how common and how strongly associated a collocation must be.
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
    form: CompactString,
    count: u32,
    is_stop_word: bool,
}

/// Some texts as one stream of word numbers. The stand-in at [`BREAK`] has a count of 0.
struct WordStream {
    types: Vec<WordType>,
    numbers: HashMap<CompactString, u32>,
    stream: Vec<u32>,
}

impl WordStream {
    fn new() -> Self {
        let types = vec![WordType { form: "".into(), count: 0, is_stop_word: true }];
        Self { types, numbers: HashMap::default(), stream: Vec::new() }
    }

    /// Counts a word so many more times, and gives its number.
    fn count(&mut self, form: &str, times: u32, is_stop_word: impl Fn() -> bool) -> u32 {
        let number = self.numbers.get(form).copied().unwrap_or_else(|| {
            let is_stop_word = is_stop_word();
            self.numbers.insert(form.into(), self.types.len() as u32);
            self.types.push(WordType { form: form.into(), count: 0, is_stop_word });
            self.types.len() as u32 - 1
        });
        self.types[number as usize].count += times;
        number
    }

    fn add(&mut self, doc: &Doc) {
        for (place, token) in doc.tokens.iter().enumerate() {
            if token.kind != TokenKind::Word {
                self.stream.push(BREAK);
                continue;
            }
            for form in doc.normalized(place).split(' ') {
                let number = self.count(form, 1, || doc.lexicon.words.is_stop_word(form));
                self.stream.push(number);
            }
        }
        self.stream.push(BREAK);
    }

    fn followed_by(mut self, later: Self) -> Self {
        if self.stream.is_empty() {
            return later;
        }
        let words = later.types[1..]
            .iter()
            .map(|word| self.count(&word.form, word.count, || word.is_stop_word));
        let own: Vec<u32> = [BREAK].into_iter().chain(words).collect();
        self.stream.extend(later.stream.iter().map(|&word| own[word as usize]));
        self
    }
}

/// The phrases, each with `_` between its words. Advances `progress` by one for each text.
pub fn find_collocations(
    texts: &[&str],
    pipeline: &Pipeline,
    settings: &CollocationSettings,
    progress: &Progress,
) -> Result<WordList> {
    let add_task = |mut words_so_far: WordStream, task: &[&str]| {
        for text in task {
            words_so_far.add(&pipeline.read(text));
        }
        progress.advance(task.len()).map(|()| words_so_far)
    };
    let WordStream { types, stream, .. } = texts
        .par_chunks(Pipeline::TEXTS_PER_TASK)
        .try_fold(WordStream::new, add_task)
        .try_reduce(WordStream::new, |earlier, later| Ok(earlier.followed_by(later)))?;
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
