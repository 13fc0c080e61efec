//! Pipeline version 1, which reads by dictionary look-up. Models that learned with it still read
//! with it, so nothing here, or in what it calls, may change its answers.

mod mwe;

use std::sync::LazyLock;

use super::dictionaries::Dictionaries;
use super::doc::{Doc, Spelling, SpellingRef, Tag, Token};
use super::normalize::elongation::{is_stretched, restore_stretched};
use super::normalize::lower_case;
use super::normalize::segmentation::hashtag_parts;
use super::taggers::spelling_cache::SpellingCache;
use super::tokens::{TokenKind, tokenise};
use crate::lexicon::LEXICON;

static CACHE: LazyLock<SpellingCache> = LazyLock::new(SpellingCache::default);

pub fn read<'t>(text: &'t str, dictionaries: &Dictionaries) -> Doc<'t> {
    let tokens = tokenise(text).map(|(range, kind)| Token {
        spelling: spell(&text[range.clone()], kind, dictionaries),
        tag: Tag::Other,
        range,
        kind,
    });
    let mut doc = Doc { text, tokens: tokens.collect(), mwes: Vec::new(), senses: Vec::new() };
    doc.mwes = mwe::find(&doc.words(), dictionaries);
    doc
}

fn spell(typed: &str, kind: TokenKind, dictionaries: &Dictionaries) -> SpellingRef {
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
    let spelling = CACHE.get_or_rank(typed, kind, work_out).choose(0);
    match dictionaries.users_spelling(typed, kind, &spelling) {
        Some(standard) => Spelling::new(typed, kind, standard).into(),
        None => spelling,
    }
}

fn standard_spelling(lower: &str) -> String {
    let slang = |word: &str| LEXICON.words.standard_spelling(word).map(String::from);
    slang(lower).unwrap_or_else(|| {
        let word = if is_stretched(lower) { restore_stretched(lower) } else { lower.into() };
        slang(&word).unwrap_or(word)
    })
}
