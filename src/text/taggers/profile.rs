//! Works out each spelling's [`Profile`].

use std::num::NonZeroU64;

use smallvec::SmallVec;

use super::mwe::phrases::other_form;
use super::table::{hash, mix};
use super::usage::Usage;
use super::wsd::sense_candidates;
use crate::lexicon::{Lexicon, PartOfSpeech};
use crate::text::doc::{Profile, Spelling};
use crate::text::tokens::TokenKind;

/// How common a word is in tweets, in steps of four times as common.
pub fn frequency(lexicon: &Lexicon, word: &str) -> u8 {
    ((lexicon.words.count(word) + 1).ilog2() / 2) as u8
}

pub fn is_foreign(typed: &str) -> bool {
    let is_latin = |c: char| c.is_alphabetic() && c < '\u{250}';
    typed.contains(char::is_alphabetic) && !typed.contains(is_latin)
}

impl Spelling {
    /// The same spelling, with its profile.
    pub(super) fn profiled(
        mut self,
        typed: &str,
        kind: TokenKind,
        lexicon: &Lexicon,
        usage: &Usage,
    ) -> Self {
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
        let senses = if is_one_word {
            sense_candidates(lexicon, &first.lemmas, &first.form)
        } else {
            Vec::new()
        };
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
            frequency: frequency(lexicon, &first.form),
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
