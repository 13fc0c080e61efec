//! Works out a file's layout from its first row, so that a pipe is answered line by line.

use anyhow::{Result, bail};

use super::labels::{canonical, polarity};
use crate::base::lines::CsvSplitter;

pub const TEXT_NAMES: [&str; 7] =
    ["text", "tweet", "tweet_text", "full_text", "content", "message", "sentence"];
const LABEL_NAMES: [&str; 6] = ["label", "sentiment", "polarity", "gold", "class", "target"];
pub const ID_NAMES: [&str; 4] = ["id_str", "id", "tweet_id", "tweetid"];

pub enum Layout {
    /// A tweet a line.
    Plain,
    JsonLines,
    /// A row a line, whatever its quotes, with SemEval's escapes.
    Tabs(Columns),
    Csv(Columns, Box<CsvSplitter>),
}

#[derive(Clone, Default)]
pub struct Columns {
    pub id: Option<usize>,
    pub label: Option<usize>,
    pub text: usize,
    /// The number of cells in the first row.
    pub count: usize,
    pub has_header: bool,
    /// Whether the header has a space after each separator, so that the rows have too.
    pub is_spaced: bool,
    /// Labels are 0, 2 and 4, and texts have HTML entities.
    pub sentiment140: bool,
    /// The places and names of the rest.
    pub others: Vec<(usize, String)>,
}

impl Layout {
    pub fn detect(first_row: &str, extension: &str) -> Result<Self> {
        let is_json = || serde_json::from_str::<serde_json::Value>(first_row).is_ok();
        if matches!(extension, "jsonl" | "ndjson") || first_row.starts_with('{') && is_json() {
            return Ok(Self::JsonLines);
        }
        let is_table = matches!(extension, "csv" | "tsv" | "tab");
        let tabbed: Vec<&str> = first_row.split('\t').collect();
        if tabbed.len() > 1
            && let Some(columns) = Columns::detect(&tabbed, true)
        {
            return Ok(Self::Tabs(columns));
        }
        for delimiter in [b',', b';'] {
            let cells = CsvSplitter::new(delimiter).split(first_row.into(), || Ok(None));
            let cells = cells.unwrap_or_default();
            let cells: Vec<&str> = cells.iter().map(String::as_str).collect();
            // Any tweet may have commas in it, so it takes more to call an unnamed stream CSV.
            let sure = |columns: &Columns| is_table || columns.is_unmistakable();
            if let Some(columns) = Columns::detect(&cells, false).filter(sure) {
                return Ok(Self::Csv(columns, Box::new(CsvSplitter::new(delimiter))));
            }
        }
        if is_table || extension == "json" {
            bail!(
                "cannot tell which column holds the tweets; make the first row a header that \
                 names the columns `text`, `label` and `id`, or save a tweet a line as .txt"
            );
        }
        Ok(Self::Plain)
    }
}

/// A heading as a query would name it.
pub fn column_name(heading: &str) -> String {
    let heading = heading.to_lowercase();
    heading
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}

/// The place of the first of `wanted` among a header's names or a JSON object's keys.
fn find_name(names: &[&str], wanted: &[&str]) -> Option<usize> {
    let names: Vec<String> = names.iter().map(|name| column_name(name)).collect();
    wanted.iter().find_map(|wanted| names.iter().position(|name| name == wanted))
}

impl Columns {
    /// The columns that a header, or a JSON object's keys, name.
    pub fn named(names: &[&str]) -> Option<Self> {
        let [id, label, text] =
            [&ID_NAMES[..], &LABEL_NAMES, &TEXT_NAMES].map(|wanted| find_name(names, wanted));
        let others = names.iter().map(|name| column_name(name)).enumerate();
        Some(Self {
            others: others
                .filter(|(at, name)| ![id, label, text].contains(&Some(*at)) && !name.is_empty())
                .collect(),
            id,
            label,
            text: text?,
            count: names.len(),
            has_header: true,
            is_spaced: names.len() > 1 && names[1..].iter().all(|name| name.starts_with(' ')),
            sentiment140: false,
        })
    }

    fn is_unmistakable(&self) -> bool {
        let is_full_header = self.has_header && self.id.or(self.label).is_some();
        is_full_header || self.sentiment140 && self.count == 6
    }

    fn detect(cells: &[&str], tabbed: bool) -> Option<Self> {
        let is_polarity = |cell: &str| polarity(&canonical(cell)).is_some();
        let is_digit_label = |cell: &str| matches!(cell.trim(), "0" | "2" | "4");
        let is_word = |cell: &str| !cell.trim().contains(' ');
        let is_id = |cell: &str| is_word(cell) && cell.contains(|c: char| c.is_ascii_digit());
        if !cells.iter().any(|cell| is_polarity(cell))
            && let Some(named) = Self::named(cells)
        {
            return Some(named);
        }
        let (id, label, text, sentiment140) = match *cells {
            [label, id, _, _, _, _] if is_digit_label(label) && is_id(id) => {
                (Some(1), Some(0), 5, true)
            }
            // 2 could as well be a row's id, and Sentiment140's training files have no neutral.
            ["0" | "4", _] if tabbed => (None, Some(0), 1, true),
            [text, label, id] if is_polarity(label) && is_id(id) && !is_word(text) => {
                (Some(2), Some(1), 0, false)
            }
            [label, id, _] if is_polarity(label) && is_id(id) => (Some(1), Some(0), 2, false),
            [_, label, _, ..] if is_polarity(label) => (Some(0), Some(1), 2, false),
            [_, _, label, _, ..] if is_polarity(label) => (Some(0), Some(2), 3, false),
            [_, _, label] if is_polarity(label) => (Some(0), Some(2), 1, false),
            [id, label, text]
                if tabbed && is_word(id) && is_word(label) && !text.trim().is_empty() =>
            {
                (Some(0), Some(1), 2, false)
            }
            [label, _] if is_polarity(label) => (None, Some(0), 1, false),
            [text, label] if is_polarity(label) && !is_id(text) => (None, Some(1), 0, false),
            [id, text] if tabbed && is_id(id) && !is_polarity(text) => (Some(0), None, 1, false),
            _ => return None,
        };
        let others = match (label, text) {
            (Some(0), 5) => vec![(3, "topic".into())],
            (Some(2), 3) if !cells[1].trim().bytes().all(|byte| byte.is_ascii_digit()) => {
                vec![(1, "topic".into())]
            }
            _ => Vec::new(),
        };
        Some(Self { id, label, text, count: cells.len(), sentiment140, others, ..Self::default() })
    }
}
