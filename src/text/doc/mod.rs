//! A tweet's tokens, and all that has been worked out about them.

mod profile;
mod spelling;
mod tag;
mod word_sense;

use std::ops::Range;

use serde::Serialize;

pub use profile::{DIMENSIONS, Profile, SenseCandidate, WordUsage};
pub use spelling::{Spelling, SpellingRef, Word, sentiwordnet_prior, strongest};
pub use tag::Tag;
pub use word_sense::{SenseRanker, WordSense};

use super::normalize::lower_case;
use super::span::Span;
use super::tokens::TokenKind;
use crate::lexicon::{Lexicon, MweKind, Sense};

/// A document is one tweet with its analysis: tokens, multi-word expressions and senses.
pub struct Doc<'t> {
    pub text: &'t str,
    pub tokens: Vec<Token>,
    /// In order, and never overlapping. An acronym for several words is one too.
    pub mwes: Vec<Mwe>,
    /// In order of their first tokens.
    pub senses: Vec<ChosenSense>,
    /// The lexicon of the language pack that analysed it.
    pub lexicon: &'t Lexicon,
    pub(super) sense_ranker: &'t dyn SenseRanker,
}

/// A token is a stretch of the tweet, with its part of speech and its standard spelling.
pub struct Token {
    /// Bytes of the tweet.
    pub range: Range<usize>,
    pub kind: TokenKind,
    pub tag: Tag,
    pub(super) spelling: SpellingRef,
}

/// A multi-word expression (MWE) is a set of tokens that act as one word. It may have a gap.
#[derive(Clone, Debug)]
pub struct Mwe {
    /// The dictionary form, with `_` between its words.
    pub lemma: String,
    pub kind: MweKind,
    pub source: MweSource,
    pub tokens: Span,
    /// Its places among the tweet's words.
    pub(super) words: Span,
}

/// This says which dictionary, if any, an expression was found in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
pub enum MweSource {
    #[strum(to_string = "in WordNet")]
    WordNet,
    /// The built-in table of expressions.
    #[strum(to_string = "in the built-in list")]
    Idioms,
    #[strum(to_string = "in an added list")]
    List,
    #[strum(to_string = "a collocation in the model's tweets")]
    Collocation,
    /// No dictionary has it, and the tagger went by the words and their context.
    #[strum(to_string = "found from its context")]
    Tagger,
    #[strum(to_string = "set by you")]
    User,
}

/// This is the WordNet sense that was chosen for a word or an expression.
#[derive(Clone, Copy, Debug)]
pub struct ChosenSense {
    pub tokens: Span,
    pub sense: Sense,
}

/// This is a word with the token that it comes from.
#[derive(Clone, Copy)]
pub struct PlacedWord<'a> {
    pub word: &'a Word,
    pub token: usize,
}

impl Doc<'_> {
    pub fn typed(&self, token: usize) -> &str {
        &self.text[self.tokens[token].range.clone()]
    }

    /// The bytes of the tweet that some tokens span.
    pub fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].range.start..self.tokens[tokens.end - 1].range.end
    }

    /// From −1 to 1: the strongest score of a token's words in VADER, or else in Hu and Liu's lists.
    pub fn polarity(&self, token: usize) -> f32 {
        strongest(self.tokens[token].spelling.words.iter().map(|word| match word.polarity.vader {
            0.0 => word.polarity.hu_liu / 2.0,
            vader => vader,
        }))
    }

    /// A token's standard spelling.
    pub fn normalized(&self, token: usize) -> &str {
        match self.tokens[token].spelling.normalized.as_str() {
            "" => self.typed(token),
            standard => standard,
        }
    }

    /// The words that a token is read as: one, or several for an acronym or a hashtag.
    pub fn forms(&self, token: usize) -> impl Iterator<Item = &str> {
        self.tokens[token].spelling.words.iter().map(|word| word.form.as_str())
    }

    pub fn is_respelled(&self, token: usize) -> bool {
        let Token { kind, spelling, .. } = &self.tokens[token];
        matches!(kind, TokenKind::Word | TokenKind::Number)
            && !spelling.normalized.is_empty()
            && spelling.normalized != lower_case(self.typed(token))
    }

    /// The standard spelling where it is not what was typed, or a hashtag's words.
    pub fn respelling(&self, token: usize) -> Option<String> {
        if self.tokens[token].kind != TokenKind::Hashtag
            || self.tokens[token].spelling.profile.is_foreign
        {
            return self.is_respelled(token).then(|| self.normalized(token).into());
        }
        let words = self.forms(token).collect::<Vec<_>>().join(" ").replace(" 's", "'s");
        (words != self.normalized(token)[1..]).then_some(words)
    }

    /// A word's dictionary form as the part of speech that it has here.
    pub fn lemma(&self, token: usize) -> &str {
        let Token { spelling, tag, .. } = &self.tokens[token];
        let base = tag.part_of_speech().and_then(|part| spelling.base(part));
        base.filter(|_| *tag != Tag::Name).unwrap_or(self.normalized(token))
    }

    /// The chosen sense that a token is part of.
    pub fn sense_at(&self, token: usize) -> Option<&ChosenSense> {
        let begun = self.senses.partition_point(|sense| sense.tokens.first() <= token);
        let near = self.senses[..begun].iter().rev().take(Span::WIDEST);
        near.into_iter().find(|sense| sense.tokens.contains(token))
    }

    /// The expression that a token is part of.
    pub fn mwe_at(&self, token: usize) -> Option<&Mwe> {
        let begun = self.mwes.partition_point(|mwe| mwe.tokens.first() <= token);
        self.mwes[..begun].last().filter(|mwe| mwe.tokens.contains(token))
    }

    pub(super) fn words(&self) -> Vec<PlacedWord<'_>> {
        let mut words = Vec::with_capacity(self.tokens.len() + 4);
        for (token, Token { spelling, .. }) in self.tokens.iter().enumerate() {
            words.extend(spelling.words.iter().map(|word| PlacedWord { word, token }));
        }
        words
    }
}
