//! Cuts a stream of JSON into its rows, whether they are lines, an array or inside a wrapper, and
//! says where each one is.

use std::collections::{BTreeMap, VecDeque};
use std::io::BufRead;
use std::ops::Range;

use anyhow::{Result, anyhow, bail, ensure};
use serde_json::value::RawValue;

use crate::base::io::lines::NotUtf8;
use crate::corpus::read::detect::roles::{ID_NAMES, LABEL_NAMES, TEXT_NAMES, column_name};
use crate::corpus::read::predictions::is_prediction;

/// A wrapper is read whole. Lines and a bare array are not, and have no limit.
const LARGEST_VALUE: usize = 64 << 20;
const WRAPPED_UNDER: [&str; 8] =
    ["data", "statuses", "tweets", "rows", "results", "items", "examples", "records"];

/// The text of one JSON object, and its bytes in the file.
pub struct Element {
    pub text: String,
    /// The bytes that hold its label. Empty if there is no place for one.
    pub bytes: Range<usize>,
}

/// Cuts a JSON array or JSON Lines into objects, without holding the whole file.
pub struct Splitter {
    input: Box<dyn BufRead + Send>,
    offset: usize,
    /// The line of the row last given, and the one that the input is on.
    pub line: usize,
    reached: usize,
    is_in_array: bool,
    /// Whether each value so far has had a line of its own, so that a line's end is the value's.
    is_by_line: Option<bool>,
    unwrapped: VecDeque<(usize, Element)>,
    /// Whether the rows are predictions, which need not have texts.
    pub has_predictions: bool,
}

pub fn members(json: &str) -> Option<BTreeMap<String, &RawValue>> {
    serde_json::from_str(json).ok()
}

pub fn items(json: &str) -> Option<Vec<&RawValue>> {
    serde_json::from_str(json).ok()
}

/// Where a slice of `whole` lies in it.
pub fn place_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

pub fn malformed() -> anyhow::Error {
    anyhow!("this is not one whole JSON object; give one a line, or an array of them")
}

impl Splitter {
    pub fn new(input: Box<dyn BufRead + Send>) -> Self {
        Self {
            input,
            offset: 0,
            line: 1,
            reached: 1,
            is_in_array: false,
            is_by_line: None,
            unwrapped: VecDeque::new(),
            has_predictions: false,
        }
    }

    /// Takes bytes until `is_end` has seen the last, and says whether it has.
    fn take(&mut self, taken: &mut Vec<u8>, mut is_end: impl FnMut(u8) -> bool) -> Result<bool> {
        loop {
            let buffer = self.input.fill_buf()?;
            let end = buffer.iter().position(|&byte| is_end(byte));
            let length = end.map_or(buffer.len(), |end| end + 1);
            taken.extend(&buffer[..length]);
            self.reached += memchr::memchr_iter(b'\n', &buffer[..length]).count();
            self.offset += length;
            self.input.consume(length);
            ensure!(
                taken.len() <= LARGEST_VALUE,
                "this JSON value is over 64 MB; save the tweets as JSON Lines"
            );
            if end.is_some() || length == 0 {
                return Ok(end.is_some());
            }
        }
    }

    fn value(&mut self) -> Result<Option<Element>> {
        let mut bytes = Vec::new();
        loop {
            bytes.clear();
            let is_found =
                self.take(&mut bytes, |byte| !byte.is_ascii_whitespace() && byte != b',')?;
            self.line = self.reached;
            match bytes.last().filter(|_| is_found) {
                None if self.is_in_array => {
                    bail!("the array is never closed; the file may have been cut short")
                }
                None => return Ok(None),
                Some(b'[') if !self.is_in_array => self.is_in_array = true,
                Some(b']') if self.is_in_array => self.is_in_array = false,
                // Twitter's archive starts with an assignment in JavaScript.
                Some(b'w') if self.offset == 1 => _ = self.take(&mut bytes, |byte| byte == b'=')?,
                Some(b'{' | b'"') => break,
                Some(_) => return Err(malformed()),
            }
        }
        bytes.drain(..bytes.len() - 1);
        let (start, is_by_line) =
            (self.offset - 1, self.is_by_line == Some(true) && !self.is_in_array);
        let (mut depth, mut is_quoted, mut is_escaped) =
            (usize::from(bytes[0] == b'{'), bytes[0] == b'"', false);
        self.take(&mut bytes, |byte| {
            match (byte, is_quoted) {
                _ if std::mem::take(&mut is_escaped) => {}
                (b'\n', _) if is_quoted || is_by_line => return true,
                (b'\\', true) => is_escaped = true,
                (b'"', _) => is_quoted ^= true,
                (b'{' | b'[', false) => depth += 1,
                (b'}' | b']', false) => depth -= 1,
                _ => {}
            }
            depth == 0 && !is_quoted
        })?;
        self.is_by_line.get_or_insert(self.reached == self.line);
        let text = String::from_utf8(bytes).map_err(|_| NotUtf8)?;
        Ok(Some(Element {
            bytes: if text.starts_with('{') { start..self.offset } else { 0..0 },
            text,
        }))
    }

