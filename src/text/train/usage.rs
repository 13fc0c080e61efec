//! Gathers how tweets use each word.

use anyhow::Result;
use foldhash::HashMap;
use rayon::prelude::*;

use crate::base::math::kernel::{add_scaled, argmax, centre_rows, dot};
use crate::lexicon::WordList;
use crate::text::corrections::Overrides;
use crate::text::dictionaries::Dictionaries;
use crate::text::doc::{DIMENSIONS, WordUsage};
use crate::text::taggers::table::{Table, hash, mix};
use crate::text::taggers::usage::{UNIT, Usage};
use crate::text::taggers::{Depth, Taggers};
use crate::text::tokens::TokenKind;

const CLUSTERS: [usize; 2] = [48, 250];
const MIN_PAIR_COUNT: u32 = 4;
/// A word that makes up this share of the text counts half towards a topic.
const HALF_WEIGHT_SHARE: f32 = 3e-4;

/// These are skip-gram's vectors, with the commonest word first.
pub struct WordVectors {
    pub words: Vec<(String, u32)>,
    /// From a wide window, for topics, and from a narrow one, for grammar.
    pub values: [Vec<f32>; 2],
}

pub fn learn(bootstrap: &Taggers, tweets: &[&str], vectors: &WordVectors) -> Result<Usage> {
    let mut words: HashMap<u64, u32> = HashMap::default();
    let mut pairs: HashMap<[u64; 2], u32> = HashMap::default();
    let mut capitals: HashMap<u64, [u32; 2]> = HashMap::default();
    for tweet in tweets {
        let doc = bootstrap.read(
            tweet,
            &Dictionaries::default(),
            Depth::Spellings,
            &Overrides::default(),
        );
        let has_case = doc.tokens.iter().any(|token| token.spelling.capitalised);
        let mut before = None;
        for (place, token) in doc.tokens.iter().enumerate() {
            if token.kind != TokenKind::Word {
                before = None;
                continue;
            }
            if before.is_some() && has_case && !token.spelling.all_caps {
                let form = hash(&token.spelling.words[0].form);
                capitals.entry(form).or_default()[usize::from(token.spelling.capitalised)] += 1;
            }
            for word in doc.normalized(place).split(' ').map(hash) {
                *words.entry(word).or_default() += 1;
                if let Some(before) = before.replace(word) {
                    *pairs.entry([before, word]).or_default() += 1;
                }
            }
        }
    }
    let [topical, grammatical] = vectors.values.clone().map(directions);
    let clusters = CLUSTERS.map(|count| cluster(&grammatical, count));
    let total: u32 = vectors.words.iter().map(|word| word.1).sum();
    let row = |(place, (word, count)): (usize, &(String, u32))| {
        let [lower, upper] = capitals.get(&hash(word)).copied().unwrap_or_default();
        let share = upper as f32 / (lower + upper) as f32;
        let level = [0.0, 0.1, 0.3, 0.55, 0.8].iter().filter(|&&least| share >= least).count();
        WordUsage {
            vector: std::array::from_fn(|at| {
                (topical[place * DIMENSIONS + at] * UNIT).round() as i8
            }),
            clusters: clusters.each_ref().map(|clusters| clusters[place] + 1),
            capitals: if lower + upper < 2 { 0 } else { level as u8 },
            weight: (255.0 / (1.0 + *count as f32 / total as f32 / HALF_WEIGHT_SHARE)) as u8,
        }
    };
    let rows: Vec<WordUsage> = vectors.words.iter().enumerate().map(row).collect();
    let places =
        vectors.words.iter().enumerate().map(|(place, word)| (word.0.clone(), place as f32));
    Ok(Usage {
        places: WordList::new(places.collect())?,
        rows: bytemuck::cast_slice(&rows).to_vec().into(),
        pairs: associations(&words, &pairs),
    })
}

fn associations(words: &HashMap<u64, u32>, pairs: &HashMap<[u64; 2], u32>) -> Table<1> {
    let total = words.values().sum::<u32>() as f32;
    let mut common: Vec<_> = pairs.iter().filter(|(_, count)| **count >= MIN_PAIR_COUNT).collect();
    common.sort_unstable_by_key(|&(pair, count)| (std::cmp::Reverse(count), pair));
    let row = |(&[left, right], &count): (&[u64; 2], &u32)| {
        let [together, a, b] = [count, words[&left], words[&right]].map(|n| n as f32 / total);
        let association = (together / (a * b)).ln() / -together.ln();
        (mix(left, right), [1.0 + (10.0 * association.max(0.0)).ceil()])
    };
    Table::new(&common.into_iter().map(row).collect::<Vec<_>>(), 1.0)
}

pub fn to_unit_length(vector: &mut [f32]) {
    let length = dot(vector, vector).sqrt().max(1e-9);
    vector.iter_mut().for_each(|value| *value /= length);
}

/// Each vector at length 1, once what they all share is taken out.
fn directions(mut values: Vec<f32>) -> Vec<f32> {
    values.chunks_mut(DIMENSIONS).for_each(to_unit_length);
    let rows = values.len() / DIMENSIONS;
    centre_rows(&mut values, rows);
    values.chunks_mut(DIMENSIONS).for_each(to_unit_length);
    values
}

/// Spherical k-means, from seeds spread over the commoner words.
fn cluster(vectors: &[f32], count: usize) -> Vec<u8> {
    let rows: Vec<&[f32]> = vectors.chunks(DIMENSIONS).collect();
    let seed = |at: usize| rows[at * at * rows.len() / (4 * count * count) + at].to_vec();
    let (mut centres, mut members): (Vec<Vec<f32>>, Vec<u8>) =
        ((0..count).map(seed).collect(), Vec::new());
    for _ in 0..12 {
        let nearest =
            |row: &&[f32]| argmax(&centres.iter().map(|c| dot(c, row)).collect::<Vec<_>>()) as u8;
        members = rows.par_iter().map(nearest).collect();
        centres.iter_mut().for_each(|centre| centre.fill(0.0));
        for (place, (row, &member)) in rows.iter().zip(&members).enumerate() {
            add_scaled(&mut centres[usize::from(member)], (place as f32 + 50.0).powf(-0.5), row);
        }
        centres.iter_mut().for_each(|centre| to_unit_length(centre));
    }
    members
}
