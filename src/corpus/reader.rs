//! Streams the rows of any tweet file. Every command that reads tweets reads them here.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::escapes;
use super::labels::{NEGATIVE, NEUTRAL, POSITIVE, canonical};
use super::layout::{Columns, Layout};
use super::naming::extension;
use crate::base::lines::{self, Lines};

/// The longest text, in bytes.
pub const LONGEST_TEXT: usize = 64 << 10;

const SENTIMENT140_CODES: [(&str, &str); 3] = [("0", NEGATIVE), ("2", NEUTRAL), ("4", POSITIVE)];

/// One row of a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The line on which the row starts.
    #[serde(skip)]
    pub line: usize,
    /// Empty where the file gives none.
    pub id: String,
    pub label: Option<String>,
    pub text: String,
    /// Its other cells, by name.
    pub columns: Vec<(String, String)>,
}

/// A file to read; `-` is standard input.
#[derive(Clone)]
pub struct Source {
    pub path: PathBuf,
    pub encoding: Option<&'static Encoding>,
}

impl Source {
    pub fn open(&self) -> Result<Reader> {
        let path = &self.path;
        if path == Path::new("-") {
            return Reader::new(Path::new("standard input"), Box::new(io::stdin()), self.encoding);
        }
        Reader::new(path, lines::open(path)?, self.encoding)
    }
}

/// Yields rows in order. Plain text yields its blank lines too, so that answers stay aligned.
pub struct Reader {
    path: PathBuf,
    lines: Lines,
    layout: Layout,
    leading_blanks: std::ops::Range<usize>,
}

impl Reader {
    pub fn new(
        path: &Path,
        input: Box<dyn Read + Send>,
        encoding: Option<&'static Encoding>,
    ) -> Result<Self> {
        let lines = Lines::new(input, encoding);
        let mut reader =
            Self { path: path.into(), lines, layout: Layout::Plain, leading_blanks: 0..0 };
        reader.detect_layout().with_context(|| reader.place(reader.lines.number))?;
        Ok(reader)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What the file writes for each label, where that is not its name.
    pub fn label_codes(&self) -> &'static [(&'static str, &'static str)] {
        match &self.layout {
            Layout::Tabs(columns) | Layout::Csv(columns, _) if columns.sentiment140 => {
                &SENTIMENT140_CODES
            }
            _ => &[],
        }
    }

    /// How an error names a line of this file.
    pub fn place(&self, line: usize) -> String {
        lines::place(&self.path, line)
    }

    fn detect_layout(&mut self) -> Result<()> {
        while let Some(line) = self.lines.read()? {
            if is_blank_row(&line) && !line.contains([',', ';', '"']) {
                continue;
            }
            self.layout = Layout::detect(&line, &extension(&self.path))?;
            match &self.layout {
                Layout::Tabs(columns) | Layout::Csv(columns, _) if columns.has_header => {
                    return Ok(());
                }
                Layout::Plain => self.leading_blanks = 1..self.lines.number,
                _ => {}
            }
            self.lines.unread(line);
            return Ok(());
        }
        self.leading_blanks = 1..self.lines.number;
        Ok(())
    }

    fn parse(&mut self, line: String) -> Result<Record> {
        let record = match &mut self.layout {
            Layout::Plain => Record { text: line, ..Record::default() },
            Layout::JsonLines => json_record(&line)?,
            Layout::Tabs(columns) => tabbed_record(&line, columns)?,
            Layout::Csv(columns, splitter) => {
                csv_record(splitter.split(line, || self.lines.read())?, columns)?
            }
        };
        ensure!(
            record.text.len() <= LONGEST_TEXT,
            "the text is over 64 kB long; give one tweet a row"
        );
        Ok(record)
    }
}

impl Iterator for Reader {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(line) = self.leading_blanks.next() {
            return Some(Ok(Record { line, ..Record::default() }));
        }
        loop {
            let text = self.lines.read().transpose()?;
            let line = self.lines.number;
            let record = match text {
                Ok(text) if is_blank_row(&text) && !matches!(self.layout, Layout::Plain) => {
                    continue;
                }
                Ok(text) => self.parse(text),
                Err(error) => Err(error),
            };
            return Some(
                record.map(|record| Record { line, ..record }).with_context(|| self.place(line)),
            );
        }
    }
}

