//! Chooses each token's standard spelling: among the word as typed, what it has stood for before and
//! what rules suggest, by the word itself and then by its neighbours.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Taggers;
use super::profile::{frequency, is_foreign};
use super::sentence::Sentence;
use super::spelling_cache::{RankedSpellings, SpellingCache};
use super::table::{Table, hash, keys};
use super::usage::Usage;
use crate::base::math::kernel::argmax;
use crate::lexicon::Lexicon;
use crate::text::doc::{Spelling, Tag, Token};
use crate::text::normalize::lower_case;
use crate::text::normalize::rules::{Rule, is_slur, suggestions, unmasked, unstretched};
use crate::text::normalize::segmentation::{hashtag_parts, split};
use crate::text::tokens::{TokenKind, tokenise};

/// No context lifts a spelling that is so far behind the best.
const BEAM_WIDTH: f32 = 4.0;
/// Added to every change. A change that is right two times in five is worth making, by F1.
const CHANGE_BONUS: f32 = 0.3;
const EVIDENT_BONUS: f32 = 1.2;

/// A variant is a spelling that a typed word has stood for. It may be the word itself.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Variant {
    pub standard: String,
    /// In annotated tweets.
    pub times: u32,
    /// A bit for each published list that has the pair.
    pub lists: u8,
}

/// The speller is the learned model that ranks the spellings of a word.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Speller {
    pub variants: BTreeMap<String, Vec<Variant>>,
    pub weights: Table<1>,
    #[serde(skip)]
    pub cache: Arc<SpellingCache>,
}

/// A proposal is one spelling that a word may have, with the features that score it.
pub struct Proposal {
    pub standard: String,
    pub features: Vec<u64>,
    /// Annotators often passed over slang and stretching, which are not standard for all that.
    is_evident: bool,
}

/// The spellings that a word may have, with itself first.
pub fn proposals(
    lexicon: &Lexicon,
    typed: &str,
    variants: impl Fn(&str) -> Vec<Variant>,
    usage: &Usage,
) -> Vec<Proposal> {
    let lower = lower_case(typed);
    let known = variants(&lower);
    let casing = u8::from(typed.starts_with(char::is_uppercase))
        + u8::from(typed.len() > 1 && !typed.contains(char::is_lowercase));
    let mut ruled = suggestions(lexicon, &lower, casing == 1);
    if let Some((shorter, rule)) = unstretched(lexicon, &lower) {
        let commonest =
            variants(&shorter).into_iter().filter(|v| v.times > 0).max_by_key(|v| v.times);
        let slang = lexicon.words.standard_spelling(&shorter).map(String::from);
        ruled.push((commonest.map(|variant| variant.standard).or(slang).unwrap_or(shorter), rule));
    }
    let mut standards = vec![&lower];
    for standard in known.iter().map(|variant| &variant.standard).chain(ruled.iter().map(|r| &r.0))
    {
        if !standards.contains(&standard) && !is_slur(standard) {
            standards.push(standard);
        }
    }
    let capitals = usage.row(&lower).map_or(0, |row| row.capitals);
    // Neither iPhone nor Labour is a slip.
    let is_brand = matches!(typed.as_bytes(), [a, b, c, ..] if a.is_ascii_lowercase() && b.is_ascii_uppercase() && c.is_ascii_lowercase());
    if standards.len() == 1
        || is_brand
        || casing == 1 && capitals >= 3 && lower.len() > 4 && lexicon.is_standard(&lower)
    {
        return vec![Proposal { standard: lower, features: Vec::new(), is_evident: false }];
    }
    let met: u32 = known.iter().map(|variant| variant.times).sum();
    let (is_word, length, common) =
        (lexicon.is_standard(&lower), lower.len().min(8) as u8, frequency(lexicon, &lower));
    let propose = |standard: &String| {
        let variant = known.iter().find(|variant| variant.standard == *standard);
        let (times, lists) = variant.map_or((0, 0), |variant| (variant.times, variant.lists));
        let rules = ruled.iter().filter(|(word, _)| word == standard);
        let rules = rules.fold(0u8, |all, (_, rule): &(String, Rule)| all | 1 << *rule as u8);
        let (share, amount) = ((6 * times).div_ceil(met.max(1)), (met + 1).ilog2().min(4));
        let is_same = *standard == lower;
        let mut features = Vec::from(
            keys![10; [is_same, share, amount], [is_same, share], [is_same, times.min(3)]],
        );
        if !is_same {
            let rarest =
                standard.split(' ').map(|word| frequency(lexicon, word)).min().unwrap_or(0);
            let similarity =
                usage.similarity(&lower, standard).map_or(0, |cosine| (cosine * 7.0) as u8 + 1);
            let (edit, distance) = edit(&lower, standard);
            let pair =
                standard.split_once(' ').map(|(a, b)| 1 + usage.association(hash(a), hash(b)));
            let is_phrase = pair.is_some();
            features.extend(keys![11;
                [], [is_word, met > 0], [casing], [casing, capitals], [length], [common], [rarest],
                [similarity], [hash(standard)], [hash(standard), hash(&lower), casing], [edit],
                [distance, length / 2, is_phrase], [standard.split(' ').all(|word| lexicon.is_standard(word))],
                [lists, rules, times > 0], [lists, similarity], [lists, common], [lists, length],
                [standard.get(..1) == lower.get(..1)], [pair.unwrap_or(0), rules],
                [rules, length, rarest / 2], [standards.len() as u64, rules > 0],
            ]);
            for way in (0..16).filter(|way| u16::from_le_bytes([rules, lists]) >> way & 1 == 1) {
                features.extend(keys![12; [way as u8], [way as u8, met > 0], [way as u8, length / 2], [way as u8, casing]]);
            }
        }
        let is_stretched = rules >> Rule::Stretched as u8 & 1 == 1
            && standard.split(' ').all(|word| lexicon.is_standard(word));
        let is_evident =
            !is_same && (is_stretched || rules >> Rule::Slang as u8 & 1 == 1 && met < 4);
        Proposal { standard: standard.clone(), features, is_evident }
    };
    standards.iter().copied().map(propose).collect()
}

