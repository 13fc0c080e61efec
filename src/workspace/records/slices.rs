//! Queries that have been saved under a name.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::analysis::query;
use crate::base::io::storage::Format;
use crate::workspace::Workspace;

const SLICE: Format = Format { kind: "slice", version: 1 };

#[derive(Serialize, Deserialize)]
struct SavedSlice {
    name: String,
    query: String,
}

impl Workspace {
    pub fn saved_slices(&self) -> Result<BTreeMap<String, String>> {
        let slices = self.records::<SavedSlice>("slices", &SLICE)?;
        Ok(slices.into_iter().map(|slice| (slice.name, slice.query)).collect())
    }

    /// What is typed, with no capitals or spaces, provided that no other query has that name.
    pub fn slice_name(&self, typed: &str, query: &str) -> Result<String> {
        let name = typed.to_lowercase().split_whitespace().collect::<Vec<_>>().join("-");
        self.record_path("slices", &name)?;
        ensure!(!query.trim().is_empty(), "a slice needs a query");
        query::check(query)?;
        if let Some(earlier) =
            self.saved_slices()?.get(&name).filter(|earlier| *earlier != query.trim())
        {
            anyhow::bail!(
                "there is already a slice '{name}', for {earlier}; remove it, or choose another name"
            );
        }
        Ok(name)
    }

    /// Returns the name that it is saved under.
    pub fn save_slice(&self, name: &str, query: &str) -> Result<String> {
        let name = self.slice_name(name, query)?;
        self.put_record(
            "slices",
            &name,
            &SLICE,
            &SavedSlice { name: name.clone(), query: query.trim().into() },
        )?;
        Ok(name)
    }

    pub fn remove_slice(&self, name: &str) -> Result<()> {
        self.remove_record("slice", name)
    }
}
