//! Pure functions of predictions and labels.

pub mod agreement;
pub mod attributes;
pub mod behaviour;
pub mod calibration;
mod comparison;
pub mod concordance;
pub mod counterfactuals;
pub mod fuzzy;
pub mod health;
mod index;
mod metrics;
mod order;
pub mod pca;
mod predictions;
pub mod query;
pub mod queues;
mod row_set;
pub mod sample;
pub mod slices;
mod spread;
pub mod statistics;
#[cfg(test)]
mod tests;

pub use attributes::TextAttribute;
pub use comparison::{Comparison, shown_change};
pub use index::{Facet, Index, IndexBuilder, Occurrence, Term};
pub use metrics::{ClassScores, Confusion, Gold, MACRO_MAE, Metric};
pub use order::{COLUMNS, Order};
pub use predictions::{Evaluation, LabelMap, Outcome, Predictions};
pub use row_set::RowSet;
pub use spread::Spread;
