//! The units that a model gets from a document.

use super::doc::{Doc, Mwe, MweSource, PlacedWord, sentiwordnet_prior, strongest};
use super::features::{Feature, FeatureInputs, Features};
use super::pipeline::Pipeline;
use super::span::Span;
use super::taggers::Depth;
use super::tokens::TokenKind;
use crate::lexicon::{Lexicon, Polarity};

/// A unit is what a model reads at one position: a word, or an expression that the model has an
/// embedding for. An expression with a gap stands where its first word does.
pub struct Unit<'r> {
    pub key: &'r str,
    /// The key's number in the model's vocabulary.
    pub word: Option<u32>,
    pub is_mwe: bool,
    /// Whether it is a word that can have senses, and not a stop word or a symbol.
    pub is_content: bool,
    pub tokens: Span,
    pub features: Features,
}

impl Unit<'_> {
    pub fn has(&self, feature: Feature) -> bool {
        self.features[feature as usize] != 0
    }
}

impl Pipeline {
    /// The units that a model with this vocabulary reads. Features come from the whole tweet,
    /// so a dropped "not" still marks its neighbours.
    pub fn units<'r>(
        &self,
        doc: &'r Doc,
        vocabulary: impl Fn(&str) -> Option<u32>,
    ) -> Vec<Unit<'r>> {
        let words = doc.words();
        let negations: Vec<usize> =
            (0..words.len()).filter(|&at| words[at].word.is_negation).collect();
        let reads_expressions = self.depth >= Depth::Expressions;
        let mut mwes = doc.mwes.iter().filter(|_| reads_expressions).peekable();
        let mut last_mwe: Option<Span> = None;
        let mut units = Vec::with_capacity(words.len());
        for (at, first) in words.iter().enumerate() {
            if last_mwe.is_some_and(|words| words.contains(at)) {
                continue;
            }
            let mwe = mwes.next_if(|mwe| mwe.words.first() == at);
            let (mwe, number) = mwe.and_then(|mwe| Some((mwe, vocabulary(&mwe.lemma)?))).unzip();
            last_mwe = mwe.map(|mwe| mwe.words).or(last_mwe);
            // The paper's tokeniser splits "don't", and only the "do" is a stop word.
            let is_split = self.settings.drop_stop_words
                && first.word.is_stop_word
                && first.word.form.ends_with("n't");
            let form = if is_split { "n't" } else { first.word.form.as_str() };
            let (key, word) =
                mwe.map_or_else(|| (form, vocabulary(form)), |mwe| (&mwe.lemma, number));
            let token = &doc.tokens[first.token];
            let is_stop_word = mwe.is_none() && first.word.is_stop_word && !is_split;
            if !self.keeps(token.kind, is_stop_word, word.is_some()) {
                continue;
            }
            let parts = mwe.map_or(Span::one(at), |mwe| mwe.words).iter().map(|at| &words[at]);
            let mut polarity = mwe
                .map_or(first.word.polarity, |mwe| mwe_polarity(doc.lexicon, mwe, parts.clone()));
            if self.depth >= Depth::PolarSenses {
                polarity.sentiwordnet = sense_polarity(doc, parts.clone());
            }
            let inputs = FeatureInputs {
                spelling: &token.spelling,
                kind: token.kind,
                position: at,
                from_negation: offset_from_nearest(at, &negations),
                is_negation: parts.clone().any(|part| part.word.is_negation),
                is_emoticon: first.word.is_emoticon,
                polarity,
            };
            let is_lettered = matches!(token.kind, TokenKind::Word | TokenKind::Hashtag);
            units.push(Unit {
                key,
                word,
                is_mwe: mwe.is_some(),
                is_content: is_lettered && !is_stop_word && !key.contains('\''),
                tokens: mwe.map_or(Span::one(first.token), |mwe| mwe.tokens),
                features: inputs.features(),
            });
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
fn mwe_polarity<'w>(
    lexicon: &Lexicon,
    mwe: &Mwe,
    parts: impl Iterator<Item = &'w PlacedWord<'w>> + Clone,
) -> Polarity {
    let of =
        |score: fn(&Polarity) -> f32| strongest(parts.clone().map(|p| score(&p.word.polarity)));
    let sentiwordnet = match mwe.source {
        MweSource::WordNet => sentiwordnet_prior(lexicon.wordnet.senses(&mwe.lemma)),
        _ => of(|polarity| polarity.sentiwordnet),
    };
    Polarity { sentiwordnet, vader: of(|p| p.vader), hu_liu: of(|p| p.hu_liu) }
}

/// SentiWordNet's score for the chosen sense, which an expression's first word carries. The words
/// inside a hashtag or an acronym have no context to choose by, so they keep their usual score.
fn sense_polarity<'w>(doc: &Doc, parts: impl Iterator<Item = &'w PlacedWord<'w>>) -> f32 {
    strongest(parts.map(|PlacedWord { word, token, .. }| match doc.sense_at(*token) {
        _ if word.form == "'s" => 0.0,
        Some(chosen) if chosen.tokens.count() == 1 && word.is_stop_word => 0.0,
        Some(chosen) if chosen.tokens.first() == *token => chosen.sense.polarity(),
        None if !doc.tokens[*token].spelling.profile.is_one_word => word.polarity.sentiwordnet,
        _ => 0.0,
    }))
}
