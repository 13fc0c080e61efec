//! Streams the rows of any tweet file. Every command that reads tweets reads them here.

use std::borrow::Cow;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::detect::roles::{Brief, Dialect};
use super::ids::{is_rounded, plain_id};
use super::notes::Notes;
use super::source::{ReadOptions, Source, Texts};
use crate::base::io::lines;
use crate::corpus::Preview;
use crate::corpus::escapes::Escapes;
use crate::corpus::formats::{self, InputFormat, OpenFile, json};
use crate::corpus::labels::{NEGATIVE, NEUTRAL, POSITIVE, canonical};
use crate::corpus::spans::{SPANS, unescaped_spans};

/// The longest text, in bytes.
pub const MAX_TEXT_LENGTH: usize = 64 << 10;

pub const SENTIMENT140_CODES: [(&str, &str); 3] =
    [("0", NEGATIVE), ("2", NEUTRAL), ("4", POSITIVE)];

const ROUNDED_ID: &str =
    "a spreadsheet has rounded this id, so it cannot be joined; use the original file";

/// One row of a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The line on which the row starts, and its bytes in the decoded file.
    #[serde(skip)]
    pub line: usize,
    #[serde(skip)]
    pub bytes: Range<usize>,
    /// Empty where the file gives none.
    pub id: String,
    /// The id that version 0.1 read, where that differs. Stored keys may be hashes of it.
    #[serde(skip)]
    pub written_id: Option<String>,
    pub label: Option<String>,
    #[serde(skip)]
    pub written_label: String,
    pub text: String,
    /// The text that version 0.1 read, where that differs. Stored keys may be hashes of it.
    #[serde(skip)]
    pub written_text: Option<String>,
    /// Its other cells, by name.
    pub columns: Vec<(String, String)>,
}

/// The rows of one file, whatever its format, with their texts decoded and their labels named.
pub struct Reader {
    path: PathBuf,
    pub format: Box<dyn InputFormat>,
    /// Tweets by id, for a file of labels.
    texts: Option<HashMap<String, Record>>,
    /// What the file writes for each label, where that is not its name.
    pub codes: Vec<(String, String)>,
    pub notes: Notes,
    pub preview: Preview,
    line: usize,
}

impl Source {
    /// For its texts alone: no doubt about its labels stops it, and it keeps no notes.
    pub fn stream(&self) -> Result<Reader> {
        self.read(false)
    }

    pub fn open(&self) -> Result<Reader> {
        self.read(true)
    }

    fn read(&self, needs_labels: bool) -> Result<Reader> {
        let path =
            if self.path == Path::new("-") { Path::new("standard input") } else { &self.path };
        let brief = Brief {
            options: &self.options,
            needs_labels,
            has_texts: self.texts.is_some(),
            predictions: None,
        };
        let mut reader = Reader::of(path, formats::open(self, path, brief)?, brief);
        if let Some(Texts { path, file, is_by_line: false }) = self.texts.clone() {
            let options =
                ReadOptions { encoding: self.options.encoding.clone(), ..ReadOptions::default() };
            reader.texts = Some(by_id(Self { path, file, texts: None, options }.stream()?)?);
        }
        Ok(reader)
    }
}

fn by_id(mut reader: Reader) -> Result<HashMap<String, Record>> {
    let mut texts: HashMap<String, Record> = HashMap::default();
    while let Some(record) = reader.next().transpose()? {
        let place = || reader.place(record.line);
        ensure!(!record.id.is_empty(), "{}: this text has no id to be joined by", place());
        ensure!(!is_rounded(&record.id), "{}: {ROUNDED_ID}", place());
        match texts.get(&record.id).filter(|earlier| !earlier.is_unavailable()) {
            None => drop(texts.insert(record.id.clone(), record)),
            Some(earlier) => ensure!(
                record.is_unavailable()
                    || crate::corpus::Fingerprint::of(&earlier.text)
                        == crate::corpus::Fingerprint::of(&record.text),
                "{}: line {} has the same id and another text; remove one",
                place(),
                earlier.line
            ),
        }
    }
    Ok(texts)
}

