//! Undoes the layers of escaping in the SemEval and Sentiment140 files.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memchr2;
use regex::{Captures, Regex};

static BACKSLASHED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?:\\u[0-9a-fA-F]{4})+|\\""#).expect("a valid pattern"));

/// The tweet in a tab-separated cell. `all_quoted` says that the row's other cells have quotes.
pub fn tab_separated_text(cell: &str, all_quoted: bool) -> String {
    let text = unquoted(cell, all_quoted);
    match memchr2(b'\\', b'&', text.as_bytes()) {
        Some(_) => entities(&BACKSLASHED.replace_all(&text, unescaped)),
        None => text.into_owned(),
    }
}

/// Twitter writes `&`, `<` and `>` as HTML entities.
pub fn entities(text: &str) -> String {
    html_escape::decode_html_entities(text).into_owned()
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

fn unescaped(found: &Captures) -> String {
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
            assert_eq!(tab_separated_text(cell, false), tweet);
        }
    }
}
