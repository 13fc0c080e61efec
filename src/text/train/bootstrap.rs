//! Spelling by dictionary look-up. The taggers learn from word vectors and counts, so the text that
//! those come from has to be read with no tagger.

use std::ops::Range;

use crate::lexicon::Lexicon;
use crate::text::doc::{Spelling, Tag, Token};
use crate::text::normalize::elongation::{is_stretched, restore_stretched};
use crate::text::normalize::lower_case;
use crate::text::normalize::segmentation::hashtag_parts;
use crate::text::taggers::Taggers;
use crate::text::tokens::{TokenKind, tokenise};

impl Taggers {
    /// Taggers that can read only as deeply as spellings, by look-up.
    pub fn bootstrap(lexicon: &'static Lexicon) -> Self {
        Self { bootstrap_speller: Some(spell), ..Self::untrained(lexicon) }
    }
}

fn spell(taggers: &Taggers, text: &str) -> Vec<Token> {
    let token = |(range, kind): (Range<usize>, TokenKind)| {
        let look_up = |typed: &str| [(spelling(taggers.lexicon, typed, kind), 0.0)].into();
        let choices = taggers.speller.cache.get_or_rank(&text[range.clone()], kind, look_up);
        Token { spelling: choices.choose(0), tag: Tag::Other, range, kind }
    };
    tokenise(text).map(token).collect()
}

fn spelling(lexicon: &Lexicon, typed: &str, kind: TokenKind) -> Spelling {
    let standard = if kind == TokenKind::Hashtag {
        let parts = hashtag_parts(&typed[1..]);
        parts.split(' ').map(|part| standard_spelling(lexicon, part)).collect::<Vec<_>>().join(" ")
    } else {
        standard_spelling(lexicon, &lower_case(typed))
    };
    Spelling::new(lexicon, typed, kind, &standard)
}

fn standard_spelling(lexicon: &Lexicon, lower: &str) -> String {
    let slang = |word: &str| lexicon.words.standard_spelling(word).map(String::from);
    slang(lower).unwrap_or_else(|| {
        let word =
            if is_stretched(lower) { restore_stretched(lexicon, lower) } else { lower.into() };
        slang(&word).unwrap_or(word)
    })
}
