//! A dataset's rows, as imported. Corrections live elsewhere and never change them.

use crate::error::{Listing, Problem, Remedy};
use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::columns::Strings;
use super::keys::TweetKey;
use super::labels::{Label, LabelSet};
use super::read::reader::Record;
use super::{SPANS, unescaped, unescaped_offset};

/// Tweets with their ids, keys and imported labels, a column for each.
#[derive(Serialize, Deserialize)]
pub struct Dataset {
    pub(super) labels: LabelSet,
    pub(super) ids: Strings,
    pub(super) texts: Strings,
    pub(super) gold: Vec<Option<Label>>,
    pub(super) keys: Vec<u64>,
    /// The file's other columns, by name. They are stored after the rest, where there are any.
    #[serde(skip)]
    pub columns: BTreeMap<String, Strings>,
    /// The labels whose rows have been left out.
    #[serde(skip)]
    pub(super) absent_labels: Vec<String>,
    /// What its labels answer. Annotators' answers to any other question do not count here.
    #[serde(skip)]
    pub question: String,
    /// What has been written for each label, where that is not its name.
    #[serde(skip)]
    pub codes: Vec<(String, String)>,
}

impl Dataset {
    /// In words, between spaces.
    pub fn length(&self, row: usize) -> usize {
        self.text(row).split_whitespace().count()
    }

    pub fn column(&self, name: &str) -> Option<&Strings> {
        self.columns.get(name)
    }

