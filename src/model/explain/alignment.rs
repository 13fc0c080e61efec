//! Joins a classifier's verdict on a tweet to the taggers' analysis of it.

use anyhow::Result;

use super::explanation::{Explanation, InducedSense, Method, ReadUnit, SenseUse};
use crate::model::Encoder;
use crate::model::input::token_input::TokenInput;
use crate::text::{Doc, Feature, Overrides, TokenKind, Unit};

/// What a classifier makes of one sentence.
pub struct Attributions {
    pub logits: Vec<f32>,
    /// What each column adds to each logit.
    pub attributions: Vec<Vec<f32>>,
    /// Whether a word counts even with no embedding.
    pub reads_every_word: bool,
    pub method: Method,
}

impl Encoder {
    /// Calls `job` with the analysis of a text, and with the units and inputs that the model finds in it.
    pub fn with_inputs<T>(
        &self,
        text: &str,
        overrides: &Overrides,
        job: impl FnOnce(&Doc, &[Unit], &[TokenInput]) -> T,
    ) -> T {
        let doc = self.pipeline.analyse(text, overrides);
        let units = self.units(&doc);
        let mut sentence = self.columns(&doc, &units);
        for (unit, column) in units.iter().zip(&mut sentence) {
            let number = overrides.induced.iter().find(|(token, _)| *token == unit.tokens.first());
            if let Some(input) =
                number.zip(unit.word).and_then(|((_, n), word)| self.induced_input(word, *n))
            {
                *column = TokenInput::new([Some(input), column.slots()[1]], column.features);
            }
        }
        job(&doc, &units, &sentence)
    }

    /// Explains a text by a classifier's `verdict` on it.
    pub fn explain(
        &self,
        text: &str,
        overrides: &Overrides,
        verdict: impl FnOnce(&Doc, &[Unit], &[TokenInput]) -> Result<Attributions>,
    ) -> Result<Explanation> {
        self.with_inputs(text, overrides, |doc, units, sentence| {
            Ok(self.explanation(doc, units, sentence, verdict(doc, units, sentence)?))
        })
    }

    fn explanation(
        &self,
        doc: &Doc,
        units: &[Unit],
        sentence: &[TokenInput],
        verdict: Attributions,
    ) -> Explanation {
        let words: Vec<u32> = units.iter().filter_map(|unit| unit.word).collect();
        let mut places = 0..;
        let read = units.iter().zip(sentence).zip(verdict.attributions).map(
            |((unit, column), attributions)| {
                let place = unit.word.and_then(|_| places.next()).filter(|_| unit.is_content);
                ReadUnit {
                    tokens: unit.tokens,
                    is_mwe: unit.is_mwe,
                    is_known: verdict.reads_every_word || unit.word.is_some(),
                    induced_sense: place
                        .and_then(|place| self.induced_sense(unit, column, &words, place)),
                    attributions,
                }
            },
        );
        let mut explanation = Explanation::of_language(doc, verdict.logits.len());
        explanation.take_in(&read.collect::<Vec<_>>(), verdict.logits);
        (explanation.sense_use, explanation.method) = (self.sense_use(), verdict.method);
        for (place, token) in explanation.tokens.iter_mut().enumerate() {
            token.is_unknown = self.lacks(doc, place);
        }
        explanation
    }

    /// Whether a token is a word, or a hashtag with a word, that the model has never met.
    pub fn lacks(&self, doc: &Doc, token: usize) -> bool {
        let is_known = |key: &str| self.vocabulary.number(key).is_some();
        let is_ignored = |form: &str| {
            self.pipeline.settings.drop_stop_words && doc.lexicon.words.is_stop_word(form)
        };
        let is_read = match doc.tokens[token].kind {
            TokenKind::Hashtag => !self.pipeline.settings.drop_hashtags,
            kind => kind == TokenKind::Word,
        };
        is_read
            && !doc.forms(token).all(|form| is_known(form) || is_ignored(form))
            && !doc.mwe_at(token).is_some_and(|mwe| is_known(&mwe.lemma))
    }

    fn sense_use(&self) -> SenseUse {
        match (self.features[Feature::SentiWordNet as usize] != 0, self.relatives.is_some()) {
            (false, false) => SenseUse::Nothing,
            (true, false) => SenseUse::Score,
            (false, true) => SenseUse::WneEmbeddings,
            (true, true) => SenseUse::Both,
        }
    }

    fn induced_sense(
        &self,
        unit: &Unit,
        column: &TokenInput,
        words: &[u32],
        place: usize,
    ) -> Option<InducedSense> {
        let number = self.induced_number(column)?;
        let probabilities = self.senses.as_ref()?.posterior(words, place);
        let (out_of, probability) = (probabilities.len(), probabilities[number - 1]);
        Some(InducedSense { word: unit.key.into(), number, out_of, probability, probabilities })
    }
}
