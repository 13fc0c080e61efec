//! The standard spellings that rules suggest for a word. The speller decides among them.

use std::cmp::Ordering;

use super::elongation::{is_stretched, restore_stretched};
use super::segmentation::split_apart;
use crate::lexicon::Lexicon;

/// What people mask, likeliest first.
#[rustfmt::skip]
const MASKED: [&str; 38] = [
    "fuck", "shit", "ass", "fucking", "fucked", "bitch", "damn", "hell", "crap", "bullshit", "dick",
    "cunt", "piss", "pissed", "asshole", "shitty", "fucker", "fuckers", "fucks", "bitches",
    "bastard", "motherfucker", "motherfucking", "fuckin", "arse", "cock", "pussy", "twat", "wanker",
    "slut", "whore", "prick", "goddamn", "asses", "assholes", "badass", "dumbass", "sucks",
];
/// Longer words are nobody's slip.
const MAX_TYPO_LENGTH: usize = 24;
const MAX_TYPO_SUGGESTIONS: usize = 3;

/// A rule is the reason for which a spelling was suggested.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    Slang,
    Stretched,
    DoubledLetter,
    DroppedG,
    WrongLetter,
    MissingLetter,
    SurplusLetter,
    Split,
}

/// W-NUT's annotators wrote this for a reclaimed word that means something else. Nobody is ever shown
/// as having said it who did not.
pub fn is_slur(standard: &str) -> bool {
    standard.contains("nigger")
}

/// The word behind `f*ck`, `a$$` or `s**t`.
pub fn unmasked(lexicon: &Lexicon, lower: &str) -> Option<String> {
    if !lower.contains(['*', '$']) {
        return None;
    }
    let fits = |word: &&str| {
        let pairs = word.bytes().zip(lower.bytes());
        word.len() == lower.len()
            && pairs
                .into_iter()
                .all(|pair| matches!(pair, (_, b'*') | (b's', b'$')) || pair.0 == pair.1)
    };
    let with_letters =
        || Some(lower.replace('$', "s")).filter(|word| word.len() > 3 && lexicon.is_standard(word));
    let word = MASKED.into_iter().find(fits).map(String::from).or_else(with_letters)?;
    Some(if word.ends_with("ckin") { word + "g" } else { word })
}

/// The spellings that a word may have had before it was stretched.
pub fn unstretched(lexicon: &Lexicon, lower: &str) -> Option<(String, Rule)> {
    if is_stretched(lower) {
        return Some((restore_stretched(lexicon, lower), Rule::Stretched));
    }
    let is_doubled =
        matches!(lower.as_bytes(), [_, _, .., a, b] if a == b && a.is_ascii_lowercase());
    (is_doubled && !lexicon.is_standard(lower))
        .then(|| (lower[..lower.len() - 1].into(), Rule::DoubledLetter))
}

pub fn suggestions(lexicon: &Lexicon, lower: &str, is_capitalised: bool) -> Vec<(String, Rule)> {
    let slang = lexicon.words.standard_spelling(lower);
    let mut all = Vec::from_iter(slang.map(|standard| (standard.into(), Rule::Slang)));
    if !lower.bytes().all(|byte| byte.is_ascii_lowercase()) || lexicon.is_standard(lower) {
        return all;
    }
    let dropped_g = ["in", "en", "n"]
        .into_iter()
        .filter_map(|ending| Some(format!("{}ing", lower.strip_suffix(ending)?)));
    all.extend(
        dropped_g
            .filter(|word| word.len() > 5 && lexicon.is_standard(word))
            .take(1)
            .map(|word| (word, Rule::DroppedG)),
    );
    // Most short unknown words with a capital are names.
    let shortest = if is_capitalised { 6 } else { 4 };
    if !(shortest..=MAX_TYPO_LENGTH).contains(&lower.len()) || !all.is_empty() {
        return all;
    }
    let mut near = lexicon.words.within_one_edit(lower, 20 + 10 * lexicon.words.count(lower));
    near.retain(|(word, _)| lexicon.is_standard(word));
    all.extend(near.into_iter().take(MAX_TYPO_SUGGESTIONS).map(|(word, _)| {
        let rule = match word.len().cmp(&lower.len()) {
            Ordering::Less => Rule::SurplusLetter,
            Ordering::Equal => Rule::WrongLetter,
            Ordering::Greater => Rule::MissingLetter,
        };
        (word, rule)
    }));
    all.extend(split_apart(lexicon, lower).map(|words| (words.join(" "), Rule::Split)));
    all
}
