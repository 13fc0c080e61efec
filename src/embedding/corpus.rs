//! Tweets as word numbers, ready for the embedding methods.

use anyhow::Result;
use compact_str::CompactString;
use foldhash::HashMap;
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::vocabulary::{Entry, Vocabulary};
use crate::base::Random;
use crate::base::progress::Progress;
use crate::text::{Depth, Doc, Mwe, Pipeline};

const TWEETS_PER_TASK: usize = 2048;

/// This is a tweet to learn embeddings from.
#[derive(Clone, Copy)]
pub struct Tweet<'a> {
    pub text: &'a str,
    /// 1 for positive, -1 for negative, and 0 where the tweet teaches context alone.
    pub polarity: i8,
}

/// A corpus holds all the tweets as one run of word numbers.
#[derive(Default)]
pub struct Corpus {
    pub words: Vec<u32>,
    ends: Vec<usize>,
    polarities: Vec<i8>,
}

#[derive(Default)]
struct Tally {
    count: u32,
    is_mwe: bool,
    is_content: bool,
}

type Tallies = HashMap<CompactString, Tally>;

impl Corpus {
    /// Advances `progress` by one for each tweet. `found` has each tweet's expressions.
    pub fn number(
        tweets: &[Tweet],
        mut found: Vec<Box<[Mwe]>>,
        pipeline: &Pipeline,
        vocabulary: &Vocabulary,
        progress: &Progress,
    ) -> Result<Self> {
        let (mut corpus, speller) = (Self::default(), pipeline.no_deeper_than(Depth::Spellings));
        let numbers = |(tweet, mwes): (&Tweet, &mut Box<[Mwe]>)| -> Vec<u32> {
            let mut doc = speller.read(tweet.text);
            doc.mwes = std::mem::take(mwes).into();
            let units = pipeline.units(&doc, |key| vocabulary.number(key));
            units.iter().filter_map(|unit| unit.word).collect()
        };
        let size = 16 * TWEETS_PER_TASK;
        for (chunk, found) in tweets.chunks(size).zip(found.chunks_mut(size)) {
            let all: Vec<Vec<u32>> = chunk.par_iter().zip(found).map(numbers).collect();
            chunk.iter().zip(all).for_each(|(tweet, words)| corpus.push(&words, tweet.polarity));
            progress.advance(chunk.len())?;
        }
        Ok(corpus)
    }

    pub fn push(&mut self, words: &[u32], polarity: i8) {
        self.words.extend(words);
        self.ends.push(self.words.len());
        self.polarities.push(polarity);
    }

    pub fn tweet_count(&self) -> usize {
        self.ends.len()
    }

    /// Each tweet's words and polarity, in a new order: Sentiment140 is sorted by label.
    pub fn shuffled<'c>(
        &'c self,
        random: &mut Random,
    ) -> impl Iterator<Item = (&'c [u32], i8)> + use<'c> {
        let mut order: Vec<usize> = (0..self.ends.len()).collect();
        order.shuffle(random);
        order.into_iter().map(|tweet| {
            let start = tweet.checked_sub(1).map_or(0, |before| self.ends[before]);
            (&self.words[start..self.ends[tweet]], self.polarities[tweet])
        })
    }
}

fn read<'t>(tweets: &[Tweet<'t>], pipeline: &Pipeline) -> impl Iterator<Item = Doc<'t>> {
    tweets.chunks(Pipeline::TEXTS_PER_TASK).flat_map(|task| {
        pipeline.read_all(&task.iter().map(|tweet| tweet.text).collect::<Vec<_>>())
    })
}

/// A subsampler skips common words at random, as word2vec does.
pub struct Subsampler {
    keep_chances: Vec<f32>,
}

impl Subsampler {
    /// Words beyond the end of `counts` are always skipped.
    pub fn new(corpus: &Corpus, counts: &[u32], threshold: f32) -> Self {
        let prob = |&count: &u32| (threshold * corpus.words.len() as f32 / count as f32).sqrt();
        Self { keep_chances: counts.iter().map(prob).collect() }
    }

    pub fn thin(&self, words: &[u32], kept: &mut Vec<usize>, random: &mut Random) {
        let is_kept = |&word: &usize| {
            self.keep_chances.get(word).is_some_and(|&prob| random.random::<f32>() < prob)
        };
        kept.clear();
        kept.extend(words.iter().map(|&word| word as usize).filter(is_kept));
    }
}

/// The words, and any expressions, that come at least so often; and each tweet's expressions.
/// Advances by one for each tweet.
pub fn choose_vocabulary(
    tweets: &[Tweet],
    pipeline: &Pipeline,
    (least_for_words, least_for_expressions): (u32, Option<u32>),
    progress: &Progress,
) -> Result<(Vocabulary, Vec<Box<[Mwe]>>)> {
    let mut found = vec![Box::default(); tweets.len()];
    let tally_chunk = |mut tallies: Tallies, (chunk, found): (&[Tweet], &mut [Box<[Mwe]>])| {
        let mut add = |key: &str, is_mwe: bool, is_content: bool| match tallies.get_mut(key) {
            Some(tally) => tally.count += 1,
            None => drop(tallies.insert(key.into(), Tally { count: 1, is_mwe, is_content })),
        };
        for (mut doc, mwes) in read(chunk, pipeline).zip(found) {
            // Words count inside expressions too, since a rare expression falls back on them.
            *mwes = std::mem::take(&mut doc.mwes).into();
            mwes.iter().for_each(|mwe| add(&mwe.lemma, true, true));
            for unit in pipeline.units(&doc, |_| Some(0)) {
                add(unit.key, false, unit.is_content);
            }
        }
        progress.advance(chunk.len()).map(|()| tallies)
    };
    let merge = |mut all: Tallies, more: Tallies| {
        for (key, tally) in more {
            all.entry(key).and_modify(|sum| sum.count += tally.count).or_insert(tally);
        }
        Ok(all)
    };
    let chunks = tweets.par_chunks(TWEETS_PER_TASK).zip(found.par_chunks_mut(TWEETS_PER_TASK));
    let tallies =
        chunks.try_fold(HashMap::default, tally_chunk).try_reduce(HashMap::default, merge)?;
    let is_common = |tally: &Tally| {
        let least = if tally.is_mwe { least_for_expressions } else { Some(least_for_words) };
        least.is_some_and(|least| tally.count >= least)
    };
    let mut entries: Vec<Entry> = tallies
        .into_iter()
        .filter(|(_, tally)| is_common(tally))
        .map(|(key, tally)| Entry {
            key: key.into(),
            count: tally.count,
            is_content: tally.is_content,
        })
        .collect();
    entries.sort_unstable_by(|a, b| b.count.cmp(&a.count).then_with(|| a.key.cmp(&b.key)));
    Ok((entries.into(), found))
}
