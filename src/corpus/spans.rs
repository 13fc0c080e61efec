//! Labelled stretches of a tweet, as annotation tools exchange them.

use serde::{Deserialize, Serialize};

use super::{Dataset, unescaped_offset};

/// The column in which a dataset keeps the spans that it was imported with.
pub const SPANS: &str = "spans";

/// A labelled stretch of a tweet, which may have gaps.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TextSpan {
    /// In code points, end exclusive. There are several where it has a gap.
    pub ranges: Vec<[usize; 2]>,
    pub label: String,
}

impl TextSpan {
    pub fn fits(&self, text: &str) -> bool {
        let length = text.chars().count();
        !self.ranges.is_empty()
            && self.ranges.iter().all(|&[start, end]| start < end && end <= length)
    }

    pub fn pieces(&self, text: &str) -> Vec<String> {
        self.ranges.iter().map(|&range| piece(text, range)).collect()
    }
}

/// A cell of [`SPANS`] with its offsets moved from `raw` to the decoded text, and whether a span was
/// lost because it lay inside an escape. `None` if the cell holds no spans of `raw`.
pub fn unescaped_spans(cell: &str, raw: &str) -> Option<(String, bool)> {
    let mut spans: Vec<TextSpan> = serde_json::from_str(cell).ok()?;
    if !spans.iter().all(|span| span.fits(raw)) {
        return None;
    }
    for span in &mut spans {
        for range in &mut span.ranges {
            *range = range.map(|offset| unescaped_offset(raw, offset));
        }
        span.ranges.retain(|[start, end]| start < end);
    }
    let count = spans.len();
    spans.retain(|span| !span.ranges.is_empty());
    Some((serde_json::to_string(&spans).ok()?, spans.len() < count))
}

/// Some code points of a text.
pub fn piece(text: &str, [start, end]: [usize; 2]) -> String {
    text.chars().take(end).skip(start).collect()
}

/// `None` for an offset inside a character, or past the end.
pub fn from_utf16(text: &str, offset: usize) -> Option<usize> {
    let mut units = 0;
    let ends = text.chars().map(|c| {
        units += c.len_utf16();
        units
    });
    std::iter::once(0).chain(ends).position(|units| units == offset)
}

pub fn to_utf16(text: &str, offset: usize) -> usize {
    text.chars().take(offset).map(char::len_utf16).sum()
}

impl Dataset {
    /// `None` if the row has none, or the column is something else of that name.
    pub fn spans(&self, row: usize) -> Option<Vec<TextSpan>> {
        let spans: Vec<TextSpan> = serde_json::from_str(self.column(SPANS)?.get(row)).ok()?;
        spans.iter().all(|span| span.fits(self.text(row))).then_some(spans)
    }
}
