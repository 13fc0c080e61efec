//! The commands, each beside its arguments. The comments on the arguments are their help.

mod annotate;
pub mod data;
pub mod explain;
pub mod findings;
pub mod language;
pub mod models;
pub mod reproduce;
pub mod resources;
pub mod scores;
pub mod team;
mod why;
