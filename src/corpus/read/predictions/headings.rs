//! What the headings of a file of predictions mean, and whether its first row has any.

use super::label_names::LabelNames;
use crate::corpus::read::detect::profile::{Profile, is_number};
use crate::corpus::read::detect::roles::{ID_NAMES, LABEL_NAMES, TEXT_NAMES, column_name};
use crate::corpus::read::ids::INDEX_NAMES;

const CONFIDENCE_WORDS: [&str; 6] = ["confidence", "conf", "probability", "prob", "proba", "score"];
const SCORES_WORDS: [&str; 6] = ["probs", "probabilities", "proba", "scores", "logits", "logprobs"];
const GOLD_WORDS: [&str; 10] = [
    "gold",
    "true",
    "truth",
    "actual",
    "expected",
    "reference",
    "original",
    "target",
    "human",
    "correct",
];

fn has_word(name: &str, words: &[&str]) -> bool {
    name.split('_').any(|word| words.contains(&word))
}

pub fn is_prediction(name: &str) -> bool {
    let is_word =
        |word: &str| word.contains("predict") || word.starts_with("pred") || word.ends_with("pred");
    name.split('_').any(is_word) || ["y_hat", "yhat", "output"].contains(&name)
}

pub fn is_gold(name: &str) -> bool {
    has_word(name, &GOLD_WORDS) || name == "y_test"
}

/// Whether it is a heading that the gold label and a prediction may both have.
pub fn is_label(name: &str) -> bool {
    LABEL_NAMES.contains(&name) || name == "labels"
}

pub fn is_confidence(name: &str) -> bool {
    has_word(name, &CONFIDENCE_WORDS)
}

/// Whether it is a heading for the scores of all the labels.
pub fn is_scores(name: &str) -> bool {
    has_word(name, &SCORES_WORDS)
}

pub fn is_index(name: &str) -> bool {
    INDEX_NAMES.contains(&name) || ["row", "row_number", "line"].contains(&name)
}

pub fn is_known(name: &str) -> bool {
    let tests = [is_prediction, is_gold, is_label, is_confidence, is_scores, is_index];
    // A title may have one of these words among many.
    !name.is_empty()
        && name.split('_').count() <= 3
        && (ID_NAMES.contains(&name)
            || TEXT_NAMES.contains(&name)
            || tests.iter().any(|test| test(name)))
}

/// Whether a row is surely a header, whatever lies beneath it.
pub fn is_header(row: &[String], names: &LabelNames) -> bool {
    let Some((first, rest)) = row.split_first() else { return false };
    if rest.iter().any(|cell| cell.trim().is_empty()) {
        return false;
    }
    let is_indexed = !rest.is_empty() && column_name(first).is_empty();
    // A header names no label, or else has a column of scores for each of several.
    let labels = row.iter().filter(|cell| names.find(cell).is_some()).count();
    (is_indexed || row.iter().any(|cell| is_known(&column_name(cell))))
        && !row.iter().any(|cell| is_number(cell))
        && labels != 1
}

/// What the cells of a column look like.
#[derive(PartialEq)]
pub enum Shape {
    Number,
    Label,
    Other,
}

pub fn shape(cell: &str, names: &LabelNames) -> Shape {
    if is_number(cell.trim_matches('"')) {
        Shape::Number
    } else if names.find(cell).is_some() || super::class_number(cell).is_some() {
        Shape::Label
    } else {
        Shape::Other
    }
}

/// Whether the first of some rows is a header: by its names, or because it is unlike the rest.
pub fn has_header(rows: &[Vec<String>], names: &LabelNames) -> bool {
    let Some((first, body)) = rows.split_first() else { return false };
    if is_header(first, names) || is_numbered_header(first, body) {
        return true;
    }
    let mut is_unlike = false;
    for (at, cell) in first.iter().enumerate().filter(|(_, cell)| !cell.trim().is_empty()) {
        let below = Profile::of(body, at).0;
        for usual in [Shape::Number, Shape::Label] {
            let count = below.iter().filter(|cell| shape(cell, names) == usual).count();
            if 2 * count > below.len() {
                if shape(cell, names) == usual {
                    return false;
                }
                is_unlike = true;
            }
        }
    }
    is_unlike || first.iter().any(|cell| is_known(&column_name(cell)))
}

/// pandas heads the columns of an array with 0, 1, 2 and so on.
fn is_numbered_header(first: &[String], body: &[Vec<String>]) -> bool {
    let numbers: Vec<&String> = first.iter().filter(|cell| is_number(cell)).collect();
    let is_counting = numbers.iter().enumerate().all(|(at, cell)| cell.trim() == at.to_string());
    let last = Profile::of(body, first.len().saturating_sub(1));
    let is_indexed = first.first().is_some_and(|cell| cell.trim().is_empty());
    !numbers.is_empty()
        && is_counting
        && (is_indexed || numbers.len() > 1 && super::scores::has_fractions(&last))
}
