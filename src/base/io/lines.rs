//! Numbered lines of text from a stream of bytes.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::decompression;

/// The longest row, in bytes. It bounds memory on a file that is not lines of text at all.
pub const MAX_ROW_LENGTH: usize = 1 << 20;

/// A file's bytes, decompressed if it is gzipped.
pub fn open(path: &Path) -> Result<Box<dyn Read + Send>> {
    ensure!(!path.is_dir(), "{} is a folder; name a file in it", path.display());
    let file = File::open(path).and_then(decompression::gunzipped);
    file.with_context(|| format!("cannot open {}", path.display()))
}

/// `input` read as `encoding`, or as its byte-order mark says, or else as UTF-8.
pub fn decoded(
    input: Box<dyn Read + Send>,
    encoding: Option<&'static Encoding>,
) -> impl BufRead + Send {
    let mut builder = DecodeReaderBytesBuilder::new();
    BufReader::with_capacity(
        1 << 16,
        builder
            .encoding(encoding.filter(|own| *own != UTF_8))
            .utf8_passthru(true)
            .strip_bom(true)
            .build(input),
    )
}

/// A file of settings.
pub fn read_toml(path: &Path) -> Result<toml::Table> {
    let text = std::io::read_to_string(decoded(open(path)?, None).take(1 << 20));
    let text = text.context("this is not text; save it as UTF-8")?;
    text.parse().map_err(|error: toml::de::Error| {
        let line = text[..error.span().map_or(0, |span| span.start)].split('\n').count();
        anyhow::anyhow!(
            "line {line}: {}; write each line as name = \"value\", with straight quotation marks",
            error.message().trim()
        )
    })
}

/// How an error names a line of a file.
pub fn place(path: &Path, line: usize) -> String {
    format!("{}, line {line}", path.display())
}

/// A file's bytes are not text in the encoding that it was read with.
#[derive(Debug, thiserror::Error)]
#[error("this is not UTF-8 text")]
pub struct NotUtf8;

/// Reads a text line by line, and keeps count of where each line lies.
pub struct Lines {
    input: BufReader<Box<dyn Read + Send>>,
    /// The number of the line last read, from 1.
    pub number: usize,
    /// The bytes of decoded text up to the end of that line, and up to the start of the next.
    pub end: usize,
    pub offset: usize,
    /// For the lines that are not UTF-8, in a kind of file that is known to have some.
    pub other_encoding: Option<&'static Encoding>,
    ending: u8,
    /// Lines that have been looked at but not read, with their endings.
    ahead: VecDeque<Vec<u8>>,
}

fn without_ending(mut line: &[u8]) -> &[u8] {
    while let [rest @ .., b'\n' | b'\r'] = line {
        line = rest;
    }
    line
}

impl Lines {
    pub fn new(input: Box<dyn Read + Send>, encoding: Option<&'static Encoding>) -> Self {
        let input = BufReader::with_capacity(1 << 16, Box::new(decoded(input, encoding)) as Box<_>);
        Self {
            input,
            number: 0,
            end: 0,
            offset: 0,
            other_encoding: None,
            ending: b'\n',
            ahead: VecDeque::new(),
        }
    }

    /// Says whether there was another line to put ahead.
    fn fetch(&mut self) -> Result<bool> {
        let mut bytes = Vec::new();
        let mut limited = self.input.by_ref().take(MAX_ROW_LENGTH as u64 + 1);
        if limited.read_until(self.ending, &mut bytes).context("cannot read on")? == 0 {
            return Ok(false);
        }
        // Excel for the Mac can end its lines with CR alone.
        let is_first = self.offset == 0 && self.ahead.is_empty();
        if is_first && !bytes.ends_with(&[self.ending]) && bytes.trim_ascii_end().contains(&b'\r') {
            let rest = std::mem::replace(&mut self.input, BufReader::new(Box::new(io::empty())));
            self.input = BufReader::new(Box::new(io::Cursor::new(bytes).chain(rest)));
            self.ending = b'\r';
            return self.fetch();
        }
        self.ahead.push_back(bytes);
        Ok(true)
    }

    /// The next line, without its ending.
    pub fn read(&mut self) -> Result<Option<String>> {
        self.number += 1;
        if self.ahead.is_empty() {
            self.fetch()?;
        }
        let Some(mut bytes) = self.ahead.pop_front() else { return Ok(None) };
        ensure!(bytes.len() <= MAX_ROW_LENGTH, "the line is over 1 MB long; give one tweet a line");
        let length = without_ending(&bytes).len();
        (self.end, self.offset) = (self.offset + length, self.offset + bytes.len());
        bytes.truncate(length);
        let other = |error: std::string::FromUtf8Error| {
            Some(self.other_encoding?.decode(error.as_bytes()).0.into_owned())
        };
        let line = String::from_utf8(bytes).map_or_else(other, Some);
        Ok(Some(line.filter(|line| memchr::memchr(0, line.as_bytes()).is_none()).ok_or(NotUtf8)?))
    }

    /// A line that has yet to be read, from 0 for the next.
    pub fn peek(&mut self, place: usize) -> Result<Option<String>> {
        while self.ahead.len() <= place && self.fetch()? {}
        Ok(self
            .ahead
            .get(place)
            .map(|line| String::from_utf8_lossy(without_ending(line)).into_owned()))
    }

    /// Whether that line can be had without waiting on a pipe.
    pub fn has_arrived(&self, place: usize) -> bool {
        place < self.ahead.len() || self.input.buffer().contains(&self.ending)
    }

    /// All that has yet to be read.
    pub fn into_rest(self) -> impl BufRead + Send {
        io::Cursor::new(Vec::from(self.ahead).concat()).chain(self.input)
    }
}
