//! Numbered lines of text from a stream of bytes, and CSV records made of them.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use csv_core::ReadRecordResult;
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

/// The longest row, in bytes. It bounds memory on a file that is not lines of text at all.
const LONGEST_ROW: usize = 1 << 20;

/// A file's bytes, decompressed if its name ends in `.gz`.
pub fn open(path: &Path) -> Result<Box<dyn Read + Send>> {
    ensure!(!path.is_dir(), "{} is a folder; name a file in it", path.display());
    let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
    let is_packed = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    Ok(if is_packed { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) })
}

/// `input` read as `encoding`, or as its byte-order mark says, or else as UTF-8.
pub fn decoded(
    input: Box<dyn Read + Send>,
    encoding: Option<&'static Encoding>,
) -> impl BufRead + Send {
    let mut builder = DecodeReaderBytesBuilder::new();
    BufReader::with_capacity(
        1 << 16,
        builder.encoding(encoding).utf8_passthru(true).strip_bom(true).build(input),
    )
}

/// How an error names a line of a file.
pub fn place(path: &Path, line: usize) -> String {
    format!("{}, line {line}", path.display())
}

pub struct Lines {
    input: Box<dyn BufRead + Send>,
    /// The number of the line last read, from 1.
    pub number: usize,
    ending: u8,
    /// A line that was read and handed back.
    pending: Option<String>,
}

impl Lines {
    pub fn new(input: Box<dyn Read + Send>, encoding: Option<&'static Encoding>) -> Self {
        let input = Box::new(decoded(input, encoding));
        Self { input, number: 0, ending: b'\n', pending: None }
    }

    /// The next line, without its ending.
    pub fn read(&mut self) -> Result<Option<String>> {
        self.number += 1;
        if let Some(line) = self.pending.take() {
            return Ok(Some(line));
        }
        let mut bytes = Vec::new();
        let mut limited = self.input.by_ref().take(LONGEST_ROW as u64 + 1);
        if limited.read_until(self.ending, &mut bytes).context("cannot read on")? == 0 {
            return Ok(None);
        }
        // Excel for the Mac can end its lines with CR alone.
        if self.number == 1
            && !bytes.ends_with(&[self.ending])
            && bytes.trim_ascii_end().contains(&b'\r')
        {
            let rest = std::mem::replace(&mut self.input, Box::new(io::empty()));
            (self.input, self.ending, self.number) =
                (Box::new(io::Cursor::new(bytes).chain(rest)), b'\r', 0);
            return self.read();
        }
        ensure!(bytes.len() <= LONGEST_ROW, "the line is over 1 MB long; give one tweet a line");
        while matches!(bytes.last(), Some(b'\n' | b'\r')) {
            bytes.pop();
        }
        match String::from_utf8(bytes) {
            Ok(line) if !line.contains('\0') => Ok(Some(line)),
            _ => bail!(
                "this is not UTF-8 text; save the file as UTF-8 CSV, \
                 or name its encoding, as in --encoding windows-1252"
            ),
        }
    }

    /// Hands back the line last read.
    pub fn unread(&mut self, line: String) {
        self.number -= 1;
        self.pending = Some(line);
    }
}

/// Splits CSV records, which may run over several lines.
pub struct CsvSplitter {
    parser: csv_core::Reader,
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl CsvSplitter {
    pub fn new(delimiter: u8) -> Self {
        let parser = csv_core::ReaderBuilder::new()
            .delimiter(delimiter)
            .terminator(csv_core::Terminator::Any(b'\n'))
            .build();
        Self { parser, bytes: Vec::new(), ends: Vec::new() }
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
        loop {
            line.push('\n');
            self.bytes.resize(length + line.len() + 1, 0);
            self.ends.resize(cells + line.len() + 1, 0);
            let (bytes, ends) = (&mut self.bytes[length..], &mut self.ends[cells..]);
            let (state, _, written, ended) = self.parser.read_record(line.as_bytes(), bytes, ends);
            length += written;
            cells += ended;
            if state == ReadRecordResult::Record {
                break;
            }
            ensure!(length <= LONGEST_ROW, UNCLOSED);
            line = more()?.context(UNCLOSED)?;
        }
        let mut start = 0;
        let cell = |&end: &usize| {
            String::from_utf8_lossy(&self.bytes[std::mem::replace(&mut start, end)..end])
                .into_owned()
        };
        Ok(self.ends[..cells].iter().map(cell).collect())
    }
}
