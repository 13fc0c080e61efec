//! Splits run-together words, as in hashtags, by how common each word is in tweets.

use super::lower_case;
use crate::lexicon::Lexicon;

const MAX_WORD_LENGTH: usize = 24;
/// About how many words the counts are from.
const WORDS_COUNTED: f32 = 3e6;
/// Tweets run words together outside hashtags too, so being used whole proves little.
const UNSPLIT_PENALTY: f32 = 2.0;
/// The only words this short that a split may have.
const SHORT_WORDS: [&str; 36] = [
    "a", "i", "u", "am", "an", "as", "at", "be", "by", "do", "go", "he", "hi", "if", "im", "in",
    "is", "it", "me", "my", "no", "of", "oh", "ok", "on", "or", "so", "to", "up", "us", "we", "ur",
    "tv", "uk", "fc", "la",
];

/// −log p of a word, if it is one.
fn cost(lexicon: &Lexicon, word: &str) -> Option<f32> {
    let count = match lexicon.words.count(word) {
        _ if word.bytes().all(|byte| byte.is_ascii_digit()) => 200.0,
        _ if word.len() < 3 && !SHORT_WORDS.contains(&word) => return None,
        count @ 20.. => count as f32,
        count if word.len() > 3 && (count > 0 || lexicon.is_standard(word)) => count as f32 + 1.0,
        _ => return None,
    };
    Some((WORDS_COUNTED / count).ln())
}

/// The likeliest words of a lower-case text. It stays whole unless all of it makes words.
pub fn split<'t>(lexicon: &Lexicon, text: &'t str) -> Vec<&'t str> {
    let whole = cost(lexicon, text).unwrap_or(f32::INFINITY);
    let is_better = |words: &Vec<&str>| {
        words.iter().filter_map(|word| cost(lexicon, word)).sum::<f32>() < whole + UNSPLIT_PENALTY
    };
    let words = (!lexicon.is_standard(text)).then(|| split_apart(lexicon, text)).flatten();
    words.filter(is_better).unwrap_or_else(|| vec![text])
}

/// The likeliest two or more words that make up a text.
pub fn split_apart<'t>(lexicon: &Lexicon, text: &'t str) -> Option<Vec<&'t str>> {
    if !text.is_ascii() {
        return None;
    }
    let is_inside_number = |at: usize| {
        text.as_bytes().get(at - 1..=at).is_some_and(|pair| pair.iter().all(u8::is_ascii_digit))
    };
    // For each end: the least cost of the text before it, and where its last word starts.
    let mut best: Vec<Option<(f32, usize)>> = vec![Some((0.0, 0))];
    for end in 1..=text.len() {
        let starts = (end.saturating_sub(MAX_WORD_LENGTH)..end)
            .filter(|start| end - start < text.len() && !is_inside_number(end));
        let ways = starts
            .filter_map(|start| Some((best[start]?.0 + cost(lexicon, &text[start..end])?, start)));
        best.push(ways.min_by(|a, b| a.0.total_cmp(&b.0)));
    }
    // A string of short, rare words is more likely a name that we lack.
    best[text.len()]
        .filter(|(cost, _)| !text.is_empty() && *cost <= 8.0 + 1.9 * text.len() as f32)?;
    let (mut words, mut end) = (Vec::new(), text.len());
    while let Some((_, start)) = best[end].filter(|_| end > 0) {
        words.push(&text[start..end]);
        end = start;
    }
    words.reverse();
    Some(words)
}

/// `NotImpressed_2day` as `not impressed 2day`.
pub fn hashtag_parts(tag: &str) -> String {
    let mut parts = String::new();
    for c in tag.chars() {
        if c.is_uppercase() && parts.ends_with(char::is_lowercase) {
            parts.push(' ');
        }
        parts.push(if c == '_' { ' ' } else { c });
    }
    lower_case(&parts).split_whitespace().collect::<Vec<_>>().join(" ")
}
