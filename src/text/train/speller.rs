//! Trains the speller from annotated tweets and from published lists.

use std::collections::BTreeMap;

use std::sync::Arc;

use super::adagrad::{AdaGrad, neg_gradients, shuffled_epochs};
use crate::text::eval::{GoldText, GoldWord};
use crate::text::normalize::lower_case;
use crate::text::normalize::rules::is_slur;
use crate::text::taggers::Taggers;
use crate::text::taggers::speller::{
    Speller, Variant, context_features, english_share, is_fragment, proposals,
};
use crate::text::tokens::TokenKind;

const MAX_ROWS: usize = 12_000;

/// A spelling list pairs typed words with their standard spellings.
pub type SpellingList = Vec<(String, String)>;

type Variants = BTreeMap<String, Vec<Variant>>;

fn variant<'v>(variants: &'v mut Variants, typed: &str, standard: &str) -> &'v mut Variant {
    let known = variants.entry(typed.into()).or_default();
    let place =
        known.iter().position(|variant| variant.standard == standard).unwrap_or_else(|| {
            known.push(Variant { standard: standard.into(), ..Variant::default() });
            known.len() - 1
        });
    &mut known[place]
}

/// Each annotated word as it was typed, and its standard spelling.
fn pairs(text: &GoldText) -> impl Iterator<Item = (String, String)> {
    text.words.iter().filter_map(|word| {
        let typed = lower_case(&text.text[word.range.clone()]);
        let standard = word.standard.as_deref().filter(|standard| !standard.is_empty())?;
        let standard = if is_slur(standard) { typed.clone() } else { standard.into() };
        typed.starts_with(char::is_alphanumeric).then_some((typed, standard))
    })
}

/// `taggers` must have its usage, and no speller yet.
pub fn learn(texts: &[&GoldText], lists: &[SpellingList], taggers: &Taggers) -> Speller {
    let mut variants = Variants::new();
    for (list, bit) in lists.iter().zip(0..) {
        for (typed, standard) in list {
            variant(&mut variants, typed, standard).lists |= 1 << bit;
        }
    }
    for (typed, standard) in texts.iter().flat_map(|text| pairs(text)) {
        variant(&mut variants, &typed, &standard).times += 1;
    }
    let examples: Vec<_> =
        texts.iter().flat_map(|text| examples(text, &variants, taggers)).collect();
    let mut optimiser = AdaGrad::new(0.12, 0.5);
    for (choices, right) in shuffled_epochs(examples.len(), 8).map(|at| &examples[at]) {
        let mut scores: Vec<f32> = choices.iter().map(|keys| optimiser.sum(keys)[0]).collect();
        neg_gradients(&mut scores, *right);
        choices
            .iter()
            .zip(scores)
            .for_each(|(keys, neg_gradient)| optimiser.step(keys.iter().copied(), [neg_gradient]));
    }
    let whole = Speller { variants, weights: optimiser.finish(MAX_ROWS), cache: Arc::default() };
    without_unused_variants(&Taggers { speller: whole, ..taggers.clone() })
}

/// For each word that has a choice: the features of each spelling, and which is right. A tweet's own
/// annotations are taken out of the counts, so that the weights suit words that are new.
fn examples(
    text: &GoldText,
    variants: &Variants,
    taggers: &Taggers,
) -> Vec<(Vec<Vec<u64>>, usize)> {
    let tokens = taggers.spell(&text.text, |_| None);
    let others = |typed: &str| {
        let mut known = variants.get(typed).cloned().unwrap_or_default();
        for variant in &mut known {
            let is_same = |pair: &(String, String)| pair.0 == typed && pair.1 == variant.standard;
            variant.times -= pairs(text).filter(is_same).count() as u32;
        }
        known.retain(|variant| variant.times > 0 || variant.lists > 0);
        known
    };
    let example = |word: &GoldWord| {
        let place = word.tokens(&tokens).find(|&at| tokens[at].range == word.range)?;
        let (token, typed) = (&tokens[place], &text.text[word.range.clone()]);
        if !matches!(token.kind, TokenKind::Word | TokenKind::Number)
            || is_fragment(&text.text, token)
        {
            return None;
        }
        let all = proposals(taggers.lexicon, typed, others, &taggers.usage);
        // Where no proposal is right, leaving the word alone is the least wrong.
        let right =
            all.iter().position(|p| Some(&p.standard) == word.standard.as_ref()).unwrap_or(0);
        let choices = all.iter().enumerate().map(|(at, proposal)| {
            let standard = (proposal.standard.as_str(), at == 0);
            let context = context_features(
                &tokens,
                (place, english_share(&tokens)),
                standard,
                &taggers.usage,
            );
            [&proposal.features[..], &context].concat()
        });
        (all.len() > 1).then(|| (choices.collect(), right))
    };
    text.words.iter().filter_map(example).collect()
}

/// Keeps of the lists only the pairs that the speller has learned to act on, and
/// of the counts only those that can decide something.
fn without_unused_variants(taggers: &Taggers) -> Speller {
    let mut speller = Speller { cache: Arc::default(), ..taggers.speller.clone() };
    speller.variants.retain(|typed, known| {
        let ranked = taggers.rank_spellings(typed);
        let is_near = |variant: &Variant| {
            ranked.iter().any(|(standard, score)| {
                *standard == variant.standard && *score > ranked[0].1 - 0.7
            })
        };
        known.retain(|variant| variant.times > 0 || is_near(variant));
        let has_rules =
            || proposals(taggers.lexicon, typed, |_| Vec::new(), &taggers.usage).len() > 1;
        known.iter().any(|variant| variant.standard != *typed) || !known.is_empty() && has_rules()
    });
    speller
}
