//! What a model says about why it gave a label.

pub mod alignment;
pub mod breakdown;
pub mod explanation;
