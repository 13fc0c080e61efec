//! A dataset's rows, as imported. Corrections live elsewhere and never change them.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::labels::{Label, LabelSet, NEGATIVE, POSITIVE, polarity};
use super::reader::Reader;
use crate::base::progress::Progress;

/// With this many labelled rows and none neutral, a task is two-way and not merely a small sample.
const ROWS_TO_SHOW_TWO_WAY: usize = 100;

/// A tweet's identity: a hash of its source id, its text and which repeat of that pair it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct TweetKey(u64);

impl fmt::Display for TweetKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "k{:016x}", self.0)
    }
}

impl FromStr for TweetKey {
    type Err = anyhow::Error;

    fn from_str(key: &str) -> Result<Self> {
        let hex = key.strip_prefix('k').context("a key starts with k")?;
        Ok(Self(u64::from_str_radix(hex, 16)?))
    }
}

impl TryFrom<String> for TweetKey {
    type Error = anyhow::Error;

    fn try_from(key: String) -> Result<Self> {
        key.parse()
    }
}

impl From<TweetKey> for String {
    fn from(key: TweetKey) -> Self {
        key.to_string()
    }
}

/// Many strings in one allocation.
#[derive(Default, Serialize, Deserialize)]
struct Strings {
    joined: String,
    ends: Vec<usize>,
}

impl Strings {
    fn push(&mut self, string: &str) {
        self.joined.push_str(string);
        self.ends.push(self.joined.len());
    }

    fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.joined[start..self.ends[index]]
    }
}

#[derive(Serialize, Deserialize)]
pub struct Dataset {
    labels: LabelSet,
    ids: Strings,
    texts: Strings,
    gold: Vec<Option<Label>>,
    keys: Vec<u64>,
}

impl Dataset {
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
        let (mut ids, mut texts, mut gold, mut keys) =
            <(Strings, Strings, Vec<_>, Vec<_>)>::default();
        for row in self.rows() {
            let label = self.gold[row].map(|label| labels.find(self.labels.name(label)));
            if label != Some(None) {
                ids.push(self.id(row));
                texts.push(self.text(row));
                gold.push(label.flatten());
                keys.push(self.keys[row]);
            }
        }
        Ok(Self { labels: labels.clone(), ids, texts, gold, keys })
    }

    /// The one row that an id or a key names.
    pub fn find(&self, id_or_key: &str) -> Result<usize> {
        let key = id_or_key.parse().ok();
        let named = |&row: &usize| self.id(row) == id_or_key || Some(self.key(row)) == key;
        let rows: Vec<usize> = self.rows().filter(named).collect();
        match rows[..] {
            [row] => Ok(row),
            [] => bail!("no tweet has the id '{id_or_key}'; `misread export` lists the ids"),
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

/// A label as first met in the files.
struct SeenLabel {
    name: String,
    place: String,
    rows: usize,
}

/// Gathers one dataset from one or more files.
#[derive(Default)]
pub struct DatasetBuilder {
    ids: Strings,
    texts: Strings,
    gold: Vec<Option<Label>>,
    keys: Vec<u64>,
    seen: Vec<SeenLabel>,
    repeats: HashMap<u64, u64>,
    records: usize,
    /// Rows left out because SemEval's downloader found the tweet deleted.
    pub unavailable: usize,
}

impl DatasetBuilder {
    pub fn read(&mut self, mut reader: Reader, progress: &Progress) -> Result<()> {
        let rows_before = self.keys.len();
        while let Some(record) = reader.next().transpose()? {
            progress.check()?;
            self.records += 1;
            if record.id.is_empty() && record.label.is_none() && record.text.trim().is_empty() {
                continue;
            }
            if record.text == "Not Available" {
                self.unavailable += 1;
                continue;
            }
            let place = || reader.place(record.line);
            let gold = record.label.map(|name| self.count_label(name, place)).transpose()?;
            self.gold.push(gold);

            let id_hash = xxh3_64_with_seed(record.id.as_bytes(), 0);
            let pair = xxh3_64_with_seed(record.text.as_bytes(), id_hash);
            let repeat = self.repeats.entry(pair).and_modify(|n| *n += 1).or_default();
            self.keys.push(xxh3_64_with_seed(&pair.to_le_bytes(), *repeat));

            let id: Cow<str> = if record.id.is_empty() {
                self.records.to_string().into()
            } else {
                record.id.into()
            };
            self.ids.push(&id);
            self.texts.push(&record.text);
        }
        ensure!(self.keys.len() > rows_before, "{} has no tweets in it", reader.path().display());
        Ok(())
    }

    fn count_label(&mut self, name: String, place: impl Fn() -> String) -> Result<Label> {
        let index = self.seen.iter().position(|seen| seen.name == name).unwrap_or_else(|| {
            self.seen.push(SeenLabel { name, place: place(), rows: 0 });
            self.seen.len() - 1
        });
        self.seen[index].rows += 1;
        Label::try_from(index).ok().with_context(|| {
            format!(
                "{}: there are over {} different labels; check that the column holds labels",
                place(),
                LabelSet::MOST
            )
        })
    }

    /// Finishes with the `declared` labels, or else with those that the rows imply.
    pub fn finish(self, declared: Option<&LabelSet>) -> Result<Dataset> {
        let labels = match declared {
            Some(labels) => labels.clone(),
            None => self.implied_labels()?,
        };
        let place_of = |seen: &SeenLabel| {
            labels.find(&seen.name).with_context(|| {
                format!(
                    "{}: '{}' is not one of the labels ({labels}); \
                     mend it, or list all your labels with --labels A,B,C",
                    seen.place, seen.name
                )
            })
        };
        let places = self.seen.iter().map(place_of).collect::<Result<Vec<Label>>>()?;
        let gold =
            self.gold.iter().map(|gold| gold.map(|seen| places[usize::from(seen)])).collect();
        Ok(Dataset { labels, ids: self.ids, texts: self.texts, gold, keys: self.keys })
    }

    /// Where half the rows or more are polar, any other label is taken for a slip.
    fn implied_labels(&self) -> Result<LabelSet> {
        let rows_where = |wanted: &dyn Fn(&str) -> bool| -> usize {
            self.seen.iter().filter(|seen| wanted(&seen.name)).map(|seen| seen.rows).sum()
        };
        let labelled = rows_where(&|_| true);
        if rows_where(&|name| polarity(name).is_some()) * 2 < labelled {
            let mut names: Vec<&str> = self.seen.iter().map(|seen| seen.name.as_str()).collect();
            names.sort_by_key(|name| (name.parse::<i64>().ok(), *name));
            return LabelSet::new(&names).with_context(|| self.seen[0].place.clone());
        }
        let poles = [NEGATIVE, POSITIVE].map(|pole| rows_where(&|name| name == pole));
        let two_way = poles[0] + poles[1] == labelled && !poles.contains(&0);
        Ok(if two_way && labelled >= ROWS_TO_SHOW_TWO_WAY {
            LabelSet::two_way()
        } else {
            LabelSet::three_way()
        })
    }
}
