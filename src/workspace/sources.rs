//! The user's own files that datasets came from, which nothing may overwrite.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::folder::RECORDS;
use super::{DatasetInfo, Workspace};
use crate::corpus::{ReadOptions, Source};
use crate::error::{Problem, Remedy};

/// How a dataset remembers a file, so that the same file is known by any path to it.
pub fn source_name(path: &Path) -> String {
    let inside_zip = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    let whole = path.canonicalize().ok().or_else(inside_zip).filter(|_| path != Path::new("-"));
    whole.unwrap_or(path.into()).display().to_string()
}

impl Workspace {
    /// The files that a dataset was read from: the kept copies, or else the files themselves.
    pub fn originals(&self, info: &DatasetInfo) -> Vec<Source> {
        let options = ReadOptions { codes: info.codes.clone(), ..ReadOptions::default() };
        let own = info
            .sources
            .iter()
            .filter(|_| info.originals.is_empty())
            .flat_map(|path| Source::new(Path::new(path), options.clone()));
        let kept = |mut source: Source| {
            for file in [&mut source.file]
                .into_iter()
                .chain(source.texts.as_mut().map(|texts| &mut texts.file))
            {
                *file = self.part_path(&file.to_string_lossy());
            }
            source
        };
        info.originals.iter().cloned().map(kept).chain(own).collect()
    }

    /// Fails if writing to `path` would destroy a file that was imported, or a part of the workspace.
    pub fn check_not_a_source(&self, path: &Path) -> Result<()> {
        let target = source_name(path);
        let is_inside = |root: PathBuf| {
            RECORDS
                .iter()
                .chain(&[
                    "journals",
                    "parts",
                    "assignments",
                    "annotators",
                    crate::annotation::ALIASES,
                ])
                .any(|folder| Path::new(&target).starts_with(root.join(folder)))
        };
        ensure!(
            !self.root.canonicalize().is_ok_and(is_inside),
            "{} is part of the workspace; write to another file",
            path.display()
        );
        let files = |info: super::DatasetInfo| {
            let paths = info.originals.into_iter().flat_map(|source| {
                [source.path].into_iter().chain(source.texts.map(|texts| texts.path))
            });
            (
                info.name,
                paths
                    .map(|path| path.display().to_string())
                    .chain(info.sources)
                    .collect::<Vec<String>>(),
            )
        };
        let resources = self.resources()?.into_iter().map(|info| (info.name, vec![info.source]));
        for (name, sources) in
            self.datasets()?.into_iter().chain(self.removed_datasets()?).map(files).chain(resources)
        {
            let is_source =
                |source: &String| Path::new(source).starts_with(&target) && path.is_file();
            ensure!(
                !sources.iter().any(is_source),
                Problem::new(
                    format!("{} is the file that {name} came from", path.display()),
                    Remedy::OverwriteSource { dataset: name }
                )
            );
        }
        Ok(())
    }
}
