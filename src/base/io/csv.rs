//! CSV records, as spreadsheets and people write them.

use anyhow::{Context, Result, ensure};
use csv_core::ReadRecordResult;

use super::lines::MAX_ROW_LENGTH;

/// Whether a table's row has nothing but separators.
pub fn is_blank_row(line: &str) -> bool {
    line.chars().all(|c| c.is_whitespace() || ",;\"".contains(c))
}

/// Whether a spreadsheet would run a text as a formula, or it has been guarded as if it would.
fn needs_guard(text: &str) -> bool {
    let rest = text.trim_start_matches('\'');
    let is_number = text.strip_prefix('-').is_some_and(|digits| {
        !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
    });
    !is_number
        && (rest.starts_with(['\t', '\r']) || rest.trim_start().starts_with(['=', '+', '-', '@']))
}

/// A text as one cell. An apostrophe keeps it from being run as a formula. Every CSV that misread
/// writes has its texts from here.
pub fn text_cell(text: &str) -> String {
    let text = format!("{}{text}", if needs_guard(text) { "'" } else { "" });
    // Some spreadsheets split at semicolons and tabs too.
    if text.contains([',', '"', '\n', '\r', ';', '\t']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text
    }
}

/// Takes off the apostrophe that [`text_cell`] has put on.
pub fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}

/// Splits CSV records, which may run over several lines.
pub struct CsvSplitter {
    parser: csv_core::Reader,
    delimiter: u8,
    /// The record as the file has it.
    typed: String,
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl CsvSplitter {
    pub fn new(delimiter: u8) -> Self {
        let parser = csv_core::ReaderBuilder::new()
            .delimiter(delimiter)
            .terminator(csv_core::Terminator::Any(b'\n'))
            .build();
        Self { parser, delimiter, typed: String::new(), bytes: Vec::new(), ends: Vec::new() }
    }

    /// Forgets a record that was never closed.
    pub fn afresh(&mut self) -> &mut Self {
        self.parser.reset();
        self
    }

    /// The cells of the record that starts with `line`; `more` gives the lines after it.
    pub fn split(
        &mut self,
        mut line: String,
        mut more: impl FnMut() -> Result<Option<String>>,
    ) -> Result<Vec<String>> {
        const UNCLOSED: &str = "a quotation mark opens a cell and never closes it; \
            close it, or write a quotation mark inside a cell as \"\"";
        let (mut length, mut cells) = (0, 0);
        self.typed.clear();
        loop {
            line.push('\n');
            self.typed.push_str(&line);
            self.bytes.resize(length + line.len() + 1, 0);
            self.ends.resize(cells + line.len() + 1, 0);
            let (bytes, ends) = (&mut self.bytes[length..], &mut self.ends[cells..]);
            let (state, _, written, ended) = self.parser.read_record(line.as_bytes(), bytes, ends);
            length += written;
            cells += ended;
            if state == ReadRecordResult::Record {
                break;
            }
            ensure!(length <= MAX_ROW_LENGTH, UNCLOSED);
            line = more()?.context(UNCLOSED)?;
        }
        let mut start = 0;
        let cell = |&end: &usize| {
            String::from_utf8_lossy(&self.bytes[std::mem::replace(&mut start, end)..end])
                .into_owned()
        };
        let mut cells: Vec<String> = self.ends[..cells].iter().map(cell).collect();
        ensure!(self.mend(&mut cells), UNCLOSED);
        Ok(cells)
    }

    /// The parser drops the marks from a cell that goes on after its closing one, as `"Great" job`
    /// does. This puts them back, and says whether it is plain where each such cell ends.
    fn mend(&self, cells: &mut [String]) -> bool {
        let (ends, mut rest) = ([char::from(self.delimiter), '\n'], &self.typed[..]);
        for cell in cells {
            let mut length = cell.len();
            if rest.starts_with('"') {
                length += 2 + cell.matches('"').count();
                let is_closed = |typed: &str| typed.trim_end_matches(' ').ends_with('"');
                if !rest.get(..length).is_some_and(is_closed) || !rest[length..].starts_with(ends) {
                    if cell.contains(ends) {
                        return false;
                    }
                    let typed = rest.split(ends).next().unwrap_or_default();
                    // R writes a mark inside a cell with a backslash.
                    let inner = typed[1..].strip_suffix('"').filter(|inner| inner.contains("\\\""));
                    (*cell, length) = (
                        inner.map_or(typed.into(), |inner| inner.replace("\\\"", "\"")),
                        typed.len(),
                    );
                }
            }
            rest = rest.get(length + 1..).unwrap_or_default();
        }
        true
    }
}
