//! Streams the rows of any tweet file. Every command that reads tweets reads them here.

use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::escapes;
use super::json::{self, JsonRows};
use super::labels::{NEGATIVE, NEUTRAL, POSITIVE, canonical};
use super::layout::{find_table, first_lines};
use super::naming::extension;
use super::notes::Notes;
use super::roles::{Brief, Columns, Dialect};
use super::source::{Preview, ReadOptions, Source, Texts};
use super::table::TextTable;
use super::workbook::{Sheet, is_workbook};
use crate::base::lines::{self, Lines};
use crate::base::unpacking;

/// The longest text, in bytes.
pub const LONGEST_TEXT: usize = 64 << 10;

pub(super) const SENTIMENT140_CODES: [(&str, &str); 3] =
    [("0", NEGATIVE), ("2", NEUTRAL), ("4", POSITIVE)];

const ROUNDED_ID: &str =
    "a spreadsheet has rounded this id, so it cannot be joined; use the original file";

/// One row of a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The line on which the row starts, and its bytes in the decoded file.
    #[serde(skip)]
    pub line: usize,
    #[serde(skip)]
    pub bytes: Range<usize>,
    /// Empty where the file gives none.
    pub id: String,
    pub label: Option<String>,
    #[serde(skip)]
    pub written_label: String,
    pub text: String,
    /// Its other cells, by name.
    pub columns: Vec<(String, String)>,
}

pub(super) enum Rows {
    /// A tweet a line. Blank lines count, so that answers stay aligned.
    Plain(Lines),
    /// TweetEval's labels, and its texts.
    Paired(Lines, Lines),
    Table(Box<TextTable>),
    Json(Box<JsonRows>),
    /// With the place of the next row.
    Workbook(Sheet, Columns, usize),
}

pub struct Reader {
    path: PathBuf,
    pub(super) rows: Rows,
    /// Tweets by id, for a file of labels.
    texts: Option<HashMap<String, Record>>,
    /// What the file writes for each label, where that is not its name.
    pub(super) codes: Vec<(String, String)>,
    pub(super) notes: Notes,
    pub preview: Preview,
    line: usize,
}

impl Source {
    /// For its texts alone: no doubt about its labels stops it, and it keeps no notes.
    pub fn stream(&self) -> Result<Reader> {
        self.read(false)
    }

    pub fn open(&self) -> Result<Reader> {
        self.read(true)
    }

    fn read(&self, needs_labels: bool) -> Result<Reader> {
        let path =
            if self.path == Path::new("-") { Path::new("standard input") } else { &self.path };
        let brief = Brief { options: &self.options, needs_labels, has_texts: self.texts.is_some() };
        let lines_of =
            |file: &Path| anyhow::Ok(Lines::new(lines::open(file)?, self.options.encoding()?));
        let mut reader = match &self.texts {
            Some(Texts { file, is_by_line: true, .. }) => {
                return Ok(Reader::of(
                    path,
                    (Rows::Paired(lines_of(&self.file)?, lines_of(file)?), Preview::default()),
                    brief,
                ));
            }
            _ if is_workbook(&self.file) => Reader::of(
                path,
                workbook(&self.file, brief).context(path.display().to_string())?,
                brief,
            ),
            _ if self.file == Path::new("-") => {
                Reader::of_text(path, unpacking::gunzipped(io::stdin())?, true, brief)?
            }
            _ => Reader::of_text(path, lines::open(&self.file)?, !self.file.is_file(), brief)?,
        };
        if let Some(Texts { path, file, .. }) = self.texts.clone() {
            let options =
                ReadOptions { encoding: self.options.encoding.clone(), ..ReadOptions::default() };
            reader.texts = Some(by_id(Self { path, file, texts: None, options }.stream()?)?);
        }
        Ok(reader)
    }
}

/// Whether a spreadsheet has made a number like 6.2E+17 of an id.
pub(super) fn is_rounded(id: &str) -> bool {
    id.split_once(['e', 'E']).is_some_and(|(digits, power)| {
        (power.starts_with('+') || digits.contains(['.', ',']))
            && power.parse::<u8>().is_ok()
            && digits.replace(',', ".").parse::<f64>().is_ok()
    })
}

