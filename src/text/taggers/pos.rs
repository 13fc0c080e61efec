//! Tags parts of speech from left to right.

use strum::VariantArray;

use super::Taggers;
use super::sentence::Sentence;
use super::table::{hash, keys};
use crate::base::math::kernel::argmax;
use crate::text::doc::{Tag, Token};
use crate::text::tokens::TokenKind;

impl Sentence<'_> {
    fn tag_from_kind(self, place: usize) -> Option<Tag> {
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
        tokens[place].tag = sentence.tag_from_kind(place).unwrap_or_else(|| {
            Tag::VARIANTS[argmax(&score(sentence, place, &sentence.tag_features(place, casing)))]
        });
    }
}

impl Taggers {
    pub(in crate::text) fn tag(&self, tokens: &mut [Token]) {
        let (sentence, mut features) = (Sentence { tokens }, Vec::with_capacity(tokens.len()));
        let open = (0..tokens.len()).filter(|&place| sentence.tag_from_kind(place).is_none());
        features.extend(open.map(|place| sentence.word_features(place)));
        let mut of_words = self.pos.sum_each(&features).into_iter();
        tag_with(tokens, |_, _, features| {
            let [words, tags] = [of_words.next().unwrap_or_default(), self.pos.sum(features)];
            std::array::from_fn(|tag| words[tag] + tags[tag])
        });
    }
}
