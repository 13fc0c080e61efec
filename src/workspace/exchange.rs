//! Sends annotations to a colleague, and takes in theirs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{Workspace, free_path};
use crate::annotation::{Merged, is_journal};
use crate::base::storage;

impl Workspace {
    /// Writes this annotator's events, or everyone's. Returns the file, and how many there are.
    pub fn send(&self, path: Option<PathBuf>, is_everyone: bool) -> Result<(PathBuf, usize)> {
        let name = if is_everyone { "team" } else { &self.annotator };
        let path =
            path.unwrap_or_else(|| free_path(Path::new(""), &format!("{name}-journal"), "jsonl"));
        self.check_not_a_source(&path)?;
        let mut events = 0;
        storage::write_with(&path, |output| {
            events = self.journals().export((!is_everyone).then_some(name), output)?;
            ensure!(events > 0, "{name} has made no annotation here; say whose with --annotator");
            Ok(())
        })?;
        Ok((path, events))
    }

    /// Takes in journals, folders of them and other workspaces. Warns of damaged lines, and of events
    /// for datasets that are not here.
    pub fn merge(&self, paths: &[PathBuf]) -> Result<(Vec<Merged>, Vec<String>)> {
        let mut files = Vec::new();
        for path in paths {
            let found = if path.is_dir() { journals_under(path)? } else { vec![path.clone()] };
            ensure!(!found.is_empty(), "{} holds no journal", path.display());
            files.extend(found);
        }
        let (merged, known) = (self.journals().merge(&files)?, self.datasets()?);
        let named: BTreeSet<&String> = merged.iter().flat_map(|merged| &merged.datasets).collect();
        let strays = named.into_iter().filter(|name| known.iter().all(|info| info.name != **name)).map(|name| {
            format!("Some were made in '{name}', which is not here; they count wherever the same tweets are.")
        });
        let strays = merged.iter().filter_map(Merged::warning).chain(strays).collect();
        Ok((merged, strays))
    }
}

fn journals_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let inner =
        [folder.join(super::FOLDER).join("journals"), folder.join("journals"), folder.into()];
    let folder = inner.iter().find(|inner| inner.is_dir()).map_or(folder, PathBuf::as_path);
    let folders =
        storage::list(folder, "")?.into_iter().map(|(_, path)| path).filter(|path| path.is_dir());
    let files = folders
        .chain([folder.into()])
        .map(|folder| storage::list(&folder, "jsonl"))
        .collect::<Result<Vec<_>>>()?;
    Ok(files.into_iter().flatten().map(|(_, path)| path).filter(|path| is_journal(path)).collect())
}
