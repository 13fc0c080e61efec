//! Users' corrections to how tweets are read, and where in a tweet each one applies.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;
use xxhash_rust::xxh3::xxh3_64;

use super::doc::Doc;
use super::normalize::lower_case;
use super::pack::LanguagePack;
use super::span::Span;
use super::tokens::TokenKind;

/// The value of a correction that says that some words are no expression.
pub const REJECTED: &str = "off";
/// Stands between two words of an expression that may have others between them.
pub const GAP: &str = "…";
const MAX_GAP: usize = 4;

/// A correction changes one of these layers of the analysis.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum FixKind {
    /// Its value is the expression's dictionary form, or [`REJECTED`].
    #[strum(serialize = "expression")]
    Mwe,
    /// Its value is a WordNet sense key.
    Sense,
    Spelling,
}

impl FixKind {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A target is the words that a correction is about, in one tweet or in all.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FixTarget {
    pub kind: FixKind,
    /// As they are typed in one tweet, or as they are sought everywhere.
    pub words: String,
    /// The code points of each stretch of them, in one tweet.
    pub ranges: Vec<[usize; 2]>,
}

impl FixTarget {
    pub fn describe(&self, value: &str) -> String {
        let words = &self.words;
        let gloss = || {
            // Every pack has the same WordNet.
            let wordnet = &LanguagePack::built_in().lexicon().wordnet;
            wordnet.by_key(value).map(|key| wordnet.synset(key.1.synset))
        };
        match self.kind {
            FixKind::Mwe if value == REJECTED => format!("“{words}” is no expression"),
            FixKind::Mwe => format!("“{words}” is one expression"),
            FixKind::Spelling => format!("“{words}” is “{value}”"),
            FixKind::Sense => {
                format!("“{words}” means “{}”", gloss().map_or(value, |synset| &synset.definition))
            }
        }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let extent = |target: &Self| Some(target.ranges.first()?[0]..target.ranges.last()?[1]);
        let shared = |(a, b): (Range<usize>, Range<usize>)| a.start < b.end && b.start < a.end;
        self.kind == other.kind && extent(self).zip(extent(other)).is_some_and(shared)
    }

    fn covers(&self, text: &str, bytes: &Range<usize>) -> bool {
        let start = text[..bytes.start].chars().count();
        self.ranges.iter().any(|[from, to]| (from..to).contains(&&start))
    }

    /// Each set of tokens that it applies to.
    pub fn places(&self, doc: &Doc, value: &str) -> Vec<Span> {
        let tokens = 0..doc.tokens.len();
        if !self.ranges.is_empty() {
            let own = tokens.filter(|&at| self.covers(doc.text, &doc.tokens[at].range));
            return Vec::from_iter(Span::of(own));
        }
        let is = |token: usize, word: &str| {
            let mut lemmas =
                doc.tokens[token].spelling.words.iter().take(1).flat_map(|w| &w.lemmas);
            doc.normalized(token) == word || lemmas.any(|(_, lemma)| lemma == word)
        };
        let from = |start: usize| {
            let mut words = self.words.split(' ');
            let mut span =
                Some(Span::one(start)).filter(|_| words.next().is_some_and(|w| is(start, w)))?;
            let mut is_open = false;
            for word in words {
                if word != GAP {
                    let gap = if is_open || value == REJECTED { MAX_GAP } else { 0 };
                    let is_reachable = |&at: &usize| {
                        at == span.last() + 1 || doc.tokens[at - 1].kind != TokenKind::Punctuation
                    };
                    let near = (span.last() + 1..doc.tokens.len()).take(gap + 1);
                    span = span.with(near.take_while(is_reachable).find(|&at| is(at, word))?);
                }
                is_open = word == GAP;
            }
            Some(span)
        };
        tokens.filter_map(from).collect()
    }
}

/// This maps each target to its corrected value. The value is `None` where the correction has been
/// withdrawn, or annotators disagree on it.
pub type FixList = BTreeMap<FixTarget, Option<String>>;

/// These are the lasting corrections that a model reads tweets with.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Fixes {
    everywhere: FixList,
    /// By a hash of the tweet's text, since that is all that a model is given.
    by_text: BTreeMap<u64, FixList>,
}

