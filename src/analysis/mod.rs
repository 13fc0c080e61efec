//! Pure functions of predictions and labels.

mod comparison;
pub mod concordance;
pub mod fuzzy;
mod index;
mod metrics;
mod predictions;
mod query;
mod row_set;
mod spread;
pub mod traits;

pub use comparison::{Comparison, Contender};
pub use index::{Facet, Index, IndexBuilder, Occurrence, Term};
pub use metrics::{ClassScores, Confusion, Gold, Metric};
pub use predictions::{LabelMap, Predictions};
pub use query::{Query, Rows};
pub use row_set::RowSet;
pub use spread::Spread;
pub use traits::Trait;
