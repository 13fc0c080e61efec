//! Reads a tweet, as deeply as a model or a screen needs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::corrections::Overrides;
use super::dictionaries::Dictionaries;
use super::doc::Doc;
use super::pack::LanguagePack;
use super::taggers::{Depth, Taggers};

/// The version of the code that reads a tweet, as the language pack's hash is of the data. Raise it
/// when a change to the code alters what a model reads. Caches and kept embeddings are keyed by it.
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

/// A pipeline reads tweets for one model, in training, prediction and display alike.
#[derive(Clone)]
pub struct Pipeline {
    pub pack: &'static LanguagePack,
    pub settings: TextSettings,
    pub dictionaries: Arc<Dictionaries>,
    /// How much of the analysis the model reads.
    pub depth: Depth,
}

impl Pipeline {
    pub const TEXTS_PER_TASK: usize = 256;

    /// A pipeline that adds nothing to its pack.
    pub fn new(pack: &'static LanguagePack, settings: TextSettings, depth: Depth) -> Self {
        Self { pack, settings, dictionaries: Arc::default(), depth }
    }

    pub fn no_deeper_than(&self, most: Depth) -> Self {
        Self { depth: self.depth.min(most), ..self.clone() }
    }

    /// Analyses a text only as deeply as the model reads.
    pub fn read<'t>(&self, text: &'t str) -> Doc<'t> {
        self.read_all(&[text]).swap_remove(0)
    }

    /// The same for many texts. It is quickest for [`Self::TEXTS_PER_TASK`] at a time.
    pub fn read_all<'t>(&self, texts: &[&'t str]) -> Vec<Doc<'t>> {
        self.pack.taggers().read_all(texts, &self.dictionaries, self.depth, &Overrides::default())
    }

    /// Analyses a text in full. The model finds the same units in this as in [`Self::read`].
    pub fn analyse<'t>(&self, text: &'t str, overrides: &Overrides) -> Doc<'t> {
        self.pack.taggers().read(text, &self.dictionaries, Depth::Senses, overrides)
    }

    pub fn analyse_all<'t>(&self, texts: &[&'t str]) -> Vec<Doc<'t>> {
        self.pack.taggers().read_all(
            texts,
            &self.dictionaries,
            Depth::Senses,
            &Overrides::default(),
        )
    }
}

impl Taggers {
    pub(super) fn read<'t>(
        &'t self,
        text: &'t str,
        dictionaries: &Dictionaries,
        depth: Depth,
        overrides: &Overrides,
    ) -> Doc<'t> {
        self.read_all(&[text], dictionaries, depth, overrides).swap_remove(0)
    }

    /// Each tagger takes all the texts in turn, so that its weights stay in the processor's cache.
    fn read_all<'t>(
        &'t self,
        texts: &[&'t str],
        dictionaries: &Dictionaries,
        depth: Depth,
        overrides: &Overrides,
    ) -> Vec<Doc<'t>> {
        let spell = |&text: &&'t str| {
            let tokens = dictionaries.spell(self, text);
            Doc {
                text,
                tokens,
                mwes: Vec::new(),
                senses: Vec::new(),
                lexicon: self.lexicon,
                sense_ranker: &self.wsd,
            }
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
