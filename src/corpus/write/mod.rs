//! Tweets in the formats that spreadsheets, scorers and annotation tools read.

mod brat;
pub mod relabelling;
pub mod splicing;
mod spreadsheet;
mod tools;

use std::borrow::Cow;

pub use brat::brat_files;
pub use spreadsheet::{Cell, csv_line, workbook};
pub use tools::{doccano, label_studio, label_studio_choice, prodigy};

use super::TextSpan;

/// One tweet, as every format has it.
pub struct Tweet<'a> {
    pub id: &'a str,
    pub text: &'a str,
    pub label: Option<&'a str>,
    pub original_label: Option<&'a str>,
    pub spans: Vec<TextSpan>,
    pub columns: Vec<(Cow<'a, str>, &'a str)>,
}

impl Tweet<'_> {
    /// For a tool that knows no gaps: each stretch of each span, once.
    fn stretches(&self) -> Vec<([usize; 2], &str)> {
        let mut all: Vec<_> = self
            .spans
            .iter()
            .flat_map(|span| span.ranges.iter().map(|range| (*range, span.label.as_str())))
            .collect();
        all.sort_unstable();
        all.dedup();
        all
    }
}
