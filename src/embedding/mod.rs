//! Word and expression vectors, the methods that learn them from tweets, and their files.

mod adagram;
mod corpus;
#[cfg(feature = "app")]
mod files;
#[cfg(test)]
mod gradient_check;
mod huffman;
mod senses;
mod sigmoid;
mod skipgram;
mod ssmwe;
mod vectors;
mod vocabulary;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strum::{EnumCount, VariantArray};

pub use adagram::AdaGramSettings;
pub use corpus::{Tweet, choose_vocabulary};
#[cfg(feature = "app")]
pub use files::{VectorFile, VectorFormat, write_vectors};
pub use senses::Senses;
pub use skipgram::SkipGramSettings;
pub use ssmwe::SsmweSettings;
pub use vectors::{Vectors, WordVectors};
pub use vocabulary::{Entry, Neighbour, Vocabulary};

use crate::base::progress::Progress;
use crate::lexicon::WordList;
use crate::text::{CollocationSettings, Depth, Pipeline, find_collocations};
use corpus::Corpus;

/// These are the settings of every method of learning embeddings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EmbeddingSettings {
    /// Separate from the classifier's seed, so that many classifiers can share one set.
    pub seed: u64,
    /// Rarer words get no embedding.
    pub min_count: u32,
    /// Rarer expressions are read word by word.
    pub mwe_min_count: u32,
    pub collocations: CollocationSettings,
    pub skipgram: SkipGramSettings,
    /// For SSWE too, which differs only in having no expressions.
    pub ssmwe: SsmweSettings,
    pub adagram: AdaGramSettings,
}

/// The ways in which embeddings can be learned.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    EnumCount,
    VariantArray,
)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// word2vec: words that share contexts lie together
    #[cfg_attr(feature = "app", value(alias = "word2vec", alias = "skip-gram"))]
    #[strum(to_string = "skip-gram")]
    Skipgram,
    /// Tang's sentiment-specific word embeddings
    #[strum(to_string = "SSWE")]
    Sswe,
    /// SSWE with a vector for each multi-word expression
    #[strum(to_string = "SSMWE")]
    Ssmwe,
    /// a vector for each sense of a word
    #[cfg_attr(feature = "app", value(alias = "sdwe"))]
    #[strum(to_string = "AdaGram")]
    Adagram,
}

impl Method {
    pub const ALL: [Self; Self::COUNT] = *Self::VARIANTS.first_chunk().unwrap();

    pub fn name(self) -> &'static str {
        match self {
            Self::Skipgram => "skipgram",
            Self::Sswe => "sswe",
            Self::Ssmwe => "ssmwe",
            Self::Adagram => "adagram",
        }
    }
}

/// A recipe is a method, and whether its vocabulary has expressions in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Recipe {
    pub method: Method,
    pub has_expressions: bool,
}

impl From<Method> for Recipe {
    fn from(method: Method) -> Self {
        Self { method, has_expressions: matches!(method, Method::Ssmwe | Method::Adagram) }
    }
}

impl EmbeddingSettings {
    /// The settings that a recipe's result depends on.
    pub fn of(&self, recipe: Recipe) -> Value {
        let own = match recipe.method {
            Method::Skipgram => json!(self.skipgram),
            Method::Sswe | Method::Ssmwe => json!(self.ssmwe),
            Method::Adagram => json!(self.adagram),
        };
        let expressions =
            recipe.has_expressions.then_some((self.mwe_min_count, &self.collocations));
        json!([recipe.method, self.seed, self.min_count, expressions, own])
    }

    fn epochs(&self, method: Method) -> usize {
        match method {
            Method::Skipgram => self.skipgram.epochs,
            Method::Sswe | Method::Ssmwe => self.ssmwe.epochs,
            Method::Adagram => self.adagram.epochs,
        }
    }
}

/// A table has one vector for each word, or one for each of its senses.
#[derive(Serialize, Deserialize)]
pub enum Table {
    Words(Vectors),
    Senses(Senses),
}

