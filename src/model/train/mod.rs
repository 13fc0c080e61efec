//! What every kind of training shares.

pub mod calibration;
pub mod context;
pub mod losses;
pub mod optimiser;
pub mod preset;
pub mod rehearsal;
