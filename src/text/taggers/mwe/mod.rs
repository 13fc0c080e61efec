//! Finds multi-word expressions: a semi-Markov conditional random field weighs every short span and
//! every dictionary match by its context, and takes the best set that do not overlap.

pub mod describe;
pub mod phrases;

use std::sync::LazyLock;

use super::Taggers;
use super::sentence::Sentence;
use super::table::{Table, hash, keys, mix};
use super::usage::Usage;
use crate::text::doc::{Doc, Mwe, Tag};
use crate::text::span::Span;
use phrases::{PhraseMatch, source};

/// What the boundary before a token can be to a span. A span's own features use the first.
pub const ROLES: usize = 5;
const LINK: usize = 0;
const START: usize = 1;
const END: usize = 2;
const GAP_START: usize = 3;
const GAP_END: usize = 4;

/// Only a dictionary gives a longer expression.
const MAX_TOKENS: usize = 6;
/// Added for each link. The likeliest reading has too few, as most words are in no expression.
const LINK_BONUS: f32 = 0.4;
/// No features of its own could save a span whose boundaries score less.
const PRUNING_THRESHOLD: f32 = -7.0;
/// This outweighs any score that the tagger can give.
const FORCED_SCORE: f32 = 100.0;

pub const PARTICLES: [&str; 13] = [
    "up", "down", "out", "off", "away", "back", "over", "in", "on", "around", "through", "along",
    "apart",
];
pub const LIGHT_VERBS: [&str; 8] = ["have", "take", "make", "give", "get", "do", "pay", "put"];
static HASHED: LazyLock<([u64; 13], [u64; 8], [u64; 3])> =
    LazyLock::new(|| (PARTICLES.map(hash), LIGHT_VERBS.map(hash), ["&", "'", "."].map(hash)));

/// A candidate is a span that could be an expression, with its dictionary match if it has one.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub tokens: Span,
    pub matched: Option<PhraseMatch>,
}

/// A lattice lists one tweet's candidates, and gives their features.
pub struct Lattice<'r> {
    sentence: Sentence<'r>,
    usage: &'r Usage,
    casing: u8,
    matches: Vec<PhraseMatch>,
    /// For each boundary, the sources of the matches that link across it.
    crossed: Vec<u8>,
}

/// Visits the boundaries that a span touches, with what each is to it.
#[inline(always)]
pub fn visit_roles(tokens: Span, mut visit: impl FnMut(usize, usize)) {
    visit(tokens.first(), START);
    visit(tokens.last() + 1, END);
    for at in tokens.first() + 1..tokens.last() + 1 {
        match (tokens.contains(at - 1), tokens.contains(at)) {
            (true, true) => visit(at, LINK),
            (true, false) => visit(at, GAP_START),
            (false, true) => visit(at, GAP_END),
            (false, false) => {}
        }
    }
}

impl<'r> Lattice<'r> {
    pub fn new(doc: &'r Doc, usage: &'r Usage, matches: Vec<PhraseMatch>) -> Self {
        let sentence = Sentence { tokens: &doc.tokens };
        for at in 1..doc.tokens.len() {
            usage.pairs.prefetch(mix(sentence.at(at - 1).form, sentence.at(at).form));
        }
        let mut crossed = vec![0; doc.tokens.len() + 1];
        for found in matches.iter().filter(|found| !found.tokens.has_gap()) {
            let sources = found.entry.sources & !(source::OPENING | source::LIST);
            found.tokens.iter().skip(1).for_each(|at| crossed[at] |= sources);
        }
        Self { casing: sentence.casing(), sentence, usage, matches, crossed }
    }

    /// The features of the boundary before token `right`.
    pub fn boundary_features(&self, right: usize) -> [u64; 26] {
        let (sentence, casing) = (self.sentence, self.casing);
        let places = [-2, -1, 0, 1].map(|offset| right.wrapping_add_signed(offset));
        let [before, a, b, after] = places.map(|place| sentence.at(place));
        let [tag_before, tag_a, tag_b, tag_after] = places.map(|place| sentence.tag(place));
        let [lemma_a, lemma_b] = [1, 2].map(|at| sentence.lemma(places[at]));
        let [class_a, class_b] = [1, 2].map(|at| sentence.class(places[at]));
        let tags = tag_a as u8 * 16 + tag_b as u8;
        let association = self.usage.association(a.form, b.form);
        keys![2;
            [], [tags], [tag_before, tags], [tags, tag_after],
            [lemma_a], [lemma_b], [lemma_a, lemma_b], [lemma_a, tag_b], [tag_a, lemma_b],
            [a.shape, b.shape, casing], [a.shape, b.shape, tags],
            [before.shape, a.shape, b.shape, after.shape],
            [a.usage.capitals, b.usage.capitals, a.shape == b.shape],
            [association], [association / 2, tags], [self.crossed[right]],
            [class_a, class_b], [class_a, tag_b], [tag_a, class_b],
            [a.usage.clusters[1], tag_b], [tag_a, b.usage.clusters[1]],
            [a.usage.clusters[0], b.usage.clusters[0]],
            [a.usage.clusters[1]], [b.usage.clusters[1]],
            [a.frequency / 2, b.frequency / 2, tags],
            [a.is_in_dictionary, b.is_in_dictionary, tags],
        ]
    }

