//! Where each annotator left off in the app.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::analysis::queues::Queue;
use crate::base::io::storage;
use crate::workspace::Workspace;

/// What an annotator last had open in the app.
#[derive(Default, Serialize, Deserialize)]
pub struct Bookmark {
    pub dataset: Option<String>,
    pub model: Option<String>,
    pub theme: Option<String>,
    pub review: Option<ReviewMark>,
}

/// Where reviewing stopped.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ReviewMark {
    pub queue: Queue,
    pub query: String,
    pub is_blind: bool,
    /// So many labels bring a retraining.
    pub retrains_every: Option<usize>,
    /// Whether the app was left on the Review screen.
    pub is_open: bool,
}

impl Workspace {
    pub fn bookmark(&self) -> Bookmark {
        let bytes =
            storage::read(&self.cache_path("bookmark", self.annotator())).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn keep_bookmark(&self, bookmark: &Bookmark) -> Result<()> {
        storage::write(
            &self.cache_path("bookmark", self.annotator()),
            &serde_json::to_vec(bookmark)?,
        )
    }
}
