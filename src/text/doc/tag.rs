//! The part-of-speech tags.

use serde::Serialize;
use strum::VariantArray;

use crate::lexicon::PartOfSpeech;

/// A tag is a token's part of speech. The set is close to Universal Dependencies'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, VariantArray)]
#[serde(rename_all = "lowercase")]
pub enum Tag {
    Noun,
    Name,
    Verb,
    Auxiliary,
    Adjective,
    Adverb,
    Pronoun,
    Determiner,
    Preposition,
    Particle,
    Conjunction,
    Number,
    Interjection,
    Punctuation,
    /// A link, a face, a hashtag of several words, or a word in another script.
    Other,
}

impl From<Tag> for u64 {
    fn from(tag: Tag) -> Self {
        tag as Self
    }
}

impl Tag {
    /// The tagger chooses among this many, which come first. A token's kind decides the others.
    pub const LEARNED: usize = 13;

    pub fn part_of_speech(self) -> Option<PartOfSpeech> {
        match self {
            Self::Noun | Self::Name => Some(PartOfSpeech::Noun),
            Self::Verb | Self::Auxiliary => Some(PartOfSpeech::Verb),
            Self::Adjective => Some(PartOfSpeech::Adjective),
            Self::Adverb => Some(PartOfSpeech::Adverb),
            _ => None,
        }
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}
