//! Made-up tweets on which a model is held to its old answers while it learns new ones.
//! They let it keep what it knows without the data that it learned from.

use anyhow::Result;
use rand::RngExt;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::seq::IndexedRandom;

use super::context::FineTuneData;
use crate::base::Random;
use crate::embedding::Vocabulary;

/// So many tweets: up to half of them familiar, and the rest made up.
pub fn tweets(
    count: usize,
    fine_tune_data: &FineTuneData,
    vocabulary: &Vocabulary,
    random: &mut Random,
) -> Result<Vec<String>> {
    let mut tweets: Vec<String> =
        fine_tune_data.familiar.sample(random, count / 2).map(|&text| text.into()).collect();
    let new = fine_tune_data.corrections.iter().chain(fine_tune_data.examples).take(count);
    let real: Vec<&str> = new.map(|example| example.text).collect();
    tweets.extend(invent(count - tweets.len(), vocabulary, &real, random)?);
    Ok(tweets)
}

/// Each tweet is words drawn by frequency, with short runs of the `real` texts among them.
fn invent(
    count: usize,
    vocabulary: &Vocabulary,
    real: &[&str],
    random: &mut Random,
) -> Result<Vec<String>> {
    let entries = vocabulary.entries();
    let by_frequency =
        WeightedIndex::new(entries.iter().map(|entry| f64::from(entry.count.max(1)).powf(0.8)))?;
    let real: Vec<Vec<&str>> = real.iter().map(|text| text.split_whitespace().collect()).collect();
    let tweet = |_| {
        let length = random.random_range(6..26);
        let mut words: Vec<String> = Vec::new();
        while words.len() < length {
            if let Some(source) =
                real.choose(random).filter(|source| !source.is_empty() && random.random_bool(0.2))
            {
                let run = source[random.random_range(0..source.len())..]
                    .iter()
                    .take(random.random_range(1..4));
                words.extend(run.map(|&word| word.into()));
            } else {
                words.push(spell(
                    &entries[by_frequency.sample(random)].key,
                    random.random_bool(0.2),
                ));
            }
        }
        words.join(" ")
    };
    Ok((0..count).map(tweet).collect())
}

/// Text that the pipeline reads as `key`.
fn spell(key: &str, capitalised: bool) -> String {
    let mut word = match key {
        "<user>" => "@someone".into(),
        "<link>" => "http://example.com".into(),
        "<number>" => "12".into(),
        _ => key.replace('_', " "),
    };
    if let Some(initial) = word.get_mut(..1).filter(|_| capitalised) {
        initial.make_ascii_uppercase();
    }
    word
}