fn by_id(mut reader: Reader) -> Result<HashMap<String, Record>> {
    let mut texts: HashMap<String, Record> = HashMap::default();
    while let Some(record) = reader.next().transpose()? {
        let place = || reader.place(record.line);
        ensure!(!record.id.is_empty(), "{}: this text has no id to be joined by", place());
        ensure!(!is_rounded(&record.id), "{}: {ROUNDED_ID}", place());
        match texts.get(&record.id).filter(|earlier| !earlier.is_unavailable()) {
            None => drop(texts.insert(record.id.clone(), record)),
            Some(earlier) => ensure!(
                record.is_unavailable()
                    || super::Fingerprint::of(&earlier.text)
                        == super::Fingerprint::of(&record.text),
                "{}: line {} has the same id and another text; remove one",
                place(),
                earlier.line
            ),
        }
    }
    Ok(texts)
}

fn workbook(file: &Path, brief: Brief) -> Result<(Rows, Preview)> {
    let sheet = Sheet::read(file, brief)?;
    let sample = sheet.sample();
    ensure!(!sample.is_empty(), "the sheet {} is empty", sheet.name);
    let mut columns = Columns::choose(&sample, false, brief)?;
    // A sheet's cells are text as they stand, and have no guards to take off.
    if columns.dialect == Dialect::Guarded {
        columns.dialect = Dialect::Plain;
    }
    let preview = columns.preview(&sample);
    Ok((Rows::Workbook(sheet, columns, 0), preview))
}

impl Record {
    /// Whether SemEval's downloader found the tweet deleted.
    pub fn is_unavailable(&self) -> bool {
        self.text.trim().eq_ignore_ascii_case("Not Available")
    }
}

impl Reader {
    pub fn new(path: &Path, input: Box<dyn Read + Send>) -> Result<Self> {
        Self::of_text(
            path,
            input,
            false,
            Brief { options: &ReadOptions::default(), needs_labels: true, has_texts: false },
        )
    }

    fn of_text(
        path: &Path,
        input: Box<dyn Read + Send>,
        is_pipe: bool,
        brief: Brief,
    ) -> Result<Self> {
        let (mut lines, extension) =
            (Lines::new(input, brief.options.encoding()?), extension(path));
        let first = first_lines(&mut lines, is_pipe).context(path.display().to_string())?;
        let mut line = first.first().map_or(1, |(line, _)| *line);
        let find = || {
            let start: String =
                first.iter().take(4).flat_map(|(_, line)| line.chars().take(200)).collect();
            if start.starts_with("PK\x03\x04")
                || ["xls", "xlsx", "ods", "numbers"].contains(&&*extension) && start.contains('\0')
            {
                bail!(
                    "this is no text, nor a whole xlsx file; save it as xlsx or CSV, and give the file's name"
                );
            }
            if json::is_start(&start) || ["json", "jsonl", "ndjson"].contains(&&*extension) {
                let rows = JsonRows::new(lines.into_rest(), is_pipe, brief)?;
                let preview = rows.preview.clone();
                return Ok((Rows::Json(rows.into()), preview));
            }
            // The bytes of UTF-16 with no mark would otherwise be taken for columns.
            let Some(table) =
                find_table(&first, &extension, brief).filter(|_| !start.contains('\0'))
            else {
                return Ok((Rows::Plain(lines), Preview::default()));
            };
            line = table.line;
            let columns = Columns::choose(&table.rows, table.delimiter == b'\t', brief)?;
            let preview = columns.preview(&table.rows);
            Ok((
                Rows::Table(TextTable::new(lines, columns, table.delimiter, table.line).into()),
                preview,
            ))
        };
        let found: Result<(Rows, Preview)> = find();
        Ok(Self::of(path, found.with_context(|| lines::place(path, line))?, brief))
    }

