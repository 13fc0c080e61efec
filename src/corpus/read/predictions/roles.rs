//! What each column of a file of predictions may be. The dataset's ids, texts and gold settle the rest.

use anyhow::Result;

use super::headings::{self, Shape, shape};
use super::scores::{ScoreColumns, confidence, has_fractions, is_numeric};
use super::{Column, LabelNames, PredictionFile};
use crate::corpus::ReadOptions;
use crate::corpus::read::detect::profile::{is_id, is_word};
use crate::corpus::read::detect::roles::{ID_NAMES, TEXT_NAMES, find_column, is_id_heading};

/// Why a column is taken to identify the tweets.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum IdKind {
    /// The file or the user calls it an id, so it is an error if it matches no tweet.
    Named,
    /// A data frame's index, which may be the dataset's ids or only the file's own row numbers.
    Index,
    /// Any other column whose cells all differ. It counts only if they are the dataset's ids.
    Unnamed,
}

/// A column that may say which tweet each row is about.
#[derive(Clone, Copy)]
pub struct IdColumn {
    pub column: usize,
    pub kind: IdKind,
}

/// Each list has the places of some columns, with the likeliest first.
#[derive(Default)]
pub struct Roles {
    pub ids: Vec<IdColumn>,
    pub texts: Vec<usize>,
    /// Whether the file or the user calls the first of those the text.
    pub is_text_named: bool,
    /// The file or the user calls these the prediction.
    pub predictions: Vec<usize>,
    /// These hold labels, which may be predictions or the gold.
    pub labels: Vec<usize>,
    /// The file calls these the gold.
    pub gold: Vec<usize>,
    /// These hold short cells, which could be labels by other names.
    pub others: Vec<usize>,
    pub scores: Option<ScoreColumns>,
    /// Whether their headings name their labels.
    pub are_scores_named: bool,
    /// The probability of the predicted label.
    pub confidence: Option<usize>,
}

fn has_labels(column: &Column, names: &LabelNames) -> bool {
    let cells = column.profile().0;
    2 * cells.iter().filter(|cell| shape(cell, names) == Shape::Label).count() > cells.len()
}

fn is_prose(column: &Column, names: &LabelNames) -> bool {
    let profile = column.profile();
    profile.words() >= 2.0 && !profile.is_categorical() && !has_labels(column, names)
}

impl PredictionFile {
    pub fn roles(&self, options: &ReadOptions, names: &LabelNames) -> Result<Roles> {
        let column_names: Vec<String> = self.columns.iter().map(|own| own.name.clone()).collect();
        let headings: Vec<String> = (0..self.columns.len()).map(|at| self.heading(at)).collect();
        let find = |typed: &Option<String>| {
            let typed = typed.as_ref();
            typed.map(|typed| find_column(typed, &column_names, &headings.join(", "))).transpose()
        };
        let text = find(&options.text)?;
        let label = find(&options.label)?;
        let id = find(&options.id)?;

        let mut roles = Roles::default();
        let mut free: Vec<usize> = (0..self.columns.len()).collect();
        free.retain(|&at| {
            ![text, label, id].contains(&Some(Some(at))) && !self.columns[at].profile().0.is_empty()
        });
        self.find_scores(&mut roles, &mut free, names);
        for at in free {
            self.classify(at, &mut roles, names);
        }
        let rank = |at: usize, usual: &[&str]| {
            usual.iter().position(|name| *name == self.columns[at].name).unwrap_or(usual.len())
        };
        roles.ids.sort_by_key(|id| {
            (id.kind, self.columns[id.column].name != "key", rank(id.column, &ID_NAMES))
        });
        roles.texts.sort_by_key(|&at| rank(at, &TEXT_NAMES));
        roles.is_text_named =
            roles.texts.first().is_some_and(|&at| rank(at, &TEXT_NAMES) < TEXT_NAMES.len());

        if let Some(text) = text {
            roles.texts = Vec::from_iter(text);
            roles.is_text_named = text.is_some();
        }
        if let Some(id) = id {
            roles.ids = Vec::from_iter(id.map(|column| IdColumn { column, kind: IdKind::Named }));
        }
        if let Some(label) = label {
            // Any of the rest may still be the gold, which bears out the order of the rows.
            roles.gold.append(&mut roles.labels);
            roles.others.clear();
            roles.predictions = Vec::from_iter(label);
        }
        Ok(roles)
    }

