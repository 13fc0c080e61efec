//! What the user has said that a model's labels count as on a dataset.

use std::path::PathBuf;

use anyhow::Result;

use crate::analysis::LabelMap;
use crate::base::io::storage::{self, Format};
use crate::corpus::LabelSet;
use crate::workspace::Workspace;

const LABEL_MAP: Format = Format { kind: "label map", version: 1 };

impl Workspace {
    /// How a model's labels count on a dataset: as themselves, or as the user has said.
    pub fn label_map(&self, model: &LabelSet, dataset: &LabelSet) -> Option<LabelMap> {
        let kept = || LABEL_MAP.decode(&storage::read(&self.map_path(model, dataset)).ok()?).ok();
        LabelMap::between(model, dataset).or_else(kept)
    }

    pub fn keep_label_map(
        &self,
        model: &LabelSet,
        dataset: &LabelSet,
        map: &LabelMap,
    ) -> Result<()> {
        storage::write(&self.map_path(model, dataset), &LABEL_MAP.encode(map)?)
    }

    fn map_path(&self, model: &LabelSet, dataset: &LabelSet) -> PathBuf {
        self.cache_path("map", &format!("{model}\n{dataset}"))
    }
}
