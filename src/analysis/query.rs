//! The filter language of the app's filter bar and of `--query`. A tweet must match every term.

use anyhow::{Context, Result, bail};
use rayon::prelude::*;

use super::fuzzy;
use crate::annotation::Edit;
use crate::base::progress::Progress;
use crate::corpus::{Dataset, Label, LabelSet};

#[derive(Clone, Debug, PartialEq)]
enum Term {
    Gold(Label),
    Predicted(Label),
    Wrong,
    Edited,
    /// Lower-case text, matched exactly if any tweet has it and fuzzily if none does.
    Word(String),
    Phrase(String),
    Fuzzy(String),
}

#[derive(Clone, Debug, Default)]
pub struct Query(Vec<Term>);

/// What a query looks at.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub dataset: &'a Dataset,
    pub gold: &'a [Option<Label>],
    pub edits: &'a [Edit],
    pub predicted: Option<&'a [Label]>,
}

impl Query {
    pub fn parse(query: &str, labels: &LabelSet) -> Result<Self> {
        split_terms(&query.to_lowercase().replace('’', "'"))
            .map(|term| parse_term(term, labels))
            .collect::<Result<_>>()
            .map(Self)
    }

    /// The query for a cell, a row or a column of the matrix.
    pub fn for_cell(gold: Option<Label>, predicted: Option<Label>, labels: &LabelSet) -> String {
        let term = |(field, label): (&str, Option<Label>)| {
            let name = labels.name(label?);
            Some(if name.contains(' ') {
                format!("{field}:\"{name}\"")
            } else {
                format!("{field}:{name}")
            })
        };
        [("gold", gold), ("pred", predicted)]
            .into_iter()
            .filter_map(term)
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub fn needs_predictions(&self) -> bool {
        self.0.iter().any(|term| matches!(term, Term::Predicted(_) | Term::Wrong))
    }

    /// The matching rows, in order.
    pub fn select(&self, rows: Rows, progress: &Progress) -> Result<Vec<usize>> {
        let text = |row: usize| rows.dataset.text(row).to_lowercase().replace('’', "'");
        let all = || {
            rows.dataset
                .rows()
                .into_par_iter()
                .with_min_len(1024)
                .filter(|_| !progress.is_cancelled())
        };
        let resolve = |term: &Term| match term {
            Term::Word(word) if !all().any(|row| text(row).contains(word)) => {
                Term::Fuzzy(word.clone())
            }
            other => other.clone(),
        };
        let terms: Vec<Term> = self.0.iter().map(resolve).collect();
        let matches = |row: usize, term: &Term| {
            let predicted = rows.predicted.map(|labels| labels[row]);
            match term {
                Term::Gold(label) => rows.gold[row] == Some(*label),
                Term::Predicted(label) => predicted == Some(*label),
                Term::Wrong => {
                    rows.gold[row].zip(predicted).is_some_and(|(gold, predicted)| gold != predicted)
                }
                Term::Edited => rows.edits[row] != Edit::None,
                Term::Word(part) | Term::Phrase(part) => text(row).contains(part),
                Term::Fuzzy(pattern) => fuzzy::has_similar_word(&text(row), pattern),
            }
        };
        let selected = all().filter(|&row| terms.iter().all(|term| matches(row, term))).collect();
        progress.check()?;
        Ok(selected)
    }
}

/// Splits at the spaces that are outside quotation marks.
fn split_terms(query: &str) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    let is_gap = move |c: char| {
        quoted ^= c == '"';
        c.is_whitespace() && !quoted
    };
    query.split(is_gap).filter(|term| !term.is_empty())
}

fn parse_term(term: &str, labels: &LabelSet) -> Result<Term> {
    // A label may be cut short, so that the list is right while it is still being typed.
    let label = |typed: &str| {
        let typed = typed.trim_matches('"');
        let mut starting = labels.labels().filter(|&label| labels.name(label).starts_with(typed));
        let only = starting.next().filter(|_| starting.next().is_none());
        labels
            .parse(typed)
            .ok()
            .or(only)
            .with_context(|| format!("'{term}' needs one of these labels: {labels}"))
    };
    Ok(match term.split_once(':') {
        _ if term.starts_with('"') => Term::Phrase(term.trim_matches('"').into()),
        Some(("gold", typed)) => Term::Gold(label(typed)?),
        Some(("pred", typed)) => Term::Predicted(label(typed)?),
        Some((field, value))
            if field.len() > 1
                && field.chars().all(char::is_alphabetic)
                && value.starts_with(char::is_alphanumeric) =>
        {
            bail!("there is no '{field}:'; use gold: or pred:, or put the text in \"quotes\"")
        }
        _ if term == "wrong" => Term::Wrong,
        _ if term == "edited" => Term::Edited,
        _ => match term.strip_prefix('~') {
            Some(pattern) if !pattern.is_empty() => Term::Fuzzy(pattern.into()),
            _ => Term::Word(term.into()),
        },
    })
}
