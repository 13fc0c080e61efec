//! The built-in demo: 600 model-written, model-labelled tweets.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Imported, Workspace, free_name};
use crate::base::progress::Progress;
use crate::corpus::{DatasetBuilder, Reader, Role};

pub const DEMO_TEST: &str = "demo-test";

const SPLITS: [(&str, Role, &[u8]); 2] = [
    (DEMO_TEST, Role::Test, include_bytes!("../../data/demo/demo-test.tsv")),
    ("demo-train", Role::Train, include_bytes!("../../data/demo/demo-train.tsv")),
];

impl Workspace {
    /// Where the demo's edits are kept.
    pub fn demo_root() -> Result<PathBuf> {
        let data = dirs::data_dir()
            .context("you have no data folder; run `misread demo --workspace DIR`")?;
        Ok(data.join("misread").join("demo"))
    }

    pub fn is_demo(&self) -> bool {
        Self::demo_root().is_ok_and(|demo| demo == self.root)
    }

    /// Starts the demo afresh. The old one may hold a user's own files, so it is only moved aside.
    /// Says where to.
    pub fn reset_demo(&self) -> Result<String> {
        ensure!(
            self.is_demo(),
            "only the demo's own folder is ever reset; leave out --workspace, or name a new one"
        );
        let mut news = "The demo is as new.".to_owned();
        if self.root.exists() {
            let aside = self.root.with_file_name(free_name("demo-old", |name| {
                self.root.with_file_name(name).exists()
            }));
            std::fs::rename(&self.root, &aside)
                .context("cannot move the demo aside; close any other misread")?;
            news += &format!(" The old one is in {}", aside.display());
        }
        self.add_demo().map(|()| news)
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
