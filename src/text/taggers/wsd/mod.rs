//! Ranks a word's WordNet senses by how common each is, by the words beside it, and by how near
//! each sense's vector lies to the tweet's.

mod ranking;

use std::borrow::Cow;
use std::cell::LazyCell;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::profile::LOWER_CASE;
use super::sentence::Sentence;
use super::table::{Table, hash, keys, mix};
use super::{Depth, Taggers};
use crate::base::math::kernel::{argmax, dot, dot_i8, prefetch, vectorised};
use crate::lexicon::{Lexicon, MweKind, PartOfSpeech};
use crate::text::doc::{ChosenSense, DIMENSIONS, Doc, MweSource, SenseCandidate, Tag};
use crate::text::span::Span;

/// The size of a step in a sense's vector.
pub const VECTOR_STEP: f32 = 1.0 / 32.0;
/// A context's vector has this many steps to its unit.
pub const CONTEXT_STEPS: f32 = 127.0;
/// Tokens this near count again, beside the whole text.
const NEAR: usize = 3;

/// This is the learned model for word sense disambiguation (WSD).
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SenseModel {
    pub weights: Table<1>,
    /// For each synset, two bytes: its row in `vectors`. Row 0 is all zeros.
    #[serde(borrow, with = "serde_bytes")]
    pub rows: Cow<'static, [u8]>,
    #[serde(borrow, with = "serde_bytes")]
    pub vectors: Cow<'static, [u8]>,
    /// A bit for each synset that is a name.
    #[serde(borrow, with = "serde_bytes")]
    pub names: Cow<'static, [u8]>,
}

pub fn sense_candidates(
    lexicon: &Lexicon,
    lemmas: &[(PartOfSpeech, String)],
    form: &str,
) -> Vec<SenseCandidate> {
    let tweet_senses = lexicon.tweet_senses();
    let mut all = Vec::new();
    for (((part, lemma), senses), place) in
        lemmas.iter().zip(lexicon.wordnet.senses_of_each(lemmas)).zip(0..)
    {
        let uses: u32 = senses.clone().map(|sense| sense.tag_count).sum();
        // WordNet reads "me" as Maine and "m" as a metre.
        let is_symbol = lemma.len() < 3
            && !matches!(lemma.as_str(), "tv" | "uk" | "dj" | "cd" | "pc")
            || lexicon.words.is_stop_word(lemma) && uses < 10;
        if is_symbol && *part == PartOfSpeech::Noun
            || tweet_senses.newer_than_wordnet.contains(lemma.as_str())
        {
            continue;
        }
        let granted = 6 + uses;
        all.extend(senses.zip(0..).map(|(sense, rank)| SenseCandidate {
            count: sense.tag_count
                + granted * u32::from(tweet_senses.usual.contains(&(lemma, sense.synset))),
            key: mix(hash(lemma), sense.synset.into()),
            is_inflected: lemma != form,
            lemma: place,
            sense,
            rank,
        }));
    }
    all
}

/// A target is a word, or an expression in WordNet, whose sense is to be chosen.
pub struct Target<'r> {
    pub tokens: Span,
    /// Of every part of speech.
    pub all: Cow<'r, [SenseCandidate]>,
    /// The part of speech that it has here, if it has such senses.
    part: Option<PartOfSpeech>,
}

impl Target<'_> {
    pub fn is_open(&self, candidate: &SenseCandidate) -> bool {
        self.part.is_none_or(|part| part == candidate.sense.part_of_speech)
    }

    pub fn open(&self) -> impl Iterator<Item = &SenseCandidate> + Clone {
        self.all.iter().filter(|candidate| self.is_open(candidate))
    }
}

/// The lemmas of an expression in WordNet, in the form of a word's.
pub fn as_lemmas(lemma: &str) -> Vec<(PartOfSpeech, String)> {
    PartOfSpeech::ALL.map(|part| (part, lemma.to_owned())).into()
}

/// This holds the features and the vector of the words round one target.
pub struct TargetContext {
    sense_facts: [u64; 13],
    class_facts: [u64; 7],
    /// Its tag and its capitals.
    tag_and_shape: u64,
    pub vector: [i8; DIMENSIONS],
}

impl TargetContext {
    /// How common a sense is, as a logarithm.
    pub fn prior(candidate: &SenseCandidate) -> f32 {
        (candidate.count as f32 + 1.0 / f32::from(1 + candidate.rank)).ln()
    }

    /// Adds the features of the sense itself to `keys`.
    pub fn sense_features(&self, candidate: &SenseCandidate, is_name: bool, keys: &mut Vec<u64>) {
        let SenseCandidate { sense, key, is_inflected, .. } = *candidate;
        // Only the senses of WordNet's texts can have learned anything of their own.
        if sense.tag_count > 0 {
            keys.extend(self.sense_facts.map(|fact| mix(fact, key)));
        }
        keys.extend(
            keys![7; [self.tag_and_shape, is_name], [sense.part_of_speech as u8, is_inflected]],
        );
    }

