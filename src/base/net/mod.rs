//! Downloads. Nothing else touches the network.

pub mod download;
pub mod hub;
