//! A table of findings, made once and then drawn, printed or written in any format.

mod html;
mod markup;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;
use std::ops::Range;

use serde_json::{Map, Value, json};

pub use html::page;
pub use markup::aligned;

use crate::base::display::{grouped, points, signed};

/// A table with a title and a note. The app, the commands and the reports all show this one type.
#[derive(Clone, Default)]
pub struct ReportTable {
    /// Names its file, and its place in a page.
    pub name: String,
    pub title: String,
    /// What it shows and how to read it, or why it has no rows.
    pub note: String,
    /// Each column's key in JSON, and its heading.
    pub columns: Vec<(String, String)>,
    pub rows: Vec<Row>,
    pub chart: Option<Chart>,
    /// What JSON says of the whole, beside the rows.
    pub facts: Map<String, Value>,
}

/// One row of a [`ReportTable`], which may lead to the tweets behind it.
#[derive(Clone, Default)]
pub struct Row {
    pub cells: Vec<Cell>,
    pub gauge: Option<Gauge>,
    pub drill: Option<Drill>,
    /// Said of it while it is selected.
    pub remark: String,
}

/// One cell of a [`ReportTable`].
#[derive(Clone)]
pub enum Cell {
    Text(String),
    /// A text, and bytes of it to mark. A mark's strength runs from −1 to 1.
    Marked(String, Vec<(Range<usize>, f32)>),
    /// As shown, and as a value.
    Number(String, Value),
}

/// How the rows' gauges are drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Chart {
    /// Each value and its interval, against a reference.
    Intervals,
    /// Each value as a bar that should reach its reference.
    Reliability,
    /// A confusion matrix, with a column for each row.
    Heat,
}

/// Fractions.
#[derive(Clone, Copy)]
pub struct Gauge {
    pub value: f64,
    pub interval: [f64; 2],
    pub reference: f64,
}

/// What lies behind a row.
#[derive(Clone)]
pub enum Drill {
    Query(String),
    ReportTable(Box<ReportTable>),
    Text(String),
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn count(count: usize) -> Self {
        Self::Number(grouped(count), count.into())
    }

    pub fn none() -> Self {
        Self::Number("–".into(), Value::Null)
    }

    /// A fraction as points out of 100.
    pub fn points(fraction: f64) -> Self {
        Self::Number(points(fraction), fraction.into())
    }

    pub fn rate(part: usize, whole: usize) -> Self {
        if whole == 0 { Self::none() } else { Self::points(part as f64 / whole as f64) }
    }

    pub fn change(fraction: f64) -> Self {
        Self::Number(signed(100.0 * fraction, 1), fraction.into())
    }

    pub fn interval([low, high]: [f64; 2]) -> Self {
        Self::Number(format!("{:.0}–{:.0}", 100.0 * low, 100.0 * high), json!([low, high]))
    }

    pub fn shown(&self) -> &str {
        let (Self::Text(text) | Self::Marked(text, _) | Self::Number(text, _)) = self;
        text
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Number(..))
    }

    fn value(&self) -> Value {
        if let Self::Number(_, value) = self { value.clone() } else { self.shown().into() }
    }

    /// Its text in pieces, each with the strength of its mark.
    fn pieces(&self) -> Vec<(&str, f32)> {
        let Self::Marked(text, marks) = self else { return vec![(self.shown(), 0.0)] };
        let (mut pieces, mut done) = (Vec::new(), 0);
        for (bytes, strength) in marks {
            pieces.extend([(&text[done..bytes.start], 0.0), (&text[bytes.clone()], *strength)]);
            done = bytes.end;
        }
        pieces.push((&text[done..], 0.0));
        pieces
    }

    /// Texts in order, and numbers from the greatest.
    fn order(&self, other: &Self) -> Ordering {
        let size = |value: &Value| value.get(0).unwrap_or(value).as_f64().unwrap_or(f64::MIN);
        match (self, other) {
            (Self::Number(_, own), Self::Number(_, other)) => size(other).total_cmp(&size(own)),
            _ => self.shown().cmp(other.shown()),
        }
    }
}

impl Row {
    pub fn new(cells: impl Into<Vec<Cell>>) -> Self {
        Self { cells: cells.into(), ..Self::default() }
    }

    pub fn opening(self, query: impl Into<String>) -> Self {
        Self { drill: Some(Drill::Query(query.into())), ..self }
    }
}

impl ReportTable {
    pub fn new(name: &str, title: impl Into<String>, columns: &[(&str, &str)]) -> Self {
        let columns = columns.iter().map(|&(key, heading)| (key.into(), heading.into())).collect();
        Self { name: name.into(), title: title.into(), columns, ..Self::default() }
    }

    pub fn noting(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    pub fn headings(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|(_, heading)| heading.as_str())
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows.first().is_some_and(|row| row.cells[column].is_number())
    }

    pub fn sort(&mut self, column: usize, is_reversed: bool) {
        self.rows.sort_by(|a, b| {
            let order = a.cells[column].order(&b.cells[column]);
            if is_reversed { order.reverse() } else { order }
        });
    }

    /// An object for each row.
    pub fn records(&self) -> Vec<Value> {
        let record = |row: &Row| {
            let keys = self.columns.iter().map(|(key, _)| key.clone());
            let mut record: Map<String, Value> =
                keys.zip(row.cells.iter().map(Cell::value)).collect();
            match &row.drill {
                Some(Drill::Query(query)) => record.insert("query".into(), query.as_str().into()),
                Some(Drill::ReportTable(inner)) => {
                    record.insert(inner.name.clone(), inner.records().into())
                }
                _ => None,
            };
            Value::Object(record)
        };
        self.rows.iter().map(record).collect()
    }
}
