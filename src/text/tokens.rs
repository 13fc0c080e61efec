//! Splits a tweet into tokens, each a byte range of the tweet as written.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::Serialize;
use unicode_properties::{GeneralCategoryGroup, UnicodeEmoji, UnicodeGeneralCategory};
use unicode_segmentation::UnicodeSegmentation;

/// A token's characters alone decide its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TokenKind {
    Word,
    Number,
    Hashtag,
    Mention,
    Link,
    Emoticon,
    Emoji,
    Punctuation,
}

fn anchored(pattern: &str) -> Regex {
    Regex::new(&format!("(?x-u)^(?:{pattern})")).expect("a valid pattern")
}

static EMOTICON: LazyLock<Regex> = LazyLock::new(|| {
    anchored(
        r"  >?[:;=] ['^o-]? (?: \)+ | \(+ | \]+ | \[+ | D+ | [Pp]+ | [Oo0]+ | /+ | [\\|*@$Ss3] )
          | </?3+ | \^[_.-]*\^ | -[_.]+- | >[_.]*< | ;_+; | \\[om]/",
    )
});

/// Emoticons that are ordinary text unless they stand alone.
static LONE_EMOTICON: LazyLock<Regex> =
    LazyLock::new(|| anchored(r"[()]+['-]?[:;=] | [xX]D+ | T[_.]+T | [oO0][_.][oO0] | D:"));

/// An address with no scheme before it, or an e-mail address.
static BARE_LINK: LazyLock<Regex> = LazyLock::new(|| {
    anchored(r"(?:[\w.+-]+@)? (?:[\w-]+\.)+ (?: (?:com|org|net|edu|gov|co\.uk)\b | [a-z]{2,3}/\w )")
});

/// The tokens of `text`, in order. Together they cover all of it but white space.
pub fn tokenise(text: &str) -> impl Iterator<Item = (Range<usize>, TokenKind)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let rest = text[end..].trim_start();
        let start = text.len() - rest.len();
        let after_space = start == 0 || start > end;
        let (length, kind) = scan(rest, after_space)?;
        end = start + whole_graphemes(rest, length);
        Some((start..end, kind))
    })
}

/// The length and kind of the token that `rest` starts with.
fn scan(rest: &str, after_space: bool) -> Option<(usize, TokenKind)> {
    let first = rest.chars().next()?;
    if let Some(length) = emoticon(rest, first, after_space) {
        return Some((length, TokenKind::Emoticon));
    }
    let after = &rest[first.len_utf8()..];
    let is_keycap = || after.trim_start_matches('\u{FE0F}').starts_with('\u{20E3}');
    if if first.is_ascii() { is_keycap() } else { first.is_emoji_char() } {
        return Some((first.len_utf8(), TokenKind::Emoji));
    }
    if first.is_alphanumeric() {
        return Some(word_or_link(rest));
    }
    let name = &after[..run(after, is_word_char)];
    Some(match first {
        '@' if !name.is_empty() => (1 + name.len(), TokenKind::Mention),
        '#' if name.contains(char::is_alphabetic) => (1 + word_length(after), TokenKind::Hashtag),
        '!' | '?' => (run(rest, |c| c == '!' || c == '?'), TokenKind::Punctuation),
        '.' | '-' | '*' | '_' | '~' | '>' => (run(rest, |c| c == first), TokenKind::Punctuation),
        _ => (first.len_utf8(), TokenKind::Punctuation),
    })
}

fn emoticon(rest: &str, first: char, after_space: bool) -> Option<usize> {
    let lone = after_space && matches!(first, '(' | ')' | 'x' | 'X' | 'T' | 'o' | 'O' | '0' | 'D');
    let pattern = match first {
        ':' | ';' | '=' | '<' | '>' | '^' | '-' | '\\' => &EMOTICON,
        _ if lone => &LONE_EMOTICON,
        _ => return None,
    };
    let length = pattern.find(rest.as_bytes())?.end();
    // ":Please" and "see:(a)" begin like faces, but ":)thanks" is one.
    let may_touch_a_word = !lone && rest[..length].ends_with(')');
    (may_touch_a_word || !rest[length..].starts_with(char::is_alphanumeric)).then_some(length)
}

fn word_or_link(rest: &str) -> (usize, TokenKind) {
    let length = word_length(rest);
    let (word, after) = rest.split_at(length);
    let continues =
        after.starts_with(['.', '@', '+']) && after[1..].starts_with(char::is_alphanumeric);
    let is_link = after.starts_with("://")
        || continues && (word.eq_ignore_ascii_case("www") || BARE_LINK.is_match(rest.as_bytes()));
    if is_link {
        let address = &after[..run(after, |c| c.is_ascii_graphic() && !"\"<>".contains(c))];
        let address = address.trim_end_matches(['.', ',', '!', '?', ';', ':', '(', ')', '\'']);
        return (length + address.len(), TokenKind::Link);
    }
    if let Some(length) = abbreviation(rest) {
        return (length, TokenKind::Word);
    }
    let kind = if word.contains(char::is_alphabetic) { TokenKind::Word } else { TokenKind::Number };
    (length, kind)
}

