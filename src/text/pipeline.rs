//! Reads a tweet, as deeply as a model or a screen needs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::corrections::Overrides;
use super::dictionaries::Dictionaries;
use super::doc::Doc;
use super::taggers::{Depth, TAGGERS, Taggers};

/// Raise this when a change to the code, the word lists or the taggers alters what a model reads,
/// and keep the old way for the models that have it. Kept embeddings and indexes are keyed by it.
pub const PIPELINE_VERSION: u32 = 2;

/// These settings say which tokens a model leaves out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TextSettings {
    pub drop_mentions_and_links: bool,
    pub drop_hashtags: bool,
    pub drop_stop_words: bool,
    /// Whether a word with no embedding is left out, or stays with its features alone.
    pub drop_unknown_words: bool,
}

impl TextSettings {
    /// The settings that embeddings depend on.
    pub fn word_choice(&self) -> [bool; 3] {
        [self.drop_mentions_and_links, self.drop_hashtags, self.drop_stop_words]
    }
}

/// The way in which a model's tweets are read. There is a variant for each pipeline version.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Manner {
    #[default]
    LookUp,
    Taggers(Depth),
}

/// A pipeline reads tweets for one model, in training, prediction and display alike.
#[derive(Clone, Serialize, Deserialize)]
pub struct Pipeline {
    pub settings: TextSettings,
    pub dictionaries: Arc<Dictionaries>,
    /// Stored apart, since the first models have none.
    #[serde(skip)]
    pub manner: Manner,
}

impl Pipeline {
    pub const TEXTS_PER_TASK: usize = 256;

    pub fn no_deeper_than(&self, most: Depth) -> Self {
        let manner = match self.manner {
            Manner::Taggers(depth) => Manner::Taggers(depth.min(most)),
            older => older,
        };
        Self { manner, ..self.clone() }
    }

    /// As much as the model uses.
    pub fn read<'t>(&self, text: &'t str) -> Doc<'t> {
        self.read_all(&[text]).swap_remove(0)
    }

    /// Quickest for [`Self::TEXTS_PER_TASK`] at a time.
    pub fn read_all<'t>(&self, texts: &[&'t str]) -> Vec<Doc<'t>> {
        match self.manner {
            Manner::LookUp => {
                texts.iter().map(|text| super::first::read(text, &self.dictionaries)).collect()
            }
            Manner::Taggers(depth) => {
                TAGGERS.read_all(texts, &self.dictionaries, depth, &Overrides::default())
            }
        }
    }

    pub fn analyse_all<'t>(&self, texts: &[&'t str]) -> Vec<Doc<'t>> {
        TAGGERS.read_all(texts, &self.dictionaries, Depth::Senses, &Overrides::default())
    }

    /// All that the taggers can say. A model that reads by them finds the same units in it.
    pub fn analyse<'t>(&self, text: &'t str, overrides: &Overrides) -> Doc<'t> {
        TAGGERS.read(text, &self.dictionaries, Depth::Senses, overrides)
    }
}

impl Taggers {
    pub(super) fn read<'t>(
        &self,
        text: &'t str,
        dictionaries: &Dictionaries,
        depth: Depth,
        overrides: &Overrides,
    ) -> Doc<'t> {
        self.read_all(&[text], dictionaries, depth, overrides).swap_remove(0)
    }

    /// Each tagger takes all the texts in turn, so that its weights stay in the processor's cache.
    fn read_all<'t>(
        &self,
        texts: &[&'t str],
        dictionaries: &Dictionaries,
        depth: Depth,
        overrides: &Overrides,
    ) -> Vec<Doc<'t>> {
        let spell = |&text: &&'t str| {
            let tokens = dictionaries.spell(self, text);
            Doc { text, tokens, mwes: Vec::new(), senses: Vec::new() }
        };
        let mut docs: Vec<Doc> = texts.iter().map(spell).collect();
        if depth < Depth::Expressions {
            return docs;
        }
        for doc in &mut docs {
            self.tag(&mut doc.tokens);
        }
        let matches: Vec<_> =
            docs.iter().map(|doc| self.phrases.matches(doc, dictionaries.phrases())).collect();
        let mut overrides = vec![overrides.clone(); texts.len()];
        for ((doc, overrides), matches) in docs.iter_mut().zip(&mut overrides).zip(matches) {
            let lemmas = dictionaries.fixes.apply(doc, overrides);
            doc.mwes = self.find_expressions(doc, matches, &overrides.expressions);
            for (tokens, lemma) in lemmas {
                for mwe in doc.mwes.iter_mut().filter(|mwe| mwe.tokens == tokens) {
                    mwe.lemma = lemma.into();
                }
            }
        }
        if depth >= Depth::PolarSenses {
            for (doc, overrides) in docs.iter_mut().zip(&overrides) {
                doc.senses = self.choose_senses(doc, depth, &overrides.senses);
            }
        }
        docs
    }
}