    fn of(path: &Path, (rows, preview): (Rows, Preview), brief: Brief) -> Self {
        let notes = Notes {
            file: path.display().to_string(),
            is_mute: !brief.needs_labels,
            ..Notes::default()
        };
        let codes = brief
            .options
            .codes
            .iter()
            .map(|(code, label)| (canonical(code), canonical(label)))
            .collect();
        let mut reader =
            Self { path: path.into(), rows, texts: None, codes, notes, preview, line: 1 };
        if reader.dialect() == Dialect::Sentiment140 {
            reader
                .codes
                .extend(SENTIMENT140_CODES.map(|(code, label)| (code.into(), label.into())));
        }
        reader
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// How an error names a line of this file.
    pub fn place(&self, line: usize) -> String {
        lines::place(&self.path, line)
    }

    pub(super) fn columns(&self) -> Option<&Columns> {
        match &self.rows {
            Rows::Table(table) => Some(&table.columns),
            Rows::Workbook(_, columns, _) => Some(columns),
            _ => None,
        }
    }

    pub(super) fn dialect(&self) -> Dialect {
        self.columns().map(|columns| columns.dialect).unwrap_or_default()
    }

    /// What it was taken for, and whether any column was chosen by what it holds alone.
    pub(super) fn kind(&self) -> (&'static str, bool) {
        let kind = match &self.rows {
            Rows::Json(rows) => return (rows.kind, rows.is_guess),
            Rows::Plain(_) => "plain text",
            Rows::Paired(..) => "TweetEval",
            Rows::Workbook(..) => "xlsx",
            Rows::Table(_) if self.dialect() == Dialect::Sentiment140 => "Sentiment140",
            Rows::Table(table) if table.delimiter == b'\t' => "TSV",
            Rows::Table(_) => "CSV",
        };
        (kind, self.columns().is_some_and(|columns| columns.is_guess))
    }

    fn next_row(&mut self) -> Result<Option<Record>> {
        let Self { rows, line, notes, .. } = self;
        match rows {
            Rows::Plain(lines) => {
                *line = lines.number + 1;
                Ok(lines.read()?.map(|text| Record { text, ..Record::default() }))
            }
            Rows::Paired(labels, texts) => loop {
                let start = labels.offset;
                *line = labels.number + 1;
                match (labels.read()?, texts.read().context("in the file of texts")?) {
                    (Some(label), Some(text)) => {
                        let (written_label, text) =
                            (label.trim().into(), escapes::entities(text.trim_end()));
                        return Ok(Some(Record {
                            written_label,
                            text,
                            bytes: start..labels.end,
                            ..Record::default()
                        }));
                    }
                    (None, None) => return Ok(None),
                    (Some(rest), None) | (None, Some(rest)) if rest.trim().is_empty() => {}
                    (Some(_), None) => bail!(
                        "there are more labels than texts; each file needs a line for each tweet"
                    ),
                    (None, Some(_)) => bail!(
                        "there are more texts than labels; each file needs a line for each tweet"
                    ),
                }
            },
            Rows::Table(table) => table.next(line, notes),
            Rows::Json(rows) => rows.next(line, self.texts.is_some(), notes),
            Rows::Workbook(sheet, columns, next) => loop {
                let Some((number, cells)) = sheet.rows.get(*next) else { return Ok(None) };
                let cells: Vec<&str> = cells.iter().map(String::as_str).collect();
                (*line, *next) = (*number, *next + 1);
                match columns.record(&cells, str::to_owned) {
                    _ if *next <= sheet.start => notes.skip(*line, "above the table"),
                    Some(record) if record.text == "#NAME?" => {
                        notes.remark(
                            Some(*line),
                            "whose tweet Excel took for a formula, and made #NAME? of",
                        );
                        return Ok(Some(record));
                    }
                    Some(record) => return Ok(Some(record)),
                    None if *next > sheet.start + 1 => notes.skip(*line, "repeating the header"),
                    None => {}
                }
            },
        }
    }

    fn next_record(&mut self) -> Result<Option<Record>> {
        while let Some(mut record) = self.next_row()? {
            if let Some(texts) = &self.texts {
                ensure!(!is_rounded(&record.id), ROUNDED_ID);
                let Some(found) = texts.get(&record.id) else {
                    self.notes.skip(self.line, "whose id is not in the file of texts");
                    continue;
                };
                record.text = found.text.clone();
            }
            ensure!(
                record.text.len() <= LONGEST_TEXT,
                "the text is over 64 kB long; give one tweet a row"
            );
            let written = canonical(&record.written_label);
            let label = self
                .codes
                .iter()
                .find(|(code, _)| *code == written)
                .map_or(written, |(_, label)| label.clone());
            return Ok(Some(Record {
                line: self.line,
                label: Some(label).filter(|label| !label.is_empty()),
                ..record
            }));
        }
        Ok(None)
    }
}

impl Iterator for Reader {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_record().with_context(|| self.place(self.line)).transpose()
    }
}
