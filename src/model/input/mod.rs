//! From a tweet to the numbers that a classifier is given.

pub mod channels;
pub mod encoder;
mod neighbours;
pub mod token_input;
pub mod wne;
