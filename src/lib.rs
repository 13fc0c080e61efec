//! A workbench for finding out why a tweet classifier is wrong, and for fixing it.
//!
//! `docs/architecture.md` maps the modules. Each uses only those declared before it here.

pub mod base;

pub mod corpus;
pub mod lexicon;

pub mod text;

pub mod embedding;

pub mod annotation;
pub mod model;

pub mod analysis;

pub mod workspace;

pub mod cli;
pub mod tui;
