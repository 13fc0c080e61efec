//! Gathers one dataset from one or more files.

mod label_set;

use std::collections::BTreeMap;
use std::mem::take;

use anyhow::{Result, ensure};

use super::detect::roles::Dialect;
use super::ids::is_rounded;
use super::keys::Keys;
use super::notes::Notes;
use super::reader::{Reader, Record};
use crate::base::display::grouped;
use crate::base::io::preview::ColumnRole;
use crate::base::progress::Progress;
use crate::corpus::Preview;
use crate::corpus::columns::Strings;
use crate::corpus::dataset::Dataset;
use crate::corpus::labels::{Label, LabelSet};
use crate::error::Remedy;
use label_set::SeenLabel;

const MAX_ROWS: usize = 20_000_000;
const MAX_BYTES: usize = 4_000_000_000;
const MAX_COLUMNS: usize = 100;

/// Gathers the rows of one or more files into a dataset.
#[derive(Default)]
pub struct DatasetBuilder {
    ids: Strings,
    texts: Strings,
    gold: Vec<Option<Label>>,
    pairs: Vec<u64>,
    columns: BTreeMap<String, Strings>,
    seen: Vec<SeenLabel>,
    records: usize,
    bytes: usize,
    is_five_point: bool,
    /// Rows left out because SemEval's downloader found the tweet deleted.
    pub unavailable: usize,
    /// What the files wrote for each label, where that is not its name.
    pub codes: Vec<(String, String)>,
    pub notes: Notes,
    /// What the last file was taken for.
    pub kind: &'static str,
}

impl DatasetBuilder {
    /// Room that is never written to takes no memory, and growing by steps would take double.
    pub fn for_bytes(bytes: u64) -> Self {
        Self { texts: Strings::with_room(bytes.min(MAX_BYTES as u64) as usize), ..Self::default() }
    }

    pub fn read(&mut self, mut reader: Reader, progress: &Progress) -> Result<()> {
        let (rows_before, labelled_before) = (self.pairs.len(), self.labelled());
        while let Some(record) = reader.next().transpose()? {
            progress.check()?;
            self.records += 1;
            match Keys::pair(&record) {
                Ok(pair) => self.add(pair, record, &mut reader)?,
                Err(reason) => {
                    self.unavailable += usize::from(record.is_unavailable());
                    reader.notes.skip(record.line, reason);
                }
            }
        }
        let skipped = reader
            .notes
            .problems(false)
            .iter()
            .map(|problem| format!("; {problem}"))
            .collect::<String>();
        ensure!(
            self.pairs.len() > rows_before,
            "{} has no tweets in it{skipped}",
            reader.path().display()
        );
        if reader.format.layout().is_guess {
            reader.notes.remark(None, &choice(&reader.preview));
        }
        let names = spare_columns(&reader.preview);
        if self.labelled() == labelled_before && !names.is_empty() {
            let remedy = Remedy::ChooseColumn { role: ColumnRole::Label, names, preview: None };
            reader.notes.advise("found no labels", remedy);
        }
        self.kind = reader.format.name();
        self.is_five_point |= reader.dialect() == Dialect::FivePoint;
        for code in reader.codes {
            self.codes.extend(self.codes.iter().all(|(known, _)| *known != code.0).then_some(code));
        }
        self.notes.append(reader.notes);
        Ok(())
    }

    fn add(&mut self, pair: u64, record: Record, reader: &mut Reader) -> Result<()> {
        let Record { line, id, label, text, columns, .. } = record;
        self.bytes += text.len() + columns.iter().map(|(_, cell)| cell.len() + 8).sum::<usize>();
        ensure!(
            self.pairs.len() < MAX_ROWS && self.bytes < MAX_BYTES,
            "{}: a dataset holds up to {} rows and 4 GB; cut the file into parts",
            reader.place(line),
            grouped(MAX_ROWS)
        );
        let gold = label.map(|name| self.count_label(name, || reader.place(line))).transpose()?;
        let mut remark = |remark: &str| reader.notes.remark(Some(line), remark);
        for (name, value) in columns.into_iter().filter(|(_, value)| !value.is_empty()) {
            match self.columns.len() < MAX_COLUMNS || self.columns.contains_key(&name) {
                true => self.columns.entry(name).or_default().put(self.pairs.len(), &value),
                false => remark("with columns past the hundredth, which are left out"),
            }
        }
        if is_rounded(&id) {
            remark("with an id that a spreadsheet has rounded; each is still a row of its own");
        }
        if text.trim().is_empty() {
            remark("with no text");
        }
        self.ids.push(&if id.is_empty() { self.records.to_string() } else { id });
        self.texts.push(&text);
        self.gold.push(gold);
        self.pairs.push(pair);
        Ok(())
    }

    /// Finishes with the `declared` labels, or else with those that the rows imply.
    pub fn finish(&mut self, declared: Option<&LabelSet>) -> Result<Dataset> {
        let (labels, places) = self.settle_labels(declared)?;
        let gold = self.gold.iter().map(|gold| places[usize::from((*gold)?)]).collect();
        let (ids, texts, keys, columns) = (
            take(&mut self.ids),
            take(&mut self.texts),
            Keys::of_all(take(&mut self.pairs)),
            take(&mut self.columns),
        );
        Ok(Dataset {
            labels,
            ids,
            texts,
            gold,
            keys,
            columns,
            absent_labels: Vec::new(),
            question: String::new(),
            codes: Vec::new(),
        })
    }
}

fn choice(preview: &Preview) -> String {
    let each = preview.chosen.iter().zip(["text", "label", "id"]);
    let each: Vec<String> = each
        .filter_map(|(column, role)| {
            Some(format!("the {role} from “{}”", preview.heading((*column)?)))
        })
        .collect();
    format!("took {}", each.join(", "))
}

/// The headings of the columns that could hold the labels, if none was taken for them.
fn spare_columns(preview: &Preview) -> Vec<String> {
    let Some(first) = preview.rows.first().filter(|_| preview.chosen[1].is_none()) else {
        return Vec::new();
    };
    let spare = (0..first.len()).filter(|&at| !preview.chosen.contains(&Some(at)));
    let body = &preview.rows[usize::from(preview.has_header)..];
    let spare =
        spare.filter(|&at| body.iter().any(|row| row.get(at).is_some_and(|cell| !cell.is_empty())));
    spare.map(|at| preview.heading(at)).collect()
}
