//! The one door to a folder of datasets, models, predictions and annotations, and the jobs that
//! join them. `docs/formats.md` describes the folder.

mod adding;
mod annotating;
mod annotator;
pub mod answers;
mod assignments;
mod backup;
mod blind;
mod bookmark;
mod datasets;
mod demo;
mod embeddings;
mod eval;
mod evaluation;
mod exchange;
mod export;
mod fetching;
mod findings;
mod fixing;
mod folder;
mod gathering;
mod guidelines;
mod importing;
mod incremental;
mod indexing;
mod inspected_cnn;
mod managing;
mod models;
mod nearest;
mod opinions;
mod packages;
mod placing;
mod pretrained;
mod questions;
mod renaming;
mod reproduction;
mod resolved_resources;
mod resources;
mod review;
mod revision;
mod saving;
mod selection;
mod setup;
mod splitting;
mod stream;
mod teaching;
mod training;
mod training_split;
mod upgrade;
mod what_if;
mod why;
mod words;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, ensure};

pub use adding::Added;
pub use annotating::FLAGGED;
pub use assignments::{AssignRequest, Assignment, Share};
pub use blind::{BlindWork, Exposure};
pub use bookmark::{Bookmark, ReviewMark};
pub use datasets::{DatasetInfo, OpenDataset};
pub use demo::DEMO_TEST;
pub use embeddings::EmbeddingInfo;
pub use eval::EvalContext;
pub use exchange::{Merge, SendOptions};
pub use export::{Export, ExportFormat, LabelProbabilities};
pub use fetching::{FetchOptions, PUBLIC_DATA, PublicData};
pub use findings::ReportFormat;
pub use fixing::{CorrectionRequest, StandingFix, find_words};
pub use folder::{free_name, free_path};
pub use importing::{ImportOptions, ImportStatus, Imported};
pub use indexing::causes_of;
pub use inspected_cnn::{InspectedCnn, InspectedSentence, WordMap};
pub use models::{NamedModel, is_model_file};
pub use nearest::{Near, TrainingSets};
pub use pretrained::is_pretrained;
pub use questions::Unplaced;
pub use reproduction::Run;
pub use resolved_resources::MissingResource;
pub use resources::{AddedResources, ResourceInfo};
pub use review::{Queue, Ranking};
pub use revision::OtherQuestion;
pub use selection::Selection;
pub use setup::TrainRequest;
pub use splitting::parse_shares;
pub use stream::in_batches;
pub use training::Trained;
pub use training_split::Tally;
pub use what_if::{named_overrides, switches};
pub use why::{Part, Why};
pub use words::{Headword, Meaning, Neighbourhood, SenseEntry, senses_in_context};

use crate::annotation::{Aliases, Location, User};

const FOLDER: &str = ".misread";

/// A folder of datasets, models and annotations, as one annotator has it open.
#[derive(Clone, Debug)]
pub struct Workspace {
    root: PathBuf,
    user: User,
    name_source: annotator::NameSource,
    /// What an upgrade found, where the folder could not be written to.
    unsaved_aliases: Arc<Aliases>,
    /// What the user should hear of, and whether they have.
    notices: Arc<Mutex<BTreeMap<String, bool>>>,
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

    fn location(&self) -> Location {
        let unsaved = Aliases::clone(&self.unsaved_aliases);
        Location { root: self.root.clone(), user: self.user.clone(), unsaved }
    }

    fn aliases(&self) -> Result<Aliases> {
        self.location().aliases()
    }

    fn notify(&self, notice: String) {
        self.notices.lock().unwrap_or_else(PoisonError::into_inner).entry(notice).or_default();
    }

    /// What has been noticed along the way, such as a damaged record. Each is returned once.
    pub fn take_notices(&self) -> Vec<String> {
        let mut fresh = Vec::new();
        for (notice, is_told) in &mut *self.notices.lock().unwrap_or_else(PoisonError::into_inner) {
            if !std::mem::replace(is_told, true) {
                fresh.push(notice.clone());
            }
        }
        fresh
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
