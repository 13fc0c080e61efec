//! Gives each expression its dictionary form, its kind and its source.

use super::Tag;
use super::idioms::IDIOMS;
use super::mwe::{Candidate, LIGHT_VERBS, PARTICLES};
use super::phrases::{Match, other_form, source};
use crate::lexicon::{LEXICON, PartOfSpeech};
use crate::text::doc::{Doc, Mwe, MweKind, MweSource, Token};
use crate::text::span::Span;
use crate::text::tokens::TokenKind;

/// The `chosen` expressions, and the acronyms outside them, in order.
pub fn describe(reading: &Doc, chosen: &[Candidate], verdicts: &[(Span, bool)]) -> Vec<Mwe> {
    let (mut chosen, mut mwes) = (chosen.iter().peekable(), Vec::<Mwe>::new());
    let mut first_word = 0;
    for (at, token) in reading.tokens.iter().enumerate() {
        let is_free = mwes.last().is_none_or(|mwe| mwe.tokens.last() < at);
        let is_acronym = token.kind == TokenKind::Word && token.spelling.profile.words.len() > 1;
        let acronym = Candidate { tokens: Span::one(at), matched: None };
        let next = chosen.next_if(|candidate| candidate.tokens.first() == at);
        if let Some(&Candidate { tokens, matched }) =
            next.or((is_free && is_acronym).then_some(&acronym))
        {
            let lemma = matched
                .map_or_else(|| dictionary_form(reading, tokens), |m| listed_form(reading, &m));
            let mut sources = matched.map_or(0, |found| found.entry.sources);
            // WordNet's "go to" and "get to" take a noun, and are not those that take a verb.
            if tokens.count() == 2
                && reading.tokens[tokens.last()].tag == Tag::Particle
                && lemma.ends_with("_to")
            {
                sources &= !source::WORDNET;
            }
            let known = [
                (source::WORDNET, MweSource::WordNet),
                (source::IDIOMS, MweSource::Idioms),
                (source::LIST, MweSource::List),
                (source::COLLOCATION, MweSource::Collocation),
            ];
            let finder = if verdicts.contains(&(tokens, true)) {
                MweSource::User
            } else {
                MweSource::Tagger
            };
            let source = known.iter().find(|(bit, _)| sources & bit != 0).map_or(finder, |k| k.1);
            let (kind, words) =
                (kind(reading, tokens, &lemma, sources), words(reading, tokens, first_word));
            mwes.push(Mwe { lemma, kind, source, tokens, words });
        }
        first_word += token.spelling.words.len();
    }
    mwes
}

/// The places of some tokens' words. A possessive at the end stays outside.
fn words(reading: &Doc, tokens: Span, first_word: usize) -> Span {
    let forms =
        tokens.extent().flat_map(|token| reading.forms(token).map(move |form| (token, form)));
    let own = forms.zip(first_word..).filter(|&((token, form), _)| {
        tokens.contains(token) && (token < tokens.last() || form != "'s")
    });
    Span::of(own.map(|(_, place)| place)).unwrap_or(Span::one(first_word))
}

fn joined<'w>(words: impl Iterator<Item = &'w str>) -> String {
    let mut joined = String::with_capacity(32);
    for word in words {
        joined.extend(word.chars().map(|c| if c == ' ' { '_' } else { c }));
        joined.push('_');
    }
    joined.pop();
    joined
}

fn listed_form(reading: &Doc, found: &Match) -> String {
    joined(found.tokens.iter().enumerate().map(|(place, token)| {
        let Token { spelling, tag, .. } = &reading.tokens[token];
        let other = other_form(spelling, tag.part_of_speech());
        other.filter(|_| found.inflected >> place & 1 == 1).unwrap_or(reading.normalized(token))
    }))
}

/// A verb inflects its first word ("kicked the bucket"), and a noun its last ("hot dogs").
pub fn dictionary_form(reading: &Doc, tokens: Span) -> String {
    joined(tokens.iter().map(|token| match reading.tokens[token].tag {
        Tag::Verb if token == tokens.first() => reading.lemma(token),
        Tag::Noun if token == tokens.last() => reading.lemma(token),
        Tag::Name if token == tokens.last() => reading.normalized(token).trim_end_matches("'s"),
        _ => reading.normalized(token),
    }))
}

fn kind(reading: &Doc, tokens: Span, lemma: &str, sources: u8) -> MweKind {
    let tag = |token: usize| reading.tokens[token].tag;
    let is_like =
        |part: PartOfSpeech| sources & source::WORDNET != 0 && LEXICON.wordnet.has(lemma, part);
    let (first, last) = (tokens.first(), tokens.last());
    let is_verb = matches!(tag(first), Tag::Verb | Tag::Auxiliary)
        || is_like(PartOfSpeech::Verb) && !is_like(PartOfSpeech::Noun);
    let is_little = |token: usize| {
        matches!(tag(token), Tag::Preposition | Tag::Particle)
            || PARTICLES.contains(&reading.normalized(token))
    };
    let names = tokens.iter().filter(|&token| tag(token) == Tag::Name).count();
    let is_nominal =
        |token: usize| matches!(tag(token), Tag::Noun | Tag::Name | Tag::Adjective | Tag::Number);
    let has_object = tokens
        .iter()
        .skip(1)
        .find(|&token| tag(token) != Tag::Determiner)
        .is_some_and(|token| tag(token) == Tag::Noun);
    let is_picture = tokens.count() > 2
        && tokens.iter().any(|token| tag(token) == Tag::Noun)
        && !lemma.starts_with("go_to");
    if let Some(idiom) = IDIOMS.get(lemma).filter(|_| names < tokens.count()) {
        idiom.kind
    } else if 2 * names > tokens.count()
        || tag(last) == Tag::Name
        || tag(first) == Tag::Name && tag(last) == Tag::Number
    {
        MweKind::Name
    } else if is_verb && tokens.iter().skip(1).all(is_little) {
        if tag(last) == Tag::Particle && reading.normalized(last) == "to" {
            MweKind::FixedPhrase
        } else {
            MweKind::PhrasalVerb
        }
    } else if is_verb && LIGHT_VERBS.contains(&reading.lemma(first)) && has_object {
        MweKind::LightVerb
    } else if is_like(PartOfSpeech::Noun) || tag(last) == Tag::Noun && tokens.iter().all(is_nominal)
    {
        MweKind::Compound
    } else if is_picture && (is_like(PartOfSpeech::Verb) || sources & source::SLIDE != 0) {
        MweKind::Idiom
    } else {
        MweKind::FixedPhrase
    }
}
