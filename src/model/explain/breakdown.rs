//! A prediction's logits, shared out among the n-grams that fired and among the channels.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::base::math::kernel::add_scaled;
use crate::model::Encoder;
use crate::text::{FEATURE_COUNT, Feature, Unit};

/// Each part is what it adds to each class's logit.
#[derive(Default)]
pub struct LogitBreakdown {
    /// By their first token, and the one after their last.
    pub ngrams: BTreeMap<(usize, usize), Vec<f32>>,
    pub channels: BTreeMap<&'static str, Vec<f32>>,
}

fn add<K: Ord>(parts: &mut BTreeMap<K, Vec<f32>>, key: K, weight: f32, more: &[f32]) {
    add_scaled(parts.entry(key).or_insert_with(|| vec![0.0; more.len()]), weight, more);
}

impl LogitBreakdown {
    pub fn add_ngram(&mut self, units: &[Unit], parts: &[f32]) {
        let ends = units.first().zip(units.iter().map(|unit| unit.tokens.last()).max());
        if let Some((first, last)) = ends {
            add(&mut self.ngrams, (first.tokens.first(), last + 1), 1.0, parts);
        }
    }

    pub fn add_channel(&mut self, name: &'static str, parts: &[f32]) {
        add(&mut self.channels, name, 1.0, parts);
    }

    pub fn add_share(&mut self, weight: f32, other: &Self) {
        other.ngrams.iter().for_each(|(&key, parts)| add(&mut self.ngrams, key, weight, parts));
        other.channels.iter().for_each(|(&key, parts)| add(&mut self.channels, key, weight, parts));
    }
}

impl Encoder {
    /// The stretch of a column's vector that each kind of input fills.
    pub fn channels(&self) -> Vec<(&'static str, Range<usize>)> {
        let (words, features) = (self.words.width(), self.width() - FEATURE_COUNT);
        let (relatives, ours) = (self.relatives_start(), features + Feature::IN_PAPER);
        let (paper_scales, our_scales) = self.features.split_at(Feature::IN_PAPER);
        let all = [
            (words > 1, "word vectors", 0..words),
            (self.senses.is_some(), "sense vectors", words..relatives),
            (self.relatives.is_some(), "WordNet relatives", relatives..features),
            (paper_scales[0] != 0, "hand-crafted", features..ours),
            (our_scales[0] != 0, "extra features", ours..self.width()),
        ];
        all.into_iter()
            .filter(|channel| channel.0)
            .map(|(_, name, stretch)| (name, stretch))
            .collect()
    }
}
