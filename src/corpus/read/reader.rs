//! Streams the rows of any tweet file. Every command that reads tweets reads them here.

use std::borrow::Cow;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::detect::layout::{find_table, first_lines, is_json, opening};
use super::detect::roles::{Brief, Columns, Dialect};
use super::ids::{is_rounded, plain_id};
use super::naming::extension;
use super::notes::Notes;
use super::source::{ReadOptions, Source, Texts};
use crate::base::io::decompression;
use crate::base::io::lines::{self, Lines};
use crate::corpus::Preview;
use crate::corpus::escapes::Escapes;
use crate::corpus::formats::json::{self, JsonRows};
use crate::corpus::formats::table::TextTable;
use crate::corpus::formats::workbook::{Worksheet, is_workbook};
use crate::corpus::labels::{NEGATIVE, NEUTRAL, POSITIVE, canonical};
use crate::corpus::spans::{SPANS, unescaped_spans};

/// The longest text, in bytes.
pub const MAX_TEXT_LENGTH: usize = 64 << 10;

pub const SENTIMENT140_CODES: [(&str, &str); 3] =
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
    /// The id that version 0.1 read, where that differs. Stored keys may be hashes of it.
    #[serde(skip)]
    pub written_id: Option<String>,
    pub label: Option<String>,
    #[serde(skip)]
    pub written_label: String,
    pub text: String,
    /// The text that version 0.1 read, where that differs. Stored keys may be hashes of it.
    #[serde(skip)]
    pub written_text: Option<String>,
    /// Its other cells, by name.
    pub columns: Vec<(String, String)>,
}

pub enum Rows {
    /// A tweet a line. Blank lines count, so that answers stay aligned.
    Plain(Lines),
    /// TweetEval's labels, and its texts.
    Paired(Lines, Lines),
    Table(Box<TextTable>),
    Json(Box<JsonRows>),
    /// With the place of the next row.
    Workbook(Worksheet, Columns, usize),
}

pub struct Reader {
    path: PathBuf,
    pub rows: Rows,
    /// Tweets by id, for a file of labels.
    texts: Option<HashMap<String, Record>>,
    /// What the file writes for each label, where that is not its name.
    pub codes: Vec<(String, String)>,
    pub notes: Notes,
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
        let brief = Brief {
            options: &self.options,
            needs_labels,
            has_texts: self.texts.is_some(),
            predictions: None,
        };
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
                Reader::of_text(path, decompression::gunzipped(io::stdin())?, true, brief)?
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
                    || crate::corpus::Fingerprint::of(&earlier.text)
                        == crate::corpus::Fingerprint::of(&record.text),
                "{}: line {} has the same id and another text; remove one",
                place(),
                earlier.line
            ),
        }
    }
    Ok(texts)
}

fn workbook(file: &Path, brief: Brief) -> Result<(Rows, Preview)> {
    let sheet = Worksheet::read(file, brief)?;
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
            Brief {
                options: &ReadOptions::default(),
                needs_labels: true,
                has_texts: false,
                predictions: None,
            },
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
            if is_json(&first, &extension)? {
                let rows = JsonRows::new(lines.into_rest(), is_pipe, brief)?;
                let preview = rows.preview.clone();
                return Ok((Rows::Json(rows.into()), preview));
            }
            // The bytes of UTF-16 with no mark would otherwise be taken for columns.
            let Some(table) =
                find_table(&first, &extension, brief).filter(|_| !opening(&first).contains('\0'))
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

    pub fn columns(&self) -> Option<&Columns> {
        match &self.rows {
            Rows::Table(table) => Some(&table.columns),
            Rows::Workbook(_, columns, _) => Some(columns),
            _ => None,
        }
    }

    pub fn dialect(&self) -> Dialect {
        self.columns().map(|columns| columns.dialect).unwrap_or_default()
    }

    /// What it was taken for, and whether any column was chosen by what it holds alone.
    pub fn kind(&self) -> (&'static str, bool) {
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
                        return Ok(Some(Record {
                            written_label: label.trim().into(),
                            text: text.trim_end().into(),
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

    /// The escapes that version 0.1 decoded in the row last read.
    fn earlier_escapes(&self) -> Escapes {
        match &self.rows {
            _ if self.dialect() == Dialect::Sentiment140 => Escapes::Entities,
            Rows::Plain(_) | Rows::Workbook(..) => Escapes::None,
            Rows::Paired(..) => Escapes::Entities,
            Rows::Table(table) => table.earlier_escapes,
            Rows::Json(rows) => rows.earlier_escapes,
        }
    }

    /// Every format's texts are decoded here, and nowhere else.
    fn decode_text(&mut self, record: &mut Record) {
        let earlier = self.earlier_escapes();
        let Cow::Owned(text) = Escapes::All.decode(&record.text) else { return };
        let raw = std::mem::replace(&mut record.text, text);
        if let Some((_, cell)) = record.columns.iter_mut().find(|(name, _)| name == SPANS)
            && let Some((moved, is_any_lost)) = unescaped_spans(cell, &raw)
        {
            *cell = moved;
            if is_any_lost {
                self.notes.remark(Some(self.line), json::LOST_SPAN);
            }
        }
        if earlier != Escapes::All {
            let written = if earlier == Escapes::None { raw } else { earlier.decode(&raw).into() };
            record.written_text = Some(written).filter(|written| *written != record.text);
        }
    }

    fn settle_id(&self, record: &mut Record) {
        let id = plain_id(&record.id);
        if id != record.id {
            let id = id.into_owned();
            record.written_id = Some(std::mem::replace(&mut record.id, id));
        }
        let is_index = match &self.rows {
            Rows::Json(rows) => rows.has_index_ids,
            _ => self.columns().is_some_and(|columns| columns.has_index_ids),
        };
        if !is_index || record.id.is_empty() {
            return;
        }
        // A data frame numbers its empty rows too, and they are still empty.
        if self.texts.is_none() && record.written_label.is_empty() && record.text.trim().is_empty()
        {
            record.id.clear();
            record.written_id = None;
        } else {
            record.written_id = Some(String::new());
        }
    }

    fn next_record(&mut self) -> Result<Option<Record>> {
        while let Some(mut record) = self.next_row()? {
            self.decode_text(&mut record);
            self.settle_id(&mut record);
            if let Some(texts) = &self.texts {
                ensure!(!is_rounded(&record.id), ROUNDED_ID);
                let Some(found) = texts.get(&record.id) else {
                    self.notes.skip(self.line, "whose id is not in the file of texts");
                    continue;
                };
                record.text = found.text.clone();
                record.written_text = found.written_text.clone();
            }
            ensure!(
                record.text.len() <= MAX_TEXT_LENGTH,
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