    /// Takes the columns of scores out of those that are `free`.
    fn find_scores(&self, roles: &mut Roles, free: &mut Vec<usize>, names: &LabelNames) {
        if self.has_header {
            let mut groups = self.named_scores(names);
            groups.retain(|group| group.columns.iter().all(|at| free.contains(at)));
            free.retain(|at| groups.iter().all(|group| !group.columns.contains(at)));
            roles.scores = groups.into_iter().next();
            roles.are_scores_named = roles.scores.is_some();
            let is_confidence = |&at: &usize| {
                let column = &self.columns[at];
                let is_named =
                    headings::is_confidence(&column.name) && !headings::is_gold(&column.name);
                let has_percentages = column.profile().is_mostly(|cell| cell.ends_with('%'));
                let is_scored = headings::is_prediction(&column.name) || column.name == "0";
                is_named && (is_numeric(column) || has_percentages)
                    || is_scored && has_fractions(&column.profile())
            };
            // A longer heading, such as `user_score`, counts only if its cells could be probabilities.
            let is_usable = |&at: &usize| {
                let column = &self.columns[at];
                !column.name.contains('_')
                    || column.profile().0.iter().all(|cell| confidence(cell).is_ok())
            };
            let mut found: Vec<usize> = free.iter().copied().filter(is_confidence).collect();
            free.retain(|at| !found.contains(at));
            found.retain(is_usable);
            found.sort_by_key(|&at| {
                let name = &self.columns[at].name;
                (!headings::is_prediction(name), name.contains('_'), name == "score")
            });
            roles.confidence = found.first().copied();
        } else {
            let mut columns = self.trailing_scores();
            columns.retain(|at| free.contains(at));
            free.retain(|at| !columns.contains(at));
            match columns[..] {
                [] => {}
                [column] => roles.confidence = Some(column),
                _ => roles.scores = Some(ScoreColumns::numbered(columns)),
            }
        }
        // The likelier of two labels never has under a half, so such a column scores one fixed label.
        if let Some(column) = roles.confidence
            && roles.scores.is_none()
            && names.labels.count() == 2
            && self
                .rows()
                .any(|row| confidence(self.columns[column].cell(row)).is_ok_and(|own| own < 0.5))
        {
            roles.scores = Some(ScoreColumns::binary(column, names));
        }
    }

    fn classify(&self, at: usize, roles: &mut Roles, names: &LabelNames) {
        let column = &self.columns[at];
        let name = column.name.as_str();
        let profile = column.profile();
        let is_varied = profile.distinct() > names.labels.count();
        let is_unique = profile.distinct() == profile.0.len();
        let has_labels = has_labels(column, names);
        let could_be_id = self.columns.len() > 1 && !has_labels && !has_fractions(&profile);
        let is_unheaded_id = !self.has_header
            && at == 0
            && could_be_id
            && profile.is_mostly(is_word)
            && (is_varied || is_unique || profile.is_mostly(|cell| is_id(cell) && cell.len() > 1));
        let mut add_id = |kind: IdKind| roles.ids.push(IdColumn { column: at, kind });
        if ID_NAMES.contains(&name) || name == "key" || is_unheaded_id {
            add_id(IdKind::Named);
        } else if TEXT_NAMES.contains(&name) && !is_numeric(column) || is_prose(column, names) {
            roles.texts.push(at);
        } else if headings::is_prediction(name) && !(name.ends_with("id") && is_varied) {
            roles.predictions.push(at);
        } else if headings::is_gold(name) && (has_labels || !is_varied) {
            roles.gold.push(at);
        } else if headings::is_label(name) || has_labels {
            roles.labels.push(at);
        } else if self.has_header && could_be_id && headings::is_index(name) {
            add_id(IdKind::Index);
        } else if could_be_id && is_id_heading(name) && is_varied && profile.is_unique() {
            add_id(IdKind::Named);
        } else if could_be_id && is_unique && is_varied {
            add_id(IdKind::Unnamed);
        } else if profile.is_short() {
            roles.others.push(at);
        }
    }
}
