//! The one query language: of the filter bar, `--query`, slices and drill-downs.

mod completion;
mod fields;
mod relaxing;
mod syntax;
mod team;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, bail};
use regex::RegexBuilder;

pub use completion::{Completions, complete};
pub use relaxing::Relaxation;
pub use syntax::{QueryError, both, quoted};

use super::health::Copies;
use super::{Index, Outcome, RowSet, fuzzy};
use crate::annotation::Corrected;
use crate::base::progress::Progress;
use crate::corpus::{Dataset, Label, LabelSet};
use syntax::{Tree, alternatives, is_quote};

/// A saved slice may name others, down to this depth.
const DEEPEST_SLICE: usize = 6;

/// What a query looks at. Whatever is slow to get is asked for only by the terms that need it.
pub trait QueryContext {
    fn dataset(&self) -> &Dataset;
    /// The original or the corrected labels.
    fn gold(&self) -> &[Option<Label>];
    fn corrected(&self) -> &Corrected;
    /// Queries by their names.
    fn saved_slices(&self) -> &BTreeMap<String, String>;
    /// Of the model in use, or of the one named.
    fn outcome(&self, model: Option<&str>, progress: &Progress) -> Result<Arc<Outcome>>;
    fn index(&self, progress: &Progress) -> Result<Arc<Index>>;
    /// Of this dataset, or of the one named.
    fn copies(&self, dataset: Option<&str>) -> Result<Arc<Copies>>;
    /// The dictionary form of an expression as it was typed.
    fn expression(&self, typed: &str) -> String;
}

/// The rows that match. An error in the query itself is a [`QueryError`].
pub fn select(
    query: &str,
    query_context: &dyn QueryContext,
    progress: &Progress,
) -> Result<RowSet> {
    let rows = Selector { query_context, progress, depth: 0 }
        .rows(query, &RowSet::all(query_context.dataset().rows().len()))?;
    progress.check().map(|()| rows)
}

/// Whether a query is well formed, whatever it is used on.
pub fn check(query: &str) -> Result<()> {
    syntax::parse(query)?;
    Ok(())
}

/// Whether being selected by a query says something of a tweet's label or prediction.
pub fn tells_of_labels(query: &str) -> bool {
    const HARMLESS: [&str; 7] = ["has", "word", "mwe", "sense", "len", "id", "topic"];
    fn tells(tree: &Tree) -> bool {
        match tree {
            Tree::All(parts) | Tree::Any(parts) => parts.iter().any(tells),
            Tree::Not(inner) => tells(inner),
            Tree::Term(term, _) => match (fields::split(term), term.to_lowercase()) {
                (_, term) if term == "is:unlabelled" => false,
                (Some((field, ..)), _) => !HARMLESS.contains(&field.as_str()),
                (None, term) => {
                    matches!(term.split('@').next(), Some("wrong" | "right" | "edited"))
                }
            },
        }
    }
    syntax::parse(query).is_ok_and(|tree| tells(&tree))
}

/// How a query names an imported column. The language's own names come first.
pub fn column_field(name: &str) -> String {
    let is_taken = fields::NAMES.iter().any(|own| own.trim_end_matches([':', '<', '>']) == name);
    if is_taken || !name.starts_with(char::is_alphabetic) {
        format!("column.{name}")
    } else {
        name.into()
    }
}

/// The query for a cell, a row or a column of the matrix.
pub fn for_cell(gold: Option<Label>, predicted: Option<Label>, labels: &LabelSet) -> String {
    let term = |(field, label): (&str, Option<Label>)| {
        Some(format!("{field}:{}", quoted(labels.name(label?))))
    };
    [("gold", gold), ("pred", predicted)].into_iter().filter_map(term).collect::<Vec<_>>().join(" ")
}

#[derive(Clone, Copy)]
struct Selector<'g> {
    query_context: &'g dyn QueryContext,
    progress: &'g Progress,
    depth: usize,
}

impl Selector<'_> {
    fn rows(self, query: &str, among: &RowSet) -> Result<RowSet> {
        self.tree(&syntax::parse(query)?, among)
    }

    /// Each part of a conjunction looks only at what the earlier parts have left.
    fn tree(self, tree: &Tree, among: &RowSet) -> Result<RowSet> {
        self.progress.check()?;
        match tree {
            Tree::All(parts) => {
                parts.iter().try_fold(among.clone(), |left, part| self.tree(part, &left))
            }
            Tree::Any(choices) => {
                let unmatched = |left: RowSet, choice: &Tree| {
                    anyhow::Ok(left.without(&self.tree(choice, &left)?))
                };
                Ok(among.without(&choices.iter().try_fold(among.clone(), unmatched)?))
            }
            Tree::Not(inner) => Ok(among.without(&self.tree(inner, among)?)),
            Tree::Term(term, place) => {
                self.term(term, among).map_err(|error| pointing(&error, place.clone()))
            }
        }
    }

    fn term(self, term: &str, among: &RowSet) -> Result<RowSet> {
        if let Some(pattern) = term.strip_prefix('/').filter(|pattern| !pattern.is_empty()) {
            let Some(pattern) = pattern.strip_suffix('/') else { bail!("end the pattern with /") };
            return self.matching(pattern, among);
        }
        if term.starts_with(is_quote) {
            return self.containing(&alternatives(term), among);
        }
        if let Some(rows) = self.field(term, among)? {
            return Ok(rows.and(among));
        }
        let word = crate::text::lower_case(term);
        let everywhere = RowSet::all(self.query_context.dataset().rows().len());
        let pattern = match word.strip_prefix('~').filter(|pattern| !pattern.is_empty()) {
            Some(pattern) => pattern,
            None => match self.containing(std::slice::from_ref(&word), &everywhere)? {
                rows if rows.count() > 0 => return Ok(rows.and(among)),
                _ => &word,
            },
        };
        let (data, progress) = (self.query_context.dataset(), self.progress);
        Ok(among.filtered(|row| {
            !progress.is_cancelled() && fuzzy::has_similar_word(data.text(row), pattern)
        }))
    }

    fn containing(self, texts: &[String], among: &RowSet) -> Result<RowSet> {
        let pattern = |text: &String| {
            regex::escape(&text.replace('’', "'")).replace('\'', "['’]").replace('"', "[\"“”]")
        };
        self.matching(&texts.iter().map(pattern).collect::<Vec<_>>().join("|"), among)
    }

    fn matching(self, pattern: &str, among: &RowSet) -> Result<RowSet> {
        let pattern = match RegexBuilder::new(pattern).case_insensitive(true).build() {
            Ok(pattern) => pattern,
            Err(error) => {
                let why = error.to_string();
                bail!(
                    "this pattern is not valid: {}",
                    why.lines().last().unwrap_or_default().trim_start_matches("error: ")
                )
            }
        };
        let data = self.query_context.dataset();
        Ok(among.filtered(|row| pattern.is_match(data.text(row))))
    }

    fn saved(self, name: &str, among: &RowSet) -> Result<RowSet> {
        let saved = self.query_context.saved_slices();
        let name = fields::pick(name, saved.keys().map(String::as_str), "saved slice")?;
        anyhow::ensure!(self.depth < DEEPEST_SLICE, "the slice {name} leads back to itself");
        Self { depth: self.depth + 1, ..self }.rows(&saved[name], among)
    }
}

fn pointing(error: &anyhow::Error, place: Range<usize>) -> anyhow::Error {
    QueryError { place, message: format!("{error:#}") }.into()
}
