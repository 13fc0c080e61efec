//! Listing and opening lexicons, clusters, lists and vectors.

use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::base::display::grouped;
use crate::base::io::storage::Format;
use crate::base::progress::Progress;
use crate::embedding::{VectorFile, WordVectors};
use crate::error::{Problem, Remedy};
use crate::lexicon::{ResourceKind, WordList};
use crate::workspace::Workspace;

pub const FORMAT: Format = Format { kind: "resource", version: 1 };

/// The record of a lexicon, a list or a file of vectors that the user has added.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ResourceInfo {
    pub name: String,
    pub kind: ResourceKind,
    pub entries: usize,
    pub source: String,
    /// The hash of the part that holds a list. Vectors stay in their own file, and this is the hash
    /// of a sample of them.
    pub content: String,
    pub added: jiff::Timestamp,
}

impl ResourceInfo {
    pub fn size(&self) -> String {
        format!("{} {}", grouped(self.entries), if self.entries == 1 { "entry" } else { "entries" })
    }

    /// Streams a file of vectors, keeping the words that are `wanted`.
    pub fn read_vectors(
        &self,
        wanted: impl Fn(&str, usize) -> bool,
        progress: &Progress,
    ) -> Result<WordVectors> {
        progress.begin(format!("Reading {}", self.name), self.entries);
        let file = VectorFile::open(Path::new(&self.source))
            .and_then(|file| file.context("its file no longer holds vectors"))
            .with_context(|| {
                Problem::new(
                    format!("cannot use {}", self.name),
                    Remedy::RemoveResource(self.name.clone()),
                )
            })?;
        file.read(wanted, progress)
    }
}

impl Workspace {
    pub fn resources(&self) -> Result<Vec<ResourceInfo>> {
        let mut resources: Vec<ResourceInfo> = self.records("resources", &FORMAT)?;
        resources.sort_by_key(|info| info.kind);
        Ok(resources)
    }

    /// Models that were trained with it keep their own copy.
    pub fn remove_resource(&self, name: &str) -> Result<()> {
        let named = self.resources()?.into_iter().filter(|info| info.name == name);
        self.remove_with_parts("resource", name, named.map(|info| info.content))
    }

    pub fn open_list(&self, info: &ResourceInfo) -> Result<WordList> {
        let list = self.part(&info.content).and_then(|bytes| FORMAT.decode(&bytes));
        list.with_context(|| {
            format!("cannot open {}; adding its file again will mend it", info.name)
        })
    }
}
