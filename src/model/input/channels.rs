//! The kinds of input that a model may have for each word, and how they are put together.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::encoder::Encoder;
use super::wne::WneEmbeddings;
use crate::embedding::{
    Embeddings, Entry, Method, Recipe, Table, Vectors, Vocabulary, WordVectors,
};
use crate::model::Preset;
use crate::text::{Depth, Feature, Pipeline};

/// One part of the vector that a model is given for each token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    /// The user's own vectors, or else skip-gram.
    Word2vec,
    Skipgram,
    Sswe,
    Ssmwe,
    /// The vector of the AdaGram sense that the context chooses.
    Sdwe,
    /// The paper's nine hand-crafted features.
    Hc,
    /// Our six: VADER's and Hu and Liu's scores, all-caps and hashtag.
    Extra,
    /// word2vec for the hypernyms and the hyponyms of the chosen WordNet sense.
    Wne,
}

impl Channel {
    pub fn takes_users_vectors(self) -> bool {
        matches!(self, Self::Word2vec | Self::Wne)
    }

    /// The name of a channel that has one vector for each word.
    pub fn vectors_name(self) -> Option<&'static str> {
        ["word2vec", "skip-gram", "SSWE", "SSMWE"].get(self as usize).copied()
    }

    fn method(self, has_users_vectors: bool) -> Option<Method> {
        match self {
            Self::Word2vec | Self::Wne => (!has_users_vectors).then_some(Method::Skipgram),
            Self::Skipgram => Some(Method::Skipgram),
            Self::Sswe => Some(Method::Sswe),
            Self::Ssmwe => Some(Method::Ssmwe),
            Self::Sdwe => Some(Method::Adagram),
            Self::Hc | Self::Extra => None,
        }
    }
}

/// What must be learned for some channels. The first recipe's vocabulary is the model's.
pub fn recipes(channels: &[Channel], has_users_vectors: bool) -> Vec<Recipe> {
    let is_needed = |method: &Method| {
        channels.iter().any(|channel| channel.method(has_users_vectors) == Some(*method))
    };
    // Only SSMWE brings expressions in, so that a model without it reads word by word.
    let recipe = |method: Method| Recipe {
        method,
        has_expressions: Recipe::from(method).has_expressions && channels.contains(&Channel::Ssmwe),
    };
    Method::ALL.into_iter().rev().filter(is_needed).map(recipe).collect()
}

/// How much of the taggers' work some channels need.
pub fn depth(channels: &[Channel]) -> Depth {
    let needs = |channel: &Channel| match channel {
        Channel::Wne => Depth::Senses,
        Channel::Hc => Depth::PolarSenses,
        Channel::Ssmwe => Depth::Expressions,
        _ => Depth::Spellings,
    };
    channels.iter().map(needs).max().unwrap_or(Depth::Spellings)
}

/// All that an encoder is made from.
pub struct EncoderParts {
    pub pipeline: Pipeline,
    /// In the order of [`recipes`].
    pub learned: Vec<(Method, Embeddings)>,
    pub users_vectors: Option<WordVectors>,
    /// The words of the training tweets.
    pub own_words: Vocabulary,
}

impl EncoderParts {
    pub fn combine(self, preset: &Preset) -> Encoder {
        let channels = &preset.channels;
        let Self { mut pipeline, learned, users_vectors, own_words } = self;
        let users_words = users_vectors.as_ref().filter(|_| channels.contains(&Channel::Word2vec));
        let first = learned.first().map(|(_, embeddings)| embeddings);
        // A word with no embedding is worth a place only if training can give it one.
        let is_tuned =
            preset.system.spec().has_distant_phase && preset.supervised.embedding_rate > 0.0;
        let min_own = preset.own_words_min_count * u32::from(is_tuned);
        let vocabulary =
            vocabulary(first.map(|first| &first.vocabulary), &own_words, min_own, users_words);
        if let Some(collocations) = first.map(|first| first.collocations.clone()) {
            pipeline.dictionaries = pipeline.dictionaries.with_collocations(collocations).into();
        }

        let (mut tables, mut senses) = (Vec::new(), None);
        for (method, Embeddings { vocabulary, table, .. }) in learned {
            let keys = Vec::from(vocabulary).into_iter().map(|entry| entry.key);
            match table {
                Table::Words(vectors) => {
                    tables.push((method, WordVectors::new(keys.collect(), vectors)))
                }
                Table::Senses(learned) => senses = Some(Arc::new(learned)),
            }
        }
        let source = |channel: Channel| match channel.method(users_vectors.is_some()) {
            Some(method) => tables.iter().find(|table| table.0 == method).map(|table| &table.1),
            None => users_vectors.as_ref().filter(|_| channel.takes_users_vectors()),
        };
        let for_words = channels.iter().filter(|&&channel| channel != Channel::Wne);
        let sources: Vec<&WordVectors> = for_words.filter_map(|&channel| source(channel)).collect();
        let width: usize = sources.iter().map(|source| source.vectors().width()).sum();
        let mut values = Vec::with_capacity(vocabulary.count() * width);
        for entry in vocabulary.entries() {
            sources.iter().for_each(|source| values.extend(source.of(&entry.key)));
        }
        // With no such channel, each word has a single zero.
        values.resize(vocabulary.count() * width.max(1), 0.0);

        let relatives = source(Channel::Wne).filter(|_| channels.contains(&Channel::Wne));
        let channel_of =
            |feature: usize| if feature < Feature::IN_PAPER { Channel::Hc } else { Channel::Extra };
        let wordnet = &pipeline.pack.lexicon().wordnet;
        Encoder {
            pipeline,
            vocabulary: vocabulary.into(),
            words: Vectors::quantise(&values, width.max(1)),
            senses,
            relatives: relatives.map(|vectors| WneEmbeddings::new(wordnet, vectors).into()),
            features: std::array::from_fn(|feature| {
                i8::from(channels.contains(&channel_of(feature))) * preset.feature_scale
            }),
        }
    }
}

/// The learned vocabulary, whose order AdaGram's senses follow; then the other words that the user's
/// vectors have, and those that the training tweets use often enough.
fn vocabulary(
    learned: Option<&Vocabulary>,
    own: &Vocabulary,
    min_own: u32,
    users: Option<&WordVectors>,
) -> Vocabulary {
    let min_own = if learned.is_none() && users.is_none() { 1 } else { min_own };
    let has_vector = |key: &str| users.is_some_and(|users| users.get(key).is_some());
    let is_wanted = |entry: &&Entry| (1..=entry.count).contains(&min_own) || has_vector(&entry.key);
    let unseen = users
        .iter()
        .flat_map(|users| users.keys())
        .filter(|key| own.number(key).is_none() && !key.contains('_'));
    let unseen = unseen.map(|key| Entry { key: key.clone(), count: 1, is_content: true });
    let others = own.entries().iter().filter(is_wanted).cloned().chain(unseen);
    let mut entries = learned.map(|learned| learned.entries().to_vec()).unwrap_or_default();
    entries.extend(
        others.filter(|entry| learned.is_none_or(|learned| learned.number(&entry.key).is_none())),
    );
    entries.into()
}
