//! Tags parts of speech from left to right.

use serde::Serialize;

use super::Taggers;
use super::profile::{CAPITALISED, EDGE, LOWER_CASE, Profile, UPPER_CASE};
use super::table::{hash, keys};
use crate::base::math::kernel::argmax;
use crate::lexicon::PartOfSpeech;
use crate::text::doc::Token;
use crate::text::tokens::TokenKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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
    /// The first so many are the tagger's to give. A token's kind settles the others.
    pub const LEARNED: usize = 13;
    #[rustfmt::skip]
    const OF_WORDS: [Self; Self::LEARNED] = [
        Self::Noun, Self::Name, Self::Verb, Self::Auxiliary, Self::Adjective, Self::Adverb,
        Self::Pronoun, Self::Determiner, Self::Preposition, Self::Particle, Self::Conjunction,
        Self::Number, Self::Interjection,
    ];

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

/// A tweet's tokens, with nothing at any place beyond its ends.
#[derive(Clone, Copy)]
pub struct Sentence<'t> {
    pub tokens: &'t [Token],
}

impl<'t> Sentence<'t> {
    /// A place that has wrapped below zero is beyond the end.
    #[inline]
    pub fn at(self, place: usize) -> &'t Profile {
        self.tokens.get(place).map_or_else(|| &*EDGE, |token| &token.spelling.profile)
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

    fn settled_tag(self, place: usize) -> Option<Tag> {
        let (token, profile) = (&self.tokens[place], self.at(place));
        match token.kind {
            _ if profile.is_foreign => Some(Tag::Other),
            TokenKind::Word => None,
            TokenKind::Hashtag if profile.is_one_word => None,
            TokenKind::Number => Some(Tag::Number),
            TokenKind::Mention => Some(Tag::Name),
            TokenKind::Punctuation if profile.form == hash("&") => Some(Tag::Conjunction),
            TokenKind::Punctuation => Some(Tag::Punctuation),
            _ => Some(Tag::Other),
        }
    }

    /// The features that the words alone settle.
    pub fn word_features(self, place: usize) -> [u64; 24] {
        let [far_before, before, word, after, far_after] =
            [-2, -1, 0, 1, 2].map(|offset| self.at(place.wrapping_add_signed(offset)));
        let usage = &word.usage;
        let mut features = [0; 24];
        features[..9].copy_from_slice(&keys![1;
            [word.form], [word.endings[0], word.is_in_dictionary], [word.endings[1]],
            [word.endings[2]], [word.endings[3]], [word.opening], [usage.clusters[0]],
            [usage.clusters[1]], [word.parts],
        ]);
        features[9..12].copy_from_slice(&keys![1, after 10;
            [word.shape, usage.capitals, word.is_in_dictionary], [word.classes[0], word.shape],
            [before.shape, word.shape, after.shape],
        ]);
        features[12..].copy_from_slice(&keys![1, after 17;
            [before.form], [before.usage.clusters[1]], [before.form, word.form], [far_before.form],
            [after.form], [after.usage.clusters[1]], [word.form, after.form],
            [word.parts, after.parts], [word.form, after.parts], [word.form, after.endings[1]],
            [after.parts, far_after.parts], [far_after.usage.clusters[0]],
        ]);
        features
    }

    /// Those that depend on the tags so far.
    fn tag_features(self, place: usize, casing: u8) -> [u64; 5] {
        let (word, [far_tag, tag]) =
            (self.at(place), [2, 1].map(|back| self.tag(place.wrapping_sub(back))));
        let follows_a_break = matches!(tag, Tag::Punctuation | Tag::Other);
        let [a] = keys![1, after 9; [word.shape, casing, follows_a_break]];
        let [b, c, d, e] = keys![1, after 13;
            [far_tag, tag], [tag, word.form], [tag, word.parts], [tag, word.endings[1]],
        ];
        [a, b, c, d, e]
    }
}

/// Tags each open token as `score` likes best, given its place and the features of the tags so far.
pub fn tag_with(
    tokens: &mut [Token],
    mut score: impl FnMut(Sentence, usize, &[u64]) -> [f32; Tag::LEARNED],
) {
    let casing = Sentence { tokens }.casing();
    for place in 0..tokens.len() {
        let sentence = Sentence { tokens };
        tokens[place].tag = sentence.settled_tag(place).unwrap_or_else(|| {
            Tag::OF_WORDS[argmax(&score(sentence, place, &sentence.tag_features(place, casing)))]
        });
    }
}

impl Taggers {
    pub(in crate::text) fn tag(&self, tokens: &mut [Token]) {
        let (sentence, mut features) = (Sentence { tokens }, Vec::with_capacity(tokens.len()));
        let open = (0..tokens.len()).filter(|&place| sentence.settled_tag(place).is_none());
        features.extend(open.map(|place| sentence.word_features(place)));
        let mut of_words = self.parts.sum_each(&features).into_iter();
        tag_with(tokens, |_, _, features| {
            let [words, tags] = [of_words.next().unwrap_or_default(), self.parts.sum(features)];
            std::array::from_fn(|tag| words[tag] + tags[tag])
        });
    }
}
