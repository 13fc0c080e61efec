//! A file to read, what the user has said about it, and what they may have to be asked.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

use crate::corpus::dataset_name;
use crate::corpus::formats::tweeteval;

/// Names no column.
pub const NO_COLUMN: &str = "none";

/// How the options name a column by its place, which is counted from 0 here and from 1 there.
pub fn numbered_column(column: usize) -> String {
    format!("#{}", column + 1)
}

/// A column is named by its heading, by its number from 1 (`#2` if a heading could be a number), or as [`NO_COLUMN`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadOptions {
    pub encoding: Option<String>,
    pub text: Option<String>,
    pub label: Option<String>,
    pub id: Option<String>,
    pub header: Option<bool>,
    pub sheet: Option<String>,
    /// What the file writes, and the label that it stands for. An empty one stands for none.
    pub codes: Vec<(String, String)>,
}

pub fn encoding(name: &str) -> Result<&'static Encoding> {
    let label = name
        .to_lowercase()
        .replace("latin-1", "latin1")
        .replace("macroman", "macintosh")
        .replace("utf-8-sig", "utf-8");
    Encoding::for_label_no_replacement(label.as_bytes())
        .context("try utf-8, utf-16, windows-1252 or macintosh")
}

impl ReadOptions {
    pub fn encoding(&self) -> Result<Option<&'static Encoding>> {
        self.encoding.as_deref().map(encoding).transpose()
    }

    /// The columns named for the text, the label and the id.
    pub fn columns(&self) -> [&Option<String>; 3] {
        [&self.text, &self.label, &self.id]
    }

    /// With what was said `earlier` wherever these say nothing.
    pub fn or(&self, earlier: &Self) -> Self {
        let (own, earlier) = (self.clone(), earlier.clone());
        Self {
            encoding: own.encoding.or(earlier.encoding),
            text: own.text.or(earlier.text),
            label: own.label.or(earlier.label),
            id: own.id.or(earlier.id),
            header: own.header.or(earlier.header),
            sheet: own.sheet.or(earlier.sheet),
            codes: [own.codes, earlier.codes].concat(),
        }
    }
}

/// The file that has the tweets for a file of labels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Texts {
    pub path: PathBuf,
    pub file: PathBuf,
    /// As in TweetEval. Otherwise they are joined by id.
    pub is_by_line: bool,
}

/// A file of tweets, and what the user has said about how to read it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// What it is called. `-` is standard input.
    pub path: PathBuf,
    /// Where its bytes are, which may be a copy.
    pub file: PathBuf,
    pub texts: Option<Texts>,
    pub options: ReadOptions,
}

impl Source {
    /// Either of TweetEval's two files stands for both, and for their mapping.
    pub fn new(path: &Path, options: ReadOptions) -> Result<Self> {
        let mut source = Self { path: path.into(), file: path.into(), texts: None, options };
        if let Some([texts, labels]) = tweeteval::pair(path) {
            source.options.codes.extend(tweeteval::mapping(path)?);
            source.texts = Some(Texts { path: texts.clone(), file: texts, is_by_line: true });
            (source.path, source.file) = (labels.clone(), labels);
        }
        Ok(source)
    }

    /// The path by which the same file is known again.
    pub fn identity(&self) -> &Path {
        self.texts.as_ref().filter(|texts| texts.is_by_line).map_or(&self.path, |texts| &texts.path)
    }

    pub fn dataset_name(&self) -> String {
        match self.texts.as_ref().filter(|texts| texts.is_by_line) {
            Some(texts) => dataset_name(Path::new(&tweeteval::name(&texts.path))),
            None => dataset_name(&self.path),
        }
    }
}
