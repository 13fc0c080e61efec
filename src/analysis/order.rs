//! The orders in which tweets can be listed.

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::query::QueryContext;
use crate::base::progress::Progress;

/// A dataset's own columns come after these.
pub const COLUMNS: [&str; 8] = ["row", "gold", "pred", "conf", "text", "len", "id", "edited"];

/// The column that tweets are sorted by, and the direction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Order {
    pub column: String,
    pub is_reversed: bool,
}

impl Default for Order {
    fn default() -> Self {
        Self { column: COLUMNS[0].into(), is_reversed: false }
    }
}

impl Order {
    /// Sorts rows that are in import order. Ties stay in it.
    pub fn sort(
        &self,
        rows: &mut [usize],
        query_context: &dyn QueryContext,
        progress: &Progress,
    ) -> Result<()> {
        let (data, gold, edits) =
            (query_context.dataset(), query_context.gold(), &query_context.corrected().edits);
        let outcome = matches!(&*self.column, "pred" | "conf")
            .then(|| query_context.outcome(None, progress))
            .transpose()?;
        let predictions = outcome.as_ref().map(|outcome| &outcome.predictions);
        let known =
            || COLUMNS.into_iter().chain(data.column_names()).collect::<Vec<_>>().join(", ");
        let own = (!COLUMNS.contains(&&*self.column)).then(|| data.column(&self.column));
        let own = own
            .map(|own| {
                own.with_context(|| {
                    format!("there is no column '{}'; sort by {}", self.column, known())
                })
            })
            .transpose()?;
        // Numbers come in their order, and then texts in theirs.
        let mixed = |text: &str| (text.parse().unwrap_or(f64::INFINITY), text.to_lowercase());
        let key = |row: usize| match (self.column.as_str(), predictions, own) {
            (_, _, Some(column)) => mixed(column.get(row)),
            ("gold", ..) => (gold[row].map_or(f64::INFINITY, f64::from), String::new()),
            ("pred", Some(predictions), _) => (predictions.labels()[row].into(), String::new()),
            ("conf", Some(predictions), _) => (predictions.confidence(row).into(), String::new()),
            ("text", ..) => (0.0, data.text(row).to_lowercase()),
            ("len", ..) => (data.length(row) as f64, String::new()),
            ("id", ..) => mixed(data.id(row)),
            ("edited", ..) => (f64::from(edits[row] as u8), String::new()),
            _ => (row as f64, String::new()),
        };
        if *self != Self::default() {
            let mut keyed: Vec<_> = rows.par_iter().map(|&row| (key(row), row)).collect();
            keyed.par_sort_by(|(a, _), (b, _)| {
                let order = a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1));
                if self.is_reversed { order.reverse() } else { order }
            });
            rows.iter_mut().zip(keyed).for_each(|(row, (_, sorted))| *row = sorted);
        }
        Ok(())
    }
}
