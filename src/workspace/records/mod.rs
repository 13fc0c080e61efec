//! A file for each kind of record that a workspace keeps.

pub mod assignments;
pub mod bookmark;
pub mod datasets;
pub mod embeddings;
mod guidelines;
mod label_maps;
pub mod models;
pub mod resources;
mod slices;
