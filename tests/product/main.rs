//! The real binary, used as people and scripts use it.

mod commands;
mod formats;
mod real_data;
mod sandbox;
mod systems;
mod terminal;
mod training;
