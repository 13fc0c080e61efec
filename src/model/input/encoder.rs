//! From a tweet to the columns of its sentence matrix, and from a column to its vector.

use std::sync::{Arc, LazyLock};

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::token_input::TokenInput;
use super::wne::WneEmbeddings;
use crate::base::math::adam::LearningTable;
use crate::base::math::kernel::{LANES, add_scaled};
use crate::embedding::{Entry, Senses, Vectors, Vocabulary};
use crate::lexicon::WordNet;
use crate::model::Package;
use crate::model::store::parts::Parts;
use crate::text::{Depth, Doc, FEATURE_COUNT, Fixes, LanguagePack, Pipeline, Unit};

/// The part of a model that holds users' corrections to how it reads.
pub const FIXES: &str = "fixes";

/// This is the stored form of a pipeline's depth. postcard stores a variant as its number, and every
/// released model has number 1.
#[derive(Serialize, Deserialize)]
enum StoredDepth {
    Unused,
    Taggers(Depth),
}

/// A column's vector is its word's, its sense's, its synset's relatives', and its features.
///
/// It is the sum of its inputs' vectors and its features. Inputs are numbered as AdaGram numbers its
/// senses; then come the words that have none, and then WordNet's synsets.
#[derive(Clone)]
pub struct Encoder {
    pub pipeline: Pipeline,
    pub vocabulary: Arc<Vocabulary>,
    /// Every channel that has one vector for a word, side by side. Training may tune it.
    pub words: Vectors,
    pub senses: Option<Arc<Senses>>,
    pub relatives: Option<Arc<WneEmbeddings>>,
    /// What each feature is multiplied by; 0 turns it off.
    pub features: [i8; FEATURE_COUNT],
}

