//! From a file in any format to the rows of a dataset.

pub mod builder;
pub mod detect;
mod ids;
pub mod keys;
pub mod naming;
pub mod notes;
pub mod predictions;
pub mod reader;
pub mod source;
