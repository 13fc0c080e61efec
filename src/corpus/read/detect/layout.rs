//! Finds the table in a text file's first lines: what separates its cells, and where it starts.

use anyhow::{Result, ensure};

use super::roles::{Brief, Columns, Dialect, has_labels, is_header};
use crate::base::io::csv::{CsvSplitter, is_blank_row};
use crate::base::io::lines::Lines;
use crate::corpus::formats::json;

/// A choice by content looks at so many rows.
pub const SAMPLED_ROWS: usize = 200;
const SAMPLED_BYTES: usize = 1 << 20;
/// A title and its notes take up no more rows than this.
pub const MAX_TITLES: usize = 8;
const DELIMITERS: [u8; 4] = *b"\t,;|";
/// A comma between probabilities that have semicolons too is a decimal mark.
const PREDICTION_DELIMITERS: [u8; 4] = *b"\t;,|";

/// A table's first rows, from its header on.
pub struct Sample {
    pub delimiter: u8,
    /// The line on which they start.
    pub line: usize,
    pub rows: Vec<Vec<String>>,
}

/// The first lines that are not blank, with their numbers. A pipe is never waited on past the first.
pub fn first_lines(lines: &mut Lines, is_pipe: bool) -> Result<Vec<(usize, String)>> {
    let (mut sample, mut bytes) = (Vec::new(), 0);
    for place in 0..4 * SAMPLED_ROWS {
        let is_enough = sample.len() > SAMPLED_ROWS
            || bytes > SAMPLED_BYTES
            || is_pipe && !sample.is_empty() && !lines.has_arrived(place);
        let Some(line) = (!is_enough).then(|| lines.peek(place)).transpose()?.flatten() else {
            break;
        };
        bytes += line.len();
        sample.extend((!is_blank_row(&line)).then_some((place + 1, line)));
    }
    Ok(sample)
}

/// The start of a file's first lines.
pub fn opening(lines: &[(usize, String)]) -> String {
    lines.iter().take(4).flat_map(|(_, line)| line.chars().take(200)).collect()
}

/// Whether a file is JSON, and not lines of text. It is an error if it is neither.
pub fn is_json(lines: &[(usize, String)], extension: &str) -> Result<bool> {
    let start = opening(lines);
    let is_spreadsheet = start.starts_with("PK\x03\x04")
        || ["xls", "xlsx", "ods", "numbers"].contains(&extension) && start.contains('\0');
    ensure!(
        !is_spreadsheet,
        "this is no text, nor a whole xlsx file; save it as xlsx or CSV, and give the file's name"
    );
    Ok(json::is_start(&start) || ["json", "jsonl", "ndjson"].contains(&extension))
}

fn grid(lines: &[(usize, String)], delimiter: u8) -> Vec<Vec<String>> {
    let (mut lines, mut rows) = (lines.iter().map(|(_, line)| line.clone()), Vec::new());
    let mut splitter = CsvSplitter::new(delimiter);
    while let Some(line) = lines.next() {
        rows.push(match delimiter {
            b'\t' => line.split('\t').map(String::from).collect(),
            _ => match splitter.split(line, || Ok(lines.next())) {
                Ok(cells) => cells,
                Err(_) => break,
            },
        });
    }
    rows
}

fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.trim().is_empty()).count()
}

/// The share of the rows that have as many cells as the first.
fn regularity(rows: &[Vec<String>]) -> f32 {
    rows.iter().filter(|row| row.len() == rows[0].len()).count() as f32 / rows.len().max(1) as f32
}

/// Whether `rows` start a table that is known by its header or its layout, with only `titles` above.
pub fn is_start(
    titles: &[Vec<String>],
    rows: &[Vec<String>],
    (is_table, is_tabbed): (bool, bool),
    brief: Brief,
) -> bool {
    let Some(first) = rows.first().filter(|first| first.len() > 1) else { return false };
    // Any tweet may have commas in it, so it takes more to call an unnamed stream CSV.
    let is_likely = is_table || is_tabbed;
    let is_known = |pattern: Columns| is_likely || pattern.dialect == Dialect::Sentiment140;
    if is_header(first, brief, is_likely) {
        return titles.is_empty()
            || (is_table || regularity(rows) > 0.5)
                && titles.iter().all(|title| filled(title) <= filled(first).max(2));
    }
    // Some of SemEval's rows end with a date, or with a tab.
    let is_even = regularity(rows) > 0.9 || is_tabbed && rows.iter().all(|row| row.len() > 2);
    let is_clear = titles.is_empty()
        || is_even && (is_table || rows.len() > 1) && titles.iter().all(|title| filled(title) == 1);
    is_clear && Columns::of_pattern(rows, is_tabbed).is_some_and(is_known)
}

/// `None` if it is a tweet a line.
pub fn find_table(lines: &[(usize, String)], extension: &str, brief: Brief) -> Option<Sample> {
    let options = brief.options;
    let is_told = options.header.is_some()
        || options.text.is_some()
        || options.label.is_some()
        || brief.has_texts;
    let is_table = matches!(extension, "csv" | "tsv" | "tab") || is_told;
    let delimiters = if brief.predictions.is_some() { PREDICTION_DELIMITERS } else { DELIMITERS };
    let starts = || {
        (0..lines.len().min(MAX_TITLES + 1))
            .flat_map(move |start| delimiters.map(|delimiter| (start, delimiter)))
    };
    let sample = |(start, delimiter): (usize, u8)| Sample {
        delimiter,
        line: lines[start].0,
        rows: grid(&lines[start..], delimiter),
    };
    let titles = |start: usize, delimiter: u8| grid(&lines[..start], delimiter);
    let is_known = |&(start, delimiter): &(usize, u8)| {
        lines[start].1.contains(char::from(delimiter))
            && is_start(
                &titles(start, delimiter),
                &sample((start, delimiter)).rows,
                (is_table, delimiter == b'\t'),
                brief,
            )
    };
    let is_regular = |&(start, delimiter): &(usize, u8)| {
        let (rows, is_likely) =
            (sample((start, delimiter)).rows, is_table || delimiter == b'\t' && lines.len() > 2);
        let is_clear = titles(start, delimiter).iter().all(|title| filled(title) <= 1)
            && (start == 0 || rows.len() > 1);
        (is_likely || extension == "txt" && has_labels(&rows))
            && is_clear
            && rows.first().is_some_and(|first| filled(first) > 1)
            && regularity(&rows) > 0.9
    };
    let is_alone = |&(start, delimiter): &(usize, u8)| {
        is_table
            && delimiter == b','
            && sample((start, delimiter))
                .rows
                .first()
                .is_some_and(|first| first.len() == 1 && is_header(first, brief, true))
    };
    let (known, regular) = (starts().find(is_known), starts().find(is_regular));
    // Rows of predictions are so short that a title with a comma in it looks like one.
    if let Some(table) = known.filter(|_| brief.predictions.is_some()).map(sample)
        && table.rows.first().is_some_and(|first| is_header(first, brief, true))
    {
        return Some(table);
    }
    // A header that we do not know comes before the first row that we do.
    let found = known
        .zip(regular)
        .map(|(known, regular)| if regular.0 < known.0 { regular } else { known });
    let found = starts()
        .take(DELIMITERS.len())
        .find(is_alone)
        .filter(|_| known.is_none())
        .or(found)
        .or(known)
        .or(starts().find(is_alone))
        .or(regular);
    let only_column = (is_table && !lines.is_empty())
        .then_some((0, if extension == "csv" { b',' } else { b'\t' }));
    found.or(only_column).map(sample).filter(|sample| !sample.rows.is_empty())
}
