//! Shares tweets out among annotators, and brings their work together.

mod assign;
mod exchange;
pub mod packages;

pub use assign::AssignRequest;
pub use exchange::{Merge, SendOptions, merge, send};
pub use packages::{open_package, write_packages};