impl Encoder {
    /// The starter's, which analyses tweets for any model that has none.
    pub fn built_in() -> &'static Self {
        static ENCODER: LazyLock<Encoder> = LazyLock::new(|| {
            let open = || Encoder::load(&Package::starter()?.parts, "");
            open().expect("the built-in model is valid")
        });
        &ENCODER
    }

    /// Encoders stored with different `tag`s share all but their words' vectors.
    pub fn store(&self, parts: &mut Parts, tag: &str) -> Result<()> {
        let Pipeline { settings, dictionaries, depth, .. } = &self.pipeline;
        parts.put("pipeline", &(settings, dictionaries, self.features))?;
        parts.put("manner", &StoredDepth::Taggers(*depth))?;
        if !self.pipeline.dictionaries.fixes.is_empty() {
            parts.put(FIXES, &self.pipeline.dictionaries.fixes)?;
        }
        parts.put("vocabulary", &self.vocabulary)?;
        parts.put("senses", &self.senses)?;
        parts.put("relatives", &self.relatives)?;
        parts.put(&format!("words{tag}"), &self.words)
    }

    /// The encoder reads with the built-in language pack, whichever it was trained with.
    pub fn load(parts: &Parts, tag: &str) -> Result<Self> {
        let (settings, dictionaries, features) = parts.get("pipeline")?;
        let StoredDepth::Taggers(depth) = parts.get("manner")? else {
            bail!("its manner part is damaged")
        };
        let encoder = Self {
            pipeline: Pipeline { pack: LanguagePack::built_in(), settings, dictionaries, depth },
            vocabulary: parts.get("vocabulary")?,
            words: parts.get(&format!("words{tag}"))?,
            senses: parts.get("senses")?,
            relatives: parts.get("relatives")?,
            features,
        };
        let words = encoder.vocabulary.count();
        ensure!(
            encoder.words.is_whole()
                && encoder.words.rows() == words
                && encoder
                    .senses
                    .iter()
                    .all(|senses| senses.is_whole() && senses.word_count() <= words)
                && encoder.relatives.iter().all(|relatives| relatives.is_whole()),
            "its embeddings do not fit together"
        );
        Ok(match parts.optional(FIXES)? {
            Some(fixes) => encoder.with_fixes(fixes),
            None => encoder,
        })
    }

    /// An added expression that has no vector starts with the mean of its words'.
    pub fn with_fixes(mut self, fixes: Fixes) -> Self {
        for lemma in fixes.expressions() {
            if self.vocabulary.number(lemma).is_none() {
                let words = lemma.split('_').filter_map(|word| self.vocabulary.number(word));
                self.words.push_mean_of(&words.map(|word| word as usize).collect::<Vec<_>>());
                let entry = Entry { key: lemma.into(), count: 1, is_content: true };
                Arc::make_mut(&mut self.vocabulary).push(entry);
            }
        }
        Arc::make_mut(&mut self.pipeline.dictionaries).fixes = fixes;
        self
    }

    pub fn relatives_start(&self) -> usize {
        self.words.width() + self.senses.as_ref().map_or(0, |senses| senses.prototypes().width())
    }

    pub fn width(&self) -> usize {
        let relatives = self.relatives.as_ref().map_or(0, |relatives| relatives.width());
        (self.relatives_start() + relatives).next_multiple_of(LANES) + FEATURE_COUNT
    }

    fn wordnet(&self) -> &WordNet {
        &self.pipeline.pack.lexicon().wordnet
    }

    fn sense_count(&self) -> usize {
        self.senses.as_ref().map_or(0, |senses| senses.prototypes().rows())
    }

    /// How many more inputs than words there are.
    fn further_senses(&self) -> usize {
        self.sense_count() - self.senses.as_ref().map_or(0, |senses| senses.word_count())
    }

    fn first_synset(&self) -> usize {
        self.vocabulary.count() + self.further_senses()
    }

    pub fn input_count(&self) -> usize {
        self.first_synset() + self.relatives.as_ref().map_or(0, |_| self.wordnet().synset_count())
    }

    pub fn units<'r>(&self, doc: &'r Doc) -> Vec<Unit<'r>> {
        self.pipeline.units(doc, |key| self.vocabulary.number(key))
    }

    pub fn columns(&self, doc: &Doc, units: &[Unit]) -> Vec<TokenInput> {
        let words: Vec<u32> = units.iter().filter_map(|unit| unit.word).collect();
        let senses = self.senses.as_ref().map(|senses| senses.choose(&words));
        let mut senses = senses.unwrap_or_default().into_iter();
        let column = |unit: &Unit| {
            let word = unit.word.map(|word| {
                senses.next().flatten().unwrap_or(self.further_senses() + word as usize) as u32
            });
            let chosen = self.relatives.as_ref().and_then(|_| doc.sense_at(unit.tokens.first()));
            let synset = chosen.map(|chosen| self.first_synset() as u32 + chosen.sense.synset);
            let features =
                std::array::from_fn(|at| unit.features[at].saturating_mul(self.features[at]));
            TokenInput::new([word, synset], features)
        };
        units.iter().map(column).collect()
    }

    pub fn encode(&self, texts: &[&str]) -> Vec<Vec<TokenInput>> {
        let encode = |texts: &[&str]| -> Vec<Vec<TokenInput>> {
            let readings = self.pipeline.read_all(texts);
            let units: Vec<Vec<Unit>> = readings.iter().map(|doc| self.units(doc)).collect();
            readings.iter().zip(units).map(|(doc, units)| self.columns(doc, &units)).collect()
        };
        texts.par_chunks(Pipeline::TEXTS_PER_TASK).with_max_len(1).flat_map_iter(encode).collect()
    }

    fn sense_of(&self, input: u32) -> Option<(&Senses, usize)> {
        self.senses
            .as_deref()
            .zip(Some(input as usize))
            .filter(|(_, sense)| *sense < self.sense_count())
    }

    /// `None` for a synset.
    pub fn word_of(&self, input: u32) -> Option<usize> {
        match self.sense_of(input) {
            Some((senses, sense)) => Some(senses.word_of(sense) as usize),
            None => Some(input as usize - self.further_senses())
                .filter(|&word| word < self.vocabulary.count()),
        }
    }

    /// A row for each input, with the words' vectors taken from `tuned` while they are being learned.
    pub fn vectors(&self, inputs: &[u32], tuned: Option<&LearningTable>) -> Vec<f32> {
        let width = self.width();
        let mut rows = Vec::with_capacity((inputs.len() + FEATURE_COUNT) * width);
        for &input in inputs {
            let start = rows.len();
            match (self.word_of(input), tuned, &self.relatives) {
                (Some(word), Some(table), _) => rows.extend_from_slice(table.row(word)),
                (Some(word), None, _) => rows.extend(self.words.row(word)),
                (None, _, Some(relatives)) => {
                    rows.resize(start + self.relatives_start(), 0.0);
                    let synset = input - self.first_synset() as u32;
                    rows.extend_from_slice(relatives.of(self.wordnet(), synset));
                }
                (None, _, None) => {}
            }
            if let Some((senses, sense)) = self.sense_of(input) {
                rows.extend(senses.prototypes().direction(sense));
            }
            rows.resize(start + width, 0.0);
        }
        rows
    }

    /// The sentence matrix, with a row for each column.
    pub fn matrix(&self, sentence: &[TokenInput]) -> Vec<f32> {
        let width = self.width();
        let vectors =
            self.vectors(&sentence.iter().flat_map(TokenInput::inputs).collect::<Vec<_>>(), None);
        let mut vectors = vectors.chunks(width);
        let mut matrix = vec![0.0; sentence.len() * width];
        for (row, column) in matrix.chunks_mut(width).zip(sentence) {
            vectors
                .by_ref()
                .take(column.inputs().count())
                .for_each(|vector| add_scaled(row, 1.0, vector));
            column.set_features().for_each(|(at, value)| row[width - FEATURE_COUNT + at] = value);
        }
        matrix
    }

    /// The AdaGram sense that a column has, as its number among its word's from 1.
    pub fn induced_number(&self, column: &TokenInput) -> Option<usize> {
        let (senses, id) = self.sense_of(column.inputs().next()?)?;
        Some(id - senses.of(senses.word_of(id)).start + 1)
    }

    /// The input for a word in its AdaGram sense with this number.
    pub fn induced_input(&self, word: u32, number: usize) -> Option<u32> {
        Some(self.senses.as_ref()?.of(word).nth(number.checked_sub(1)?)? as u32)
    }
}
