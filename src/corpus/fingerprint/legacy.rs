//! The fingerprints in older models, which ignore only case, spacing, quotation marks and links.

use xxhash_rust::xxh3::xxh3_64;

use super::Fingerprint;
use super::normalise::without_retweet_marks;

/// What an older model may hold for this text, or for the tweet that it retweets. Such a model read
/// some files with their entities undecoded, so each usual way of escaping the text is tried.
pub fn legacy_fingerprints(text: &str) -> Vec<Fingerprint> {
    let escapes: [fn(char) -> bool; 6] = [
        |c| c == '&',
        |c| matches!(c, '<' | '>'),
        |c| matches!(c, '&' | '<' | '>'),
        |c| matches!(c, '&' | '<' | '>' | '"'),
        |c| matches!(c, '&' | '<' | '>' | '"' | '\''),
        |c| matches!(c, '&' | '<' | '>') || !c.is_ascii(),
    ];
    let mut forms = vec![text, without_retweet_marks(text)];
    forms.dedup();
    let mut fingerprints = Vec::new();
    for form in forms {
        fingerprints.push(fingerprint(form));
        for is_escaped in escapes {
            if form.contains(is_escaped) {
                fingerprints.push(fingerprint(&escape(form, is_escaped)));
            }
        }
    }
    fingerprints
}

fn escape(text: &str, is_escaped: fn(char) -> bool) -> String {
    let mut escaped = String::with_capacity(2 * text.len());
    for c in text.chars() {
        match c {
            _ if !is_escaped(c) => escaped.push(c),
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            _ => escaped.push_str(&format!("&#{};", u32::from(c))),
        }
    }
    escaped
}

/// Stored models depend on this, so it must not change.
fn fingerprint(text: &str) -> Fingerprint {
    let mut core = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !word.starts_with("http://") && !word.starts_with("https://") {
            core.extend(word.chars().filter(|c| !matches!(c, '"' | '\'' | '‘' | '’' | '“' | '”')));
        }
    }
    let core = if core.is_empty() { text } else { &core };
    Fingerprint(xxh3_64(core.to_lowercase().as_bytes()) >> 16)
}