/// `U.S.`, `a.m`, `w/`, `w/o` and `b/c`.
fn abbreviation(rest: &str) -> Option<usize> {
    let bytes = rest.as_bytes();
    let is_lone_letter = |at: usize| {
        bytes.get(at).is_some_and(u8::is_ascii_alphabetic)
            && !rest[at + 1..].starts_with(is_word_char)
    };
    if !is_lone_letter(0) {
        return None;
    }
    let mut length = 1;
    while bytes.get(length) == Some(&b'.') && is_lone_letter(length + 1) {
        length += 2;
    }
    match bytes {
        [b'w' | b'W', b'/', b'o', ..] | [b'b', b'/', b'c', ..] if is_lone_letter(2) => Some(3),
        [b'w' | b'W', b'/', ..] => Some(2),
        _ => (length > 1).then(|| length + usize::from(bytes.get(length) == Some(&b'.'))),
    }
}

/// A word runs on over the marks inside `don't`, `well-known`, `3.50` and `f**k`, and after `a$$`.
fn word_length(rest: &str) -> usize {
    let mut length = 0;
    loop {
        length += run(&rest[length..], is_word_char);
        let (word, after) = rest.split_at(length);
        let Some(mark) = after.chars().next() else { return length };
        let is_mask = matches!(mark, '*' | '$') && word.ends_with(char::is_alphabetic);
        let marks = if is_mask { run(after, |c| c == mark) } else { mark.len_utf8() };
        let next = after[marks..].chars().next().unwrap_or(' ');
        let joins = match mark {
            '\'' | '’' => next.is_alphabetic(),
            '-' => next.is_alphanumeric(),
            '.' | ',' | ':' | '/' => {
                word.ends_with(|c: char| c.is_ascii_digit()) && next.is_ascii_digit()
            }
            _ => is_mask && (marks > 1 || next.is_alphabetic()),
        };
        if !joins {
            return length;
        }
        length += marks;
    }
}

fn is_word_char(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric() || c == '_';
    }
    // Persian and Indic scripts put the zero-width joiners inside words.
    c.is_alphanumeric()
        || c.general_category_group() == GeneralCategoryGroup::Mark
        || matches!(c, '\u{200C}' | '\u{200D}')
}

/// The length of the run of `wanted` characters that starts `text`.
fn run(text: &str, wanted: impl Fn(char) -> bool) -> usize {
    text.len() - text.trim_start_matches(wanted).len()
}

/// Extends a token over whatever is drawn as one with its last character: tones, joins, flags.
fn whole_graphemes(rest: &str, length: usize) -> usize {
    if rest.as_bytes().get(length).is_none_or(u8::is_ascii) {
        return length;
    }
    let starts = rest.grapheme_indices(true).map(|(start, _)| start);
    let end = starts.into_iter().find(|&start| start >= length).unwrap_or(rest.len());
    rest[..end].trim_end().len()
}

#[cfg(test)]
mod tests {
    use super::TokenKind::*;
    use super::*;

    fn split(text: &str) -> String {
        tokenise(text).map(|(range, _)| &text[range]).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn tweets_split_as_a_reader_would_split_them() {
        for (text, tokens) in [
            ("I can’t wait,really!!?", "I can’t wait , really !!?"),
            ("fun:)thanks:-( <333 ^_^ (: xD", "fun :) thanks :-( <333 ^_^ (: xD"),
            ("note:Please (see 8:30pm):", "note : Please ( see 8:30pm ) :"),
            ("@jo_b's #Day1,#1", "@jo_b ' s #Day1 , # 1"),
            (
                "(http://t.co/a?b=1). see a.com/x, me@b.org",
                "( http://t.co/a?b=1 ) . see a.com/x , me@b.org",
            ),
            ("end.Next...ok $3.50 U.S. w/ w/o", "end . Next ... ok $ 3.50 U.S. w/ w/o"),
            ("f*ck a$$ *sigh* well-known--yes", "f*ck a$$ * sigh * well-known -- yes"),
            ("👍🏽👨‍👩‍👧🇬🇧🇫🇷❤️yes1 1️⃣", "👍🏽 👨‍👩‍👧 🇬🇧 🇫🇷 ❤️ yes1 1️⃣"),
            ("cafe\u{301} नमस्ते Привет", "cafe\u{301} नमस्ते Привет"),
        ] {
            assert_eq!(split(text), tokens);
        }
    }

    #[test]
    fn each_token_has_its_kind() {
        let kinds: Vec<_> =
            tokenise("hi 3.5 #a @b www.c.de :D 😀 !").map(|(_, kind)| kind).collect();
        assert_eq!(kinds, [Word, Number, Hashtag, Mention, Link, Emoticon, Emoji, Punctuation]);
    }
}
