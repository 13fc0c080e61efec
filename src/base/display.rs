//! Makes text and numbers fit to show. Everything that reaches a terminal passes through here.

use std::borrow::Cow;
use std::ops::Range;
use std::time::Duration;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Controls and direction overrides, which a terminal would obey instead of showing.
fn is_command(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{061C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// One line of inert text: line breaks and tabs become spaces, other commands become `�`.
pub fn inert(text: &str) -> Cow<'_, str> {
    if !text.contains(is_command) {
        return text.into();
    }
    let shown = |c: char| match (is_command(c), c.is_whitespace()) {
        (false, _) => c,
        (true, true) => ' ',
        (true, false) => char::REPLACEMENT_CHARACTER,
    };
    text.chars().map(shown).collect::<String>().into()
}

/// Escapes the commands that JSON allows raw in a string. The value that it encodes is unchanged.
pub fn inert_json(json: &str) -> Cow<'_, str> {
    if !json.contains(is_command) {
        return json.into();
    }
    let mut escaped = String::with_capacity(json.len() + 8);
    for c in json.chars() {
        if is_command(c) {
            escaped.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}

/// The longest start of `text` that fits, and the rest.
pub fn split_at_width(text: &str, width: usize) -> (&str, &str) {
    let mut used = 0;
    let overflows = |(_, grapheme): &(usize, &str)| {
        used += grapheme.width();
        used > width
    };
    text.split_at(text.grapheme_indices(true).find(overflows).map_or(text.len(), |(at, _)| at))
}

/// Lines of at most `width` columns, broken at spaces where there are any.
pub fn wrapped(text: &str, width: usize) -> Vec<String> {
    let (mut lines, mut rest) = (Vec::new(), text.trim());
    while !rest.is_empty() {
        let (fits, over) = split_at_width(rest, width);
        let is_clean = over.is_empty() || over.starts_with(' ');
        let end = fits
            .rfind(' ')
            .filter(|_| !is_clean)
            .unwrap_or(fits.len())
            .max(rest.ceil_char_boundary(1));
        lines.push(rest[..end].into());
        rest = rest[end..].trim_start();
    }
    lines
}

/// What fits in `width` columns before, of and after some bytes, which always start at one column.
pub fn keyword_in_context(
    text: &str,
    bytes: Range<usize>,
    width: usize,
    shown: impl Fn(&str) -> String,
) -> [String; 3] {
    let room = width * 9 / 20;
    // No screen is so wide, and a tweet may be long.
    let (start, end) = (bytes.start.saturating_sub(8 * width), bytes.end + 8 * width);
    let before = shown(&text[text.floor_char_boundary(start)..bytes.start]);
    let mut used = 0;
    let fitting = before.graphemes(true).rev().take_while(|grapheme| {
        used += grapheme.width();
        used <= room
    });
    let before = &before[before.len() - fitting.map(str::len).sum::<usize>()..];
    let (word, after) =
        (shown(&text[bytes.clone()]), shown(&text[bytes.end..text.floor_char_boundary(end)]));
    let after = split_at_width(&after, (width - room).saturating_sub(word.width())).0.into();
    [" ".repeat(room - before.width().min(room)) + before, word, after]
}

/// `38%`.
pub fn percent(part: usize, whole: usize) -> String {
    format!("{:.0}%", 100.0 * part as f64 / whole.max(1) as f64)
}

/// `20632` as `20,632`.
pub fn grouped(count: usize) -> String {
    let digits = count.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// `1 tweet`, `2,000 tweets`.
pub fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", grouped(count))
}

/// `a, b, c, d, e and 7 more`.
pub fn some_of(names: &[String]) -> String {
    let (named, rest) = names.split_at(names.len().min(5));
    let more = (!rest.is_empty()).then(|| format!(" and {} more", grouped(rest.len())));
    named.join(", ") + &more.unwrap_or_default()
}

/// A fraction as points out of 100.
pub fn points(fraction: f64) -> String {
    format!("{:.1}", fraction * 100.0)
}

/// With a sign, unless it rounds to nothing.
pub fn signed(value: f64, decimals: usize) -> String {
    let size = format!("{:.decimals$}", value.abs());
    let sign = if size.trim_matches(['0', '.']).is_empty() {
        ""
    } else if value < 0.0 {
        "−"
    } else {
        "+"
    };
    format!("{sign}{size}")
}

/// `m:ss`.
pub fn clock(duration: Duration) -> String {
    let seconds = duration.as_secs_f64().ceil() as u64;
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = "a\x1b[2J\tb\u{202E}c\u{9b}👍🏽";

    #[test]
    fn commands_never_reach_the_terminal() {
        assert_eq!(inert(HOSTILE), "a�[2J b�c�👍🏽");
    }

    #[test]
    fn escaped_json_is_inert_and_means_the_same() {
        let json = serde_json::to_string(HOSTILE).unwrap();
        let escaped = inert_json(&json);
        assert!(!escaped.contains(is_command));
        assert_eq!(serde_json::from_str::<String>(&escaped).unwrap(), HOSTILE);
    }
}
