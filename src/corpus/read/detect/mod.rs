//! Works out how a table is laid out, and what each of its columns holds.

pub mod layout;
mod patterns;
pub mod profile;
pub mod roles;
