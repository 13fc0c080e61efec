//! Texts that people have annotated, for training the taggers and for measuring them.

#[cfg(feature = "app")]
mod files;
mod scoring;

use std::ops::Range;

#[cfg(feature = "app")]
pub use files::{read, read_semcor};
pub use scoring::Tally;

pub use super::taggers::score::{Score, Task};

use super::doc::{Tag, Token};
#[cfg(feature = "data-tools")]
use super::span::Span;

/// The spacing says how an annotated corpus's tokens are put back together as raw text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spacing {
    /// As people write: `don't, please`.
    Natural,
    /// As the corpus has them: `do n't , please`.
    Apart,
}

/// A gold text is one sentence or tweet of an annotated corpus.
#[derive(Clone, Default)]
pub struct GoldText {
    pub text: String,
    pub words: Vec<GoldWord>,
    /// Each expression's places in `words`. `None` where they were not annotated.
    pub mwes: Option<Vec<Vec<usize>>>,
    pub is_tweet: bool,
}

/// A gold word is one of a corpus's tokens, with whatever its annotators marked.
#[derive(Clone, Default)]
pub struct GoldWord {
    /// Bytes of the text. A multi-word lemma has spaces in it.
    pub range: Range<usize>,
    pub tag: Option<Tag>,
    pub standard: Option<String>,
    /// WordNet sense keys, any of which is right.
    pub senses: Vec<String>,
}

impl GoldText {
    fn push(&mut self, typed: &str, word: GoldWord, spacing: Spacing) {
        let is_clitic = matches!(typed, "n't" | "," | "." | "!" | "?" | ";" | ":")
            || matches!(typed.strip_prefix('\''), Some("s" | "m" | "re" | "ve" | "ll" | "d"));
        let follows_a_word =
            spacing == Spacing::Natural && self.text.ends_with(char::is_alphabetic);
        if !(self.text.is_empty() || is_clitic && follows_a_word) {
            self.text.push(' ');
        }
        let start = self.text.len();
        self.text.push_str(typed);
        self.words.push(GoldWord { range: start..self.text.len(), ..word });
    }

    /// The places of the annotated words that share any byte with a token.
    fn words_under(&self, token: &Token) -> Range<usize> {
        let start = self.words.partition_point(|word| word.range.end <= token.range.start);
        start..self.words.partition_point(|word| word.range.start < token.range.end).max(start)
    }

    /// The tag of the first word under a token. Only a name's words all have the tag of the whole.
    pub(super) fn tag_of(&self, token: &Token) -> Option<Tag> {
        let word = self.words.get(self.words_under(token).next()?)?;
        let (starts, ends) =
            (word.range.start == token.range.start, word.range.end <= token.range.end);
        word.tag.filter(|&tag| match tag {
            Tag::Name => true,
            Tag::Noun => ends,
            Tag::Verb => starts,
            _ => starts && ends || self.text[word.range.clone()].starts_with('\''),
        })
    }

    /// The annotated expressions that have more than one of these tokens.
    #[cfg(feature = "data-tools")]
    pub(super) fn spans(&self, tokens: &[Token]) -> Vec<Span> {
        let span = |mwe: &Vec<usize>| {
            Span::of(mwe.iter().flat_map(|&word| self.words[word].tokens(tokens)))
        };
        self.mwes.iter().flatten().filter_map(span).filter(|span| span.count() > 1).collect()
    }
}

impl GoldWord {
    /// The places of the tokens that share any byte with it.
    pub(super) fn tokens(&self, tokens: &[Token]) -> Range<usize> {
        let start = tokens.partition_point(|token| token.range.end <= self.range.start);
        start..tokens.partition_point(|token| token.range.start < self.range.end).max(start)
    }
}
