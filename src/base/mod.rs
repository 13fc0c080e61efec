//! Plumbing that every layer may use. Nothing here knows about tweets.

pub mod built_in;
pub mod display;
#[cfg(test)]
pub mod generated;
pub mod io;
pub mod math;
#[cfg(feature = "app")]
pub mod net;
pub mod platform;
pub mod progress;

/// The seeded generator behind every random choice; its stream is the same on every platform.
pub type Random = rand::rngs::Xoshiro256PlusPlus;
