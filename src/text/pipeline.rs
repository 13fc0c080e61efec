//! Reads a tweet, and says which units a model gets from it.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::dictionaries::Dictionaries;
use super::features::{Facts, Feature, Features};
use super::mwe::{self, Mwe, MweSource, PlacedWord};
use super::spelling::{Spelling, sentiwordnet_prior};
use super::tokens::{TokenKind, tokenise};
use crate::lexicon::{LEXICON, Polarity};

/// Raise this when a change to the code or the word lists alters what a model reads.
/// Kept predictions and embeddings are keyed by it.
pub const PIPELINE_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TextSettings {
    pub drop_mentions_and_links: bool,
    pub drop_hashtags: bool,
    pub drop_stop_words: bool,
    /// Whether a word with no embedding is left out, or stays with its features alone.
    pub drop_unknown_words: bool,
}

impl TextSettings {
    /// The settings that embeddings depend on.
    pub fn word_choice(&self) -> [bool; 3] {
        [self.drop_mentions_and_links, self.drop_hashtags, self.drop_stop_words]
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Pipeline {
    pub settings: TextSettings,
    pub dictionaries: Arc<Dictionaries>,
}

pub struct Token {
    /// Bytes of the tweet.
    pub range: Range<usize>,
    pub kind: TokenKind,
    pub(super) spelling: Arc<Spelling>,
}

/// A tweet's tokens and expressions.
pub struct Reading<'t> {
    pub text: &'t str,
    pub tokens: Vec<Token>,
    pub mwes: Vec<Mwe>,
}

/// One column of the sentence matrix: a word, or an expression that the model has an embedding for.
pub struct Unit<'r> {
    pub key: &'r str,
    /// The key's number in the model's vocabulary.
    pub word: Option<u32>,
    pub is_mwe: bool,
    /// Whether it is a word that can have senses, and not a stop word or a symbol.
    pub is_content: bool,
    pub tokens: Range<usize>,
    pub features: Features,
}

impl Unit<'_> {
    pub fn has(&self, feature: Feature) -> bool {
        self.features[feature as usize] != 0
    }
}

impl Reading<'_> {
    pub fn typed(&self, token: usize) -> &str {
        &self.text[self.tokens[token].range.clone()]
    }

    /// A token's standard spelling.
    pub fn normalized(&self, token: usize) -> &str {
        match self.tokens[token].spelling.normalized.as_str() {
            "" => self.typed(token),
            standard => standard,
        }
    }

    pub(super) fn words(&self) -> Vec<PlacedWord<'_>> {
        let mut words = Vec::with_capacity(self.tokens.len() + 4);
        for (index, token) in self.tokens.iter().enumerate() {
            let is_prose = token.kind == TokenKind::Word;
            words.extend(token.spelling.words.iter().map(|word| PlacedWord {
                word,
                token: index,
                is_prose,
            }));
        }
        words
    }
}

impl Pipeline {
    pub fn read<'t>(&self, text: &'t str) -> Reading<'t> {
        let token = |(range, kind): (Range<usize>, TokenKind)| Token {
            spelling: self.dictionaries.spell(&text[range.clone()], kind),
            range,
            kind,
        };
        let mut tokens = Vec::with_capacity(text.len() / 4);
        tokens.extend(tokenise(text).map(token));
        let mut reading = Reading { text, tokens, mwes: Vec::new() };
        reading.mwes = mwe::find(&reading.words(), &self.dictionaries);
        reading
    }

    /// The units that a model with this vocabulary reads. Features come from the whole tweet,
    /// so a dropped "not" still marks its neighbours.
    pub fn units<'r>(
        &self,
        reading: &'r Reading,
        vocabulary: impl Fn(&str) -> Option<u32>,
    ) -> Vec<Unit<'r>> {
        let words = reading.words();
        let negations: Vec<usize> =
            (0..words.len()).filter(|&at| words[at].word.is_negation).collect();
        let mut mwes = reading.mwes.iter().peekable();
        let mut units = Vec::with_capacity(words.len());
        let mut at = 0;
        while let Some(first) = words.get(at) {
            let mwe = mwes.next_if(|mwe| mwe.words.start == at);
            let known_mwe = mwe.and_then(|mwe| Some((mwe, vocabulary(&mwe.lemma)?)));
            // The paper's tokeniser splits "don't", and only the "do" is a stop word.
            let is_split = self.settings.drop_stop_words
                && first.word.is_stop_word
                && first.word.form.ends_with("n't");
            let form = if is_split { "n't" } else { first.word.form.as_str() };
            let (key, word, length) = match known_mwe {
                Some((mwe, word)) => (mwe.lemma.as_str(), Some(word), mwe.words.len()),
                None => (form, vocabulary(form), 1),
            };
            let parts = &words[at..at + length];
            let token = &reading.tokens[first.token];
            let is_stop_word = length == 1 && first.word.is_stop_word && !is_split;
            if self.keeps(token.kind, is_stop_word, word.is_some()) {
                let facts = Facts {
                    spelling: &token.spelling,
                    kind: token.kind,
                    position: at,
                    from_negation: offset_from_nearest(at, &negations),
                    is_negation: parts.iter().any(|part| part.word.is_negation),
                    is_emoticon: first.word.is_emoticon,
                    polarity: known_mwe
                        .map_or(first.word.polarity, |(mwe, _)| mwe_polarity(mwe, parts)),
                };
                let is_lettered = matches!(token.kind, TokenKind::Word | TokenKind::Hashtag);
                units.push(Unit {
                    key,
                    word,
                    is_mwe: length > 1,
                    is_content: is_lettered && !is_stop_word && !key.contains('\''),
                    tokens: first.token..parts[length - 1].token + 1,
                    features: facts.features(),
                });
            }
            at += length;
        }
        units
    }

    fn keeps(&self, kind: TokenKind, is_stop_word: bool, is_known: bool) -> bool {
        let settings = &self.settings;
        let dropped_kind = match kind {
            TokenKind::Mention | TokenKind::Link => settings.drop_mentions_and_links,
            TokenKind::Hashtag => settings.drop_hashtags,
            // Sentiment140 has had its faces cut out, so they live by their features.
            TokenKind::Emoticon | TokenKind::Emoji => return true,
            _ => false,
        };
        !(dropped_kind
            || is_stop_word && settings.drop_stop_words
            || !is_known && settings.drop_unknown_words)
    }
}

fn offset_from_nearest(position: usize, sorted: &[usize]) -> isize {
    let after = sorted.partition_point(|&other| other <= position);
    let neighbours = &sorted[after.saturating_sub(1)..sorted.len().min(after + 1)];
    let offsets = neighbours.iter().map(|&other| position as isize - other as isize);
    offsets.min_by_key(|offset| offset.abs()).unwrap_or(0)
}

/// An expression has the strongest scores of its words, but SentiWordNet's own where it has one.
fn mwe_polarity(mwe: &Mwe, parts: &[PlacedWord]) -> Polarity {
    let strongest = |score: fn(&Polarity) -> f32| {
        let scores = parts.iter().map(|part| score(&part.word.polarity));
        scores.fold(0.0, |best: f32, score| if score.abs() > best.abs() { score } else { best })
    };
    let sentiwordnet = match mwe.source {
        MweSource::WordNet => sentiwordnet_prior(LEXICON.wordnet.senses(&mwe.lemma)),
        MweSource::List | MweSource::Collocation => strongest(|polarity| polarity.sentiwordnet),
    };
    Polarity { sentiwordnet, vader: strongest(|p| p.vader), hu_liu: strongest(|p| p.hu_liu) }
}
