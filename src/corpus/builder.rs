//! Gathers one dataset from one or more files, and works out its label set.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::columns::Strings;
use super::dataset::{Dataset, TweetKey};
use super::labels::{Label, LabelSet, NEGATIVE, NEUTRAL, POSITIVE, polarity};
use super::notes::Notes;
use super::reader::{Reader, Record, SENTIMENT140_CODES, is_rounded};
use super::roles::Dialect;
use super::source::{Preview, Question, Unclear};
use crate::base::display::{grouped, some_of};
use crate::base::progress::Progress;

const MOST_ROWS: usize = 20_000_000;
const MOST_BYTES: usize = 4_000_000_000;
const MOST_COLUMNS: usize = 100;
/// With this many labelled rows and none neutral, a task is two-way and not merely a small sample.
const ROWS_TO_SHOW_TWO_WAY: usize = 100;
/// What tools write for no label. The last four may be labels, except beside polarities.
const NO_LABEL: [&str; 12] = [
    "nan",
    "null",
    "na",
    "n/a",
    "#n/a",
    "<na>",
    "?",
    "unknwn",
    "unknown",
    "none",
    "-",
    "off topic",
];

/// Gives each row its key.
#[derive(Default)]
pub(super) struct Keys(HashMap<u64, u32>);

impl Keys {
    /// Or why the row is skipped.
    pub fn next(&mut self, record: &Record) -> Result<TweetKey, &'static str> {
        Self::pair(record).map(|pair| self.number(pair))
    }

    /// A hash of its id and its text.
    fn pair(record: &Record) -> Result<u64, &'static str> {
        if record.id.is_empty() && record.label.is_none() && record.text.trim().is_empty() {
            return Err("with nothing in it");
        }
        if record.is_unavailable() {
            return Err("marked Not Available");
        }
        Ok(xxh3_64_with_seed(record.text.as_bytes(), xxh3_64_with_seed(record.id.as_bytes(), 0)))
    }

    fn number(&mut self, pair: u64) -> TweetKey {
        Self::key(pair, *self.0.entry(pair).and_modify(|n| *n += 1).or_default())
    }

    fn key(pair: u64, repeat: u32) -> TweetKey {
        TweetKey(xxh3_64_with_seed(&pair.to_le_bytes(), repeat.into()))
    }

    /// The keys of many rows at once. Sorting finds the few repeats faster than a table of all would.
    fn of_all(mut pairs: Vec<u64>) -> Vec<u64> {
        let (mut sorted, mut keys) = (pairs.clone(), Self::default());
        sorted.par_sort_unstable();
        let repeated: HashSet<u64> =
            sorted.array_windows().filter(|[a, b]| a == b).map(|[a, _]| *a).collect();
        for pair in &mut pairs {
            *pair =
                if repeated.contains(pair) { keys.number(*pair) } else { Self::key(*pair, 0) }.0;
        }
        pairs
    }
}