    /// Those that it shares with every sense of its class.
    pub fn class_features(&self, class: u8) -> [u64; 7] {
        self.class_facts.map(|fact| mix(fact, class.into()))
    }
}

/// This holds running sums of a tweet's vectors, from which each target's context is taken.
pub struct DocContext<'r> {
    doc: &'r Doc<'r>,
    /// The sum of the weighted vectors before each token.
    sums: Vec<[i32; DIMENSIONS]>,
}

impl<'r> DocContext<'r> {
    pub fn new(doc: &'r Doc) -> Self {
        let mut sums = Vec::with_capacity(doc.tokens.len() + 1);
        vectorised(
            #[inline(always)]
            || {
                let mut sum = [0; DIMENSIONS];
                sums.push(sum);
                for token in &doc.tokens {
                    let usage = &token.spelling.profile.usage;
                    for (sum, steps) in sum.iter_mut().zip(usage.vector) {
                        *sum += i32::from(steps) * i32::from(usage.weight);
                    }
                    sums.push(sum);
                }
            },
        );
        Self { doc, sums }
    }

    fn vector(&self, tokens: Span) -> [i8; DIMENSIONS] {
        let (own, end) = (tokens.extent(), self.doc.tokens.len());
        let mut vector = [0.0f32; DIMENSIONS];
        for around in [0..end, own.start.saturating_sub(NEAR)..end.min(own.end + NEAR)] {
            let sums = [around.end, around.start, own.end, own.start].map(|at| &self.sums[at]);
            let sum: [f32; DIMENSIONS] = std::array::from_fn(|at| {
                (sums[0][at] - sums[1][at] - sums[2][at] + sums[3][at]) as f32
            });
            // A few faint words make a short vector, and not a full-length one in a chance direction.
            let length = dot(&sum, &sum).sqrt().max(30_000.0);
            vector.iter_mut().zip(sum).for_each(|(value, sum)| *value += sum / length);
        }
        vector.map(|value| (value * CONTEXT_STEPS) as i8)
    }

    pub fn context(&self, tokens: Span) -> TargetContext {
        let sentence = Sentence { tokens: &self.doc.tokens };
        let (first, last) = (tokens.first(), tokens.last());
        let places = [first.wrapping_sub(2), first.wrapping_sub(1), last + 1, last + 2];
        let [far_before, before, after, far_after] = places.map(|at| sentence.at(at).form);
        let [_, tag_before, tag_after, tag_far_after] = places.map(|at| sentence.tag(at));
        let clusters = places.map(|at| sentence.at(at).usage.clusters);
        let is_in_clause = |at: &usize| {
            !matches!(sentence.tag(*at), Tag::Punctuation | Tag::Other | Tag::Conjunction)
        };
        let is_head = |at: &usize| match sentence.tag(*at) {
            Tag::Noun | Tag::Name => !matches!(sentence.tag(at + 1), Tag::Noun | Tag::Name),
            tag => matches!(tag, Tag::Pronoun | Tag::Verb),
        };
        let object =
            (last + 1..last + 6).take_while(is_in_clause).find(is_head).unwrap_or(usize::MAX);
        let subject = (first.saturating_sub(5)..first).rev().take_while(is_in_clause).find(is_head);
        let [subject_class, object_class] =
            [subject.unwrap_or(usize::MAX), object].map(|at| sentence.class(at));
        let (word, tag) = (sentence.at(first), sentence.tag(first));
        TargetContext {
            sense_facts: keys![8;
                [word.form], [before], [after], [far_before, before], [after, far_after],
                [tag_before], [tag_after], [tag_after, tag_far_after], [sentence.lemma(object)],
                [object_class], [subject_class], [clusters[1][0]], [clusters[2][0]],
            ],
            class_facts: keys![9;
                [before], [after], [tag_before, tag_after], [object_class], [subject_class],
                [clusters[1][1]], [clusters[2][1]],
            ],
            tag_and_shape: mix(tag.into(), word.shape.into()),
            vector: self.vector(tokens),
        }
    }
}

impl SenseModel {
    pub fn is_name(&self, synset: u32) -> bool {
        self.names[synset as usize / 8] >> (synset % 8) & 1 == 1
    }

