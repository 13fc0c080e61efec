//! A word's occurrences, in the orders that a concordance shows them.

use rayon::prelude::*;

use super::index::Occurrence;
use crate::corpus::Dataset;

/// So many words of context decide the order.
const WORDS_COMPARED: usize = 3;

/// How a concordance is sorted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Side {
    /// By the words after it
    #[default]
    Right,
    /// By the words before it, nearest first
    Left,
    /// As in the dataset
    None,
}

pub fn sort(lines: &mut [Occurrence], side: Side, dataset: &Dataset) {
    let key = |line: &Occurrence| {
        let text = dataset.text(line.row);
        let words = |part| {
            str::split(part, |c: char| !c.is_alphanumeric() && c != '\'')
                .filter(|word| !word.is_empty())
        };
        let context: Vec<&str> = match side {
            Side::Right => words(&text[line.bytes.end..]).take(WORDS_COMPARED).collect(),
            Side::Left => words(&text[..line.bytes.start]).rev().take(WORDS_COMPARED).collect(),
            Side::None => Vec::new(),
        };
        (context.is_empty(), context.join(" ").to_lowercase(), line.row, line.bytes.start)
    };
    lines.par_sort_by_cached_key(key);
}
