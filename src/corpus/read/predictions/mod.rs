//! Reads a file of another model's predictions, without yet asking which tweets they are for.

mod headings;
mod label_names;
mod reading;
mod roles;
mod scores;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use foldhash::HashMap;

pub use headings::{is_header, is_known, is_prediction, is_scores};
pub use label_names::{LabelNames, class_number};
pub use roles::{IdColumn, IdKind, Roles};
pub use scores::{ScoreColumns, Scores, confidence};

use super::detect::layout::SAMPLED_ROWS;
use super::detect::profile::Profile;
use super::detect::roles::column_name;
use super::ids::plain_id;
use super::keys::Keys;
use crate::base::io::lines;
use crate::corpus::columns::Strings;
use crate::corpus::{Dataset, ReadOptions, Record};

const MAX_COLUMNS: usize = 1000;

/// One column of a file of predictions.
pub struct Column {
    /// As the file writes it. It is empty if the file has no header.
    heading: String,
    /// The heading in lower case, with `_` between its words.
    pub name: String,
    cells: Strings,
}

impl Column {
    fn new(heading: &str) -> Self {
        let heading = heading.trim().trim_matches('"').to_owned();
        Self { name: column_name(&heading), heading, cells: Strings::default() }
    }

    /// A cell with its quotation marks, which may be a tweet's own.
    pub fn text(&self, row: usize) -> &str {
        self.cells.get(row)
    }

    pub fn cell(&self, row: usize) -> &str {
        self.text(row).trim().trim_matches('"')
    }

    pub fn id(&self, row: usize) -> String {
        plain_id(self.cell(row)).into_owned()
    }

    /// The cells of the first rows that are not empty.
    fn profile(&self) -> Profile<'_> {
        let cells = (0..SAMPLED_ROWS).map(|row| self.cell(row));
        Profile(cells.filter(|cell| !cell.is_empty()).collect())
    }
}

/// The cells of a file of predictions, whatever its format.
#[derive(Default)]
pub struct PredictionFile {
    pub path: PathBuf,
    pub columns: Vec<Column>,
    /// The line on which each row starts.
    pub lines: Vec<usize>,
    /// The first blank line that lies between two rows.
    pub blank_line: Option<usize>,
    has_header: bool,
    /// The place of each column by its heading, where each row names its own fields.
    places: HashMap<String, usize>,
}

impl PredictionFile {
    pub fn read(path: &Path, options: &ReadOptions, names: &LabelNames) -> Result<Self> {
        let mut file = reading::read(path, options, names)?;
        ensure!(!file.lines.is_empty(), "{} has no predictions in it", path.display());
        file.path = path.into();
        // A delimiter at the end of each line makes no column.
        while file.columns.last().is_some_and(|last| {
            last.name.is_empty() && file.rows().all(|row| last.cell(row).is_empty())
        }) {
            file.columns.pop();
        }
        Ok(file)
    }

    pub fn rows(&self) -> std::ops::Range<usize> {
        0..self.lines.len()
    }

    /// How an error names a row.
    pub fn place(&self, row: usize) -> String {
        lines::place(&self.path, self.lines[row])
    }

    /// A column's heading, or else its number. The options that choose a column take either.
    pub fn heading(&self, column: usize) -> String {
        match &self.columns[column] {
            own if own.name.is_empty() => (column + 1).to_string(),
            own => own.heading.clone(),
        }
    }

    /// How a sentence names a column.
    pub fn describe(&self, column: usize) -> String {
        match self.columns[column].name.is_empty() {
            true => format!("column {}", column + 1),
            false => format!("“{}”", self.heading(column)),
        }
    }

    fn push_cells(&mut self, line: usize, cells: impl Iterator<Item = impl AsRef<str>>) {
        for (place, cell) in cells.take(MAX_COLUMNS).enumerate() {
            if place == self.columns.len() {
                self.columns.push(Column::new(""));
            }
            self.columns[place].cells.put(self.lines.len(), cell.as_ref());
        }
        self.lines.push(line);
    }

    fn push_fields(&mut self, line: usize, fields: Vec<(String, String)>) {
        self.has_header = true;
        for (heading, cell) in fields {
            if !self.places.contains_key(&heading) && self.columns.len() < MAX_COLUMNS {
                self.places.insert(heading.clone(), self.columns.len());
                self.columns.push(Column::new(&heading));
            }
            if let Some(&place) = self.places.get(&heading) {
                self.columns[place].cells.put(self.lines.len(), &cell);
            }
        }
        self.lines.push(line);
    }
}

/// A row's fields for some labels with their scores, as fastText and Hugging Face list them.
pub fn ranked_fields(ranked: &[(String, String)], labels: usize) -> Vec<(String, String)> {
    let score = |pair: &&(String, String)| pair.1.parse::<f64>().unwrap_or(f64::NEG_INFINITY);
    // Of several that tie, or have no score, the first is the prediction.
    let best = ranked.iter().rev().max_by(|a, b| score(a).total_cmp(&score(b)));
    let Some((label, confidence)) = best.cloned() else { return Vec::new() };
    let mut fields = vec![("prediction".into(), label), ("confidence".into(), confidence)];
    if ranked.len() >= labels {
        fields.extend(ranked.iter().map(|(label, score)| (format!("p_{label}"), score.clone())));
    }
    fields
}

/// Whether a dataset's file had no ids, so that its ids are only the numbers of its rows.
pub fn has_row_numbers_for_ids(data: &Dataset) -> bool {
    let mut last = 0;
    for row in data.rows() {
        match data.id(row).parse::<usize>() {
            Ok(number) if number > last => last = number,
            _ => return false,
        }
    }
    // A key is a hash of the id that the file gave, which was then empty.
    let mut keys = Keys::default();
    data.rows().take(SAMPLED_ROWS).any(|row| {
        let record = Record { text: data.text(row).into(), ..Record::default() };
        keys.next(&record) == Ok(data.key(row))
    })
}
