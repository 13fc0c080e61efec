//! The one door to a folder of datasets, models, predictions and annotations, and the jobs that
//! join them. `docs/formats.md` describes the folder.

mod annotating;
mod answers;
mod assignments;
mod backup;
mod curriculum;
mod datasets;
mod demo;
mod embeddings;
mod evaluation;
mod exchange;
mod export;
mod fetching;
mod filling;
mod findings;
mod fixing;
mod importing;
mod indexing;
mod managing;
mod models;
mod pretrained;
mod reproduction;
mod resources;
mod review;
mod revision;
mod saving;
mod specimen;
mod stream;
mod study;
mod subject;
mod supplies;
mod teaching;
mod training;
mod what_if;
mod why;
mod words;

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use annotating::FLAGGED;
pub use answers::{AddedAnswers, AnswerOptions, Mismatch};
pub use assignments::{AssignRequest, Assignment, free_path};
pub use curriculum::Tally;
pub use datasets::{DatasetInfo, OpenDataset};
pub use demo::DEMO_TEST;
pub use embeddings::EmbeddingInfo;
pub use export::{Export, ExportFormat, LabelProbabilities};
pub use fetching::{FetchOptions, PUBLIC_DATA, PublicData};
pub use findings::ReportFormat;
pub use fixing::{Wish, find_words};
pub use importing::{ImportOptions, ImportStatus, Imported};
pub use indexing::causes_of;
pub use managing::parse_shares;
pub use models::{NamedModel, is_model_file};
pub use pretrained::is_pretrained;
pub use reproduction::Run;
pub use resources::{AddedResources, ResourceInfo};
pub use review::{Queue, Ranking};
pub use specimen::{Dissection, Specimen, WordMap};
pub use stream::in_batches;
pub use study::Study;
pub use subject::Subject;
pub use supplies::Shortfall;
pub use training::{TrainRequest, Trained};
pub use what_if::{named_overrides, switches};
pub use why::{Near, Part, TrainingSets, Why};
pub use words::{Headword, Meaning, Neighbourhood, SenseEntry, senses_in_context};

use crate::annotation::{Merged, is_journal};
use crate::base::progress::Progress;
use crate::base::storage::{self, Format, content_hash};

const FOLDER: &str = ".misread";

#[derive(Clone, Debug)]
pub struct Workspace {
    root: PathBuf,
    annotator: String,
}

