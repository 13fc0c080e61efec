//! The formats that tweets come in, a file or a folder for each.

pub mod json;
pub mod table;
pub mod tweeteval;
pub mod workbook;
