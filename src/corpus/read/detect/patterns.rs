//! The layouts of the public datasets, and others that need no header.

use super::profile::{Profile, is_id, is_number, is_polarity, is_twitters_id, is_word};
use super::roles::{Columns, Dialect};
use crate::corpus::labels::{FIVE_POINTS, canonical};

impl Columns {
    /// The layouts that a first row gives away with no header.
    pub fn of_pattern(rows: &[Vec<String>], is_tabbed: bool) -> Option<Self> {
        let cells: Vec<&str> = rows.first()?.iter().map(String::as_str).collect();
        let is_point = |cell: &str| FIVE_POINTS.contains(&cell.trim());
        let is_label = |cell: &str| {
            is_polarity(cell) || matches!(&*canonical(cell), "unknown" | "unknwn" | "off topic")
        };
        let profile = |column: usize| Profile::of(rows, column);
        let is_five_point = is_tabbed
            && cells.len() > 2
            && profile(2).is_mostly(|cell| FIVE_POINTS.contains(&cell) || cell == "UNKNOWN")
            && (is_twitters_id(cells[0]) && !is_number(cells[1])
                || profile(2).0.iter().any(|cell| cell.starts_with('-')));
        let is_topic = || {
            profile(1).is_short()
                && (is_twitters_id(cells[0])
                    || rows.len() > 3 && profile(1).is_categorical()
                    || profile(1).is_mostly(is_number))
        };
        let (id, label, text) = match *cells {
            [label, id, _, _, _, _] if matches!(label.trim(), "0" | "2" | "4") && is_id(id) => {
                (Some(1), Some(0), Some(5))
            }
            // 2 could as well be a row's id, and Sentiment140's training files have no neutral.
            ["0" | "4", text]
                if is_tabbed
                    && !is_polarity(text)
                    && profile(0).is_mostly(|cell| matches!(cell, "0" | "2" | "4"))
                    && (profile(0).0.contains(&"4") || !profile(0).0.contains(&"2")) =>
            {
                (None, Some(0), Some(1))
            }
            [text, label, id] if is_polarity(label) && is_id(id) && !is_word(text) => {
                (Some(2), Some(1), Some(0))
            }
            [label, id, _] if is_polarity(label) && is_id(id) => (Some(1), Some(0), Some(2)),
            [_, label, ""] | [_, label]
                if is_polarity(label) && is_id(cells[0]) && profile(2).0.is_empty() =>
            {
                (Some(0), Some(1), None)
            }
            [first, label, _, ..]
                if is_label(label)
                    && !is_word(first)
                    && profile(0).words() > profile(2).words() =>
            {
                return None;
            }
            [_, label, _, ..] if is_label(label) => (Some(0), Some(1), Some(2)),
            [_, _, label, _, ..] if is_label(label) || is_five_point && is_point(label) => {
                (Some(0), Some(2), Some(3))
            }
            [_, _, label]
                if (is_polarity(label) || is_five_point && is_point(label)) && is_topic() =>
            {
                (Some(0), Some(2), None)
            }
            [_, _, label] if is_polarity(label) => (Some(0), Some(2), Some(1)),
            [_, second, _, label, _] if is_tabbed && is_number(second) && is_label(label) => {
                (Some(0), Some(3), Some(4))
            }
            [_, _, start, end, label, _]
                if is_tabbed && is_number(start) && is_number(end) && is_label(label) =>
            {
                (Some(0), Some(4), Some(5))
            }
            [id, label, text]
                if is_tabbed
                    && is_word(id)
                    && is_word(label)
                    && !profile(2).is_mostly(is_number)
                    && !text.trim().is_empty() =>
            {
                (Some(0), Some(1), Some(2))
            }
            [label, _] if is_polarity(label) => (None, Some(0), Some(1)),
            [_, label] if is_polarity(label) => (None, Some(1), Some(0)),
            [id, _]
                if is_tabbed
                    && is_id(id)
                    && !(rows.len() > 3 && profile(0).is_categorical())
                    && !(profile(0).is_mostly(|cell| cell.len() == 1)
                        && profile(0).distinct() < rows.len())
                    && !profile(1).is_mostly(is_number) =>
            {
                (Some(0), None, Some(1))
            }
            _ => return None,
        };
        let has_second_id = label >= Some(2) && text != Some(1) && profile(1).is_mostly(is_number);
        let others = match (label, text) {
            (Some(0), Some(5)) => vec![(3, "topic")],
            (Some(3), _) => vec![(2, "topic")],
            (Some(4), _) => vec![(2, "first_word"), (3, "last_word")],
            (Some(2), Some(3) | None) if !has_second_id => vec![(1, "topic")],
            _ => Vec::new(),
        };
        let dialect = match (label, text) {
            (Some(0), Some(1 | 5)) if is_number(cells[0]) => Dialect::Sentiment140,
            (Some(2), _) if is_five_point => Dialect::FivePoint,
            _ => Dialect::Plain,
        };
        // In the SMS and LiveJournal sets, only the second id tells the rows apart.
        let is_second_better = has_second_id
            && !is_twitters_id(cells[0])
            && !profile(0).is_unique()
            && profile(1).is_unique();
        let (id, others) = (
            if is_second_better { Some(1) } else { id },
            others.into_iter().map(|(at, name)| (at, name.into())).collect(),
        );
        Some(Self { id, label, text, count: cells.len(), dialect, others, ..Self::default() })
    }
}