#[derive(Default)]
pub struct Added {
    pub imports: Vec<Imported>,
    pub model: Option<String>,
    pub merged: Vec<Merged>,
    /// Whose work package was among the files.
    pub annotator: Option<String>,
}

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
    /// The workspace in `root`. Nothing is made there until something is stored.
    pub fn at(root: PathBuf, annotator: Option<&str>) -> Result<Self> {
        ensure!(!root.is_file(), "{} is a file, and a workspace is a folder", root.display());
        let annotator = match annotator {
            Some(name) => name.trim().to_owned(),
            None => std::fs::read_to_string(assignments::annotator_path(&root))
                .or_else(|_| whoami::username())
                .context("cannot tell who you are; pass --annotator NAME")?,
        };
        ensure!(!annotator.is_empty(), "--annotator needs a name");
        Ok(Self { root, annotator })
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

    /// Adds whatever a user points at: files or folders of tweets, models, work packages and journals.
    pub fn add(
        &self,
        paths: &[PathBuf],
        options: &ImportOptions,
        progress: &Progress,
    ) -> Result<Added> {
        let mut tweets = paths.to_vec();
        let [folders, models, packages, journals] = [
            crate::model::pretrained::is_folder,
            is_model_file,
            assignments::is_work_package,
            is_journal,
        ]
        .map(|is_kind| tweets.extract_if(.., |path| is_kind(path)).collect::<Vec<PathBuf>>());
        let mut added =
            Added { imports: self.import(&tweets, options, progress)?, ..Added::default() };
        for folder in folders {
            added.model =
                Some(self.add_pretrained(&folder.to_string_lossy(), None, &[], progress)?.0);
        }
        for path in models {
            added.model = Some(self.add_model(&path, None)?);
        }
        for path in packages {
            let (import, annotator) = self.open_package(&path)?;
            added.imports.push(import);
            added.annotator = Some(annotator);
        }
        if !journals.is_empty() {
            added.merged = self.merge(&journals)?.0;
        }
        Ok(added)
    }

    pub fn bookmark(&self) -> Bookmark {
        let bytes =
            storage::read(&self.cache_path("bookmark", &self.annotator)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn keep_bookmark(&self, bookmark: &Bookmark) -> Result<()> {
        storage::write(
            &self.cache_path("bookmark", &self.annotator),
            &serde_json::to_vec(bookmark)?,
        )
    }

    /// Where to keep something that can be worked out again from `key`.
    fn cache_path(&self, kind: &str, key: &str) -> PathBuf {
        self.root.join("cache").join(format!("{}.{kind}", content_hash(key.as_bytes())))
    }

    /// What was worked out for `key` before, or else what is worked out now.
    fn kept<T: Serialize + DeserializeOwned>(
        &self,
        format: &Format,
        key: &str,
        work_out: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let path = self.cache_path(format.kind, &format!("{} {key}", format.version));
        format.load(&path).or_else(|_| {
            let fresh = work_out()?;
            // A workspace that cannot be written to can still be read.
            format.save(&path, &fresh).ok();
            Ok(fresh)
        })
    }

    /// Stores content under its hash, once however many datasets or models share it.
    fn put_part(&self, hash: &str, bytes: &[u8]) -> Result<()> {
        match self.part(hash) {
            Ok(_) => Ok(()),
            Err(_) => storage::write(&self.part_path(hash), bytes),
        }
    }

    /// No record, wherever it came from, can name a part outside the folder.
    fn part_path(&self, hash: &str) -> PathBuf {
        self.root.join("parts").join(hash.replace(|c: char| !c.is_ascii_hexdigit(), "_"))
    }

    fn part(&self, hash: &str) -> Result<Vec<u8>> {
        let path = self.part_path(hash);
        let bytes = storage::read(&path)?;
        ensure!(content_hash(&bytes) == hash, "{} is damaged", path.display());
        Ok(bytes)
    }

    fn put_record<T: Serialize>(
        &self,
        folder: &str,
        name: &str,
        format: &Format,
        record: &T,
    ) -> Result<()> {
        storage::write(&self.record_path(folder, name)?, format.to_json(record)?.as_bytes())
    }

    /// `kind` names both the command and, in the plural, the folder.
    fn remove_record(&self, kind: &str, name: &str) -> Result<()> {
        let path = self.record_path(&format!("{kind}s"), name)?;
        ensure!(path.exists(), "there is no {kind} '{name}'; `misread {kind} list` names them");
        std::fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))
    }

    /// Every record in a folder, in order of name.
    fn records<T: DeserializeOwned>(&self, folder: &str, format: &Format) -> Result<Vec<T>> {
        let read = |(_, path): (String, PathBuf)| {
            format.parse_json(&storage::read(&path)?).with_context(|| path.display().to_string())
        };
        storage::list(&self.root.join(folder), "json")?.into_iter().map(read).collect()
    }

    /// While this is held, no other process takes a name or removes a part.
    fn lock_names(&self) -> Result<File> {
        let lock = storage::lock_file(&self.root.join("names.lock"))
            .with_context(|| format!("cannot write in {}", self.root.display()))?;
        lock.lock()?;
        Ok(lock)
    }

    /// Where the record of something with a name goes. No name leads out of the workspace.
    fn record_path(&self, folder: &str, name: &str) -> Result<PathBuf> {
        ensure!(
            name.len() <= 200
                && name.starts_with(char::is_alphanumeric)
                && name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c)),
            "'{name}' cannot be a name; start with a letter or digit, and use only those and . _ -"
        );
        Ok(self.root.join(folder).join(format!("{name}.json")))
    }
}

/// `stem`, or the first of `stem-2`, `stem-3`… that is not taken.
pub fn free_name(stem: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut names = std::iter::once(stem.to_owned()).chain((2u32..).map(|n| format!("{stem}-{n}")));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}