impl Fixes {
    pub fn is_empty(&self) -> bool {
        self.everywhere.is_empty() && self.by_text.is_empty()
    }

    /// For one text, or for everywhere.
    pub fn add(&mut self, text: Option<&str>, list: FixList) {
        match text {
            _ if list.is_empty() => {}
            Some(text) => self.by_text.entry(xxh3_64(text.as_bytes())).or_default().extend(list),
            None => self.everywhere.extend(list),
        }
    }

    /// These, and those of `older` that they say nothing about.
    pub fn over(&self, older: &Self) -> Self {
        let mut all = older.clone();
        all.everywhere.extend(self.everywhere.clone());
        for (text, list) in &self.by_text {
            all.by_text.entry(*text).or_default().extend(list.clone());
        }
        for list in all.by_text.values_mut().chain([&mut all.everywhere]) {
            list.retain(|_, value| value.is_some());
        }
        all.by_text.retain(|_, list| !list.is_empty());
        all
    }

    fn all(&self) -> impl Iterator<Item = (&FixTarget, &str)> {
        let lists = self.by_text.values().chain([&self.everywhere]).flatten();
        lists.filter_map(|(target, value)| Some((target, value.as_deref()?)))
    }

    pub fn count(&self) -> usize {
        self.all().count()
    }

    /// The dictionary forms of the added expressions.
    pub fn expressions(&self) -> impl Iterator<Item = &str> {
        let added =
            self.all().filter(|(target, value)| target.kind == FixKind::Mwe && *value != REJECTED);
        added.map(|(_, lemma)| lemma)
    }

    /// Those of one kind that may apply to a text. Its own come first.
    fn of(&self, text: &str, kind: FixKind) -> Vec<(&FixTarget, &str)> {
        let own = (!self.by_text.is_empty()).then(|| self.by_text.get(&xxh3_64(text.as_bytes())));
        let all = own.flatten().into_iter().flatten().chain(&self.everywhere);
        let wanted = all.filter(|(target, _)| target.kind == kind);
        wanted.filter_map(|(target, value)| Some((target, value.as_deref()?))).collect()
    }

    /// Gives the standard spelling for some bytes of the text, if there is one.
    pub(super) fn speller<'f>(
        &'f self,
        text: &'f str,
    ) -> impl Fn(&Range<usize>) -> Option<&'f str> {
        let all = self.of(text, FixKind::Spelling);
        move |bytes| {
            let applies = |(target, _): &&(&FixTarget, &str)| match target.ranges.is_empty() {
                true => target.words == lower_case(&text[bytes.clone()]),
                false => target.covers(text, bytes),
            };
            all.iter().find(applies).map(|(_, standard)| *standard)
        }
    }

    /// Adds the expressions and senses that `overrides` says nothing about. Returns the dictionary
    /// form of each added expression.
    pub(super) fn apply(&self, doc: &Doc, overrides: &mut Overrides) -> Vec<(Span, &str)> {
        let mut lemmas = Vec::new();
        for (target, value) in self.of(doc.text, FixKind::Mwe) {
            for span in target.places(doc, value) {
                let is_one = value != REJECTED;
                let clashes = |(other, was_one): &(Span, bool)| {
                    *other == span || *was_one && span.iter().any(|token| other.contains(token))
                };
                if span.count() > 1 && !overrides.expressions.iter().any(clashes) {
                    overrides.expressions.push((span, is_one));
                    lemmas.extend(is_one.then_some((span, value)));
                }
            }
        }
        for (target, key) in self.of(doc.text, FixKind::Sense) {
            let Some((_, sense)) = doc.lexicon.wordnet.by_key(key) else { continue };
            for token in target.places(doc, key).into_iter().map(Span::first) {
                if overrides.senses.iter().all(|(other, _)| *other != token) {
                    overrides.senses.push((token, sense.synset));
                }
            }
        }
        lemmas
    }
}

/// Overrides replace the taggers' choices in one analysis of one tweet. Places count its tokens.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    /// Tokens that make an expression, or that do not.
    pub expressions: Vec<(Span, bool)>,
    /// A word's first token, and its WordNet synset.
    pub senses: Vec<(usize, u32)>,
    /// A word's first token, and the number of its AdaGram sense.
    pub induced: Vec<(usize, usize)>,
}