    /// The target that starts at a token, if any does.
    pub fn target<'r>(&self, doc: &'r Doc, token: usize) -> Option<Target<'r>> {
        let (profile, tag) = (&doc.tokens[token].spelling.profile, doc.tokens[token].tag);
        let mwe = doc.mwe_at(token).filter(|mwe| mwe.tokens.count() > 1);
        let (tokens, all, part): (Span, Cow<[SenseCandidate]>, _) = match mwe {
            Some(mwe) if mwe.source == MweSource::WordNet => {
                let part = match mwe.kind {
                    MweKind::PhrasalVerb | MweKind::LightVerb => Some(PartOfSpeech::Verb),
                    MweKind::Compound | MweKind::Name => Some(PartOfSpeech::Noun),
                    _ => None,
                };
                let own = || sense_candidates(doc.lexicon, &as_lemmas(&mwe.lemma), &mwe.lemma);
                (mwe.tokens, (mwe.tokens.first() == token).then(own)?.into(), part)
            }
            // A word of an idiom does not have its own sense, nor Taylor Swift a bird's.
            Some(mwe) if mwe.kind == MweKind::Idiom && mwe.source == MweSource::Idioms => {
                return None;
            }
            Some(mwe)
                if mwe.kind == MweKind::Name && tag == Tag::Name && profile.usage.capitals > 3 =>
            {
                return None;
            }
            _ if tag == Tag::Auxiliary => return None,
            _ => (Span::one(token), profile.senses[..].into(), Some(tag.part_of_speech()?)),
        };
        let is_ordinary = profile.shape == LOWER_CASE || profile.usage.capitals <= 2;
        let has_sense =
            tag != Tag::Name || is_ordinary || all.iter().any(|c| self.is_name(c.sense.synset));
        let part = part.filter(|&part| all.iter().any(|c| c.sense.part_of_speech == part));
        (has_sense && !all.is_empty()).then_some(Target { tokens, all, part })
    }

    /// For each of a target's open senses.
    pub fn scores(&self, target: &Target, context: &TargetContext) -> Vec<f32> {
        let open: SmallVec<[&SenseCandidate; 32]> = target.open().collect();
        let row =
            |candidate: &SenseCandidate| &self.rows.as_chunks().0[candidate.sense.synset as usize];
        let vector = |candidate: &SenseCandidate| -> &[i8] {
            let row = usize::from(u16::from_le_bytes(*row(candidate)));
            bytemuck::cast_slice(&self.vectors[row * DIMENSIONS..][..DIMENSIONS])
        };
        let mut keys = Vec::with_capacity(22 * open.len());
        let mut ends = SmallVec::<[usize; 64]>::new();
        let mut classes = SmallVec::<[u8; 32]>::new();
        for candidate in &open {
            prefetch(row(candidate));
            context.sense_features(candidate, self.is_name(candidate.sense.synset), &mut keys);
            ends.push(keys.len());
            if !classes.contains(&candidate.sense.class()) {
                classes.push(candidate.sense.class());
            }
        }
        for &class in &classes {
            keys.extend(context.class_features(class));
            ends.push(keys.len());
        }
        open.iter().for_each(|candidate| prefetch(vector(candidate)));
        let sums = self.weights.sums(&keys, ends.into_iter());
        let score = |(candidate, [own]): (&&SenseCandidate, &[f32; 1])| {
            let class =
                classes.iter().take_while(|&&class| class != candidate.sense.class()).count();
            let similarity =
                dot_i8(vector(candidate), &context.vector) as f32 * (VECTOR_STEP / CONTEXT_STEPS);
            TargetContext::prior(candidate) + similarity + (own + sums[open.len() + class][0])
        };
        open.iter().zip(&sums).map(score).collect()
    }
}

impl Taggers {
    pub(in crate::text) fn choose_senses(
        &self,
        doc: &Doc,
        depth: Depth,
        overrides: &[(usize, u32)],
    ) -> Vec<ChosenSense> {
        let doc_context = LazyCell::new(|| DocContext::new(doc));
        let is_needed = |&token: &usize| {
            depth == Depth::Senses
                || doc.tokens[token].spelling.profile.has_polar_sense
                || doc.mwe_at(token).is_some()
        };
        let choose = |target: Target| {
            let (tokens, first) = (target.tokens, target.open().next()?);
            let is_users =
                |c: &&SenseCandidate| overrides.contains(&(tokens.first(), c.sense.synset));
            // Where only the score is read, senses that share one need no telling apart.
            let is_alternative = |other: &SenseCandidate| {
                depth == Depth::Senses || other.sense.polarity() != first.sense.polarity()
            };
            let chosen = target.all.iter().find(is_users).or_else(|| {
                match target.open().skip(1).any(is_alternative) {
                    true => target
                        .open()
                        .nth(argmax(&self.wsd.scores(&target, &doc_context.context(tokens)))),
                    false => Some(first),
                }
            });
            Some(ChosenSense { tokens, sense: chosen?.sense })
        };
        let needed = (0..doc.tokens.len()).filter(is_needed);
        for token in needed.clone() {
            prefetch(&doc.tokens[token].spelling.profile.senses[..]);
        }
        needed.filter_map(|token| self.wsd.target(doc, token)).filter_map(choose).collect()
    }
}
