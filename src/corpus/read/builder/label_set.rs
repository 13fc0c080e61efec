//! Works out a dataset's label set from the labels that its rows have.

use anyhow::{Context, Result};

use super::DatasetBuilder;
use crate::base::display::{grouped, some_of};
use crate::base::io::preview::ColumnRole;
use crate::corpus::labels::{FIVE_POINTS, Label, LabelSet, NEGATIVE, NEUTRAL, POSITIVE, polarity};
use crate::corpus::read::reader::SENTIMENT140_CODES;
use crate::error::{Problem, Remedy};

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

/// What Hugging Face's datasets have in place of a label that is withheld.
const HIDDEN_LABEL: &str = "-1";

/// A label as first met in the files. An empty name stands for none.
pub(super) struct SeenLabel {
    name: String,
    place: String,
    rows: usize,
}

impl DatasetBuilder {
    pub(super) fn count_label(
        &mut self,
        name: String,
        place: impl Fn() -> String,
    ) -> Result<Label> {
        let index = self.seen.iter().position(|seen| seen.name == name).unwrap_or_else(|| {
            self.seen.push(SeenLabel { name, place: place(), rows: 0 });
            self.seen.len() - 1
        });
        self.seen[index].rows += 1;
        Label::try_from(index).ok().with_context(|| {
            let cause =
                format!("{}: there are over {} different labels", place(), LabelSet::MAX_LABELS);
            let remedy =
                Remedy::ChooseColumn { role: ColumnRole::Label, names: Vec::new(), preview: None };
            Problem::new(cause, remedy)
        })
    }

    fn rows_where(&self, is_wanted: impl Fn(&str) -> bool) -> usize {
        self.seen
            .iter()
            .filter(|seen| !seen.name.is_empty() && is_wanted(&seen.name))
            .map(|seen| seen.rows)
            .sum()
    }

    pub(super) fn labelled(&self) -> usize {
        self.rows_where(|_| true)
    }

    /// The label set, and the place in it of each label as [`Self::count_label`] numbered them.
    pub(super) fn settle_labels(
        &mut self,
        declared: Option<&LabelSet>,
    ) -> Result<(LabelSet, Vec<Option<Label>>)> {
        self.drop_hidden_label(declared);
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
        self.remark_on_twins();
        let place_of = |seen: &SeenLabel| {
            let find = || {
                labels.find(&seen.name).with_context(|| {
                    let cause = format!(
                        "{}: '{}' is not one of the labels ({labels})",
                        seen.place, seen.name
                    );
                    let (label, labels) = (seen.name.clone(), labels.names().to_vec());
                    Problem::new(cause, Remedy::MapOrAddLabel { label, labels })
                })
            };
            (!seen.name.is_empty()).then(find).transpose()
        };
        let places = self.seen.iter().map(place_of).collect::<Result<Vec<Option<Label>>>>()?;
        Ok((labels, places))
    }

    /// −1 is no label where the declared labels lack it, or where no other label is a number.
    fn drop_hidden_label(&mut self, declared: Option<&LabelSet>) {
        let is_other_number = |name: &str| name != HIDDEN_LABEL && name.parse::<f64>().is_ok();
        let is_hidden = match declared {
            Some(labels) => labels.find(HIDDEN_LABEL).is_none(),
            None => self.rows_where(is_other_number) == 0,
        };
        let hidden = self.seen.iter_mut().find(|seen| seen.name == HIDDEN_LABEL);
        if let Some(seen) = hidden.filter(|_| is_hidden) {
            seen.name.clear();
            let remark = format!(
                "“-1” is taken for a hidden label, and so none, on {} of the rows",
                grouped(seen.rows)
            );
            self.notes.advise(&remark, Remedy::OverrideCodes);
        }
    }

    /// Labels that differ only in their marks, such as `joy` and `joy.`, are likely one.
    fn remark_on_twins(&mut self) {
        let letters = |name: &str| name.replace(|c: char| !c.is_alphanumeric(), "");
        for rare in self.seen.iter().filter(|seen| seen.name.contains(char::is_alphabetic)) {
            let mut others =
                self.seen.iter().filter(|other| other.name != rare.name && other.rows > rare.rows);
            if let Some(usual) = others.find(|other| letters(&other.name) == letters(&rare.name)) {
                let remark =
                    format!("“{}” ({}) is kept as a label of its own", rare.name, rare.place);
                let (rare, usual) = (rare.name.clone(), usual.name.clone());
                self.notes.advise(&remark, Remedy::MergeLabels { rare, usual });
            }
        }
    }

    /// Where half the rows or more are polar, any other label is taken for a slip.
    fn implied_labels(&mut self) -> Result<LabelSet> {
        if let Some(scale) = self.read_numbers()? {
            return Ok(scale);
        }
        let labelled = self.labelled();
        if self.rows_where(|name| polarity(name).is_some()) * 2 >= labelled && !self.has_degrees() {
            let poles = [NEGATIVE, POSITIVE].map(|pole| self.rows_where(|name| name == pole));
            let is_mapped_away =
                self.codes.iter().any(|(from, to)| from == NEUTRAL && to != NEUTRAL)
                    && self.codes.iter().all(|(_, to)| to != NEUTRAL);
            let is_two_way = poles[0] + poles[1] == labelled
                && (is_mapped_away || !poles.contains(&0) && labelled >= ROWS_TO_SHOW_TWO_WAY);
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
            // Without −2, a −1 beside 2 may as well be a hidden label beside three classes.
            _ if is_within(&FIVE_POINTS) && (self.is_five_point || has("-2")) => {
                return Ok(Some(LabelSet::five_point()));
            }
            _ if is_within(&["-1", "0", "1"]) && has("-1") => {
                [("-1", NEGATIVE), ("0", NEUTRAL), ("1", POSITIVE)]
            }
            _ if is_within(&["0", "2", "4"]) && has("0") && has("4") => SENTIMENT140_CODES,
            _ => {
                let cause = format!("the labels are numbers ({})", some_of(&numbers));
                return Err(Problem::new(cause, Remedy::NameCodes(numbers)))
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
        self.notes.advise(&format!("took {meanings}"), Remedy::OverrideCodes);
        Ok(None)
    }
}
