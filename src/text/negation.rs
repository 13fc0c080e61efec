//! Which words a negation bears on: those after it, to the end of its clause.

use super::doc::{Doc, Tag};
use super::tokens::TokenKind;
use crate::lexicon::MweKind;

const CLAUSE_OPENERS: [&str; 15] = [
    "but", "because", "although", "though", "however", "while", "whereas", "unless", "until",
    "since", "when", "if", "then", "except", "yet",
];
const SUBJECTS: [&str; 5] = ["i", "he", "she", "we", "they"];

/// This is the part that a token plays in a negation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Negation {
    #[default]
    None,
    /// The word that negates.
    Cue,
    Scope,
}

impl Doc<'_> {
    /// Each token's part in a negation. "Can't wait" and "not only" negate nothing.
    pub fn negations(&self) -> Vec<Negation> {
        let mut is_open = false;
        let part = |at: usize| {
            is_open &= !self.ends_clause(at);
            if !self.negates(at) {
                return if is_open { Negation::Scope } else { Negation::None };
            }
            is_open = self.tokens[at].kind == TokenKind::Word;
            Negation::Cue
        };
        (0..self.tokens.len()).map(part).collect()
    }

    fn word_at(&self, at: usize) -> &str {
        if at < self.tokens.len() { self.normalized(at) } else { "" }
    }

    fn negates(&self, at: usize) -> bool {
        let is_idiom = || {
            self.mwe_at(at).is_some_and(|mwe| mwe.kind == MweKind::Idiom && mwe.tokens.count() > 1)
        };
        let pair = [self.word_at(at), self.word_at(at + 1)];
        self.tokens[at].spelling.words.iter().any(|word| word.is_negation)
            && !matches!(pair, ["not", "only" | "just"] | ["can't" | "cannot", "wait"])
            && !is_idiom()
    }

    fn ends_clause(&self, at: usize) -> bool {
        let (token, word) = (&self.tokens[at], self.word_at(at));
        let next = self.word_at(at + 1).split('\'').next().unwrap_or_default();
        match token.kind {
            TokenKind::Punctuation => !"'\"’‘“”&/$%*".contains(word),
            TokenKind::Number | TokenKind::Mention => false,
            TokenKind::Word => {
                token.tag == Tag::Interjection
                    || CLAUSE_OPENERS.contains(&word) && (word != "yet" || !next.is_empty())
                    || matches!(word, "and" | "so") && SUBJECTS.contains(&next)
            }
            _ => true,
        }
    }
}