/// What differs between two words once their shared ends are cut off, and how long that is.
fn edit(typed: &str, standard: &str) -> (u64, u8) {
    let (typed, standard) = (typed.as_bytes(), standard.as_bytes());
    let start = typed.iter().zip(standard).take_while(|(a, b)| a == b).count();
    let (typed, standard) = (&typed[start..], &standard[start..]);
    let end = typed.iter().rev().zip(standard.iter().rev()).take_while(|(a, b)| a == b).count();
    let [from, to] = [typed, standard].map(|word| &word[..word.len() - end]);
    let change = [from, b">", to, &[u8::from(end == 0)]].concat();
    (xxhash_rust::xxh3::xxh3_64(&change), from.len().max(to.len()).min(5) as u8)
}

/// The share of a tweet's words that are English, in quarters.
pub fn english_share(tokens: &[Token]) -> u8 {
    let words = tokens.iter().filter(|token| token.kind == TokenKind::Word);
    let english = words.clone().filter(|token| token.spelling.profile.is_in_dictionary).count();
    (4 * english / words.count().max(1)) as u8
}

/// What the tokens round `place` say for a `standard` spelling of it.
pub fn context_features(
    tokens: &[Token],
    (place, english_share): (usize, u8),
    (standard, is_same): (&str, bool),
    usage: &Usage,
) -> [u64; 10] {
    let sentence = Sentence { tokens };
    let (before, after) = (sentence.at(place.wrapping_sub(1)), sentence.at(place + 1));
    let mut words = standard.split(' ').map(hash);
    let first = words.next().unwrap_or(0);
    let left = usage.association(before.words.last().copied().unwrap_or(0), first);
    let right = usage
        .association(words.next_back().unwrap_or(first), after.words.first().copied().unwrap_or(0));
    let word = hash(standard);
    keys![13;
        [is_same, left], [is_same, right], [is_same, english_share], [word, before.form],
        [word, after.form], [word, before.shape], [word, after.shape], [word, after.parts],
        [is_same, before.shape], [is_same, after.shape],
    ]
}

/// Whether a token is no word of its own: the `s` of `it 's`, or a part of `R&B` or `(c)`.
pub fn is_fragment(text: &str, token: &Token) -> bool {
    let (before, after) = (&text[..token.range.start], &text[token.range.end..]);
    token.range.len() <= 2
        && (before.ends_with(['\'', '’', '&', '$', '£', '€', '#', '(', '+'])
            || after.starts_with(['&', '%', ')', '+']))
}

