//! Plumbing that every layer may use. Nothing here knows about tweets.

pub mod adam;
pub mod csv;
pub mod display;
pub mod download;
mod format;
#[cfg(test)]
pub mod generated;
pub mod hub;
pub mod kernel;
pub mod lines;
pub mod platform;
pub mod progress;
pub mod sheet;
pub mod storage;
pub mod unpacking;

/// The seeded generator behind every random choice; its stream is the same on every platform.
pub type Random = rand::rngs::Xoshiro256PlusPlus;
