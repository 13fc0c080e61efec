//! Arithmetic that several kinds of model share.

pub mod adam;
pub mod kernel;
