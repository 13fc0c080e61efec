//! A WordNet sense as it is shown.

use serde::Serialize;

use super::{DocContext, as_lemmas};
use crate::base::math::kernel::softmax;
use crate::lexicon::{LEXICON, PartOfSpeech, Sense};
use crate::text::doc::{ChosenSense, Doc, SenseCandidate};
use crate::text::taggers::TAGGERS;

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
    pub fn new(lemma: &str, sense: Sense) -> Self {
        let synset = LEXICON.wordnet.synset(sense.synset);
        Self {
            synset: sense.synset,
            token: 0,
            key: LEXICON.wordnet.key(lemma, sense),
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
    pub fn relatives(&self) -> [Vec<&'static str>; 2] {
        let synset = LEXICON.wordnet.synset(self.synset);
        [&synset.hypernyms, &synset.hyponyms].map(|others| {
            others.iter().map(|&other| LEXICON.wordnet.synset(other).words[0].as_str()).collect()
        })
    }
}

impl Doc<'_> {
    /// The lemma of a sense of the word or expression that starts at `token`.
    pub fn lemma_of(&self, token: usize, sense: Sense) -> &str {
        let expression = self.mwe_at(token).map(|mwe| mwe.lemma.as_str());
        let lemmas =
            self.tokens[token].spelling.words[0].lemmas.iter().map(|(_, lemma)| lemma.as_str());
        let has_sense =
            |lemma: &&str| LEXICON.wordnet.senses(lemma).any(|s| s.synset == sense.synset);
        expression.into_iter().chain(lemmas).find(has_sense).unwrap_or_default()
    }

    /// For each `chosen` sense: it, and then up to `most` of the others, likeliest first.
    pub fn ranked_senses<'c>(
        &self,
        chosen: impl Iterator<Item = &'c ChosenSense>,
        most: usize,
    ) -> Vec<Vec<WordSense>> {
        let (model, doc_context) = (&TAGGERS.wsd, DocContext::new(self));
        let rank = |first: usize, synset: u32| {
            let target = model.target(self, first)?;
            let mut open = model.scores(&target, &doc_context.context(target.tokens)).into_iter();
            let score = |candidate: &SenseCandidate| {
                target.is_open(candidate).then(|| open.next()).flatten()
            };
            let mut probs: Vec<f32> = target
                .all
                .iter()
                .map(score)
                .map(|score| score.unwrap_or(f32::NEG_INFINITY))
                .collect();
            softmax(&mut probs);
            let mut ranked: Vec<(&SenseCandidate, f32)> = target.all.iter().zip(probs).collect();
            ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.0.count.cmp(&a.0.count)));
            ranked.sort_by_key(|(candidate, _)| candidate.sense.synset != synset);
            let lemmas = match self.mwe_at(first).filter(|_| target.tokens.count() > 1) {
                Some(mwe) => as_lemmas(&mwe.lemma),
                None => self.tokens[first].spelling.words[0].lemmas.clone(),
            };
            let describe = |(candidate, probability): (&SenseCandidate, f32)| WordSense {
                token: first,
                out_of: target.all.len(),
                probability,
                ..WordSense::new(&lemmas[usize::from(candidate.lemma)].1, candidate.sense)
            };
            Some(ranked.into_iter().take(most.saturating_add(1)).map(describe).collect())
        };
        chosen
            .map(|chosen| rank(chosen.tokens.first(), chosen.sense.synset).unwrap_or_default())
            .collect()
    }
}