    pub fn column_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.columns.keys().map(String::as_str)
    }

    /// With those whose rows have been left out.
    pub fn all_label_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.labels.names().iter().chain(&self.absent_labels).map(String::as_str)
    }

    /// What a label that an annotator once gave is now called, where an import has mapped it to another.
    pub fn current_name<'a>(&'a self, given: &'a str) -> &'a str {
        let code = self.codes.iter().find(|(code, label)| code == given && !label.is_empty());
        match code {
            Some((_, label)) if self.all_label_names().all(|own| own != given) => label,
            _ => given,
        }
    }

    pub fn keyed_texts(&self) -> impl Iterator<Item = (TweetKey, &str)> {
        self.rows().map(|row| (self.key(row), self.text(row)))
    }

    pub fn rows_by_key(&self) -> HashMap<TweetKey, usize> {
        self.rows().map(|row| (self.key(row), row)).collect()
    }

    /// The rows whose text has entities or other escapes in it.
    pub fn escaped_rows(&self) -> Vec<usize> {
        self.rows().filter(|&row| unescaped(self.text(row)) != self.text(row)).collect()
    }

    /// With the texts of some rows decoded, and their spans moved to fit. `rows` are in order.
    pub fn with_unescaped(mut self, rows: &[usize]) -> Self {
        if rows.is_empty() {
            return self;
        }
        let (mut texts, mut spans) = (Strings::default(), Strings::default());
        for row in self.rows() {
            let text = self.text(row);
            let is_escaped = rows.binary_search(&row).is_ok();
            texts.push(&if is_escaped { unescaped(text) } else { text.into() });
            let Some(column) = self.column(SPANS) else { continue };
            let Some(mut moved) = self.spans(row).filter(|_| is_escaped) else {
                spans.push(column.get(row));
                continue;
            };
            for offset in moved.iter_mut().flat_map(|span| span.ranges.as_flattened_mut()) {
                *offset = unescaped_offset(text, *offset);
            }
            spans.push(&serde_json::to_string(&moved).unwrap_or_default());
        }
        self.columns.entry(SPANS.into()).and_modify(|column| *column = spans);
        Self { texts, ..self }
    }

    /// The same rows with another label set, which must have each label that they use.
    pub fn with_labels(mut self, labels: LabelSet) -> Result<Self> {
        for label in self.gold.iter_mut().flatten() {
            let name = self.labels.name(*label);
            *label = labels.find(name).with_context(|| {
                format!("some tweets are labelled {name}; keep it among the labels")
            })?;
        }
        Ok(Self { labels, ..self })
    }

    /// Rows that already have their keys.
    pub fn of_keyed(labels: LabelSet, rows: &[(TweetKey, Record)]) -> Result<Self> {
        let mut columns: BTreeMap<String, Strings> = BTreeMap::new();
        for (row, (_, record)) in rows.iter().enumerate() {
            for (name, value) in &record.columns {
                columns.entry(name.clone()).or_default().put(row, value);
            }
        }
        let label =
            |record: &Record| record.label.as_ref().map(|name| labels.parse(name)).transpose();
        Ok(Self {
            ids: rows.iter().map(|(_, record)| record.id.as_str()).collect(),
            texts: rows.iter().map(|(_, record)| record.text.as_str()).collect(),
            gold: rows.iter().map(|(_, record)| label(record)).collect::<Result<_>>()?,
            keys: rows.iter().map(|(key, _)| key.0).collect(),
            absent_labels: Vec::new(),
            question: String::new(),
            codes: Vec::new(),
            labels,
            columns,
        })
    }

    pub fn labels(&self) -> &LabelSet {
        &self.labels
    }

    pub fn rows(&self) -> std::ops::Range<usize> {
        0..self.keys.len()
    }

    /// The source's id, or the row's number where the source has none.
    pub fn id(&self, row: usize) -> &str {
        self.ids.get(row)
    }

    pub fn text(&self, row: usize) -> &str {
        self.texts.get(row)
    }

    /// The imported label of each row.
    pub fn gold(&self) -> &[Option<Label>] {
        &self.gold
    }

    pub fn key(&self, row: usize) -> TweetKey {
        TweetKey(self.keys[row])
    }

    /// The rows that were imported with one of `labels`, or with none. Their keys stay the same.
    pub fn narrowed(&self, labels: &LabelSet) -> Result<Self> {
        ensure!(
            labels.is_within(&self.labels),
            "the model's labels ({labels}) are not all among the dataset's ({})",
            self.labels
        );
        let kept = |row: usize| {
            self.gold[row].is_none_or(|label| labels.find(self.labels.name(label)).is_some())
        };
        let mut part = self.only(kept);
        part.gold
            .iter_mut()
            .for_each(|gold| *gold = gold.and_then(|label| labels.find(self.labels.name(label))));
        part.absent_labels
            .extend(self.labels.names().iter().filter(|name| labels.find(name).is_none()).cloned());
        Ok(Self { labels: labels.clone(), ..part })
    }

    /// Some of the rows. Their keys stay the same.
    pub fn only(&self, is_kept: impl Fn(usize) -> bool) -> Self {
        let rows: Vec<usize> = self.rows().filter(|&row| is_kept(row)).collect();
        let part = |column: &Strings| rows.iter().map(|&row| column.get(row)).collect();
        Self {
            labels: self.labels.clone(),
            ids: part(&self.ids),
            texts: part(&self.texts),
            gold: rows.iter().map(|&row| self.gold[row]).collect(),
            keys: rows.iter().map(|&row| self.keys[row]).collect(),
            columns: self
                .columns
                .iter()
                .map(|(name, column)| (name.clone(), part(column)))
                .collect(),
            absent_labels: self.absent_labels.clone(),
            question: self.question.clone(),
            codes: self.codes.clone(),
        }
    }

    /// The one row that an id or a key names.
    pub fn find(&self, id_or_key: &str) -> Result<usize> {
        let key = id_or_key.parse().ok();
        let named = |&row: &usize| self.id(row) == id_or_key || Some(self.key(row)) == key;
        let rows: Vec<usize> = self.rows().filter(named).collect();
        match rows[..] {
            [row] => Ok(row),
            [] => bail!(Problem::new(
                format!("no tweet has the id '{id_or_key}'"),
                Remedy::LookUp(Listing::Tweets)
            )),
            _ => {
                let keys: Vec<String> = rows.iter().map(|&row| self.key(row).to_string()).collect();
                bail!(
                    "the id '{id_or_key}' names {} rows; give one of their keys instead: {}",
                    rows.len(),
                    keys.join(", ")
                )
            }
        }
    }
}