/// A label as first met in the files. An empty name stands for none.
struct SeenLabel {
    name: String,
    place: String,
    rows: usize,
}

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
        Self { texts: Strings::with_room(bytes.min(MOST_BYTES as u64) as usize), ..Self::default() }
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
            .sentences(false)
            .iter()
            .map(|sentence| format!("; {sentence}"))
            .collect::<String>();
        ensure!(
            self.pairs.len() > rows_before,
            "{} has no tweets in it{skipped}",
            reader.path().display()
        );
        let (kind, is_guess) = reader.kind();
        let remarks = [
            is_guess.then(|| choice(&reader.preview)),
            (self.labelled() == labelled_before).then(|| spare_columns(&reader.preview)).flatten(),
        ];
        remarks.into_iter().flatten().for_each(|remark| reader.notes.remark(None, &remark));
        (self.kind, self.is_five_point) =
            (kind, self.is_five_point || reader.dialect() == Dialect::FivePoint);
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
            self.pairs.len() < MOST_ROWS && self.bytes < MOST_BYTES,
            "{}: a dataset holds up to {} rows and 4 GB; cut the file into parts",
            reader.place(line),
            grouped(MOST_ROWS)
        );
        let gold = label.map(|name| self.count_label(name, || reader.place(line))).transpose()?;
        let mut remark = |remark: &str| reader.notes.remark(Some(line), remark);
        for (name, value) in columns.into_iter().filter(|(_, value)| !value.is_empty()) {
            match self.columns.len() < MOST_COLUMNS || self.columns.contains_key(&name) {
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

    fn count_label(&mut self, name: String, place: impl Fn() -> String) -> Result<Label> {
        let index = self.seen.iter().position(|seen| seen.name == name).unwrap_or_else(|| {
            self.seen.push(SeenLabel { name, place: place(), rows: 0 });
            self.seen.len() - 1
        });
        self.seen[index].rows += 1;
        Label::try_from(index).ok().with_context(|| {
            format!("{}: there are over {} different labels; choose the labels' column with --label-column", place(), LabelSet::MOST)
        })
    }

    fn rows_where(&self, is_wanted: impl Fn(&str) -> bool) -> usize {
        self.seen
            .iter()
            .filter(|seen| !seen.name.is_empty() && is_wanted(&seen.name))
            .map(|seen| seen.rows)
            .sum()
    }

    fn labelled(&self) -> usize {
        self.rows_where(|_| true)
    }

    /// Finishes with the `declared` labels, or else with those that the rows imply.
    pub fn finish(&mut self, declared: Option<&LabelSet>) -> Result<Dataset> {
        let is_polar = self.is_five_point
            || self.rows_where(|name| polarity(name).is_some()) * 2
                >= self.rows_where(|name| !NO_LABEL.contains(&name));
        let blanks = &NO_LABEL[..if is_polar { NO_LABEL.len() } else { NO_LABEL.len() - 4 }];
        for seen in self.seen.iter_mut().filter(|seen| {
            blanks.contains(&&*seen.name)
                && declared.is_none_or(|labels| labels.find(&seen.name).is_none())
        }) {
            self.notes.remark(
                None,
                &format!(
                    "“{}” is taken for no label, on {} of the rows",
                    std::mem::take(&mut seen.name),
                    grouped(seen.rows)
                ),
            );
        }
        let labels = declared.cloned().map_or_else(|| self.implied_labels(), Ok)?;
        let place_of = |seen: &SeenLabel| {
            let find = || {
                labels.find(&seen.name).with_context(|| {
                format!(
                    "{}: '{}' is not one of the labels ({labels}); mend it, say what it means with --map {1}={}, \
                     or list all your labels with --labels A,B,C",
                    seen.place, seen.name, labels.name(0)
                )
            })
            };
            (!seen.name.is_empty()).then(find).transpose()
        };
        let places = self.seen.iter().map(place_of).collect::<Result<Vec<Option<Label>>>>()?;
        let gold = self.gold.iter().map(|gold| places[usize::from((*gold)?)]).collect();
        use std::mem::take;
        let (ids, texts, keys, columns) = (
            take(&mut self.ids),
            take(&mut self.texts),
            Keys::of_all(take(&mut self.pairs)),
            take(&mut self.columns),
        );
        Ok(Dataset { labels, ids, texts, gold, keys, columns, absent_labels: Vec::new() })
    }

    /// Where half the rows or more are polar, any other label is taken for a slip.
    fn implied_labels(&mut self) -> Result<LabelSet> {
        if let Some(scale) = self.read_numbers()? {
            return Ok(scale);
        }
        let labelled = self.labelled();
        if self.rows_where(|name| polarity(name).is_some()) * 2 >= labelled && !self.has_degrees() {
            let poles = [NEGATIVE, POSITIVE].map(|pole| self.rows_where(|name| name == pole));
            let is_two_way = poles[0] + poles[1] == labelled
                && !poles.contains(&0)
                && labelled >= ROWS_TO_SHOW_TWO_WAY;
            return Ok(if is_two_way { LabelSet::two_way() } else { LabelSet::three_way() });
        }
        let mut own: Vec<&str> = self.seen.iter().map(|seen| seen.name.as_str()).collect();
        own.sort_by_key(|name| (name.parse::<i64>().ok(), *name));
        let mut names: Vec<&str> = Vec::new();
        for name in self.codes.iter().map(|(_, name)| name.as_str()).chain(own) {
            names.extend((!name.is_empty() && !names.contains(&name)).then_some(name));
        }
        let labels = LabelSet::new(&names).with_context(|| self.seen[0].place.clone())?;
        if let Some(ranks) = labels.ranks() {
            names.sort_by(|a, b| {
                let rank =
                    |name: &str| labels.find(name).map_or(0.0, |label| ranks[usize::from(label)]);
                rank(a).total_cmp(&rank(b))
            });
        }
        LabelSet::new(&names)
    }

    /// Whether the labels are a scale with more to it than the three polarities.
    fn has_degrees(&self) -> bool {
        let names: Vec<&str> = self
            .seen
            .iter()
            .map(|seen| seen.name.as_str())
            .filter(|name| !name.is_empty())
            .collect();
        let is_degree = |name: &&str| polarity(name).is_none() && name.parse::<f64>().is_err();
        LabelSet::new(&names).is_ok_and(|labels| labels.ranks().is_some())
            && names.iter().any(is_degree)
    }

    /// Labels that are all numbers are a five-point scale, a well-known code, or a question.
    fn read_numbers(&mut self) -> Result<Option<LabelSet>> {
        let named = self.seen.iter().filter(|seen| !seen.name.is_empty());
        let numbers: Option<Vec<(f64, String)>> =
            named.map(|seen| Some((seen.name.parse().ok()?, seen.name.clone()))).collect();
        let Some(mut numbers) = numbers.filter(|numbers| !numbers.is_empty()) else {
            return Ok(None);
        };
        numbers.sort_by(|a, b| a.0.total_cmp(&b.0));
        let numbers: Vec<String> = numbers.into_iter().map(|(_, name)| name).collect();
        let is_within = |all: &[&str]| numbers.iter().all(|number| all.contains(&number.as_str()));
        let has = |number: &str| numbers.iter().any(|own| own == number);
        let codes = match () {
            _ if is_within(&["-2", "-1", "0", "1", "2"])
                && (self.is_five_point || has("-2") || has("-1") && has("2")) =>
            {
                return Ok(Some(LabelSet::five_point()));
            }
            _ if is_within(&["-1", "0", "1"]) && has("-1") => {
                [("-1", NEGATIVE), ("0", NEUTRAL), ("1", POSITIVE)]
            }
            _ if is_within(&["0", "2", "4"]) && has("0") && has("4") => SENTIMENT140_CODES,
            _ => {
                let example: Vec<String> = numbers
                    .iter()
                    .take(3)
                    .zip(["A", "B", "C"])
                    .map(|(number, name)| format!("{number}={name}"))
                    .collect();
                let message = format!(
                    "the labels are numbers ({}); say what each means, as in --map {}, or keep them as they are with --labels {}",
                    some_of(&numbers),
                    example.join(","),
                    numbers.join(",")
                );
                return Err(Unclear(Question::Codes(numbers), message))
                    .context(self.seen[0].place.clone());
            }
        };
        for (code, label) in codes {
            self.seen
                .iter_mut()
                .filter(|seen| seen.name == code)
                .for_each(|seen| seen.name = label.into());
            self.codes.push((code.into(), label.into()));
        }
        let meanings = codes.map(|(code, label)| format!("{code} for {label}")).join(", ");
        self.notes.remark(None, &format!("took {meanings}; --map says otherwise"));
        Ok(None)
    }
}

impl Preview {
    pub fn heading(&self, column: usize) -> String {
        let own = self
            .rows
            .first()
            .and_then(|header| header.get(column))
            .filter(|own| self.has_header && !own.trim().is_empty());
        own.map_or(format!("column {}", column + 1), |own| own.trim().into())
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

fn spare_columns(preview: &Preview) -> Option<String> {
    let spare = (0..preview.rows.first()?.len()).filter(|&at| !preview.chosen.contains(&Some(at)));
    let body = &preview.rows[usize::from(preview.has_header)..];
    let spare =
        spare.filter(|&at| body.iter().any(|row| row.get(at).is_some_and(|cell| !cell.is_empty())));
    let spare: Vec<String> = spare.map(|at| preview.heading(at)).collect();
    (preview.chosen[1].is_none() && !spare.is_empty())
        .then(|| format!("found no labels; --label-column chooses among {}", some_of(&spare)))
}
