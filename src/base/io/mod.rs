//! Files, their formats, and the lines and records in them.

pub mod csv;
pub mod decompression;
mod format;
pub mod lines;
pub mod storage;
