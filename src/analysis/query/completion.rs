//! What the last term of a query could go on to be.

use std::cmp::Reverse;

use super::fields::{NAMES, STATES, split};
use super::syntax::{is_quote, quoted};
use super::{QueryContext, column_field};
use crate::analysis::{Facet, Index, TextAttribute};

const MAX_LABELS: usize = 8;

/// The ways to finish the word that is being typed in a query.
#[derive(Clone, Default)]
pub struct Completions {
    /// The byte from which each choice replaces the rest of the query.
    pub start: usize,
    pub choices: Vec<String>,
}

/// `names` are the workspace's models and its datasets.
pub fn complete(
    query: &str,
    query_context: &dyn QueryContext,
    index: Option<&Index>,
    names: [&[String]; 2],
) -> Completions {
    let (mut is_quoted, mut start, mut value) = (false, 0, 0);
    for (at, c) in query.char_indices() {
        is_quoted ^= is_quote(c);
        if !is_quoted && (c.is_whitespace() || at == start && matches!(c, '(' | '-')) {
            start = at + c.len_utf8();
        } else if !is_quoted && c == '|' {
            value = at + 1;
        }
    }
    let (term, data) = (&query[start..], query_context.dataset());
    let starting = |start: usize, all: Vec<&str>, shown: fn(&str) -> String| {
        let typed = query[start..].trim_matches(is_quote).to_lowercase();
        let fitting = all.into_iter().filter(|name| name.to_lowercase().starts_with(&typed));
        let choices = fitting
            .map(shown)
            .filter(|choice| *choice != query[start..])
            .take(MAX_LABELS)
            .collect();
        Completions { start, choices }
    };
    fn strs(names: &[String]) -> Vec<&str> {
        names.iter().map(String::as_str).collect()
    }
    if let Some(at) = term
        .rfind('@')
        .filter(|_| ["wrong", "right", "seen", "pred:"].iter().any(|name| term.starts_with(name)))
    {
        return starting(start + at + 1, strs(names[0]), str::to_owned);
    }
    let Some((field, ":", typed)) = split(term) else {
        let columns: Vec<String> =
            data.column_names().map(|name| column_field(name) + ":").collect();
        let all = if term.is_empty() { Vec::new() } else { [&NAMES[..], &strs(&columns)].concat() };
        return starting(start, all, str::to_owned);
    };
    let start = value.max(query.len() - typed.len());
    let typed = query[start..].trim_matches(is_quote).to_lowercase();
    let commonest = |mut counted: Vec<(&'_ str, usize)>| -> Vec<String> {
        counted.sort_by_key(|&(name, count)| (Reverse(count), name));
        counted.into_iter().take(MAX_LABELS + 1).map(|(name, _)| name.into()).collect()
    };
    let indexed = |facet: Facet| {
        let terms = index.iter().flat_map(|index| index.terms(facet, &typed));
        commonest(terms.map(|(term, tweets)| (term.1.as_str(), tweets)).collect())
    };
    let owned = |names: &mut dyn Iterator<Item = &str>| names.map(String::from).collect();
    let all: Vec<String> = match field.as_str() {
        "gold" | "pred" => data.labels().names().into(),
        "has" => owned(&mut TextAttribute::ALL.into_iter().map(TextAttribute::name)),
        "cause" => owned(&mut TextAttribute::causes().map(TextAttribute::name)),
        "tag" => owned(&mut TextAttribute::tag_names(&query_context.corrected().tags).into_iter()),
        "slice" => query_context.saved_slices().keys().cloned().collect(),
        "is" => owned(&mut STATES.into_iter()),
        "by" | "differ" => owned(&mut query_context.corrected().ledger.annotators().into_iter()),
        "queue" => owned(&mut query_context.corrected().ledger.queues().into_iter()),
        "in" => names[1].into(),
        "word" => indexed(Facet::Word),
        "mwe" => indexed(Facet::Mwe),
        "sense" => indexed(Facet::Sense),
        _ => {
            let values =
                data.column(&field).map(|column| column.rows_by_value()).unwrap_or_default();
            let fitting = values.iter().filter(|(value, _)| value.starts_with(&typed));
            commonest(fitting.map(|(value, rows)| (value.as_str(), rows.len())).collect())
        }
    };
    starting(start, strs(&all), quoted)
}
