//! The real binary, used as people and scripts use it.

mod analysis;
mod answers;
mod commands;
mod durability;
mod formats;
mod language;
mod real_data;
mod sandbox;
mod systems;
mod team;
mod terminal;
mod training;