impl Taggers {
    /// The spellings of a word out of context, best first.
    pub(in crate::text) fn rank_spellings(&self, typed: &str) -> Vec<(String, f32)> {
        let lexicon = self.lexicon;
        let lower = lower_case(typed);
        if let Some(word) =
            unmasked(lexicon, &lower).or_else(|| is_foreign(typed).then(|| lower.clone()))
        {
            return vec![(word, 0.0)];
        }
        let variants = |word: &str| self.speller.variants.get(word).cloned().unwrap_or_default();
        let score = |Proposal { standard, features, is_evident }: Proposal| {
            let bonus = if standard == lower {
                0.0
            } else {
                CHANGE_BONUS + f32::from(is_evident) * EVIDENT_BONUS
            };
            (standard, self.speller.weights.sum(&features)[0] + bonus)
        };
        let mut ranked: Vec<_> =
            proposals(lexicon, typed, variants, &self.usage).into_iter().map(score).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let least = ranked[0].1 - BEAM_WIDTH;
        ranked.retain(|(_, score)| *score >= least);
        ranked
    }

    fn spelling(&self, typed: &str, kind: TokenKind, standard: &str) -> Spelling {
        let is_word = kind == TokenKind::Number && standard != typed;
        let kind = if is_word { TokenKind::Word } else { kind };
        Spelling::new(self.lexicon, typed, kind, standard).profiled(
            typed,
            kind,
            self.lexicon,
            &self.usage,
        )
    }

    fn choices(&self, typed: &str, kind: TokenKind) -> RankedSpellings {
        let lexicon = self.lexicon;
        let ranked = match kind {
            TokenKind::Word | TokenKind::Number => self.rank_spellings(typed),
            TokenKind::Hashtag => {
                let parts = hashtag_parts(&typed[1..]);
                let standard = |word: &str| match lexicon.is_standard(word)
                    || word.len() < 3 && word != "im"
                {
                    true => word.into(),
                    false => self.rank_spellings(word).swap_remove(0).0,
                };
                let words = parts.split(' ').flat_map(|part| match standard(part) {
                    changed if changed != part => vec![changed],
                    _ => split(lexicon, part).into_iter().map(standard).collect(),
                });
                vec![(words.collect::<Vec<String>>().join(" "), 0.0)]
            }
            _ => vec![(String::new(), 0.0)],
        };
        ranked
            .iter()
            .map(|(standard, score)| (self.spelling(typed, kind, standard), *score))
            .collect()
    }

    /// Tokenises a text, and gives each token its standard spelling. `users_spelling` outweighs the speller.
    pub(in crate::text) fn spell<'u>(
        &self,
        text: &str,
        users_spelling: impl Fn(&Token) -> Option<&'u str>,
    ) -> Vec<Token> {
        if let Some(spell) = self.bootstrap_speller {
            return spell(self, text);
        }
        let cache = &self.speller.cache;
        let mut found = Vec::with_capacity(text.len() / 3);
        found.extend(tokenise(text).inspect(|(range, _)| cache.prefetch(&text[range.clone()])));
        let (mut tokens, mut open) = (Vec::with_capacity(found.len()), Vec::new());
        for (range, kind) in found {
            let typed = &text[range.clone()];
            let choices = cache.get_or_rank(typed, kind, |typed| self.choices(typed, kind));
            let mut token = Token { spelling: choices.choose(0), tag: Tag::Other, range, kind };
            if let Some(standard) = users_spelling(&token) {
                token.spelling = self.spelling(typed, kind, standard).into();
            } else if matches!(kind, TokenKind::Word | TokenKind::Number)
                && is_fragment(text, &token)
            {
                token.spelling = self.spelling(typed, kind, &lower_case(typed)).into();
            } else if choices.len() > 1 {
                open.push((tokens.len(), choices));
            }
            tokens.push(token);
        }
        let english_share = if open.is_empty() { 0 } else { english_share(&tokens) };
        for (place, choices) in open {
            let lower = lower_case(&text[tokens[place].range.clone()]);
            let score = |(spelling, score): &(Spelling, f32)| {
                let standard = (spelling.normalized.as_str(), spelling.normalized == lower);
                let features =
                    context_features(&tokens, (place, english_share), standard, &self.usage);
                score + self.speller.weights.sum(&features)[0]
            };
            let scores: SmallVec<[f32; 8]> = choices.iter().map(score).collect();
            tokens[place].spelling = choices.choose(argmax(&scores));
        }
        // The 2 of "going 2 bed" is a word.
        for token in tokens.iter_mut().filter(|token| token.spelling.profile.is_one_word) {
            if token.kind == TokenKind::Number {
                token.kind = TokenKind::Word;
            }
        }
        tokens
    }
}
