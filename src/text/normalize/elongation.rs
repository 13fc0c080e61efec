//! Restores a stretched word by dictionary: `cooooolll` → `cooll` → `cool`
//! (Pandya and Oussalah, section 6.1, step 6).

use crate::lexicon::Lexicon;

/// Each stretched letter doubles the spellings to try.
const MAX_STRETCHES: usize = 6;

/// People stretch a double letter sooner than a single one: `tooo` is `too`, though `to` is commoner.
const DOUBLE_LETTER_ODDS: u64 = 20;

fn runs(word: &str) -> Vec<(char, usize)> {
    let letters: Vec<char> = word.chars().collect();
    letters.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect()
}

/// Whether a letter comes three times running.
pub fn is_stretched(word: &str) -> bool {
    word.as_bytes().windows(3).any(|w| w[0].is_ascii_alphabetic() && w[0] == w[1] && w[1] == w[2])
}

fn in_dictionary(lexicon: &Lexicon, word: &str) -> bool {
    lexicon.words.standard_spelling(word).is_some() || lexicon.is_standard(word)
}

/// The likeliest standard spelling of a stretched, lower-case word.
pub fn restore_stretched(lexicon: &Lexicon, word: &str) -> String {
    // "iii", "www" and "xxx" are no one's way of stressing a word.
    let runs = runs(word);
    if runs.len() == 1 || lexicon.wordnet.is_lemma(word) {
        return word.into();
    }
    // Each candidate has the number of stretches that it reads as a double letter.
    let mut candidates = vec![(String::new(), 0_u32)];
    for (letter, length) in runs {
        let kept = match length {
            _ if !letter.is_ascii_alphabetic() => length..=length,
            2.. if candidates.len() < 1 << MAX_STRETCHES => 1..=2,
            _ => length.min(2)..=length.min(2),
        };
        let mut extended = Vec::new();
        for count in kept.clone() {
            // The last choice takes the candidates themselves, or each letter would copy them all.
            let is_last = count == *kept.end();
            let starts = if is_last { std::mem::take(&mut candidates) } else { candidates.clone() };
            for (mut spelling, doubles) in starts {
                spelling.extend(std::iter::repeat_n(letter, count));
                extended.push((spelling, doubles + u32::from(count == 2)));
            }
        }
        candidates = extended;
    }
    let likelihood = |(spelling, doubles): &(String, u32)| {
        let count = lexicon.words.count(spelling);
        if in_dictionary(lexicon, spelling) {
            count.max(1).saturating_mul(DOUBLE_LETTER_ODDS.saturating_pow(*doubles))
        } else {
            // Interjections such as "yay" are in no dictionary, but tweets are full of them.
            count
        }
    };
    // The last candidate keeps every double, and wins when nothing is known.
    candidates
        .into_iter()
        .max_by_key(likelihood)
        .map_or_else(|| word.into(), |(spelling, _)| spelling)
}
