//! Pure functions of predictions and labels.

mod comparison;
pub mod fuzzy;
mod metrics;
mod predictions;
mod query;
mod spread;

pub use comparison::{Comparison, Contender};
pub use metrics::{ClassScores, Confusion, Gold, Metric};
pub use predictions::{LabelMap, Predictions};
pub use query::{Query, Rows};
pub use spread::Spread;
