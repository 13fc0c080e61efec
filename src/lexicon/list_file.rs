//! Reads lexicons, clusters and lists as they are published. `docs/resources.md` shows each layout.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs::Encoding;
use serde::Deserialize;

use super::Lexicon;
use super::list::{ResourceKind, WordList};
use crate::base::io::csv::{CsvSplitter, is_blank_row};
use crate::base::io::lines::{Lines, place};

/// A file's layout is the first that fits most of so many rows.
const ROWS_TO_JUDGE: usize = 400;
const MAX_WORDS_IN_A_PHRASE: usize = 16;

/// This is what was read from a user's lexicon, clusters or list.
pub struct ListFile {
    pub kind: ResourceKind,
    pub list: WordList,
    /// Slang entries left out because they are ordinary words, such as "so" and "at".
    pub ordinary_words: usize,
    /// The lines before the first entry: a title, a licence or a header.
    pub heading_lines: usize,
}

struct Row {
    line: usize,
    text: String,
    cells: Vec<String>,
}

/// A term and its value. A row that is well formed but says nothing has an empty term.
type Entry = (String, f32);

struct Layout {
    kind: ResourceKind,
    example: &'static str,
    parse: fn(&[&str], &str) -> Option<Entry>,
}

const fn layout(
    kind: ResourceKind,
    example: &'static str,
    parse: fn(&[&str], &str) -> Option<Entry>,
) -> Layout {
    Layout { kind, example, parse }
}

const LAYOUTS: [Layout; 11] = [
    layout(ResourceKind::Mpqa, "type=weaksubj word1=abandon priorpolarity=negative", mpqa),
    layout(ResourceKind::NrcEmotion, "a word, an emotion, and 0 or 1", emotion),
    layout(ResourceKind::NrcPmi, "a term, its score and two counts", pmi),
    layout(ResourceKind::Sentiment, "an emoji, its code point and its counts", emoji),
    layout(ResourceKind::Clusters, "a path of 0s and 1s, a word and its count", cluster),
    layout(ResourceKind::Expressions, "an idiom and its Wiktionary address", slide),
    layout(ResourceKind::Expressions, "an object with `lemmas` or `words`", json_phrase),
    layout(ResourceKind::Sentiment, "a term and its score or polarity", scored),
    layout(ResourceKind::Sentiment, "a score and its term", score_first),
    layout(ResourceKind::Slang, "a spelling and its meaning", slang),
    layout(ResourceKind::Expressions, "a phrase", phrase),
];

/// Reads a list of the `wanted` kind, or of whichever its rows show.
pub fn read_list(
    path: &Path,
    input: Box<dyn Read + Send>,
    encoding: Option<&'static Encoding>,
    wanted: Option<ResourceKind>,
    lexicon: &Lexicon,
) -> Result<ListFile> {
    let rows = read_rows(path, Lines::new(input, encoding))?;
    let parse = |layout: &Layout, row: &Row| {
        (layout.parse)(&row.cells.iter().map(String::as_str).collect::<Vec<_>>(), &row.text)
    };
    let sample = &rows[..rows.len().min(ROWS_TO_JUDGE)];
    let fits = |layout: &&Layout| {
        let fitting = sample.iter().filter(|row| parse(layout, row).is_some()).count();
        wanted.is_none_or(|kind| kind == layout.kind) && 2 * fitting >= sample.len().max(1)
    };
    let layout = LAYOUTS.iter().find(fits).with_context(|| {
        format!(
            "{} is no {} that misread knows; give each row a term and its score, a spelling and \
             its meaning, or just a phrase, with a tab between columns",
            path.display(),
            wanted.map_or("lexicon or list".into(), |kind| kind.to_string())
        )
    })?;

    let mut sums: BTreeMap<String, (f32, f32)> = BTreeMap::new();
    let first = rows.iter().position(|row| parse(layout, row).is_some()).unwrap_or(0);
    // Of the rows before it that are shaped like entries, only one can be the header.
    let is_shaped = |&row: &usize| {
        rows[row].cells.len() > 1 && rows[row].cells.len() == rows[first].cells.len()
    };
    let heading_lines = (0..first).filter(is_shaped).nth(1).unwrap_or(first);
    for row in &rows[heading_lines..] {
        // A list of phrases may well have single words among them.
        let is_lenient = layout.kind == ResourceKind::Expressions && row.cells.len() == 1;
        let entry = parse(layout, row).or(is_lenient.then(Entry::default));
        let (term, value) = entry.with_context(|| {
            format!("{}: expected {}, as in the other rows", place(path, row.line), layout.example)
        })?;
        let (sum, count) = sums.entry(term).or_default();
        if *count == 0.0 || layout.kind.is_sentiment() {
            (*sum, *count) = (*sum + value, *count + 1.0);
        }
    }
    sums.retain(|term, (sum, _)| !term.is_empty() && (*sum != 0.0 || !layout.kind.is_sentiment()));
    let is_ordinary =
        |term: &String, _: &mut _| layout.kind == ResourceKind::Slang && is_word(lexicon, term);
    let ordinary_words = sums.extract_if(.., is_ordinary).count();
    ensure!(!sums.is_empty(), "{} has no entry that a model could use", path.display());
    let means = sums.into_iter().map(|(term, (sum, count))| (term, sum / count));
    Ok(ListFile {
        kind: layout.kind,
        list: WordList::new(means.collect())?,
        ordinary_words,
        heading_lines,
    })
}

