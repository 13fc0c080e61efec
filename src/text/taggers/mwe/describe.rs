//! Gives each expression its dictionary form, its kind and its source.

use super::phrases::{PhraseMatch, other_form, source};
use super::{Candidate, LIGHT_VERBS, PARTICLES};
use crate::lexicon::{MweKind, PartOfSpeech};
use crate::text::doc::{Doc, Mwe, MweSource, Tag, Token};
use crate::text::span::Span;
use crate::text::tokens::TokenKind;

/// The `chosen` expressions, and the acronyms outside them, in order.
pub fn describe(doc: &Doc, chosen: &[Candidate], overrides: &[(Span, bool)]) -> Vec<Mwe> {
    let mut chosen = chosen.iter().peekable();
    let mut mwes: Vec<Mwe> = Vec::new();
    let mut first_word = 0;
    for (at, token) in doc.tokens.iter().enumerate() {
        let is_free = mwes.last().is_none_or(|mwe| mwe.tokens.last() < at);
        let is_acronym = token.kind == TokenKind::Word && token.spelling.profile.words.len() > 1;
        let acronym = Candidate { tokens: Span::one(at), matched: None };
        let next = chosen.next_if(|candidate| candidate.tokens.first() == at);
        if let Some(&Candidate { tokens, matched }) =
            next.or((is_free && is_acronym).then_some(&acronym))
        {
            let lemma =
                matched.map_or_else(|| dictionary_form(doc, tokens), |m| listed_form(doc, &m));
            let mut sources = matched.map_or(0, |found| found.entry.sources);
            // WordNet's "go to" and "get to" take a noun, and are not those that take a verb.
            if tokens.count() == 2
                && doc.tokens[tokens.last()].tag == Tag::Particle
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
            let finder = if overrides.contains(&(tokens, true)) {
                MweSource::User
            } else {
                MweSource::Tagger
            };
            let source = known.iter().find(|(bit, _)| sources & bit != 0).map_or(finder, |k| k.1);
            let kind = kind(doc, tokens, &lemma, sources);
            let words = words(doc, tokens, first_word);
            mwes.push(Mwe { lemma, kind, source, tokens, words });
        }
        first_word += token.spelling.words.len();
    }
    mwes
}

/// The places of some tokens' words. A possessive at the end stays outside.
fn words(doc: &Doc, tokens: Span, first_word: usize) -> Span {
    let forms = tokens.extent().flat_map(|token| doc.forms(token).map(move |form| (token, form)));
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

fn listed_form(doc: &Doc, found: &PhraseMatch) -> String {
    joined(found.tokens.iter().enumerate().map(|(place, token)| {
        let Token { spelling, tag, .. } = &doc.tokens[token];
        let other = other_form(spelling, tag.part_of_speech());
        other.filter(|_| found.inflected >> place & 1 == 1).unwrap_or(doc.normalized(token))
    }))
}

/// A verb inflects its first word ("kicked the bucket"), and a noun its last ("hot dogs").
pub fn dictionary_form(doc: &Doc, tokens: Span) -> String {
    joined(tokens.iter().map(|token| match doc.tokens[token].tag {
        Tag::Verb if token == tokens.first() => doc.lemma(token),
        Tag::Noun if token == tokens.last() => doc.lemma(token),
        Tag::Name if token == tokens.last() => doc.normalized(token).trim_end_matches("'s"),
        _ => doc.normalized(token),
    }))
}

fn kind(doc: &Doc, tokens: Span, lemma: &str, sources: u8) -> MweKind {
    let tag = |token: usize| doc.tokens[token].tag;
    let is_like =
        |part: PartOfSpeech| sources & source::WORDNET != 0 && doc.lexicon.wordnet.has(lemma, part);
    let (first, last) = (tokens.first(), tokens.last());
    let is_verb = matches!(tag(first), Tag::Verb | Tag::Auxiliary)
        || is_like(PartOfSpeech::Verb) && !is_like(PartOfSpeech::Noun);
    let is_particle = |token: usize| {
        matches!(tag(token), Tag::Preposition | Tag::Particle)
            || PARTICLES.contains(&doc.normalized(token))
    };
    let names = tokens.iter().filter(|&token| tag(token) == Tag::Name).count();
    let is_nominal =
        |token: usize| matches!(tag(token), Tag::Noun | Tag::Name | Tag::Adjective | Tag::Number);
    let has_object = tokens
        .iter()
        .skip(1)
        .find(|&token| tag(token) != Tag::Determiner)
        .is_some_and(|token| tag(token) == Tag::Noun);
    let is_figurative = tokens.count() > 2
        && tokens.iter().any(|token| tag(token) == Tag::Noun)
        && !lemma.starts_with("go_to");
    if let Some(idiom) = doc.lexicon.idioms().get(lemma).filter(|_| names < tokens.count()) {
        idiom.kind
    } else if 2 * names > tokens.count()
        || tag(last) == Tag::Name
        || tag(first) == Tag::Name && tag(last) == Tag::Number
    {
        MweKind::Name
    } else if is_verb && tokens.iter().skip(1).all(is_particle) {
        if tag(last) == Tag::Particle && doc.normalized(last) == "to" {
            MweKind::FixedPhrase
        } else {
            MweKind::PhrasalVerb
        }
    } else if is_verb && LIGHT_VERBS.contains(&doc.lemma(first)) && has_object {
        MweKind::LightVerb
    } else if is_like(PartOfSpeech::Noun) || tag(last) == Tag::Noun && tokens.iter().all(is_nominal)
    {
        MweKind::Compound
    } else if is_figurative && (is_like(PartOfSpeech::Verb) || sources & source::SLIDE != 0) {
        MweKind::Idiom
    } else {
        MweKind::FixedPhrase
    }
}
