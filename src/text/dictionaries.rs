//! The phrases and slang that one model knows, beyond those built into the program.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use anyhow::Result;

use serde::{Deserialize, Serialize};

use super::corrections::Fixes;
use super::doc::{Spelling, Token};
use super::normalize::lower_case;
use super::taggers::Taggers;
use super::taggers::mwe::phrases::{PhraseEntries, enter, source};
use super::tokens::TokenKind;
use crate::lexicon::WordList;

/// These are the phrases, slang and corrections that one model adds to the language pack. Phrases
/// have `_` between their words.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Dictionaries {
    /// Found in the text that the embeddings were learned from.
    pub collocations: WordList,
    /// From users' lists.
    pub(super) expressions: WordList,
    slang: BTreeMap<String, String>,
    /// A model stores these as a part of their own, so that they can change without the rest.
    #[serde(skip)]
    pub fixes: Fixes,
    /// Both kinds of phrase, as the taggers search them.
    #[serde(skip)]
    phrases: OnceLock<PhraseEntries>,
}

impl Dictionaries {
    pub fn new(
        taggers: &Taggers,
        expression_lists: &[WordList],
        slang_lists: &[WordList],
    ) -> Result<Self> {
        let pairs = slang_lists.iter().flat_map(WordList::terms).filter_map(|pair| {
            pair.split_once('\t').map(|(typed, standard)| (typed.into(), standard.into()))
        });
        let mut dictionaries = Self { slang: pairs.collect(), ..Self::default() };
        let phrases = expression_lists.iter().flat_map(WordList::terms);
        let phrases: Vec<String> =
            phrases.filter_map(|phrase| dictionaries.key(taggers, &phrase)).collect();
        dictionaries.expressions = WordList::of_terms(phrases)?;
        Ok(dictionaries)
    }

    pub fn with_collocations(&self, collocations: WordList) -> Self {
        Self { collocations, phrases: OnceLock::new(), ..self.clone() }
    }

    /// A phrase as it would be read in a tweet. `None` if it could never be found in one.
    fn key(&self, taggers: &Taggers, phrase: &str) -> Option<String> {
        let tokens = self.spell(taggers, phrase);
        let is_prose = |token: &Token| matches!(token.kind, TokenKind::Word | TokenKind::Number);
        let words = tokens.iter().flat_map(|token| token.spelling.normalized.split(' '));
        let words: Vec<&str> = words.collect();
        (words.len() > 1 && tokens.iter().all(is_prose)).then(|| words.join("_"))
    }

    /// A text's tokens, spelled by users' corrections, or else by their slang lists, or else by the speller.
    pub(super) fn spell(&self, taggers: &Taggers, text: &str) -> Vec<Token> {
        let corrected = self.fixes.speller(text);
        taggers.spell(text, |token| {
            let listed =
                || self.users_spelling(&text[token.range.clone()], token.kind, &token.spelling);
            corrected(&token.range).or_else(listed)
        })
    }

    /// What the user's slang lists say for a word as typed, or else as we would spell it.
    pub(super) fn users_spelling(
        &self,
        typed: &str,
        kind: TokenKind,
        ours: &Spelling,
    ) -> Option<&str> {
        if self.slang.is_empty() || kind != TokenKind::Word {
            return None;
        }
        let standard =
            self.slang.get(&lower_case(typed)).or_else(|| self.slang.get(ours.normalized.as_str()));
        standard.map(String::as_str)
    }

    pub(super) fn phrases(&self) -> &PhraseEntries {
        self.phrases.get_or_init(|| {
            let mut entries = PhraseEntries::default();
            for (list, source) in
                [(&self.collocations, source::COLLOCATION), (&self.expressions, source::LIST)]
            {
                for phrase in list.terms() {
                    enter(&mut entries, &phrase, source);
                }
            }
            entries
        })
    }
}
