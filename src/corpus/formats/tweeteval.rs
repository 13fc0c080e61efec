//! TweetEval's layout: `SPLIT_text.txt` and `SPLIT_labels.txt`, line by line, and `mapping.txt`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use encoding_rs::Encoding;

use super::InputFormat;
use crate::base::io::lines::{self, Lines};
use crate::corpus::escapes::Escapes;
use crate::corpus::read::notes::Notes;
use crate::corpus::read::reader::Record;
use crate::corpus::read::source::Source;
use crate::corpus::write::splicing::spliced;

const ENDINGS: [&str; 2] = ["text.txt", "labels.txt"];
const MAPPING: &str = "mapping.txt";

fn split(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?;
    ENDINGS.iter().find_map(|ending| name.strip_suffix(ending)?.strip_suffix('_'))
}

/// The texts and the labels, if `path` is one of them and both are there.
pub fn pair(path: &Path) -> Option<[PathBuf; 2]> {
    let split = split(path)?;
    let both = ENDINGS.map(|ending| path.with_file_name(format!("{split}_{ending}")));
    both.iter().all(|path| path.is_file()).then_some(both)
}

/// Whether a file in a folder is read with another, and is no dataset of its own.
pub fn is_companion(path: &Path) -> bool {
    let has_pair = || {
        path.parent()
            .and_then(|folder| folder.read_dir().ok())
            .into_iter()
            .flatten()
            .flatten()
            .any(|entry| pair(&entry.path()).is_some())
    };
    pair(path).is_some_and(|[_, labels]| labels == path) || path.ends_with(MAPPING) && has_pair()
}

/// `emotion-test`.
pub fn name(path: &Path) -> String {
    let whole = std::path::absolute(path).unwrap_or_default();
    let task = whole.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    format!("{task}-{}.txt", split(path).unwrap_or_default())
}

/// Each number and its label. The stance tasks keep theirs a folder higher.
pub fn mapping(path: &Path) -> Result<Vec<(String, String)>> {
    let places = [path.with_file_name(MAPPING), path.with_file_name("..").join(MAPPING)];
    let Some(path) = places.iter().find(|path| path.is_file()) else { return Ok(Vec::new()) };
    let (mut lines, mut codes) = (Lines::new(lines::open(path)?, None), Vec::new());
    while let Some(line) = lines.read().with_context(|| path.display().to_string())? {
        if !line.trim().is_empty() {
            let (code, rest) = line.trim().split_once(char::is_whitespace).with_context(|| {
                format!("{}: write a number and then its label", lines::place(path, lines.number))
            })?;
            codes.push((code.into(), rest.trim().split('\t').next().unwrap_or_default().into()));
        }
    }
    Ok(codes)
}

/// A file of labels and a file of texts, read side by side.
pub struct PairedLines {
    labels: Lines,
    texts: Lines,
}

impl PairedLines {
    pub fn open(labels: &Path, texts: &Path, encoding: Option<&'static Encoding>) -> Result<Self> {
        let lines_of = |file: &Path| anyhow::Ok(Lines::new(lines::open(file)?, encoding));
        Ok(Self { labels: lines_of(labels)?, texts: lines_of(texts)? })
    }
}

impl InputFormat for PairedLines {
    fn name(&self) -> &'static str {
        "TweetEval"
    }

    fn next_row(&mut self, line: &mut usize, _: &mut Notes) -> Result<Option<Record>> {
        loop {
            let start = self.labels.offset;
            *line = self.labels.number + 1;
            match (self.labels.read()?, self.texts.read().context("in the file of texts")?) {
                (Some(label), Some(text)) => {
                    return Ok(Some(Record {
                        written_label: label.trim().into(),
                        text: text.trim_end().into(),
                        bytes: start..self.labels.end,
                        ..Record::default()
                    }));
                }
                (None, None) => return Ok(None),
                (Some(rest), None) | (None, Some(rest)) if rest.trim().is_empty() => {}
                (Some(_), None) => {
                    bail!("there are more labels than texts; each file needs a line for each tweet")
                }
                (None, Some(_)) => {
                    bail!("there are more texts than labels; each file needs a line for each tweet")
                }
            }
        }
    }

    fn relabelled_file(&self, source: &Source, changes: &[(Record, String)]) -> Result<Vec<u8>> {
        spliced(source, None, changes, |_, label| Ok(label.into()))
    }

    fn earlier_escapes(&self) -> Escapes {
        Escapes::Entities
    }
}
