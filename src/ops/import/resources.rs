//! Adding, listing and opening lexicons, clusters, lists and vectors.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::Encoding;
use serde::Serialize;

use super::ImportStatus;
use crate::base::display::{counted, grouped};
use crate::base::io::lines;
use crate::base::io::storage::content_hash;
use crate::base::progress::Progress;
use crate::corpus::{dataset_name, is_aside};
use crate::embedding::VectorFile;
use crate::error::Problem;
use crate::lexicon::{ListFile, ResourceKind, read_list};
use crate::text::LanguagePack;
use crate::workspace::records::resources::FORMAT;
use crate::workspace::sources::source_name;
use crate::workspace::{ResourceInfo, Workspace, free_name};

/// A link that leads back up must not lead on for ever.
const DEEPEST_FOLDER: usize = 6;

/// A lexicon, a list or a file of vectors that has been read.
#[derive(Serialize)]
pub struct AddedResource {
    #[serde(flatten)]
    pub info: ResourceInfo,
    pub status: ImportStatus,
    /// What was left out of it, and why.
    pub notes: Vec<String>,
    #[serde(skip)]
    encoded: Option<Vec<u8>>,
}

/// What was added from some files, and why the rest was not.
#[derive(Default)]
pub struct AddedResources {
    pub added: Vec<AddedResource>,
    /// Why each of a folder's other files was passed over.
    pub passed_over: Vec<Problem>,
}

/// Adds files, and all that folders hold. If a file that is named outright is bad, nothing changes.
pub fn add_resources(
    workspace: &Workspace,
    paths: &[PathBuf],
    kind: Option<ResourceKind>,
    encoding: Option<&'static Encoding>,
    progress: &Progress,
) -> Result<AddedResources> {
    let (mut known, mut outcome) = (workspace.resources()?, AddedResources::default());
    for path in paths {
        let before = outcome.added.len();
        for file in files_under(path, DEEPEST_FOLDER)? {
            progress.begin(format!("Reading {}", file.display()), 0);
            match read_resource(&file, kind, encoding, progress) {
                Ok(mut resource) => {
                    settle(&mut resource, &file, path, &known);
                    known.push(resource.info.clone());
                    outcome.added.push(resource);
                }
                Err(error) if file == *path || progress.is_cancelled() => return Err(error),
                Err(error) => outcome.passed_over.push(Problem::of(&error)),
            }
        }
        if outcome.added.len() == before {
            let last = outcome.passed_over.pop();
            let why = last.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
            let cause = format!("{} holds nothing to add{why}", path.display());
            return Err(Problem { cause, remedy: last.and_then(|last| last.remedy) }.into());
        }
    }
    for AddedResource { info, encoded, .. } in &outcome.added {
        encoded.iter().try_for_each(|encoded| workspace.put_part(&info.content, encoded))?;
    }
    for AddedResource { info, .. } in &outcome.added {
        workspace.put_record("resources", &info.name, &FORMAT, info)?;
    }
    Ok(outcome)
}

fn files_under(path: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let entries =
        path.read_dir().with_context(|| format!("cannot read the folder {}", path.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<PathBuf>>>()?;
    paths.retain(|path| !is_aside(path) && (path.is_file() || depth > 0 && path.is_dir()));
    paths.sort();
    Ok(paths
        .iter()
        .map(|path| files_under(path, depth.saturating_sub(1)))
        .collect::<Result<Vec<_>>>()?
        .concat())
}

fn read_resource(
    path: &Path,
    kind: Option<ResourceKind>,
    encoding: Option<&'static Encoding>,
    progress: &Progress,
) -> Result<AddedResource> {
    let may_be_vectors = kind.is_none_or(|kind| kind == ResourceKind::Vectors) && path.is_file();
    let (kind, entries, notes, bytes) = match may_be_vectors
        .then(|| VectorFile::open(path))
        .transpose()?
        .flatten()
    {
        Some(file) => {
            // Reading to the end now shows up a download that was cut short.
            let rows = Cell::new(0);
            let is_sampled = |_: &str, row: usize| {
                rows.set(row + 1);
                row.is_multiple_of(97) && row < 1_000_000
            };
            let sample = file.read(is_sampled, progress)?;
            ensure!(rows.get() > 0, "{} has no vectors in it", path.display());
            (ResourceKind::Vectors, rows.get(), Vec::new(), FORMAT.encode(&(rows.get(), sample))?)
        }
        None if kind == Some(ResourceKind::Vectors) => {
            bail!("{} is not in word2vec's text or binary format, nor in GloVe's", path.display())
        }
        None => {
            let file = read_list(
                path,
                lines::open(path)?,
                encoding,
                kind,
                LanguagePack::built_in().lexicon(),
            )?;
            (file.kind, file.list.count(), notes(&file), FORMAT.encode(&file.list)?)
        }
    };
    let info = ResourceInfo {
        name: dataset_name(path),
        source: source_name(path),
        content: content_hash(&bytes),
        added: jiff::Timestamp::now(),
        kind,
        entries,
    };
    let encoded = (kind != ResourceKind::Vectors).then_some(bytes);
    Ok(AddedResource { info, status: ImportStatus::New, notes, encoded })
}

fn notes(file: &ListFile) -> Vec<String> {
    let heading = format!("took its first {} for a heading", counted(file.heading_lines, "line"));
    let ordinary =
        format!("left out {} that would rewrite an ordinary word", grouped(file.ordinary_words));
    let notes = [(file.heading_lines, heading), (file.ordinary_words, ordinary)].into_iter();
    notes.filter(|(count, _)| *count > 0).map(|(_, note)| note).collect()
}

/// Names a resource. The same file or the same content keeps the name that it has.
fn settle(resource: &mut AddedResource, file: &Path, named: &Path, known: &[ResourceInfo]) {
    let info = &mut resource.info;
    let is_same = |other: &&ResourceInfo| other.content == info.content;
    if let Some(earlier) =
        known.iter().find(|other| other.source == info.source).or(known.iter().find(is_same))
    {
        resource.status =
            if is_same(&earlier) { ImportStatus::Unchanged } else { ImportStatus::Updated };
        info.name = earlier.name.clone();
        return;
    }
    // NRC's lexicons all have the same file names, in folders of their own.
    let folder = file.parent().filter(|&folder| file != named && folder != named).map(dataset_name);
    if let Some(folder) =
        folder.filter(|folder| !info.name.to_lowercase().starts_with(&folder.to_lowercase()))
    {
        info.name = format!("{folder}-{}", info.name).chars().take(48).collect();
    }
    info.name = free_name(&info.name, |name| {
        known.iter().any(|other| other.name.eq_ignore_ascii_case(name))
    });
}