fn read_rows(path: &Path, mut lines: Lines) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    while let Some(text) = lines.read().with_context(|| place(path, lines.number))? {
        if !is_blank_row(&text) {
            rows.push(Row { line: lines.number, text, cells: Vec::new() });
        }
    }
    let sample = &rows[..rows.len().min(ROWS_TO_JUDGE)];
    let is_usual = |mark: &char| {
        let having =
            sample.iter().filter(|row| row.text.contains(*mark) && !row.text.starts_with('{'));
        2 * having.count() > sample.len()
    };
    let delimiter = ['\t', ';', ','].into_iter().find(is_usual).unwrap_or('\t');
    let mut splitter = CsvSplitter::new(delimiter as u8);
    for row in &mut rows {
        let cells = split(&row.text, delimiter, &mut splitter);
        row.cells = cells.iter().map(|cell| cell.trim().to_lowercase().replace('’', "'")).collect();
        while row.cells.pop_if(|cell| cell.is_empty()).is_some() {}
    }
    Ok(rows)
}

/// Spreadsheets quote their cells, but published lists have bare quotation marks as terms.
fn split(row: &str, delimiter: char, splitter: &mut CsvSplitter) -> Vec<String> {
    let bare: Vec<String> = row.split(delimiter).map(String::from).collect();
    let unquoted = || splitter.afresh().split(row.into(), || Ok(None)).ok();
    let cells = row.contains('"').then(unquoted).flatten();
    cells.filter(|cells| delimiter != '\t' || cells.len() == bare.len()).unwrap_or(bare)
}

fn number(cell: &str) -> Option<f32> {
    let value: f32 = cell.replace(',', ".").replace('−', "-").parse().ok()?;
    (value.abs() < 1e9).then_some(value)
}

fn sign(polarity: &str) -> Option<f32> {
    match polarity.trim_start_matches("weak").trim_start_matches("strong") {
        "positive" | "pos" => Some(1.0),
        "negative" | "neg" => Some(-1.0),
        "neutral" | "neu" | "both" => Some(0.0),
        _ => None,
    }
}

fn words(phrase: &str) -> Vec<&str> {
    phrase.split(|c: char| c.is_whitespace() || c == '_').filter(|word| !word.is_empty()).collect()
}

fn is_word(lexicon: &Lexicon, slang_entry: &str) -> bool {
    let typed = slang_entry.split('\t').next().unwrap_or_default();
    lexicon.words.is_stop_word(typed)
        || lexicon.words.standard_spelling(typed).is_none()
            && !lexicon.wordnet.lemmatise(typed).is_empty()
}

