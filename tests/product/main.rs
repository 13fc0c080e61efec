//! The real binary, used as people and scripts use it.

mod analysis;
mod annotators;
mod answers;
mod commands;
mod docs;
mod durability;
mod fetching;
mod files;
mod formats;
mod language;
mod layers;
mod questions;
mod real_data;
mod sandbox;
mod server;
mod systems;
mod team;
mod terminal;
mod training;
mod transformers;
