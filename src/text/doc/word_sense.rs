//! A WordNet sense as it is shown.

use serde::Serialize;

use super::{ChosenSense, Doc};
use crate::lexicon::{Lexicon, PartOfSpeech, Sense};

/// This is a WordNet sense with all that is shown of it.
#[derive(Clone, Debug, Serialize)]
pub struct WordSense {
    #[serde(skip)]
    pub synset: u32,
    /// The first token of the word that it was ranked for.
    #[serde(skip)]
    pub token: usize,
    pub key: String,
    pub lemma: String,
    pub part_of_speech: PartOfSpeech,
    pub gloss: String,
    /// SentiWordNet's scores.
    pub positive: f32,
    pub negative: f32,
    /// How many senses there were to choose from.
    pub out_of: usize,
    /// In this context. 0 for a sense of another part of speech.
    pub probability: f32,
}

impl WordSense {
    pub fn new(lexicon: &Lexicon, lemma: &str, sense: Sense) -> Self {
        let synset = lexicon.wordnet.synset(sense.synset);
        Self {
            synset: sense.synset,
            token: 0,
            key: lexicon.wordnet.key(lemma, sense),
            lemma: lemma.replace('_', " "),
            part_of_speech: sense.part_of_speech,
            gloss: synset.definition.clone(),
            positive: sense.positive,
            negative: sense.negative,
            out_of: 1,
            probability: 0.0,
        }
    }

    /// A word for each synset just above it, and for each just below it.
    pub fn relatives<'l>(&self, lexicon: &'l Lexicon) -> [Vec<&'l str>; 2] {
        let synset = lexicon.wordnet.synset(self.synset);
        [&synset.hypernyms, &synset.hyponyms].map(|others| {
            others.iter().map(|&other| lexicon.wordnet.synset(other).words[0].as_str()).collect()
        })
    }
}

/// A ranker orders the senses that a document's words could have had. Only display needs that, so
/// a document keeps its ranker and asks when it must.
pub trait SenseRanker: Sync {
    /// See [`Doc::ranked_senses`].
    fn rank(&self, doc: &Doc, chosen: &[ChosenSense], most: usize) -> Vec<Vec<WordSense>>;
}

impl Doc<'_> {
    /// The lemma of a sense of the word or expression that starts at `token`.
    pub fn lemma_of(&self, token: usize, sense: Sense) -> &str {
        let expression = self.mwe_at(token).map(|mwe| mwe.lemma.as_str());
        let lemmas =
            self.tokens[token].spelling.words[0].lemmas.iter().map(|(_, lemma)| lemma.as_str());
        let has_sense =
            |lemma: &&str| self.lexicon.wordnet.senses(lemma).any(|s| s.synset == sense.synset);
        expression.into_iter().chain(lemmas).find(has_sense).unwrap_or_default()
    }

    /// For each `chosen` sense: it, and then up to `most` of the others, likeliest first.
    pub fn ranked_senses<'c>(
        &self,
        chosen: impl Iterator<Item = &'c ChosenSense>,
        most: usize,
    ) -> Vec<Vec<WordSense>> {
        let chosen: Vec<ChosenSense> = chosen.copied().collect();
        self.sense_ranker.rank(self, &chosen, most)
    }
}
