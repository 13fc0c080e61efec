//! brat's standoff format: texts of a tweet a line, their annotations in code points, and the types.

use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::Result;

use super::Tweet;

/// brat is slow with long documents.
const TWEETS_PER_DOCUMENT: usize = 50;

/// brat allows a type only ASCII letters, digits, `-` and `_`.
fn type_name(label: &str) -> String {
    let safe = |c: char| match c {
        'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | '-' => c.to_string(),
        _ if c.is_ascii() => "_".into(),
        _ => format!("u{:x}", u32::from(c)),
    };
    let name: String = label.chars().map(safe).collect();
    // A leading dash would indent it in the configuration.
    name.strip_prefix('-').map_or(name.clone(), |rest| format!("minus{rest}"))
}

/// Each file's name and text. A tweet is an annotation of its label's type, with its id in a note.
pub fn brat_files(tweets: &[Tweet]) -> Result<Vec<(String, String)>> {
    let (mut files, mut types) = (Vec::new(), BTreeSet::new());
    let digits = tweets.len().div_ceil(TWEETS_PER_DOCUMENT).to_string().len();
    for (tweets, document) in tweets.chunks(TWEETS_PER_DOCUMENT).zip(1..) {
        let (mut texts, mut annotations, mut offset, mut number) =
            (String::new(), String::new(), 0, 0);
        for tweet in tweets {
            // One for one, so that no offset moves.
            let flat = |text: &str| {
                text.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ")
            };
            let length = tweet.text.chars().count();
            let whole = super::TextSpan {
                ranges: vec![[0, length]],
                label: tweet.label.unwrap_or("unlabelled").into(),
            };
            for (place, span) in [&whole]
                .into_iter()
                .chain(&tweet.spans)
                .enumerate()
                .filter(|(_, span)| span.fits(tweet.text))
            {
                let ranges: Vec<String> = span
                    .ranges
                    .iter()
                    .map(|[start, end]| format!("{} {}", offset + start, offset + end))
                    .collect();
                let name = type_name(&span.label);
                number += 1;
                writeln!(
                    annotations,
                    "T{number}\t{name} {}\t{}",
                    ranges.join(";"),
                    flat(&span.pieces(tweet.text).join(" "))
                )?;
                if place == 0 {
                    writeln!(
                        annotations,
                        "#{number}\tAnnotatorNotes T{number}\t{}",
                        flat(tweet.id)
                    )?;
                }
                types.insert(name);
            }
            writeln!(texts, "{}", flat(tweet.text))?;
            offset += length + 1;
        }
        files.extend(
            [("txt", texts), ("ann", annotations)]
                .map(|(ending, text)| (format!("tweets-{document:0digits$}.{ending}"), text)),
        );
    }
    let entities: String = types.into_iter().map(|name| name + "\n").collect();
    let overlap = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>";
    files.push((
        "annotation.conf".into(),
        format!("[entities]\n{entities}[relations]\n{overlap}\n[events]\n[attributes]\n"),
    ));
    files.push(("tools.conf".into(), "[options]\nSentences\tsplitter:newline\n".into()));
    Ok(files)
}
