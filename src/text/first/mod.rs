//! Pipeline version 1, which reads by dictionary look-up. Models that learned with it still read
//! with it, so nothing here, or in what it calls, may change its answers.

mod mwe;
mod senses;

use std::sync::LazyLock;

pub use senses::choose_senses;

use super::dictionaries::Dictionaries;
use super::doc::{Doc, Token};
use super::elongation;
use super::memo::{Chosen, Memo};
use super::spelling::{Spelling, hashtag_parts, lower_case};
use super::taggers::Tag;
use super::tokens::{TokenKind, tokenise};
use crate::lexicon::LEXICON;

static MEMO: LazyLock<Memo> = LazyLock::new(Memo::default);

pub fn read<'t>(text: &'t str, dictionaries: &Dictionaries) -> Doc<'t> {
    let tokens = tokenise(text).map(|(range, kind)| Token {
        spelling: spell(&text[range.clone()], kind, dictionaries),
        tag: Tag::Other,
        range,
        kind,
    });
    let mut reading = Doc { text, tokens: tokens.collect(), mwes: Vec::new(), senses: Vec::new() };
    reading.mwes = mwe::find(&reading.words(), dictionaries);
    reading
}

fn spell(typed: &str, kind: TokenKind, dictionaries: &Dictionaries) -> Chosen {
    let work_out = |typed: &str| {
        let standard = match kind {
            TokenKind::Hashtag => {
                let parts = hashtag_parts(&typed[1..]);
                parts.split(' ').map(standard_spelling).collect::<Vec<_>>().join(" ")
            }
            _ => standard_spelling(&lower_case(typed)),
        };
        [(Spelling::new(typed, kind, &standard), 0.0)].into()
    };
    let spelling = MEMO.recall(typed, kind, work_out).choose(0);
    match dictionaries.users_spelling(typed, kind, &spelling) {
        Some(standard) => Spelling::new(typed, kind, standard).into(),
        None => spelling,
    }
}

fn standard_spelling(lower: &str) -> String {
    let slang = |word: &str| LEXICON.words.standard_spelling(word).map(String::from);
    slang(lower).unwrap_or_else(|| {
        let word =
            if elongation::is_stretched(lower) { elongation::restore(lower) } else { lower.into() };
        slang(&word).unwrap_or(word)
    })
}
