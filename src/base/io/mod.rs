//! Files, their formats, and the lines and records in them.

#[cfg(feature = "app")]
pub mod csv;
#[cfg(feature = "app")]
pub mod decompression;
mod format;
#[cfg(feature = "app")]
pub mod lines;
pub mod preview;
pub mod storage;
