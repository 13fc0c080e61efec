//! From a tweet to the columns of its sentence matrix, and from a column to its input vector.

use std::sync::Arc;

use anyhow::Result;
use candle_core::{Device, Tensor};
use rayon::prelude::*;

use super::convolution::Column;
use crate::base::adam::LearningTable;
use crate::base::kernel::LANES;
use crate::embedding::{Embeddings, Senses, Vectors, Vocabulary};
use crate::text::{FEATURE_COUNT, Pipeline, Reading, TextSettings, Unit};

/// An input is a word in one of its senses. Inputs are numbered as AdaGram numbers its senses,
/// followed by the words too rare to have any. Its vector is SSMWE, then SDWE, then room for features.
#[derive(Clone)]
pub struct Encoder {
    pub pipeline: Pipeline,
    pub vocabulary: Arc<Vocabulary>,
    pub ssmwe: Vectors,
    pub senses: Arc<Senses>,
}

impl Encoder {
    pub fn new(settings: TextSettings, embeddings: Embeddings) -> Self {
        Self {
            pipeline: Pipeline { settings, collocations: embeddings.collocations },
            vocabulary: embeddings.vocabulary.into(),
            ssmwe: embeddings.ssmwe,
            senses: embeddings.senses.into(),
        }
    }

    /// Whether the parts agree, as they may not in a file from elsewhere.
    pub fn is_whole(&self) -> bool {
        self.ssmwe.is_whole()
            && self.senses.is_whole()
            && self.ssmwe.rows() == self.vocabulary.count()
            && self.senses.word_count() <= self.vocabulary.count()
    }

    pub fn width(&self) -> usize {
        (self.ssmwe.width() + self.senses.prototypes().width()).next_multiple_of(LANES)
            + FEATURE_COUNT
    }

    pub fn input_count(&self) -> usize {
        self.senses.prototypes().rows() + self.vocabulary.count() - self.senses.word_count()
    }

    pub fn units<'r>(&self, reading: &'r Reading) -> Vec<Unit<'r>> {
        self.pipeline.units(reading, |key| self.vocabulary.number(key))
    }

    pub fn columns(&self, units: &[Unit]) -> Vec<Column> {
        let words: Vec<u32> = units.iter().filter_map(|unit| unit.word).collect();
        let mut places = 0..;
        let column = |unit: &Unit| {
            let input =
                unit.word.and_then(|word| Some((word, places.next()?))).map(|(word, place)| {
                    let past_senses = || {
                        self.senses.prototypes().rows() + word as usize - self.senses.word_count()
                    };
                    self.senses.choose(&words, place).unwrap_or_else(past_senses) as u32
                });
            Column { input, features: unit.features }
        };
        units.iter().map(column).collect()
    }

    pub fn encode(&self, texts: &[&str]) -> Vec<Vec<Column>> {
        let encode = |text: &&str| self.columns(&self.units(&self.pipeline.read(text)));
        texts.par_iter().with_min_len(32).map(encode).collect()
    }

    pub fn sense_of(&self, input: u32) -> Option<usize> {
        Some(input as usize).filter(|&sense| sense < self.senses.prototypes().rows())
    }

    pub fn word_of(&self, input: u32) -> usize {
        match self.sense_of(input) {
            Some(sense) => self.senses.word_of(sense) as usize,
            None => input as usize - self.senses.prototypes().rows() + self.senses.word_count(),
        }
    }

    /// A row for each input, with SSMWE taken from `tuned` while that is being learned.
    pub fn vectors(&self, inputs: &[u32], tuned: Option<&LearningTable>) -> Vec<f32> {
        let mut rows = Vec::with_capacity((inputs.len() + FEATURE_COUNT) * self.width());
        for &input in inputs {
            let end = rows.len() + self.width();
            match tuned {
                Some(table) => rows.extend_from_slice(table.row(self.word_of(input))),
                None => rows.extend(self.ssmwe.row(self.word_of(input))),
            }
            if let Some(sense) = self.sense_of(input) {
                rows.extend(self.senses.prototypes().direction(sense));
            }
            rows.resize(end, 0.0);
        }
        rows
    }

    /// The inputs' vectors and then a one-hot row for each feature, as the network takes them.
    pub fn tensor(
        &self,
        inputs: &[u32],
        tuned: Option<&LearningTable>,
        device: &Device,
    ) -> Result<Tensor> {
        let width = self.width();
        let mut rows = self.vectors(inputs, tuned);
        for hot in width - FEATURE_COUNT..width {
            rows.extend((0..width).map(|column| f32::from(column == hot)));
        }
        Ok(Tensor::from_vec(rows, (inputs.len() + FEATURE_COUNT, width), device)?)
    }
}
