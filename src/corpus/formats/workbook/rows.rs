//! A worksheet as a format of tweets.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};

use super::Worksheet;
use super::editing::with_cells;
use crate::corpus::escapes::Escapes;
use crate::corpus::formats::{InputFormat, Layout, OpenFile};
use crate::corpus::read::detect::roles::{Brief, Columns, Dialect};
use crate::corpus::read::notes::Notes;
use crate::corpus::read::reader::Record;
use crate::corpus::read::source::Source;

struct WorksheetRows {
    sheet: Worksheet,
    columns: Columns,
    /// The place of the next row in the sheet.
    next: usize,
}

pub fn open(file: &Path, brief: Brief) -> Result<OpenFile> {
    let sheet = Worksheet::read(file, brief)?;
    let sample = sheet.sample();
    ensure!(!sample.is_empty(), "the sheet {} is empty", sheet.name);
    let mut columns = Columns::choose(&sample, false, brief)?;
    // A sheet's cells are text as they stand, and have no guards to take off.
    if columns.dialect == Dialect::Guarded {
        columns.dialect = Dialect::Plain;
    }
    let preview = columns.preview(&sample);
    Ok((Box::new(WorksheetRows { sheet, columns, next: 0 }), preview))
}

impl InputFormat for WorksheetRows {
    fn name(&self) -> &'static str {
        "xlsx"
    }

    fn next_row(&mut self, line: &mut usize, notes: &mut Notes) -> Result<Option<Record>> {
        while let Some((number, cells)) = self.sheet.rows.get(self.next) {
            let cells: Vec<&str> = cells.iter().map(String::as_str).collect();
            let place = self.next;
            self.next += 1;
            *line = *number;
            match self.columns.record(&cells, str::to_owned) {
                _ if place < self.sheet.start => notes.skip(*line, "above the table"),
                Some(record) => {
                    if record.text == "#NAME?" {
                        let reason = "whose tweet Excel took for a formula, and made #NAME? of";
                        notes.remark(Some(*line), reason);
                    }
                    return Ok(Some(record));
                }
                None if place > self.sheet.start => notes.skip(*line, "repeating the header"),
                None => {}
            }
        }
        Ok(None)
    }

    fn relabelled_file(&self, source: &Source, changes: &[(Record, String)]) -> Result<Vec<u8>> {
        let Self { sheet, columns, .. } = self;
        let mut cells: BTreeMap<usize, String> =
            changes.iter().map(|(record, label)| (record.line, label.clone())).collect();
        if columns.label.is_none() && columns.header.is_some() && !cells.is_empty() {
            cells.insert(sheet.rows[sheet.start].0, "label".into());
        }
        let column = sheet.left + columns.label.unwrap_or(columns.count);
        with_cells(&source.file, &sheet.name, column, &cells)
    }

    fn layout(&self) -> Layout {
        Layout::from(&self.columns)
    }

    fn earlier_escapes(&self) -> Escapes {
        match self.columns.dialect {
            Dialect::Sentiment140 => Escapes::Entities,
            _ => Escapes::None,
        }
    }
}