impl Record {
    /// Whether SemEval's downloader found the tweet deleted.
    pub fn is_unavailable(&self) -> bool {
        self.text.trim().eq_ignore_ascii_case("Not Available")
    }
}

impl Reader {
    pub fn new(path: &Path, input: Box<dyn Read + Send>) -> Result<Self> {
        let options = &ReadOptions::default();
        let brief = Brief { options, needs_labels: true, has_texts: false, predictions: None };
        Ok(Self::of(path, formats::open_text(path, input, false, brief)?, brief))
    }

    fn of(path: &Path, (format, preview): OpenFile, brief: Brief) -> Self {
        let notes = Notes {
            file: path.display().to_string(),
            is_mute: !brief.needs_labels,
            ..Notes::default()
        };
        let codes = brief
            .options
            .codes
            .iter()
            .map(|(code, label)| (canonical(code), canonical(label)))
            .collect();
        let mut reader =
            Self { path: path.into(), format, texts: None, codes, notes, preview, line: 1 };
        if reader.dialect() == Dialect::Sentiment140 {
            reader
                .codes
                .extend(SENTIMENT140_CODES.map(|(code, label)| (code.into(), label.into())));
        }
        reader
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// How an error names a line of this file.
    pub fn place(&self, line: usize) -> String {
        lines::place(&self.path, line)
    }

    pub fn dialect(&self) -> Dialect {
        self.format.layout().dialect
    }

    /// Every format's texts are decoded here, and nowhere else.
    fn decode_text(&mut self, record: &mut Record) {
        let earlier = self.format.earlier_escapes();
        let Cow::Owned(text) = Escapes::All.decode(&record.text) else { return };
        let raw = std::mem::replace(&mut record.text, text);
        if let Some((_, cell)) = record.columns.iter_mut().find(|(name, _)| name == SPANS)
            && let Some((moved, is_any_lost)) = unescaped_spans(cell, &raw)
        {
            *cell = moved;
            if is_any_lost {
                self.notes.remark(Some(self.line), json::LOST_SPAN);
            }
        }
        if earlier != Escapes::All {
            let written = if earlier == Escapes::None { raw } else { earlier.decode(&raw).into() };
            record.written_text = Some(written).filter(|written| *written != record.text);
        }
    }

    fn settle_id(&self, record: &mut Record) {
        let id = plain_id(&record.id);
        if id != record.id {
            let id = id.into_owned();
            record.written_id = Some(std::mem::replace(&mut record.id, id));
        }
        if !self.format.layout().has_index_ids || record.id.is_empty() {
            return;
        }
        // A data frame numbers its empty rows too, and they are still empty.
        if self.texts.is_none() && record.written_label.is_empty() && record.text.trim().is_empty()
        {
            record.id.clear();
            record.written_id = None;
        } else {
            record.written_id = Some(String::new());
        }
    }

    fn next_record(&mut self) -> Result<Option<Record>> {
        while let Some(mut record) = self.format.next_row(&mut self.line, &mut self.notes)? {
            self.decode_text(&mut record);
            self.settle_id(&mut record);
            if let Some(texts) = &self.texts {
                ensure!(!is_rounded(&record.id), ROUNDED_ID);
                let Some(found) = texts.get(&record.id) else {
                    self.notes.skip(self.line, "whose id is not in the file of texts");
                    continue;
                };
                record.text = found.text.clone();
                record.written_text = found.written_text.clone();
            }
            ensure!(
                record.text.len() <= MAX_TEXT_LENGTH,
                "the text is over 64 kB long; give one tweet a row"
            );
            let written = canonical(&record.written_label);
            let label = self
                .codes
                .iter()
                .find(|(code, _)| *code == written)
                .map_or(written, |(_, label)| label.clone());
            return Ok(Some(Record {
                line: self.line,
                label: Some(label).filter(|label| !label.is_empty()),
                ..record
            }));
        }
        Ok(None)
    }
}

impl Iterator for Reader {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_record().with_context(|| self.place(self.line)).transpose()
    }
}
