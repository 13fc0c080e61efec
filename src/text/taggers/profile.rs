//! What the taggers know of a token out of context, worked out once for each spelling.

use std::num::NonZeroU64;

use smallvec::SmallVec;

use super::Tag;
use super::phrases::other_form;
use super::table::{hash, mix};
use super::usage::{Row, Usage};
use super::wsd::{Candidate, candidates};
use crate::lexicon::{LEXICON, PartOfSpeech};
use crate::text::spelling::Spelling;
use crate::text::tokens::TokenKind;

/// Stands for the token before the first and after the last.
pub static EDGE: std::sync::LazyLock<Profile> = std::sync::LazyLock::new(Profile::default);

/// Words are hashed.
#[derive(Clone, Default)]
pub struct Profile {
    /// The words of its standard spelling.
    pub words: SmallVec<[u64; 2]>,
    /// All of them as one.
    pub form: u64,
    /// For each part of speech: its likeliest lemma, as a place in its first word's list.
    pub bases: [Option<u8>; 4],
    pub lemmas: [u64; 4],
    /// Its [`other_form`] as each part of speech, and then as none.
    others: [Option<NonZeroU64>; 5],
    /// Its last one, two, three and four letters.
    pub endings: [u64; 4],
    pub opening: u64,
    pub shape: u8,
    /// How WordNet's uses of it divide among the parts of speech, and whether it is inflected.
    pub parts: u64,
    /// The lexicographer file of its commonest noun and verb senses, from 1.
    pub classes: [u8; 2],
    pub frequency: u8,
    pub usage: Row,
    pub senses: Vec<Candidate>,
    /// Whether it is one word of running text or of a hashtag, or that and a possessive.
    pub is_one_word: bool,
    pub is_in_dictionary: bool,
    pub has_polar_sense: bool,
    /// Whether it has letters, and none of ours.
    pub is_foreign: bool,
}

impl Profile {
    #[inline]
    pub fn other_form(&self, tag: Tag) -> Option<u64> {
        let part = tag.part_of_speech().map_or(PartOfSpeech::ALL.len(), |part| part as usize);
        self.others[part].map(u64::from)
    }
}

/// How common a word is in tweets, in steps of four times as common.
pub fn frequency(word: &str) -> u8 {
    ((LEXICON.words.count(word) + 1).ilog2() / 2) as u8
}

pub fn is_foreign(typed: &str) -> bool {
    let is_latin = |c: char| c.is_alphabetic() && c < '\u{250}';
    typed.contains(char::is_alphabetic) && !typed.contains(is_latin)
}

impl Spelling {
    /// The same spelling, with its profile.
    pub(super) fn profiled(mut self, typed: &str, kind: TokenKind, usage: &Usage) -> Self {
        if is_foreign(typed) {
            self.normalized.clear();
            self.profile = Profile { is_foreign: true, form: 1, ..Profile::default() };
            return self;
        }
        let first = &self.words[0];
        let is_lettered = matches!(kind, TokenKind::Word | TokenKind::Hashtag);
        let standard: &str = if kind == TokenKind::Word { &self.normalized } else { &first.form };
        let words: SmallVec<[u64; 2]> = standard.split(' ').map(hash).collect();
        let is_one_word = is_lettered
            && self.words[1..].iter().all(|word| word.form == "'s" && self.words.len() == 2);
        let senses = if is_one_word { candidates(&first.lemmas, &first.form) } else { Vec::new() };
        let of = |part: PartOfSpeech| senses.iter().filter(move |c| c.sense.part_of_speech == part);
        let commonest = |part: PartOfSpeech| of(part).rev().max_by_key(|c| c.count);
        let uses = PartOfSpeech::ALL.map(|part| of(part).map(|c| c.count + 1).sum::<u32>());
        let share = |uses_as: u32| (4 * uses_as).div_ceil(uses.iter().sum::<u32>().max(1));
        let bases = PartOfSpeech::ALL.map(|part| commonest(part).map(|c| c.lemma));
        let lemma = |base: Option<u8>| base.map_or(standard, |at| &first.lemmas[usize::from(at)].1);
        let inflects = bases.iter().any(|&base| lemma(base) != standard);
        let ending = |letters: usize| {
            &standard[standard.floor_char_boundary(standard.len().saturating_sub(letters))..]
        };
        self.profile = Profile {
            form: words.iter().copied().reduce(mix).unwrap_or(0),
            lemmas: bases.map(|base| hash(lemma(base))),
            endings: [1, 2, 3, 4].map(|letters| hash(ending(letters))),
            opening: hash(&standard[..standard.floor_char_boundary(3)]),
            shape: shape(typed, kind),
            parts: uses.iter().fold(u64::from(inflects), |all, &n| all << 3 | u64::from(share(n))),
            classes: [PartOfSpeech::Noun, PartOfSpeech::Verb]
                .map(|part| commonest(part).map_or(0, |c| c.sense.class() + 1)),
            frequency: frequency(&first.form),
            usage: usage.row(&first.form).unwrap_or_default(),
            is_in_dictionary: !first.lemmas.is_empty() || first.is_stop_word,
            has_polar_sense: !first.is_stop_word
                && senses.iter().any(|c| c.sense.polarity() != 0.0),
            is_foreign: false,
            is_one_word,
            words,
            bases,
            senses,
            others: [None; 5],
        };
        self.profile.others = std::array::from_fn(|part| {
            let other = other_form(&self, PartOfSpeech::ALL.get(part).copied());
            NonZeroU64::new(hash(other?))
        });
        self
    }

    pub(in crate::text) fn base(&self, part: PartOfSpeech) -> Option<&str> {
        Some(&self.words[0].lemmas[usize::from(self.profile.bases[part as usize]?)].1)
    }
}

pub const LOWER_CASE: u8 = 1;
pub const CAPITALISED: u8 = 2;
pub const UPPER_CASE: u8 = 3;

fn shape(typed: &str, kind: TokenKind) -> u8 {
    let capitals = typed.chars().filter(|c| c.is_uppercase()).count();
    match kind {
        TokenKind::Word if typed.contains(|c: char| c.is_ascii_digit()) => 4,
        TokenKind::Word if capitals == 0 => LOWER_CASE,
        TokenKind::Word if typed.len() == 1 => 5,
        TokenKind::Word if !typed.contains(char::is_lowercase) => UPPER_CASE,
        TokenKind::Word if capitals == 1 && typed.starts_with(char::is_uppercase) => CAPITALISED,
        TokenKind::Word => 6,
        other => 7 + other as u8,
    }
}
