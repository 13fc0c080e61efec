//! Word and expression vectors, and the methods that learn them from tweets.

mod adagram;
mod corpus;
mod huffman;
mod senses;
mod ssmwe;
mod vectors;
mod vocabulary;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

pub use adagram::AdaGramSettings;
pub use corpus::Tweet;
pub use senses::Senses;
pub use ssmwe::SsmweSettings;
pub use vectors::Vectors;
pub use vocabulary::Vocabulary;

use crate::base::progress::Progress;
use crate::text::{CollocationSettings, Collocations, Pipeline, TextSettings};
use corpus::Corpus;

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
    pub ssmwe: SsmweSettings,
    pub adagram: AdaGramSettings,
}

/// All that is learned from distant data, over one vocabulary of words and expressions.
#[derive(Serialize, Deserialize)]
pub struct Embeddings {
    pub collocations: Collocations,
    pub vocabulary: Vocabulary,
    pub ssmwe: Vectors,
    pub senses: Senses,
}

impl Embeddings {
    /// The number of stages that [`Self::learn`] reports.
    pub const STAGES: usize = 2;

    pub fn learn(
        tweets: &[Tweet],
        text: &TextSettings,
        settings: &EmbeddingSettings,
        progress: &Progress,
    ) -> Result<Self> {
        progress.begin("Finding words and expressions", 3 * tweets.len());
        let texts: Vec<&str> = tweets.iter().map(|tweet| tweet.text).collect();
        let collocations = Collocations::learn(&texts, &settings.collocations, progress)?;
        let pipeline = Pipeline { settings: text.clone(), collocations };
        let (vocabulary, corpus) = Corpus::number(tweets, &pipeline, settings, progress)?;
        ensure!(
            vocabulary.count() > 1,
            "there is too little text to learn embeddings from; import more tweets"
        );

        // Each method has a core and a generator to itself, which keeps both repeatable.
        let work = corpus.tweet_count() * (settings.ssmwe.epochs + settings.adagram.epochs);
        progress.begin("Learning SSMWE and AdaGram embeddings", work);
        let (ssmwe, senses) = std::thread::scope(|scope| {
            let senses = scope.spawn(|| {
                adagram::learn(&corpus, &vocabulary, &settings.adagram, settings.seed, progress)
            });
            let ssmwe =
                ssmwe::learn(&corpus, &vocabulary, &settings.ssmwe, settings.seed, progress);
            (ssmwe, senses.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        Ok(Self { collocations: pipeline.collocations, vocabulary, ssmwe: ssmwe?, senses: senses? })
    }
}
