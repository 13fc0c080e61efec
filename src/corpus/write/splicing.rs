//! Replaces some rows of a text file, and keeps every other byte and its encoding.

use std::io::Read;
use std::ops::Range;

use anyhow::{Result, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::base::io::lines;
use crate::corpus::read::reader::Record;
use crate::corpus::read::source::Source;
use crate::error::{Problem, Remedy};

/// `relabel` makes a row's new bytes from its old ones and a label. A `header`, given by its bytes in
/// the file, gains a heading for the labels in the same way.
pub fn spliced(
    source: &Source,
    header: Option<Range<usize>>,
    changes: &[(Record, String)],
    relabel: impl Fn(&[u8], &str) -> Result<Vec<u8>>,
) -> Result<Vec<u8>> {
    let (mut start, mut text) = (Vec::new(), Vec::new());
    lines::open(&source.file)?.take(3).read_to_end(&mut start)?;
    lines::decoded(lines::open(&source.file)?, source.options.encoding()?)
        .read_to_end(&mut text)?;
    let all = header
        .map(|bytes| (bytes, "label"))
        .into_iter()
        .chain(changes.iter().map(|(record, new)| (record.bytes.clone(), new.as_str())));
    let (mut changed, mut done) = (Vec::with_capacity(text.len()), 0);
    for (bytes, label) in all {
        let new = relabel(&text[bytes.clone()], label)?;
        changed.extend(&text[std::mem::replace(&mut done, bytes.end)..bytes.start]);
        changed.extend(new);
    }
    changed.extend(&text[done..]);
    let (marked, length) = Encoding::for_bom(&start).unzip();
    start.truncate(length.unwrap_or(0));
    start.extend(encoded(changed, marked.or(source.options.encoding()?).unwrap_or(UTF_8))?);
    Ok(start)
}

fn encoded(text: Vec<u8>, encoding: &'static Encoding) -> Result<Vec<u8>> {
    if encoding == UTF_8 {
        return Ok(text);
    }
    let text = String::from_utf8(text)?;
    if encoding == UTF_16LE || encoding == UTF_16BE {
        return Ok(text
            .encode_utf16()
            .flat_map(if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes })
            .collect());
    }
    let (bytes, _, is_lossy) = encoding.encode(&text);
    ensure!(
        !is_lossy,
        Problem::new(
            format!("not all of it can be written as {}", encoding.name()),
            Remedy::ChooseFormat
        )
    );
    Ok(bytes.into_owned())
}