    pub fn span_features(&self, candidate: &Candidate, mut emit: impl FnMut(u64)) {
        let (sentence, tokens) = (self.sentence, candidate.tokens);
        let pattern = |key: u64, at: usize| mix(key, sentence.tag(at).into());
        let (tags, gap) = (tokens.iter().fold(0, pattern), tokens.gap().fold(0, pattern));
        let (first, last, has_gap) = (tokens.first(), tokens.last(), tokens.has_gap());
        let next = sentence.tag(last + 1);
        let shapes = tokens.iter().fold(0, |key, at| mix(key, sentence.at(at).shape.into()));
        let is_listed = candidate.matched.is_some();
        keys![3; [tokens.count() as u64, has_gap, is_listed], [tags, has_gap], [shapes, self.casing]]
            .into_iter()
            .for_each(&mut emit);
        if has_gap {
            let [verb, end] = [first, last].map(|at| sentence.lemma(at));
            keys![4;
                [gap], [gap, sentence.tag(last)], [verb, end], [verb, sentence.tag(last)], [end],
                [end, next], [sentence.tag(last), next], [sentence.tag(last), is_listed],
            ]
            .into_iter()
            .for_each(&mut emit);
        }
        let Some(PhraseMatch { key, entry, inflected, .. }) = candidate.matched else { return };
        let [annotated, semcor] = entry.counts.map(|[joined, met]| {
            let share = (4 * u32::from(joined)).div_ceil(u32::from(met.max(1))).min(4) as u8;
            4 * share + [1, 2, 5].iter().filter(|&&least| met >= least).count() as u8
        });
        let (opens, closes) = (sentence.tag(first), sentence.tag(last));
        keys![5; [key], [key, next], [annotated], [annotated, has_gap, closes], [semcor]]
            .into_iter()
            .for_each(&mut emit);
        for bit in (1..6u8).filter(|bit| entry.sources >> bit & 1 == 1) {
            keys![6;
                [bit], [bit, has_gap, inflected.min(2)], [bit, opens, closes],
                [bit, tokens.count().min(4) as u64], [bit, closes, next],
            ]
            .into_iter()
            .for_each(&mut emit);
        }
    }

    /// Calls `visit` with each span that could be an expression, in order of first token.
    pub fn candidates(&self, mut visit: impl FnMut(Candidate)) {
        let sentence = self.sentence;
        let (particles, light_verbs, [and, apostrophe, dot]) = &*HASHED;
        let mut rest = &self.matches[..];
        for start in (0..sentence.tokens.len()).filter(|&at| sentence.is_prose(at)) {
            let matches;
            (matches, rest) = rest.split_at(rest.partition_point(|m| m.tokens.first() <= start));
            for &found in matches {
                visit(Candidate { tokens: found.tokens, matched: Some(found) });
            }
            let mut offer = |tokens: Span| {
                if matches.iter().all(|found| found.tokens != tokens) {
                    visit(Candidate { tokens, matched: None });
                }
            };
            let mut tokens = Span::one(start);
            for next in start + 1..start + MAX_TOKENS {
                tokens = tokens.with(next);
                let mark = &sentence.at(next).form;
                let is_abbreviation = || mark == dot && sentence.tokens[next - 1].range.len() <= 2;
                if sentence.is_prose(next) {
                    offer(tokens);
                } else if mark != and && mark != apostrophe && !is_abbreviation() {
                    break;
                }
            }
            if sentence.tag(start) == Tag::Verb {
                let is_light = light_verbs.contains(&sentence.lemma(start));
                for end in start + 2..=start + 1 + sentence.room_for_gap(start) {
                    let is_object = is_light && sentence.tag(end) == Tag::Noun;
                    if sentence.is_prose(end)
                        && (is_object || particles.contains(&sentence.at(end).form))
                    {
                        offer(Span::one(start).with(end));
                    }
                }
            }
        }
    }

