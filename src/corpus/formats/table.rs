//! The rows of a table, from lines of text or from a sheet.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use memchr::memchr;
use regex::Regex;
use smallvec::SmallVec;

use super::{InputFormat, Layout};
use crate::base::io::csv::{CsvSplitter, is_blank_row, unguarded};
use crate::base::io::lines::Lines;
use crate::corpus::escapes::{self, Escapes};
use crate::corpus::read::detect::roles::{Columns, Dialect};
use crate::corpus::read::notes::Notes;
use crate::corpus::read::reader::Record;
use crate::corpus::read::source::Source;
use crate::corpus::write::splicing::spliced;

pub const BLANK_ROW: &str = "with nothing in it";

/// A quoted cell of a tab-separated file runs over no more lines than this.
const MAX_CELL_LENGTH: usize = 100;

/// Some of SemEval's rows end with the tweet's date.
static DATE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\t\w{3} \w{3} \d\d \d\d:\d\d:\d\d \+0000 \d{4}\t*$").expect("a valid pattern")
});

impl Columns {
    /// `None` for the header, or a copy of it.
    pub fn record(&self, cells: &[&str], decode: impl Fn(&str) -> String) -> Option<Record> {
        let cell = |at: usize| cells.get(at).copied().unwrap_or_default();
        let is_heading = |(at, heading): (usize, &String)| {
            heading.trim() == cell(at).trim().trim_start_matches('\u{FEFF}')
        };
        if self.header.as_ref().is_some_and(|header| header.iter().enumerate().all(is_heading)) {
            return None;
        }
        let plain = |at: usize| {
            if self.dialect == Dialect::Guarded { unguarded(cell(at)) } else { cell(at) }
        };
        let others = self.others.iter().map(|(at, name)| (name, plain(*at).trim()));
        let others = others
            .filter(|(_, cell)| !(self.dialect == Dialect::Sentiment140 && *cell == "NO_QUERY"));
        Some(Record {
            id: self.id.map_or("", |at| plain(at).trim().trim_matches('"')).into(),
            written_label: self.label.map_or("", |at| plain(at).trim().trim_matches('"')).into(),
            text: match self.text.map(plain) {
                Some(text) if self.dialect == Dialect::Sentiment140 => text.into(),
                text => text.map(decode).unwrap_or_default(),
            },
            columns: others.map(|(name, cell)| (name.clone(), cell.into())).collect(),
            ..Record::default()
        })
    }
}

/// A CSV or tab-separated file.
pub struct TextTable {
    pub lines: Lines,
    pub columns: Columns,
    pub delimiter: u8,
    /// The line of its header or first row.
    pub start: usize,
    /// The bytes of its header, once that has been read.
    pub header: Option<Range<usize>>,
    /// What version 0.1 decoded in the row last read.
    pub earlier_escapes: Escapes,
    splitter: CsvSplitter,
}

impl TextTable {
    pub fn new(mut lines: Lines, columns: Columns, delimiter: u8, start: usize) -> Self {
        if columns.dialect == Dialect::Sentiment140 {
            lines.other_encoding = Some(encoding_rs::WINDOWS_1252);
        }
        Self {
            lines,
            columns,
            delimiter,
            start,
            header: None,
            earlier_escapes: Escapes::None,
            splitter: CsvSplitter::new(delimiter),
        }
    }

    /// Leaves in `line` the number of the line that it is on.
    pub fn next(&mut self, line: &mut usize, notes: &mut Notes) -> Result<Option<Record>> {
        loop {
            let offset = self.lines.offset;
            *line = self.lines.number + 1;
            let Some(text) = self.lines.read()? else { return Ok(None) };
            if is_blank_row(&text) || *line < self.start {
                notes.skip(*line, if is_blank_row(&text) { BLANK_ROW } else { "above the table" });
                continue;
            }
            let record =
                if self.delimiter == b'\t' { self.tabbed(text)? } else { self.separated(text)? };
            match record {
                Some(record) => {
                    return Ok(Some(Record { bytes: offset..self.lines.end, ..record }));
                }
                None if *line == self.start => self.header = Some(offset..self.lines.end),
                None => notes.skip(*line, "repeating the header"),
            }
        }
    }

    fn separated(&mut self, line: String) -> Result<Option<Record>> {
        let (cells, columns) = (self.splitter.split(line, || self.lines.read())?, &self.columns);
        // A header with a space after each separator means that the rows have one too.
        let is_spaced = |header: &Vec<String>| {
            header.len() > 1 && header[1..].iter().all(|name| name.starts_with(' '))
        };
        let decode = |cell: &str| match cell
            .strip_prefix(' ')
            .filter(|_| columns.header.as_ref().is_some_and(is_spaced))
        {
            Some(rest) => escapes::unquoted(rest, true).into_owned(),
            None => cell.into(),
        };
        self.checked(&cells, decode)
    }

    fn checked(&self, cells: &[String], decode: impl Fn(&str) -> String) -> Result<Option<Record>> {
        let (cells, columns): (Vec<&str>, _) =
            (cells.iter().map(String::as_str).collect(), &self.columns);
        let has_surplus = cells.iter().skip(columns.count).any(|cell| !cell.trim().is_empty());
        ensure!(
            !has_surplus && cells.len() > columns.text.unwrap_or(0),
            "expected {} columns, as in the first row, but found {}; put quotation marks round a text that has commas in it",
            columns.count,
            cells.len()
        );
        Ok(columns.record(&cells, decode))
    }

