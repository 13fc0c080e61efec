//! Fuzzy matching. The one door to `fuzzy-matcher`, which folds only ASCII case.

use std::sync::LazyLock;

use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::SkimMatcherV2;

static MATCHER: LazyLock<SkimMatcherV2> = LazyLock::new(|| SkimMatcherV2::default().respect_case());

/// The places of the `choices` that have the pattern's letters in order, best first.
pub fn rank<'c>(pattern: &str, choices: impl Iterator<Item = &'c str>) -> Vec<usize> {
    let pattern = pattern.trim().to_lowercase();
    let score = |(place, choice): (usize, &str)| {
        Some((-MATCHER.fuzzy_match(&choice.to_lowercase(), &pattern)?, place))
    };
    let mut scored: Vec<(i64, usize)> = choices.enumerate().filter_map(score).collect();
    scored.sort_unstable();
    scored.into_iter().map(|(_, place)| place).collect()
}

/// Whether some word of `text` is `pattern` with a few letters missing. That is in lower case.
///
/// Matching is by word, since almost any short pattern is scattered somewhere in a whole tweet.
pub fn has_similar_word(text: &str, pattern: &str) -> bool {
    let lengths = pattern.len()..=pattern.len() + 1 + pattern.len() / 2;
    // The matcher is slow to refuse, so it sees only words that have the letters in order.
    let is_within = |word: &str| {
        let mut letters = word.chars();
        pattern.chars().all(|wanted| letters.any(|c| c == wanted))
            && MATCHER.fuzzy_match(word, pattern).is_some()
    };
    let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '\'');
    words.any(|word| lengths.contains(&word.len()) && is_within(&word.to_lowercase()))
}