/// Embeddings are what one method learned: a vocabulary and its vectors.
#[derive(Serialize, Deserialize)]
pub struct Embeddings {
    pub collocations: WordList,
    pub vocabulary: Vocabulary,
    pub table: Table,
}

impl Embeddings {
    /// The number of stages that [`Self::learn`] reports.
    pub const STAGES: usize = 2;

    /// Learns by several `methods` at once, over one vocabulary.
    pub fn learn(
        methods: &[Method],
        has_expressions: bool,
        tweets: &[Tweet],
        pipeline: &Pipeline,
        settings: &EmbeddingSettings,
        progress: &Progress,
    ) -> Result<Vec<Self>> {
        let mut pipeline = pipeline.no_deeper_than(Depth::Spellings);
        if has_expressions {
            progress.begin("Finding words and expressions", 3 * tweets.len());
            let texts: Vec<&str> = tweets.iter().map(|tweet| tweet.text).collect();
            let collocations =
                find_collocations(&texts, &pipeline, &settings.collocations, progress)?;
            pipeline.dictionaries = pipeline.dictionaries.with_collocations(collocations).into();
            pipeline.depth = Depth::Expressions;
        } else {
            progress.begin("Finding words", 2 * tweets.len());
        }
        let least = (settings.min_count, has_expressions.then_some(settings.mwe_min_count));
        let (vocabulary, found) = choose_vocabulary(tweets, &pipeline, least, progress)?;
        ensure!(
            vocabulary.count() > 1,
            "there is too little text to learn embeddings from; import more tweets"
        );
        let corpus = Corpus::number(tweets, found, &pipeline, &vocabulary, progress)?;

        let names: Vec<String> = methods.iter().map(Method::to_string).collect();
        let epochs: usize = methods.iter().map(|&method| settings.epochs(method)).sum();
        let stage = format!("Learning {} embeddings", names.join(" and "));
        progress.begin(stage, corpus.tweet_count() * epochs);
        let learn = |method: Method| {
            let EmbeddingSettings { skipgram, ssmwe, adagram, seed, .. } = settings;
            let table = match method {
                Method::Skipgram => {
                    Table::Words(skipgram::learn(&corpus, &vocabulary, skipgram, *seed, progress)?)
                }
                Method::Sswe | Method::Ssmwe => {
                    Table::Words(ssmwe::learn(&corpus, &vocabulary, ssmwe, *seed, progress)?)
                }
                Method::Adagram => {
                    Table::Senses(adagram::learn(&corpus, &vocabulary, adagram, *seed, progress)?)
                }
            };
            let collocations = pipeline.dictionaries.collocations.clone();
            Ok(Self { collocations, vocabulary: vocabulary.clone(), table })
        };
        // Each method has a generator to itself, which keeps it repeatable.
        rayon::scope(|_| methods.par_iter().with_max_len(1).map(|&method| learn(method)).collect())
    }

    pub fn vectors(&self) -> &Vectors {
        match &self.table {
            Table::Words(vectors) => vectors,
            Table::Senses(senses) => senses.prototypes(),
        }
    }

    /// For AdaGram, those of the word's first sense.
    pub fn neighbours(&self, key: &str, count: usize) -> Vec<Neighbour> {
        self.vocabulary.neighbours(key, count, |own, other| match &self.table {
            Table::Words(vectors) => vectors.cosine(own, other),
            Table::Senses(senses) => {
                senses.of(own as u32).next().map_or(-1.0, |first| senses.nearness(first, other))
            }
        })
    }

    /// The name of each vector. A word's senses are `word#1`, `word#2`…
    pub fn names(&self) -> Vec<String> {
        let keys = self.vocabulary.entries().iter().map(|entry| &entry.key);
        let Table::Senses(senses) = &self.table else { return keys.cloned().collect() };
        let named = keys.zip(0..).flat_map(|(key, word)| {
            (1..=senses.of(word).len()).map(move |sense| format!("{key}#{sense}"))
        });
        named.collect()
    }
}