    /// Scores by rule what DiMSUM has too few examples of, and users' lists. Only a match gains more
    /// than its links' bonus.
    fn rule_score(&self, &Candidate { tokens, matched }: &Candidate) -> f32 {
        let (sentence, links) = (self.sentence, (tokens.count() - 1) as f32);
        let is_from = |source: u8| matched.is_some_and(|found| found.entry.sources & source != 0);
        let has = |tag: Tag| tokens.iter().any(|at| sentence.tag(at) == tag);
        let ends_in_particle = HASHED.0.contains(&sentence.at(tokens.last()).form);
        let has_object = ends_in_particle && sentence.tag(tokens.last() + 1) == Tag::Determiner;
        let is_place = tokens.count() == 3 && sentence.tag(tokens.first()) == Tag::Preposition;
        let hides_a_verb = || {
            let later = &self.matches
                [self.matches.partition_point(|found| found.tokens.first() <= tokens.first())..];
            later.iter().take_while(|found| found.tokens.first() < tokens.last()).any(|found| {
                let is_listed = found.entry.sources & (source::WORDNET | source::IDIOMS) != 0;
                is_listed
                    && found.tokens.last() <= tokens.last()
                    && sentence.tag(found.tokens.first()) == Tag::Verb
            })
        };
        links * LINK_BONUS
            + match () {
                () if is_from(source::LIST) && !tokens.has_gap() => links * FORCED_SCORE,
                // "Made my day" and "took a long nap" are seldom literal.
                () if is_from(source::IDIOMS | source::LIST) && !has_object => {
                    if tokens.count() > 2 && has(Tag::Noun) {
                        5.0
                    } else if tokens.has_gap() || tokens.count() > 2 {
                        3.0
                    } else {
                        1.0
                    }
                }
                // "Called the wedding off", but not "kicked the ball over the wall".
                () if is_from(source::WORDNET)
                    && tokens.has_gap()
                    && ends_in_particle
                    && !has_object =>
                {
                    2.0
                }
                // In "got called off", the expression is the one that a dictionary has.
                () if matched.is_none() && hides_a_verb() => -4.0,
                () if matched.is_none()
                    && sentence.tag(tokens.first()) == Tag::Determiner
                    && !has(Tag::Name) =>
                {
                    -4.0
                }
                // "Sat on the table" is literal.
                () if has(Tag::Determiner)
                    && has(Tag::Noun)
                    && !has(Tag::Name)
                    && (!is_from(source::WORDNET) || is_place) =>
                {
                    -2.5
                }
                () if tokens.count() > 2
                    && has(Tag::Preposition)
                    && has(Tag::Noun)
                    && matched.is_none() =>
                {
                    -1.5
                }
                () => 0.0,
            }
    }

    /// The best expressions. The user's `overrides` and lists outweigh the tagger.
    fn decode(&self, weights: &Table<ROLES>, overrides: &[(Span, bool)]) -> Vec<Candidate> {
        let count = self.sentence.tokens.len();
        let features: Vec<_> = (0..count + 1).map(|at| self.boundary_features(at)).collect();
        let boundaries = weights.sum_each(&features);
        let mut scored = Vec::with_capacity(count);
        let mut keys = Vec::with_capacity(8 * count);
        let mut ends = Vec::with_capacity(count);
        self.candidates(|candidate| {
            let tokens = candidate.tokens;
            let mut score = 0.0;
            visit_roles(tokens, |at, role| score += boundaries[at][role]);
            let is_inside = |(span, _): &(Span, bool)| tokens.iter().any(|at| span.contains(at));
            if (score >= PRUNING_THRESHOLD || candidate.matched.is_some())
                && !overrides.iter().any(is_inside)
            {
                self.span_features(&candidate, |key| keys.push(key));
                ends.push(keys.len());
                scored.push((candidate, score));
            }
        });
        let mut own_scores = weights.sums(&keys, ends.into_iter()).into_iter();
        scored.retain_mut(|(candidate, score)| {
            *score += own_scores.next().unwrap_or_default()[0];
            let is_pruned = candidate.matched.is_none()
                && *score + (candidate.tokens.count() - 1) as f32 * LINK_BONUS <= 0.0;
            *score += if is_pruned { f32::MIN } else { self.rule_score(candidate) };
            *score > 0.0
        });
        for &(tokens, _) in overrides.iter().filter(|(span, is_one)| *is_one && span.last() < count)
        {
            let matched = self.matches.iter().find(|found| found.tokens == tokens).copied();
            scored.push((Candidate { tokens, matched }, FORCED_SCORE * FORCED_SCORE));
        }
        best_non_overlapping(scored)
    }
}

/// The candidates that do not overlap and have the greatest total, in order.
fn best_non_overlapping(mut scored: Vec<(Candidate, f32)>) -> Vec<Candidate> {
    scored.sort_by_key(|(candidate, _)| candidate.tokens.last());
    let before = |candidate: &Candidate| {
        scored.partition_point(|(other, _)| other.tokens.last() < candidate.tokens.first())
    };
    let mut totals = vec![0.0f32];
    for (place, (candidate, score)) in scored.iter().enumerate() {
        totals.push(totals[place].max(totals[before(candidate)] + score));
    }
    let (mut chosen, mut left) = (Vec::new(), scored.len());
    while left > 0 {
        let candidate = scored[left - 1].0;
        if totals[left] > totals[left - 1] {
            chosen.push(candidate);
            left = before(&candidate);
        } else {
            left -= 1;
        }
    }
    chosen.reverse();
    chosen
}

impl Taggers {
    pub(in crate::text) fn find_expressions(
        &self,
        doc: &Doc,
        matches: Vec<PhraseMatch>,
        overrides: &[(Span, bool)],
    ) -> Vec<Mwe> {
        let lattice = Lattice::new(doc, &self.usage, matches);
        describe::describe(doc, &lattice.decode(&self.mwe, overrides), overrides)
    }
}
