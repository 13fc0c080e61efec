//! Undoes the escaping that tweets pick up on their way into a file.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memchr2;
use regex::{Captures, Regex};

fn pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

static BACKSLASHED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?:\\u[0-9a-fA-F]{4})+|\\""#));
/// The backslash escape of one character, which may be a surrogate pair.
static ONE_BACKSLASHED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:\\u[dD][89abAB][0-9a-fA-F]{2})?\\u[0-9a-fA-F]{4}|\\""#));
static ONE_ENTITY: LazyLock<Regex> = LazyLock::new(|| pattern("&[^&;]+;"));

/// Which escapes are decoded.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Escapes {
    #[default]
    None,
    Entities,
    All,
}

impl Escapes {
    pub fn decode(self, text: &str) -> Cow<'_, str> {
        match self {
            Self::None => text.into(),
            Self::Entities => entities(text),
            Self::All => unescaped(text),
        }
    }
}

/// A tweet as its author wrote it. `\u2019` and `\"` are decoded, and then HTML entities, each once.
pub fn unescaped(text: &str) -> Cow<'_, str> {
    if memchr2(b'\\', b'&', text.as_bytes()).is_none() {
        return text.into();
    }
    match backslashes(text) {
        Cow::Borrowed(text) => entities(text),
        Cow::Owned(text) => entities(&text).into_owned().into(),
    }
}

/// Where an offset in `raw` lies in [`unescaped`] of it. Both count code points. An offset inside an
/// escape moves to the start of the character that the escape stands for.
pub fn unescaped_offset(raw: &str, offset: usize) -> usize {
    let offset = decoded_offset(raw, offset, &ONE_BACKSLASHED, backslashes);
    decoded_offset(&backslashes(raw), offset, &ONE_ENTITY, entities)
}

fn decoded_offset(
    text: &str,
    offset: usize,
    escape: &Regex,
    decode: fn(&str) -> Cow<str>,
) -> usize {
    let mut end = text.char_indices().nth(offset).map_or(text.len(), |(byte, _)| byte);
    if let Some(found) = escape.find_iter(text).find(|found| found.range().contains(&end))
        && decode(found.as_str()) != found.as_str()
    {
        end = found.start();
    }
    decode(&text[..end]).chars().count()
}

fn backslashes(text: &str) -> Cow<'_, str> {
    BACKSLASHED.replace_all(text, backslashed_characters)
}

/// Twitter writes `&`, `<` and `>` as HTML entities, and some tools write emoji so.
fn entities(text: &str) -> Cow<'_, str> {
    html_escape::decode_html_entities(text)
}

/// Some files quote as CSV does, once or twice over, and others leave a tweet's own quotation marks
/// bare. A CSV writer quotes only a cell with a comma or a quote in it, which tells them apart.
pub fn unquoted(cell: &str, all_quoted: bool) -> Cow<'_, str> {
    let inner = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    match inner.filter(|inner| all_quoted || inner.contains([',', '"'])).and_then(halved_quotes) {
        Some(once) => halved_quotes(&once).unwrap_or(once).into(),
        None => cell.into(),
    }
}

/// `""` as `"`, provided that every quote is doubled.
fn halved_quotes(text: &str) -> Option<String> {
    let all_doubled = text.split("\"\"").all(|between| !between.contains('"'));
    all_doubled.then(|| text.replace("\"\"", "\""))
}

fn backslashed_characters(found: &Captures) -> String {
    let escapes = &found[0];
    if escapes == "\\\"" {
        return "\"".into();
    }
    let hex = escapes.split("\\u").filter_map(|hex| u16::from_str_radix(hex, 16).ok());
    String::from_utf16(&hex.collect::<Vec<u16>>()).unwrap_or_else(|_| escapes.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_semeval_dialect_gives_the_tweet_as_written() {
        for (cell, tweet) in [
            (r"well\u002c it\u2019s late", "well, it’s late"),
            (r#""so \""""free\"""" today""#, r#"so "free" today"#),
            (r#""so \""free\""""#, r#"so "free""#),
            (r#""so """"free"""" today""#, r#"so "free" today"#),
            (r#""so ""free"", today""#, r#"so "free", today"#),
            (r#""Free" is a big "word""#, r#""Free" is a big "word""#),
            (r#""A tweet that is one quotation.""#, r#""A tweet that is one quotation.""#),
            (r#""never closed, this"#, r#""never closed, this"#),
            (r#""no, no /o\""#, r"no, no /o\"),
            ("tea &amp; cake &lt;3 R&B", "tea & cake <3 R&B"),
            (r"C:\users\new \m/ \ud83d\ude00 \ud83d", r"C:\users\new \m/ 😀 \ud83d"),
            ("\"", "\""),
        ] {
            assert_eq!(unescaped(&unquoted(cell, false)), tweet);
        }
    }

    #[test]
    fn an_offset_stays_with_its_character() {
        let raw = r"é &amp; \ud83d\ude00\u002c R&B; \u0026lt;3 end";
        assert_eq!(unescaped(raw), "é & 😀, R&B; <3 end");
        let moved = [0, 2, 4, 7, 8, 14, 20, 26, 29, 32, 39, 41, 43, 46, 99]
            .map(|offset| unescaped_offset(raw, offset));
        assert_eq!(moved, [0, 2, 2, 3, 4, 4, 5, 6, 9, 12, 12, 13, 15, 18, 18]);
    }
}
