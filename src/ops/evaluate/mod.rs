//! A model on a dataset: its predictions, the index of the tweets, and the tweets that a filter selects.

mod context;
mod incremental;
mod index;
pub mod predictions;
mod selection;
mod stream;

pub use context::{EvalContext, eval_context};
pub use index::{causes_of, index};
pub use predictions::outcome;
pub use selection::Selection;
pub use stream::in_batches;
