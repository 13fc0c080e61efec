//! A view of a tweet's tokens, from which the taggers read their features.

use std::sync::LazyLock;

use super::profile::{CAPITALISED, LOWER_CASE, UPPER_CASE};
use crate::text::doc::{Profile, Tag, Token};
use crate::text::tokens::TokenKind;

/// Stands for the token before the first and after the last.
static PADDING: LazyLock<Profile> = LazyLock::new(Profile::default);

/// A sentence is a tweet's tokens, padded so that any place beyond its ends can be read.
#[derive(Clone, Copy)]
pub struct Sentence<'t> {
    pub tokens: &'t [Token],
}

impl<'t> Sentence<'t> {
    /// A place that has wrapped below zero is beyond the end.
    #[inline]
    pub fn at(self, place: usize) -> &'t Profile {
        self.tokens.get(place).map_or_else(|| &*PADDING, |token| &token.spelling.profile)
    }

    #[inline]
    pub fn tag(self, place: usize) -> Tag {
        self.tokens.get(place).map_or(Tag::Other, |token| token.tag)
    }

    #[inline]
    pub fn lemma(self, place: usize) -> u64 {
        let part = self.tag(place).part_of_speech();
        part.map_or(self.at(place).form, |part| self.at(place).lemmas[part as usize])
    }

    /// WordNet's broad class for a noun or a verb.
    #[inline]
    pub fn class(self, place: usize) -> u8 {
        match self.tag(place) {
            Tag::Noun | Tag::Name => self.at(place).classes[0],
            Tag::Verb => self.at(place).classes[1],
            other => 100 + other as u8,
        }
    }

    /// Whether capitals are the exception, absent, on most words, or everywhere.
    pub fn casing(self) -> u8 {
        let count =
            |shape: u8| self.tokens.iter().filter(|t| t.spelling.profile.shape == shape).count();
        let [lower, title, upper] = [LOWER_CASE, CAPITALISED, UPPER_CASE].map(count);
        match () {
            () if upper > lower + title => 3,
            () if title > lower => 2,
            () => u8::from(title == 0),
        }
    }

    /// Whether a token is a word in our script, or a number.
    pub fn is_prose(self, place: usize) -> bool {
        let kind = self.tokens.get(place).map(|token| token.kind);
        matches!(kind, Some(TokenKind::Word | TokenKind::Number)) && !self.at(place).is_foreign
    }
}
