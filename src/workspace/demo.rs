//! The built-in demo: 600 model-written, model-labelled tweets.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Imported, Workspace};
use crate::base::progress::Progress;
use crate::corpus::{DatasetBuilder, Reader, Role};

const SPLITS: [(&str, Role, &[u8]); 2] = [
    ("demo-test", Role::Test, include_bytes!("../../data/demo/demo-test.tsv")),
    ("demo-train", Role::Train, include_bytes!("../../data/demo/demo-train.tsv")),
];

impl Workspace {
    /// Where the demo's edits are kept.
    pub fn demo_root() -> Result<PathBuf> {
        let data = dirs::data_dir()
            .context("you have no data folder; run `misread demo --workspace DIR`")?;
        Ok(data.join("misread").join("demo"))
    }

    /// Adds whichever of the demo's datasets are missing.
    pub fn add_demo(&self) -> Result<()> {
        let known = self.datasets()?;
        let mut imports = Vec::new();
        for (name, role, rows) in SPLITS {
            if known.iter().all(|info| info.name != name) {
                let mut builder = DatasetBuilder::default();
                builder
                    .read(Reader::new(Path::new(name), Box::new(rows))?, &Progress::default())?;
                imports.push(Imported::of(name.into(), role, &builder.finish(None)?)?);
            }
        }
        self.store_datasets(&imports)
    }
}
