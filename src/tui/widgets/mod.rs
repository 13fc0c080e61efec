//! Pieces of drawing that several screens and dialogs use.

pub mod analysis;
pub mod canvas;
pub mod curves;
pub mod guidelines;
pub mod large;
pub mod markdown;
pub mod marked_text;
pub mod senses;
pub mod table;
pub mod text;
pub mod words;
