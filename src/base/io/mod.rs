//! Files, their formats, and the lines and records in them.

pub mod csv;
pub mod decompression;
pub mod format;
pub mod lines;
pub mod storage;