fn mpqa(_: &[&str], text: &str) -> Option<Entry> {
    let field = |name: &str| text.split_whitespace().find_map(|field| field.strip_prefix(name));
    let strength = if field("type=")? == "strongsubj" { 1.0 } else { 0.5 };
    Some((field("word1=")?.to_lowercase(), strength * sign(field("priorpolarity=")?)?))
}

fn emotion(cells: &[&str], _: &str) -> Option<Entry> {
    const EMOTIONS: [&str; 8] =
        ["anger", "anticipation", "disgust", "fear", "joy", "sadness", "surprise", "trust"];
    match *cells {
        [word, polarity @ ("positive" | "negative"), "1"] => Some((word.into(), sign(polarity)?)),
        [_, "positive" | "negative", "0"] => Some(Entry::default()),
        [_, emotion, "0" | "1"] => EMOTIONS.contains(&emotion).then(Entry::default),
        _ => None,
    }
}

fn pmi(cells: &[&str], _: &str) -> Option<Entry> {
    let [term, score, positive, negative] = *cells else { return None };
    positive.parse::<u64>().and(negative.parse::<u64>()).ok()?;
    Some((term.into(), number(score)?))
}

fn emoji(cells: &[&str], _: &str) -> Option<Entry> {
    let [emoji, code, uses, _, negative, _, positive, ..] = *cells else { return None };
    let score = (number(positive)? - number(negative)?) / number(uses)?.max(1.0);
    code.starts_with("0x").then(|| (emoji.into(), score))
}

fn cluster(cells: &[&str], _: &str) -> Option<Entry> {
    let [path, word, count] = *cells else { return None };
    count.parse::<u64>().ok().filter(|_| !path.is_empty())?;
    // The leading 1 keeps paths of different lengths apart, and an f32 holds 24 bits exactly.
    let path = u128::from_str_radix(&format!("1{path}"), 2).ok()?;
    Some((word.into(), (path % 16_777_213) as f32))
}

fn slide(cells: &[&str], _: &str) -> Option<Entry> {
    let [idiom, address, ..] = *cells else { return None };
    address.starts_with("http").then(|| (words(idiom).join(" "), 0.0))
}

fn json_phrase(_: &[&str], text: &str) -> Option<Entry> {
    #[derive(Deserialize)]
    struct Phrase {
        lemmas: Option<Vec<String>>,
        words: Option<Vec<String>>,
    }
    let phrase: Phrase = serde_json::from_str(text).ok()?;
    Some((phrase.lemmas.or(phrase.words)?.join(" ").to_lowercase(), 0.0))
}

fn scored(cells: &[&str], _: &str) -> Option<Entry> {
    let [term, score, ref rest @ ..] = *cells else { return None };
    // An id, a label and a text are a tweet.
    let is_tweet = sign(score).is_some() && !rest.is_empty() || words(term).len() > 6;
    Some((term.into(), number(score).or(sign(score)).filter(|_| !is_tweet)?))
}

fn score_first(cells: &[&str], _: &str) -> Option<Entry> {
    let [score, term] = *cells else { return None };
    Some((term.into(), number(score)?)).filter(|_| words(term).len() < 3)
}

fn slang(cells: &[&str], _: &str) -> Option<Entry> {
    let [typed, meaning] = *cells else { return None };
    if meaning.contains(|c: char| c.is_numeric()) && !meaning.contains(char::is_alphabetic) {
        return None;
    }
    let meaning = meaning.split_whitespace().collect::<Vec<_>>().join(" ");
    Some(if typed.contains(' ') { Entry::default() } else { (format!("{typed}\t{meaning}"), 0.0) })
}

fn phrase(cells: &[&str], _: &str) -> Option<Entry> {
    let words = words(cells.first()?);
    let is_phrase =
        (2..=MAX_WORDS_IN_A_PHRASE).contains(&words.len()) && !words[0].starts_with('<');
    is_phrase.then(|| (words.join(" "), 0.0))
}