/// Whether a table's row has nothing but separators.
fn is_blank_row(line: &str) -> bool {
    line.chars().all(|c| c.is_whitespace() || ",;\"".contains(c))
}

fn tabbed_record(line: &str, columns: &Columns) -> Result<Record> {
    let mut cells: Vec<&str> = line.splitn(columns.count, '\t').collect();
    let needed = columns.text.max(columns.label.unwrap_or(0)) + 1;
    ensure!(
        cells.len() >= needed,
        "expected {needed} columns with tabs between them, but found {}; \
         mend the row, keeping each tweet on one line",
        cells.len()
    );
    let cell = cells[columns.text].trim_end_matches('\t');
    let text = if columns.sentiment140 {
        escapes::entities(cell)
    } else {
        let all_quoted = columns.label.is_some_and(|label| cells[label].starts_with('"'));
        escapes::tab_separated_text(cell, all_quoted)
    };
    cells.resize(columns.count, "");
    table_record(&cells, columns, text)
}

fn csv_record(cells: Vec<String>, columns: &Columns) -> Result<Record> {
    let mut cells: Vec<&str> = cells.iter().map(String::as_str).collect();
    let surplus = cells.iter().skip(columns.count).any(|cell| !cell.trim().is_empty());
    ensure!(
        !surplus && cells.len() > columns.text,
        "expected {} columns, as in the first row, but found {}; \
         put quotation marks round a text that has commas in it",
        columns.count,
        cells.len()
    );
    cells.resize(columns.count, "");
    let cell = cells[columns.text];
    let cell = cell.strip_prefix(' ').filter(|_| columns.is_spaced).unwrap_or(cell);
    let text = if columns.sentiment140 { escapes::entities(cell) } else { cell.into() };
    table_record(&cells, columns, text)
}

fn table_record(cells: &[&str], columns: &Columns, text: String) -> Result<Record> {
    let id = columns.id.map_or("", |id| cells[id].trim().trim_matches('"')).into();
    let label = columns.label.map(|label| canonical(cells[label]));
    let label = match label.as_deref() {
        Some(code)
            if columns.sentiment140
                && let Some((_, name)) =
                    SENTIMENT140_CODES.iter().find(|known| known.0 == code) =>
        {
            Some((*name).into())
        }
        Some(other) if columns.sentiment140 => bail!(
            "'{other}' is not one of Sentiment140's labels (0, 2 and 4); mend it, \
             or add a header row that names the columns `text`, `label` and `id`"
        ),
        _ => label.filter(|label| !label.is_empty()),
    };
    let others = columns.others.iter().map(|(at, name)| (name, cells[*at].trim()));
    let others = others.filter(|(_, cell)| !(columns.sentiment140 && *cell == "NO_QUERY"));
    let columns = others.map(|(name, cell)| (name.clone(), cell.into())).collect();
    Ok(Record { line: 0, id, label, text, columns })
}

fn json_record(line: &str) -> Result<Record> {
    let object: Map<String, Value> = serde_json::from_str(line).map_err(|error| {
        anyhow::anyhow!(
            "this is not one whole JSON object (see column {}); give one a line",
            error.column()
        )
    })?;
    let (names, values): (Vec<&str>, Vec<&Value>) =
        object.iter().map(|(k, v)| (k.as_str(), v)).unzip();
    let columns = Columns::named(&names).context("the object has no `text` field; add one")?;
    let scalar = |column: Option<usize>| match column.map(|column| (names[column], values[column]))
    {
        None | Some((_, Value::Null)) => Ok(String::new()),
        Some((_, Value::String(text))) => Ok(text.clone()),
        Some((name, Value::Array(_) | Value::Object(_))) => {
            bail!("`{name}` must be a string or a number")
        }
        Some((_, other)) => Ok(other.to_string()),
    };
    let label = Some(canonical(&scalar(columns.label)?)).filter(|label| !label.is_empty());
    let others = columns
        .others
        .iter()
        .filter_map(|(at, name)| Some((name.clone(), scalar(Some(*at)).ok()?)));
    let (id, text) = (scalar(columns.id)?, scalar(Some(columns.text))?);
    Ok(Record { line: 0, id, label, text, columns: others.collect() })
}
