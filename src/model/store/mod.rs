//! A model as it is stored and exchanged.

pub mod learned;
pub mod package;
pub mod parts;
