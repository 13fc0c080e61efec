//! A file as it was imported, with only some labels changed, so that a diff shows just those.

use std::collections::BTreeMap;
use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::base::io::lines;
use crate::corpus::formats::workbook;
use crate::corpus::labels::canonical;
use crate::corpus::read::keys::Keys;
use crate::corpus::read::reader::{Reader, Record, Rows};
use crate::corpus::read::source::Source;
use crate::error::{Problem, Remedy};

/// How a file spells its labels: each spelling, with its label and how often it is used.
#[derive(Default)]
struct Spellings(BTreeMap<String, (String, usize)>);

impl Spellings {
    /// The file's own way of writing a label, or else one that is like its others.
    fn of(&self, label: &str, codes: &[(String, String)]) -> String {
        let own = self.0.iter().filter(|(_, (meaning, _))| meaning == label);
        let commonest = own.max_by_key(|(written, (_, count))| {
            (!written.to_lowercase().starts_with("objective"), *count)
        });
        let code = || codes.iter().find(|(_, meaning)| meaning == label).map(|(code, _)| code);
        commonest.map(|(written, _)| written).or_else(code).cloned().unwrap_or_else(|| {
            let are_all = |test: &dyn Fn(&str) -> bool| {
                !self.0.is_empty() && self.0.keys().all(|written| test(written))
            };
            let short = label.get(..3).filter(|short| {
                canonical(short) == label && are_all(&|written| written.len() == 3)
            });
            let (first, rest) = short.unwrap_or(label).split_at(label.ceil_char_boundary(1));
            match (
                are_all(&|written| written.starts_with(char::is_uppercase)),
                are_all(&|written| !written.contains(char::is_lowercase)),
            ) {
                (true, true) => [first, rest].concat().to_uppercase(),
                (true, false) => first.to_uppercase() + rest,
                _ => [first, rest].concat(),
            }
        })
    }
}

/// Each file's new bytes, not compressed, and how many of its labels have changed. `label_of` gives the
/// label of the row at a place in the dataset, if it is to have another.
pub fn relabelled<'l>(
    sources: &[Source],
    label_of: impl Fn(usize) -> Option<&'l str>,
) -> Result<Vec<(Vec<u8>, usize)>> {
    let mut next_row = 0;
    let rewrite = |source: &Source| {
        let (mut reader, mut spellings, mut changes) =
            (source.open()?, Spellings::default(), Vec::new());
        for record in reader.by_ref() {
            let record = record?;
            if let Some(label) = &record.label {
                spellings
                    .0
                    .entry(record.written_label.clone())
                    .or_insert_with(|| (label.clone(), 0))
                    .1 += 1;
            }
            // A row that an import skips has no place in the dataset.
            if Keys::pair(&record).is_err() {
                continue;
            }
            let new = label_of(next_row).filter(|new| Some(*new) != record.label.as_deref());
            next_row += 1;
            changes.extend(new.map(|new| (record, new)));
        }
        let written: Vec<(Record, String)> = changes
            .into_iter()
            .map(|(record, new)| (record, spellings.of(new, &reader.codes)))
            .collect();
        let bytes = if let Rows::Workbook(sheet, columns, _) = &reader.rows {
            let mut cells: BTreeMap<usize, String> =
                written.iter().map(|(record, new)| (record.line, new.clone())).collect();
            let needs_heading =
                columns.label.is_none() && columns.header.is_some() && !cells.is_empty();
            cells.extend(needs_heading.then(|| (sheet.rows[sheet.start].0, "label".into())));
            workbook::with_cells(
                &source.file,
                &sheet.name,
                sheet.left + columns.label.unwrap_or(columns.count),
                &cells,
            )
        } else {
            spliced(source, &reader, &written)
        };
        Ok((bytes.with_context(|| source.path.display().to_string())?, written.len()))
    };
    sources.iter().map(rewrite).collect()
}

fn spliced(source: &Source, reader: &Reader, changes: &[(Record, String)]) -> Result<Vec<u8>> {
    let (mut start, mut text) = (Vec::new(), Vec::new());
    lines::open(&source.file)?.take(3).read_to_end(&mut start)?;
    lines::decoded(lines::open(&source.file)?, source.options.encoding()?)
        .read_to_end(&mut text)?;
    let header = match &reader.rows {
        Rows::Table(table) if table.columns.label.is_none() && !changes.is_empty() => {
            table.header.clone()
        }
        _ => None,
    };
    let all = header
        .map(|bytes| (bytes, "label"))
        .into_iter()
        .chain(changes.iter().map(|(record, new)| (record.bytes.clone(), new.as_str())));
    let (mut changed, mut done) = (Vec::with_capacity(text.len()), 0);
    for (bytes, label) in all {
        let row = &text[bytes.clone()];
        let new = match &reader.rows {
            Rows::Table(table) => table.relabelled(row, label),
            Rows::Json(rows) => rows.relabelled(row, label)?,
            Rows::Paired(..) => label.into(),
            _ => bail!(Problem::new("plain text has no place for labels", Remedy::ChooseFormat)),
        };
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