    pub fn next(&mut self) -> Result<Option<Element>> {
        while self.unwrapped.is_empty() {
            let Some(element) = self.value()? else { return Ok(None) };
            // A row with a plain text is no wrapper, and most rows have one.
            let is_row = self.is_in_array
                || element.text.starts_with('"')
                || !element.text[1..].contains(['[', '{']);
            match (!is_row).then(|| rows_in(&element, self.line, self.has_predictions)).flatten() {
                Some(rows) => self.unwrapped = rows,
                None => return Ok(Some(element)),
            }
        }
        Ok(self.unwrapped.pop_front().map(|(line, element)| {
            self.line = line;
            element
        }))
    }
}

/// A data frame's index: the keys of one of its columns, in the file's order.
fn index_of(column: &str) -> Option<Vec<Box<RawValue>>> {
    let mut cells: Vec<(String, &RawValue)> = members(column)?.into_iter().collect();
    cells.sort_by_key(|(_, cell)| cell.get().as_ptr());
    cells.iter().map(|(key, _)| serde_json::value::to_raw_value(key).ok()).collect()
}

/// The rows of an answer from Twitter, or of a data frame that was saved column by column.
fn rows_in(
    Element { text: whole, bytes }: &Element,
    mut line: usize,
    has_predictions: bool,
) -> Option<VecDeque<(usize, Element)>> {
    let members = members(whole)?;
    let named = |names: &[&str]| {
        members
            .iter()
            .find(|(key, _)| names.contains(&&*column_name(key)))
            .map(|(_, value)| value.get())
    };
    let place = |part: &str| {
        let own = place_in(whole, part);
        bytes.start + own.start..bytes.start + own.end
    };
    let predictions = || {
        let own = members.iter().find(|(key, _)| is_prediction(&column_name(key)));
        own.map(|(_, value)| value.get()).or_else(|| named(&LABEL_NAMES))
    };
    // In a file of predictions with no texts, their column shows how many rows there are.
    let text = named(&TEXT_NAMES).or_else(|| has_predictions.then(predictions).flatten());
    if text.is_some_and(|text| text.starts_with('"')) {
        return None;
    }
    let list = WRAPPED_UNDER.iter().find_map(|key| items(members.get(*key)?.get()));
    if let Some(list) = list.filter(|list| list.iter().all(|row| row.get().starts_with('{'))) {
        let mut counted = 0;
        let element = |row: &RawValue| {
            let start = place_in(whole, row.get()).start;
            line += whole[std::mem::replace(&mut counted, start)..start].matches('\n').count();
            (line, Element { text: row.get().into(), bytes: place(row.get()) })
        };
        return Some(list.into_iter().map(element).collect());
    }
    let cells = |column| -> Option<Vec<&RawValue>> {
        let mut cells =
            items(column).or_else(|| Some(self::members(column)?.into_values().collect()))?;
        cells.sort_by_key(|cell| cell.get().as_ptr());
        Some(cells)
    };
    let (count, labels) = (cells(text?)?.len(), named(&LABEL_NAMES).and_then(cells));
    let columns = members.iter().map(|(key, column)| {
        Some((key, cells(column.get()).filter(|cells| cells.len() == count)?))
    });
    // The archive's {"tweet": {…}} is one row, and no column of texts.
    let columns: Vec<(&String, Vec<&RawValue>)> = columns.collect::<Option<_>>().filter(|_| {
        text.and_then(self::members).is_none_or(|inner| !inner.contains_key("id_str"))
    })?;
    let index = index_of(text?).filter(|_| named(&ID_NAMES).is_none()).unwrap_or_default();
    let row = |at: usize| {
        let mut fields: BTreeMap<&str, &RawValue> =
            columns.iter().map(|(key, cells)| (key.as_str(), cells[at])).collect();
        if let Some(index) = index.get(at) {
            fields.entry("index").or_insert(index);
        }
        let text = serde_json::to_string(&fields).ok()?;
        Some((
            line,
            Element { text, bytes: labels.as_ref().map_or(0..0, |labels| place(labels[at].get())) },
        ))
    };
    (0..count).map(row).collect()
}
