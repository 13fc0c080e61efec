//! The store: a folder of datasets, models and annotations, with its records, parts and backups.
//! `docs/formats.md` describes the folder, and `ops` has what is done with it.

mod annotations;
mod annotator;
mod backup;
mod folder;
mod managing;
mod questions;
pub mod records;
mod renaming;
pub mod sources;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};

pub use folder::{free_name, free_path, read_record};
pub use questions::{Unplaced, foreign_label_note, is_other_topic, labels_without_tweets};
pub use records::assignments::Assignment;
pub use records::bookmark::{Bookmark, ReviewMark};
pub use records::datasets::{DatasetInfo, OpenDataset};
pub use records::embeddings::EmbeddingInfo;
pub use records::models::{NamedModel, is_model_file};
pub use records::resources::ResourceInfo;

use crate::annotation::{Aliases, Location, User};
use crate::error::Problem;

/// The name of a workspace that misread makes by itself.
pub const FOLDER: &str = ".misread";

/// A folder of datasets, models and annotations, as one annotator has it open.
#[derive(Clone, Debug)]
pub struct Workspace {
    root: PathBuf,
    user: User,
    name_source: annotator::NameSource,
    /// What an upgrade found, where the folder could not be written to.
    unsaved_aliases: Arc<Aliases>,
    /// What the user should hear of, by its subject. One that they have heard is `None`.
    notices: Arc<Mutex<BTreeMap<String, Option<Problem>>>>,
}

impl Workspace {
    /// The workspace in `root`. Nothing is made there until something is stored.
    pub fn at(root: PathBuf, annotator: Option<&str>) -> Result<Self> {
        ensure!(!root.is_file(), "{} is a file, and a workspace is a folder", root.display());
        let (user, name_source) = annotator::choose_user(&root, annotator)?;
        let mut workspace = Self {
            root,
            user,
            name_source,
            unsaved_aliases: Arc::default(),
            notices: Arc::default(),
        };
        // A workspace that cannot be written to can still be read.
        workspace.finish_rename().ok();
        workspace.unsaved_aliases = Arc::new(workspace.upgrade()?);
        Ok(workspace)
    }

    pub fn location(&self) -> Location {
        let unsaved = Aliases::clone(&self.unsaved_aliases);
        Location { root: self.root.clone(), user: self.user.clone(), unsaved }
    }

    pub fn aliases(&self) -> Result<Aliases> {
        self.location().aliases()
    }

    fn notices(&self) -> MutexGuard<'_, BTreeMap<String, Option<Problem>>> {
        self.notices.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn notify(&self, subject: &str, notice: Problem) {
        self.notices().entry(subject.into()).or_insert(Some(notice));
    }

    /// What has been noticed along the way, such as a damaged record. Each is returned once.
    pub fn take_notices(&self) -> Vec<Problem> {
        self.notices().values_mut().filter_map(Option::take).collect()
    }

    /// The nearest `.misread` at or above the current folder, or else where a new one would go.
    pub fn nearest_root() -> Result<PathBuf> {
        let here = std::env::current_dir().context("cannot tell the current folder")?;
        let existing =
            here.ancestors().map(|folder| folder.join(FOLDER)).find(|root| root.is_dir());
        Ok(existing.unwrap_or_else(|| here.join(FOLDER)))
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The folder's name, or for a `.misread` that of the folder that it is in.
    pub fn name(&self) -> String {
        let root = std::path::absolute(&self.root).unwrap_or_default();
        let mut names = root.iter().rev().filter(|name| *name != FOLDER);
        names.next().unwrap_or_default().to_string_lossy().into()
    }
}
