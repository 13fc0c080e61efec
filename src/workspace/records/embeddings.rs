//! Listing and opening the embeddings that have been learned.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::display::counted;
use crate::base::io::storage::Format;
use crate::embedding::{Embeddings, Method};
use crate::workspace::Workspace;

pub const FORMAT: Format = Format { kind: "embeddings", version: 1 };

/// The record of a set of embeddings that was learned here.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EmbeddingInfo {
    pub name: String,
    pub method: Method,
    pub vectors: usize,
    pub dimensions: usize,
    pub tweets: usize,
    pub learned_from: Vec<String>,
    /// A hash of all that they depend on.
    pub key: String,
    pub content: String,
    pub created: jiff::Timestamp,
}

impl EmbeddingInfo {
    pub fn summary(&self) -> String {
        let (vectors, tweets) = (counted(self.vectors, "vector"), counted(self.tweets, "tweet"));
        format!("{}: {vectors} of {} from {tweets}", self.method, self.dimensions)
    }
}

impl Workspace {
    /// Oldest first.
    pub fn embeddings(&self) -> Result<Vec<EmbeddingInfo>> {
        let mut all: Vec<EmbeddingInfo> = self.records("embeddings", &FORMAT)?;
        all.sort_by_key(|info| info.created);
        Ok(all)
    }

    /// The newest embeddings of each method.
    pub fn newest_embeddings(&self) -> Result<Vec<(Method, Embeddings)>> {
        let all = self.embeddings()?;
        let newest = Method::ALL
            .into_iter()
            .filter_map(|method| all.iter().rfind(|info| info.method == method));
        newest.map(|info| Ok((info.method, self.open_embeddings(info)?))).collect()
    }

    pub fn open_embeddings(&self, info: &EmbeddingInfo) -> Result<Embeddings> {
        FORMAT.decode(&self.part(&info.content)?)
    }
}
