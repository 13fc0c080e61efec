//! JSON and JSON Lines: plain objects, Twitter's, and those of doccano, Label Studio and Prodigy.

mod editing;
mod fields;
mod predictions;
mod splitting;

use std::collections::{BTreeSet, VecDeque};
use std::io::BufRead;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use regex::Regex;

use super::{InputFormat, Layout};
use crate::base::io::preview::ColumnRole;
use crate::corpus::Preview;
use crate::corpus::escapes::Escapes;
use crate::corpus::read::detect::layout::SAMPLED_ROWS;
use crate::corpus::read::detect::roles::{Brief, Columns, Dialect, USUAL_NAMES};
use crate::corpus::read::notes::Notes;
use crate::corpus::read::reader::Record;
use crate::corpus::read::source::{NO_COLUMN, ReadOptions, Source};
use crate::corpus::spans::SPANS;
use crate::corpus::write::splicing::spliced;
use crate::error::{Problem, Remedy};
use fields::Flat;
pub use predictions::read_predictions;
use splitting::{Element, Splitter};

pub const LOST_SPAN: &str = "with a span that does not fit its text, and is left out";

static START: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^\s*(window\.YTD\.[\w.]+\s*=\s*)?(\[\s*)?\{\s*"[^"]*"\s*:"#)
        .expect("a valid pattern")
});

/// Whether a file that starts so is JSON, whatever it is called.
pub fn is_start(text: &str) -> bool {
    START.is_match(text)
}

/// A file of JSON objects, each of which is a row.
pub struct JsonRows {
    splitter: Splitter,
    /// Read ahead, to choose the fields by.
    sample: VecDeque<(usize, Result<Element>)>,
    /// The names of the text, the label and the id. `None` leaves each row to the usual names.
    names: [Option<String>; 3],
    /// Label Studio's.
    questions: BTreeSet<String>,
    pub preview: Preview,
    layout: Layout,
    /// Whether the texts are in another file.
    has_texts: bool,
    /// What version 0.1 decoded in the row last read.
    earlier_escapes: Escapes,
    kind: &'static str,
}

impl JsonRows {
    pub fn new(input: impl BufRead + Send + 'static, is_pipe: bool, brief: Brief) -> Result<Self> {
        let (mut splitter, mut sample) = (Splitter::new(Box::new(input)), VecDeque::new());
        while sample.len() < if is_pipe { 1 } else { SAMPLED_ROWS }
            && sample.back().is_none_or(|last: &(_, Result<_>)| last.1.is_ok())
        {
            let Some(element) = splitter.next().transpose() else { break };
            sample.push_back((splitter.line, element));
        }
        let flatten = |has_questions: bool| -> Vec<Flat> {
            let elements = sample.iter().flat_map(|(_, element)| element);
            elements
                .filter_map(|element| Flat::of(&element.text, has_questions).ok().flatten())
                .collect()
        };
        let flats = flatten(true);
        let questions: BTreeSet<String> =
            flats.iter().flat_map(|flat| flat.questions.clone()).collect();
        let flats = if questions.len() == 1 { flatten(false) } else { flats };
        let mut header: Vec<String> = Vec::new();
        for field in flats.iter().flat_map(|flat| &flat.fields) {
            header.extend(
                (header.len() < 1000 && !header.contains(&field.name)).then(|| field.name.clone()),
            );
        }
        let kind =
            flats.iter().map(|flat| flat.tool).find(|tool| !tool.is_empty()).unwrap_or("JSON");
        let mut rows = Self {
            splitter,
            sample,
            names: Default::default(),
            questions,
            preview: Preview::default(),
            layout: Layout::default(),
            has_texts: brief.has_texts,
            earlier_escapes: Escapes::None,
            kind,
        };
        if !header.is_empty() {
            let cells = |flat: &Flat| {
                header
                    .iter()
                    .map(|name| {
                        flat.named(name).map(|field| field.value.clone()).unwrap_or_default()
                    })
                    .collect()
            };
            let grid: Vec<Vec<String>> =
                [header.clone()].into_iter().chain(flats.iter().map(cells)).collect();
            let options = &ReadOptions { header: Some(true), ..brief.options.clone() };
            let columns = Columns::choose(&grid, false, Brief { options, ..brief })?;
            rows.preview = columns.preview(&grid);
            rows.layout = Layout { dialect: Dialect::Plain, ..Layout::from(&columns) };
            if rows.questions.len() > 1 && options.label.is_none() && brief.needs_labels {
                let (names, preview) = (Vec::from_iter(rows.questions), Some(rows.preview));
                let remedy = Remedy::ChooseColumn { role: ColumnRole::Label, names, preview };
                return Err(
                    Problem::new("cannot tell which question holds the labels", remedy).into()
                );
            }
            let asked = options.columns();
            rows.names = std::array::from_fn(|role| {
                rows.preview.chosen[role].map(|at| header[at].clone()).or(asked[role].clone())
            });
        }
        Ok(rows)
    }

