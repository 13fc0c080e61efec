//! The formats that tweets come in, a file or a folder for each.
//!
//! To add one, implement [`InputFormat`], recognise it in [`open`] or [`open_text`], and list its
//! extension in `read::naming`.

pub mod json;
mod plain;
pub mod table;
pub mod tweeteval;
pub mod workbook;

use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};

use super::Preview;
use super::escapes::Escapes;
use super::read::detect::layout::{find_table, first_lines, is_json, opening};
use super::read::detect::roles::{Brief, Columns, Dialect};
use super::read::naming::extension;
use super::read::notes::Notes;
use super::read::reader::Record;
use super::read::source::{Source, Texts};
use crate::base::io::decompression;
use crate::base::io::lines::{self, Lines};

/// The rows of a file in one format. It gives each text as the file has it, and `Reader` decodes it.
pub trait InputFormat: Send {
    /// What the user is told that the file was read as.
    fn name(&self) -> &'static str;

    /// Leaves in `line` the number of the line that the row is on, even if reading it fails.
    fn next_row(&mut self, line: &mut usize, notes: &mut Notes) -> Result<Option<Record>>;

    /// The whole file's bytes, with another label on each of the `changes`.
    fn relabelled_file(&self, source: &Source, changes: &[(Record, String)]) -> Result<Vec<u8>>;

    fn layout(&self) -> Layout {
        Layout::default()
    }

    /// The escapes that version 0.1 decoded in the row last read. Stored keys may depend on them.
    fn earlier_escapes(&self) -> Escapes {
        Escapes::None
    }
}

/// What has been worked out about a file's columns.
#[derive(Clone, Copy, Default)]
pub struct Layout {
    pub dialect: Dialect,
    /// Whether any column was chosen by what it holds alone.
    pub is_guess: bool,
    /// Whether the ids are a data frame's index.
    pub has_index_ids: bool,
}

impl From<&Columns> for Layout {
    fn from(&Columns { dialect, is_guess, has_index_ids, .. }: &Columns) -> Self {
        Self { dialect, is_guess, has_index_ids }
    }
}

/// A file whose format has been recognised, and its first rows if it has columns.
pub type OpenFile = (Box<dyn InputFormat>, Preview);

/// `path` is the name that messages give the file.
pub fn open(source: &Source, path: &Path, brief: Brief) -> Result<OpenFile> {
    let file = &source.file;
    if let Some(Texts { file: texts, is_by_line: true, .. }) = &source.texts {
        let rows = tweeteval::PairedLines::open(file, texts, source.options.encoding()?)?;
        Ok((Box::new(rows), Preview::default()))
    } else if workbook::is_workbook(file) {
        workbook::open(file, brief).context(path.display().to_string())
    } else if file == Path::new("-") {
        open_text(path, decompression::gunzipped(io::stdin())?, true, brief)
    } else {
        open_text(path, lines::open(file)?, !file.is_file(), brief)
    }
}

/// Recognises a format of text by its first lines. From a pipe it reads ahead as little as it can.
pub fn open_text(
    path: &Path,
    input: Box<dyn Read + Send>,
    is_pipe: bool,
    brief: Brief,
) -> Result<OpenFile> {
    let (mut lines, extension) = (Lines::new(input, brief.options.encoding()?), extension(path));
    let first = first_lines(&mut lines, is_pipe).context(path.display().to_string())?;
    let first_place = || lines::place(path, first.first().map_or(1, |(line, _)| *line));
    if is_json(&first, &extension).with_context(first_place)? {
        let rows =
            json::JsonRows::new(lines.into_rest(), is_pipe, brief).with_context(first_place)?;
        let preview = rows.preview.clone();
        return Ok((Box::new(rows), preview));
    }
    // The bytes of UTF-16 with no mark would otherwise be taken for columns.
    let found = find_table(&first, &extension, brief).filter(|_| !opening(&first).contains('\0'));
    let Some(sample) = found else {
        return Ok((Box::new(plain::PlainText(lines)), Preview::default()));
    };
    let columns = Columns::choose(&sample.rows, sample.delimiter == b'\t', brief)
        .with_context(|| lines::place(path, sample.line))?;
    let preview = columns.preview(&sample.rows);
    Ok((Box::new(table::TextTable::new(lines, columns, sample.delimiter, sample.line)), preview))
}
