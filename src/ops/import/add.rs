//! Tells what kind of thing each of a user's paths is, and adds it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::pretrained::add_pretrained;
use super::{ImportOptions, Imported, import};
use crate::annotation::is_journal;
use crate::base::progress::Progress;
use crate::model::pretrained;
use crate::ops;
use crate::ops::team::Merge;
use crate::ops::team::packages::is_work_package;
use crate::workspace::{Workspace, is_model_file};

/// What some paths turned out to hold.
#[derive(Default)]
pub struct Added {
    pub imports: Vec<Imported>,
    pub model: Option<String>,
    pub merged: Option<Merge>,
    /// Whose work package was among the files.
    pub package_for: Option<String>,
    /// The workspace under that name, if it was new and so is taken to be theirs.
    pub signed_in: Option<Workspace>,
}

/// Adds whatever a user points at: files or folders of tweets, models, work packages and journals.
pub fn add(
    workspace: &Workspace,
    paths: &[PathBuf],
    options: &ImportOptions,
    progress: &Progress,
) -> Result<Added> {
    let mut tweets = paths.to_vec();
    let is_new = !workspace.is_name_chosen() && workspace.all_datasets()?.is_empty();
    let [folders, models, packages, journals] =
        [pretrained::is_folder, is_model_file, is_work_package, is_journal]
            .map(|is_kind| tweets.extract_if(.., |path| is_kind(path)).collect::<Vec<PathBuf>>());
    let mut added =
        Added { imports: import(workspace, &tweets, options, progress)?, ..Added::default() };
    for folder in folders {
        added.model =
            Some(add_pretrained(workspace, &folder.to_string_lossy(), None, &[], progress)?.0);
    }
    for path in models {
        added.model = Some(workspace.add_model(&path, None)?);
    }
    let mut owners = BTreeSet::new();
    for path in packages {
        let (import, annotator) = ops::team::open_package(workspace, &path)?;
        added.imports.push(import);
        owners.insert(annotator);
    }
    if let Some(owner) = owners.first().filter(|_| is_new && owners.len() == 1) {
        added.signed_in = Some(workspace.signed_in(owner)?);
    }
    added.package_for = owners.take(workspace.annotator()).or(owners.pop_first());
    if !journals.is_empty() {
        added.merged = Some(ops::team::merge(workspace, &journals)?);
    }
    Ok(added)
}