    fn flat(&self, json: &str) -> Result<Option<Flat>> {
        let flat = Flat::of(json, self.questions.len() > 1)?;
        let is_new = |name: &String| self.questions.len() == 1 && !self.questions.contains(name);
        // A second question that comes late must not pass for the first.
        let is_mixed = flat.as_ref().is_some_and(|flat| flat.questions.iter().any(is_new));
        ensure!(
            !is_mixed,
            Problem::new(
                "this task answers another question than those before it",
                Remedy::OrderTasks
            )
        );
        Ok(flat)
    }

    /// The places of the text, the label and the id among a row's fields.
    fn roles(&self, flat: &Flat) -> [Option<usize>; 3] {
        let place = |name: &str| flat.fields.iter().position(|field| field.name == name);
        std::array::from_fn(|role| match self.names[role].as_deref() {
            Some(NO_COLUMN) => None,
            Some(name) if role == 1 && self.questions.len() > 1 => place(name),
            chosen => chosen.into_iter().chain(USUAL_NAMES[role].iter().copied()).find_map(place),
        })
    }

    fn next(&mut self, line: &mut usize, notes: &mut Notes) -> Result<Option<Record>> {
        loop {
            let element;
            (*line, element) = match self.sample.pop_front() {
                Some((line, element)) => (line, element.map(Some)),
                None => {
                    let element = self.splitter.next();
                    (self.splitter.line, element)
                }
            };
            let Some(Element { text, bytes }) = element? else { return Ok(None) };
            let Some(flat) = self.flat(&text)? else {
                notes.skip(*line, "with a notice from Twitter and no tweet");
                continue;
            };
            let roles = self.roles(&flat);
            ensure!(
                roles[0].is_some() || self.has_texts,
                "the object has no `text` field; add one, or save from pandas with orient=\"records\""
            );
            let [text, written_label, id] =
                roles.map(|at| at.map(|at| flat.fields[at].value.clone()).unwrap_or_default());
            let is_twitters =
                flat.is_twitters && roles[0].is_some_and(|at| flat.fields[at].name == "text");
            self.earlier_escapes = if is_twitters { Escapes::Entities } else { Escapes::None };
            flat.remark.inspect(|remark| notes.remark(Some(*line), remark));
            let (spans, is_any_lost) = flat.spans(&text);
            if is_any_lost {
                notes.remark(Some(*line), LOST_SPAN);
            }
            let others =
                flat.fields.into_iter().enumerate().filter(|(at, _)| !roles.contains(&Some(*at)));
            let mut columns: Vec<(String, String)> =
                others.map(|(_, field)| (field.name, field.value)).collect();
            if !spans.is_empty() {
                columns.insert(0, (SPANS.into(), serde_json::to_string(&spans)?));
            }
            return Ok(Some(Record {
                id,
                written_label,
                text,
                columns,
                bytes,
                ..Record::default()
            }));
        }
    }

    /// A row's bytes with another label.
    fn relabelled(&self, row: &[u8], label: &str) -> Result<Vec<u8>> {
        let row = str::from_utf8(row).ok().filter(|row| !row.is_empty()).with_context(|| {
            Problem::new("this file has no place for labels", Remedy::ChooseFormat)
        })?;
        let flat = row.starts_with('{').then(|| self.flat(row)).transpose()?.flatten();
        let field = flat.as_ref().and_then(|flat| flat.fields.get(self.roles(flat)[1]?));
        let name = self.names[1].as_deref().filter(|name| *name != NO_COLUMN).unwrap_or("label");
        Ok(editing::relabelled(row, field, (name, self.questions.contains(name)), label)?
            .into_bytes())
    }
}

impl InputFormat for JsonRows {
    fn name(&self) -> &'static str {
        self.kind
    }

    fn next_row(&mut self, line: &mut usize, notes: &mut Notes) -> Result<Option<Record>> {
        self.next(line, notes)
    }

    fn relabelled_file(&self, source: &Source, changes: &[(Record, String)]) -> Result<Vec<u8>> {
        spliced(source, None, changes, |row, label| self.relabelled(row, label))
    }

    fn layout(&self) -> Layout {
        self.layout
    }

    fn earlier_escapes(&self) -> Escapes {
        self.earlier_escapes
    }
}
