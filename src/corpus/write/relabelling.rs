//! A file as it was imported, with only some labels changed, so that a diff shows just those.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use crate::corpus::labels::canonical;
use crate::corpus::read::keys::Keys;
use crate::corpus::read::reader::Record;
use crate::corpus::read::source::Source;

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
        let bytes = reader.format.relabelled_file(source, &written);
        Ok((bytes.with_context(|| source.path.display().to_string())?, written.len()))
    };
    sources.iter().map(rewrite).collect()
}
