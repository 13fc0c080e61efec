//! Finds where the dictionaries' phrases may be in a tweet: inflected, and with a gap after a verb.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::lexicon::PartOfSpeech;
use crate::text::doc::{Doc, Spelling, Tag};
use crate::text::span::Span;
use crate::text::taggers::sentence::Sentence;
use crate::text::taggers::table::{Table, hash, mix};

const MAX_GAP: usize = 3;

/// The bits of [`PhraseEntry::sources`].
pub mod source {
    /// A longer phrase starts with it.
    pub const OPENING: u8 = 1;
    pub const WORDNET: u8 = 2;
    pub const IDIOMS: u8 = 4;
    pub const SLIDE: u8 = 8;
    #[cfg(feature = "data-tools")]
    pub const ANNOTATED: u8 = 16;
    pub const COLLOCATION: u8 = 32;
    pub const LIST: u8 = 64;
}

/// An entry says which dictionaries have a phrase, and how often annotators marked it.
#[derive(Clone, Copy, Default)]
pub struct PhraseEntry {
    pub sources: u8,
    /// How often its words were annotated as one, and how often they were met: in DiMSUM, and in
    /// SemCor.
    pub counts: [[u8; 2]; 2],
}

/// This maps the hash of each phrase to its entry.
pub type PhraseEntries = HashMap<u64, PhraseEntry>;

/// This is a trie of phrases by their hashes, which holds none of their text.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Phrases(Table<5>);

/// A match is a place where a dictionary's phrase occurs in a tweet.
#[derive(Clone, Copy)]
pub struct PhraseMatch {
    pub tokens: Span,
    pub key: u64,
    pub entry: PhraseEntry,
    /// A bit for each of the tokens that matched by its [`other_form`].
    pub inflected: u64,
}

/// Enters a phrase that has `_` between its words, and returns its key.
pub fn enter(entries: &mut PhraseEntries, phrase: &str, source: u8) -> u64 {
    let mut key = 0;
    for (place, word) in phrase.split('_').enumerate() {
        if place > 0 {
            entries.entry(key).or_default().sources |= source::OPENING;
        }
        key = mix(key, hash(word));
    }
    entries.entry(key).or_default().sources |= source;
    key
}

/// What else a token may be in a dictionary: its lemma, or a stand-in for any owner.
pub fn other_form(spelling: &Spelling, part: Option<PartOfSpeech>) -> Option<&str> {
    let form = spelling.normalized.as_str();
    match form {
        "my" | "your" | "his" | "her" | "our" | "their" => Some("one's"),
        "myself" | "yourself" | "himself" | "herself" | "ourselves" | "themselves" => {
            Some("oneself")
        }
        "an" => Some("a"),
        "cannot" => Some("can't"),
        _ => {
            let parts = part.into_iter().chain([PartOfSpeech::Verb, PartOfSpeech::Noun]);
            parts.filter_map(|part| spelling.base(part)).find(|base| *base != form)
        }
    }
}

impl Phrases {
    #[cfg(feature = "data-tools")]
    pub fn new(entries: &PhraseEntries) -> Self {
        let row = |(&key, entry): (&u64, &PhraseEntry)| {
            let [[a, b], [c, d]] = entry.counts;
            (key, [entry.sources, a, b, c, d].map(f32::from))
        };
        let mut rows: Vec<_> = entries.iter().map(row).collect();
        rows.sort_unstable_by_key(|row| row.0);
        Self(Table::new(&rows, 1.0))
    }

    /// Finds these phrases and a model's `own`. There is one match for each span, in token order.
    pub fn matches(&self, doc: &Doc, own: &PhraseEntries) -> Vec<PhraseMatch> {
        let mut search = Search {
            phrases: self,
            own,
            sentence: Sentence { tokens: &doc.tokens },
            found: Vec::new(),
        };
        let keys = |before: u64, place: usize| search.keys(before, place).into_iter().flatten();
        for start in (0..doc.tokens.len()).filter(|&start| search.sentence.is_prose(start)) {
            for (first, _) in keys(0, start) {
                self.0.prefetch(first);
                keys(first, start + 1).for_each(|(pair, _)| self.0.prefetch(pair));
            }
        }
        for start in 0..doc.tokens.len() {
            search.read(PhraseMatch {
                tokens: Span::one(start),
                key: 0,
                entry: PhraseEntry::default(),
                inflected: 0,
            });
        }
        let mut found = search.found;
        let priority = |found: &PhraseMatch| {
            let named = source::LIST | source::WORDNET | source::IDIOMS;
            // "Turned out" is an adjective in WordNet too.
            let is_verb = doc.tokens[found.tokens.first()].tag == Tag::Verb;
            let is_misread =
                is_verb && found.inflected & 1 == 0 && found.entry.sources & source::IDIOMS == 0;
            (found.entry.sources & named == 0, is_misread, found.inflected.count_ones())
        };
        found.sort_by_key(|found| (found.tokens, priority(found)));
        found.dedup_by_key(|found| found.tokens);
        found
    }
}

struct Search<'s> {
    phrases: &'s Phrases,
    own: &'s PhraseEntries,
    sentence: Sentence<'s>,
    found: Vec<PhraseMatch>,
}

impl Search<'_> {
    fn entry(&self, key: u64) -> PhraseEntry {
        let [sources, a, b, c, d] = self.phrases.0.steps(key).map(|n| n as u8);
        let own = self.own.get(&key).map_or(0, |entry| entry.sources);
        PhraseEntry { sources: sources | own, counts: [[a, b], [c, d]] }
    }

    /// The keys that a token leads to, as written and in its other form, each with that form's bit.
    #[inline]
    fn keys(&self, before: u64, place: usize) -> [Option<(u64, u64)>; 2] {
        let word = self.sentence.at(place);
        let other = word.other_form(self.sentence.tag(place));
        [
            Some((word.words.iter().copied().fold(before, mix), 0)),
            other.map(|other| (mix(before, other), 1)),
        ]
    }

    /// Goes on from a match whose last token has yet to be read.
    fn read(&mut self, so_far: PhraseMatch) {
        let (tokens, last) = (so_far.tokens, so_far.tokens.last());
        if !self.sentence.is_prose(last) || tokens.extent().len() >= Span::WIDEST / 2 {
            return;
        }
        for (key, bit) in self.keys(so_far.key, last).into_iter().flatten() {
            let inflected = so_far.inflected | bit << (tokens.count() - 1);
            let here = PhraseMatch { tokens, key, entry: self.entry(key), inflected };
            if here.entry.sources > source::OPENING && tokens.count() > 1 {
                self.found.push(here);
            }
            if here.entry.sources & source::OPENING != 0 {
                let may_part = self.sentence.tag(tokens.first()) == Tag::Verb && !tokens.has_gap();
                let gap = if may_part { self.sentence.room_for_gap(last) } else { 0 };
                for next in last + 1..=last + 1 + gap {
                    self.read(PhraseMatch { tokens: tokens.with(next), ..here });
                }
            }
        }
    }
}

impl Sentence<'_> {
    /// How many of the tokens after this one could be the gap in an expression.
    pub fn room_for_gap(self, place: usize) -> usize {
        let fits = |&at: &usize| {
            !matches!(
                self.tag(at),
                Tag::Punctuation | Tag::Other | Tag::Conjunction | Tag::Auxiliary
            )
        };
        (place + 1..=place + MAX_GAP).take_while(fits).count()
    }
}
