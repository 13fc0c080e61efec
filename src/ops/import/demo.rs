//! The built-in demo: 600 model-written, model-labelled tweets.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Imported, store_datasets};
use crate::base::progress::Progress;
use crate::corpus::{DatasetBuilder, Reader, Role};
use crate::error::{Problem, Remedy};
use crate::workspace::{Workspace, free_name};

pub const DEMO_TEST: &str = "demo-test";

const SPLITS: [(&str, Role, &[u8]); 2] = [
    (DEMO_TEST, Role::Test, include_bytes!("../../../data/demo/demo-test.tsv")),
    ("demo-train", Role::Train, include_bytes!("../../../data/demo/demo-train.tsv")),
];

/// Starts the demo afresh. The old one may hold a user's own files, so it is only moved aside.
/// Says where to.
pub fn reset_demo(workspace: &Workspace) -> Result<String> {
    ensure!(
        workspace.is_demo(),
        Problem::new("only the demo's own folder is ever reset", Remedy::MoveDemo)
    );
    let mut news = "The demo is as new.".to_owned();
    if workspace.root().exists() {
        let aside = workspace.root().with_file_name(free_name("demo-old", |name| {
            workspace.root().with_file_name(name).exists()
        }));
        std::fs::rename(workspace.root(), &aside)
            .context("cannot move the demo aside; close any other misread")?;
        news += &format!(" The old one is in {}", aside.display());
    }
    add_demo(workspace).map(|()| news)
}

/// Adds whichever of the demo's datasets are missing.
pub fn add_demo(workspace: &Workspace) -> Result<()> {
    let known = workspace.datasets()?;
    let mut imports = Vec::new();
    for (name, role, rows) in SPLITS {
        if known.iter().all(|info| info.name != name) {
            let mut builder = DatasetBuilder::default();
            builder.read(Reader::new(Path::new(name), Box::new(rows))?, &Progress::default())?;
            imports.push(Imported::of(name.into(), role, &builder.finish(None)?)?);
        }
    }
    store_datasets(workspace, &imports)
}
