//! Reduces a text to what all of its copies have in common.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// A text that ends in an ellipsis counts as truncated only if it keeps this many characters.
/// Shorter ones, such as "all work and no play…", are often how a different tweet begins.
pub const MIN_TRUNCATED: usize = 28;
/// The same for three full stops with no other sign of truncation, which people often type.
const MIN_TRUNCATED_BY_DOTS: usize = 40;
/// Some files escape a text that Twitter has already escaped.
const MAX_ESCAPES: usize = 3;
const MAX_LINKS_AFTER: usize = 8;

static RETWEET_MARKS: LazyLock<Regex> = LazyLock::new(|| {
    let marks = r#"(?i)^(?:[\s"'‘“]*[RM]T(?:\s*:?\s*[@＠]\w+(?::|\s+:\s)?|:\s))+"#;
    Regex::new(marks).expect("a valid pattern")
});

/// What is compared of a text. Two texts are copies if their keys have the same bytes, or if one
/// is truncated and the other's bytes begin with its own.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CopyKey {
    pub bytes: Box<[u8]>,
    pub is_truncated: bool,
}

impl CopyKey {
    /// Leaves out retweet marks, case, spacing, quotation marks and links, which Twitter shortens
    /// anew for each post. Entities are decoded.
    pub fn of(text: &str) -> Self {
        let decoded = decode_entities(text);
        let body = without_retweet_marks(&decoded);
        let is_retweet = body.len() < decoded.len();
        let Some(ending) = Ellipsis::ending(body) else {
            return Self::complete(fold(body), body);
        };
        let (before, last_word) = split_last_word(ending.before);
        let is_in_link = link_starts(last_word).next().is_some() || is_start_of_link(last_word);
        let kept = if is_start_of_link(last_word) { before } else { ending.before };

        let folded = fold(without_broken_character(kept));
        let stem = folded.trim_end_matches('.');
        let length = stem.chars().count();
        if length < MIN_TRUNCATED {
            return Self::complete(fold(if is_in_link { kept } else { body }), body);
        }
        let is_typed = ending.is_dots && !ending.has_link_after && !is_retweet && !is_in_link;
        let is_truncated = !is_typed || length >= MIN_TRUNCATED_BY_DOTS;
        Self { bytes: stem.as_bytes().into(), is_truncated }
    }

    /// A text that is nothing but links is told from others by those links.
    fn complete(folded: String, body: &str) -> Self {
        let text = if folded.is_empty() { body.trim().to_lowercase() } else { folded };
        Self { bytes: text.as_bytes().into(), is_truncated: false }
    }
}

/// An ellipsis that ends a text, or has only links after it.
struct Ellipsis<'t> {
    before: &'t str,
    /// Whether it is three full stops, and not the one character.
    is_dots: bool,
    has_link_after: bool,
}

impl<'t> Ellipsis<'t> {
    fn ending(mut text: &'t str) -> Option<Self> {
        for links in 0..=MAX_LINKS_AFTER {
            text = text.trim_end_matches(is_ignored);
            if text.ends_with('…') || text.ends_with("...") {
                let before = text.trim_end_matches(['.', '…']);
                let is_dots = !text[before.len()..].contains('…');
                return Some(Self {
                    before: before.trim_end(),
                    is_dots,
                    has_link_after: links > 0,
                });
            }
            let (before, last_word) = split_last_word(text);
            text = &text[..before.len() + link_starts(last_word).last()?];
        }
        None
    }
}

fn decode_entities(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..MAX_ESCAPES {
        match html_escape::decode_html_entities(&text) {
            Cow::Owned(decoded) => text = decoded.into(),
            Cow::Borrowed(_) => break,
        }
    }
    text
}

/// Removes each `RT @name:` or `MT @name` from the start, unless the text has nothing else.
pub fn without_retweet_marks(text: &str) -> &str {
    match RETWEET_MARKS.find(text) {
        Some(marks) if !text[marks.end()..].trim().is_empty() => &text[marks.end()..],
        _ => text,
    }
}

fn split_last_word(text: &str) -> (&str, &str) {
    text.split_at(text.trim_end_matches(|c: char| !c.is_whitespace()).len())
}

/// Where each link in a word begins. A link runs to the end of its word.
fn link_starts(word: &str) -> impl Iterator<Item = usize> {
    let colons = word.match_indices(':').filter(|&(at, _)| word[at..].starts_with("://"));
    colons.filter_map(|(colon, _)| {
        ["http", "https"].into_iter().find_map(|scheme| {
            let start = colon.checked_sub(scheme.len())?;
            word.get(start..colon)?.eq_ignore_ascii_case(scheme).then_some(start)
        })
    })
}

/// Whether a word is a link that was cut off before the end of its `http://`.
fn is_start_of_link(word: &str) -> bool {
    !word.is_empty() && ["http:/", "https:/"].iter().any(|scheme| scheme.starts_with(word))
}

/// Removes what a cut leaves of an entity, such as `&am`, or of an emoji.
fn without_broken_character(text: &str) -> &str {
    let before_name = text.trim_end_matches(|c: char| c.is_ascii_alphanumeric());
    match before_name.strip_suffix("&#").or(before_name.strip_suffix('&')) {
        Some(before) if text.len() - before_name.len() <= "thetasym".len() => before,
        _ => text.trim_end_matches(char::REPLACEMENT_CHARACTER),
    }
}

fn is_ignored(c: char) -> bool {
    c.is_whitespace() || matches!(c, '"' | '\'' | '‘' | '’' | '“' | '”')
}

/// Puts a text in lower case, without its spaces, quotation marks and links.
fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        for c in word[..link_starts(word).next().unwrap_or(word.len())].chars() {
            match c {
                _ if is_ignored(c) => {}
                _ if c.is_ascii() => folded.push(c.to_ascii_lowercase()),
                '…' => folded.push_str("..."),
                // Greek writes this letter in another way at the end of a word.
                'ς' => folded.push('σ'),
                _ => folded.extend(c.to_lowercase()),
            }
        }
    }
    folded
}