    /// A row a line, whatever its quotes, unless a spreadsheet has quoted a tab or a line break.
    fn tabbed(&mut self, line: String) -> Result<Option<Record>> {
        self.earlier_escapes = Escapes::Entities;
        if let Some(header) = &self.columns.header
            && header.iter().all(|name| name.starts_with('"'))
        {
            if line.split('\t').eq(header) {
                return Ok(None);
            }
            let cells = self.splitter.split(line, || self.lines.read())?;
            return self.checked(&cells, str::to_owned);
        }
        if let Some(cells) = self.quoted_cells(&line)? {
            return Ok(self
                .columns
                .record(&cells.iter().map(String::as_str).collect::<Vec<_>>(), str::to_owned));
        }
        self.earlier_escapes = Escapes::All;
        let columns = &self.columns;
        let cells: SmallVec<[&str; 8]> = line.splitn(columns.count, '\t').collect();
        let needed =
            columns.text.max(columns.label.filter(|_| columns.header.is_none())).unwrap_or(0) + 1;
        ensure!(
            cells.len() >= needed,
            "expected {needed} columns with tabs between them, but found {}; mend the row, keeping each tweet on one line",
            cells.len()
        );
        let is_all_quoted = columns
            .label
            .and_then(|label| cells.get(label))
            .is_some_and(|label| label.starts_with('"'));
        let decode = |cell: &str| {
            let tab = memchr(b'\t', cell.as_bytes());
            let cell = tab.map_or(Cow::from(cell), |_| DATE.replace(cell, ""));
            escapes::unquoted(cell.trim_end_matches('\t'), is_all_quoted).into_owned()
        };
        Ok(columns.record(&cells, decode))
    }

    fn quoted_cells(&mut self, line: &str) -> Result<Option<Vec<String>>> {
        let count = self.columns.count;
        let is_open = |cell: &str| cell.starts_with('"') && cell.matches('"').count() % 2 == 1;
        if memchr(b'"', line.as_bytes()).is_none() || !line.split('\t').any(is_open) {
            return Ok(None);
        }
        let needed = self.columns.text.max(self.columns.label).unwrap_or(0).max(1);
        let is_row = |line: &str| line.split('\t').nth(needed).is_some_and(|cell| !cell.is_empty());
        let mut taken = 0;
        let more = || {
            let next = self
                .lines
                .peek(taken)?
                .filter(|next| taken < MAX_CELL_LENGTH && !(is_row(line) && is_row(next)));
            taken += 1;
            Ok(next)
        };
        let cells = self.splitter.afresh().split(line.into(), more).unwrap_or_default();
        let is_whole = cells.len() == count && cells.iter().any(|cell| cell.contains(['\t', '\n']));
        if is_whole {
            (0..taken).try_for_each(|_| self.lines.read().map(drop))?;
        }
        Ok(is_whole.then_some(cells))
    }

    /// A row's bytes with another label, or with one after its last cell if the table has none.
    fn relabelled(&self, row: &[u8], label: &str) -> Vec<u8> {
        let (delimiter, columns) = (self.delimiter, &self.columns);
        let place = columns.label.unwrap_or(columns.count);
        let tabs = row.iter().filter(|&&byte| byte == b'\t').count();
        let heeds_quotes = delimiter != b'\t'
            || row.contains(&b'\n')
            || tabs >= columns.count && Some(place) > columns.text;
        let (mut cells, mut start, mut is_quoted) = (Vec::new(), 0, false);
        for (at, &byte) in row.iter().enumerate() {
            is_quoted ^= heeds_quotes && byte == b'"' && row[start] == b'"';
            if byte == delimiter && !is_quoted {
                cells.push(std::mem::replace(&mut start, at + 1)..at);
            }
        }
        cells.push(start..row.len());
        let padding = vec![delimiter; (place + 1).saturating_sub(cells.len())];
        let cell = cells.get(place).cloned().unwrap_or(row.len()..row.len());
        let is_inner = |at: &usize| !b" \"".contains(&row[*at]);
        let (first, last) = (cell.clone().find(is_inner), cell.clone().rfind(is_inner));
        let inner = first.zip(last).map_or(cell.clone(), |(first, last)| first..last + 1);
        let needs_quotes = label.contains([char::from(delimiter), '"'])
            && !row[cell.start..inner.start].contains(&b'"');
        let label = label.replace('"', "\"\"");
        let label = if needs_quotes { format!("\"{label}\"") } else { label };
        [&row[..inner.start], &padding, label.as_bytes(), &row[inner.end..]].concat()
    }
}

impl InputFormat for TextTable {
    fn name(&self) -> &'static str {
        match (self.columns.dialect, self.delimiter) {
            (Dialect::Sentiment140, _) => "Sentiment140",
            (_, b'\t') => "TSV",
            _ => "CSV",
        }
    }

    fn next_row(&mut self, line: &mut usize, notes: &mut Notes) -> Result<Option<Record>> {
        self.next(line, notes)
    }

    fn relabelled_file(&self, source: &Source, changes: &[(Record, String)]) -> Result<Vec<u8>> {
        let needs_heading = self.columns.label.is_none() && !changes.is_empty();
        let header = self.header.clone().filter(|_| needs_heading);
        spliced(source, header, changes, |row, label| Ok(self.relabelled(row, label)))
    }

    fn layout(&self) -> Layout {
        Layout::from(&self.columns)
    }

    fn earlier_escapes(&self) -> Escapes {
        match self.columns.dialect {
            Dialect::Sentiment140 => Escapes::Entities,
            _ => self.earlier_escapes,
        }
    }
}
