//! Reads users' files into datasets. If any file is bad, nothing changes.

mod add;
mod demo;
mod diff;
mod fetch;
mod gather;
mod labels;
pub mod predictions;
pub mod pretrained;
mod resources;
mod split;

pub use add::{Added, add};
pub use demo::{DEMO_TEST, add_demo, reset_demo};
pub use diff::check_same_question;
pub use fetch::{FetchOptions, PUBLIC_DATA, PublicData, fetch};
pub use labels::define_labels;
pub use predictions::add_answers;
pub use pretrained::{add_pretrained, is_pretrained};
pub use resources::{AddedResources, add_resources};
pub use split::{parse_shares, split_dataset};

use std::path::PathBuf;

use anyhow::{Result, bail};
use serde::Serialize;

use crate::base::io::storage::{self, content_hash};
use crate::base::progress::Progress;
use crate::corpus::{Dataset, DatasetBuilder, LabelSet, Notes, ReadOptions, Role, Source, Texts};
use crate::error::{Problem, Remedy};
use crate::workspace::records::datasets::{decode, encode};
use crate::workspace::sources::source_name;
use crate::workspace::{DatasetInfo, Workspace, free_name, is_other_topic};
use diff::DatasetDiff;
use gather::{Scratch, gather};

/// What the user has said about the files that they import.
#[derive(Clone, Default)]
pub struct ImportOptions {
    /// One dataset of this name for all the files.
    pub name: Option<String>,
    pub role: Option<Role>,
    pub labels: Option<LabelSet>,
    /// Whether the files are a newer copy of the dataset that has their name.
    pub update: bool,
    /// Whether `labels` and the codes only add to what a newer copy's labels meant before.
    pub keeps_meanings: bool,
    /// The tweets, where the files have only ids and labels.
    pub texts: Option<PathBuf>,
    pub reading: ReadOptions,
}

/// What an import did to the workspace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ImportStatus {
    New,
    Updated,
    Unchanged,
}

impl ImportStatus {
    pub fn note(self) -> &'static str {
        match self {
            Self::New => "",
            Self::Updated => "(updated)",
            Self::Unchanged => "(already here)",
        }
    }
}

/// One dataset that has been read, with all that there is to say about it.
#[derive(Serialize)]
pub struct Imported {
    #[serde(flatten)]
    pub info: DatasetInfo,
    pub status: ImportStatus,
    pub read_as: &'static str,
    /// Rows left out because their text is `Not Available`.
    pub unavailable: usize,
    #[serde(flatten)]
    pub notes: Notes,
    #[serde(rename = "revision", skip_serializing_if = "Option::is_none")]
    pub diff: Option<DatasetDiff>,
    /// What the heading over the labels says that they are about.
    #[serde(skip)]
    topic: Option<String>,
    #[serde(skip)]
    encoded: Vec<u8>,
    /// The files to keep a copy of, each with its hash.
    #[serde(skip)]
    copies: Vec<(PathBuf, String)>,
}

impl Imported {
    pub fn unchanged(info: DatasetInfo) -> Self {
        let (notes, encoded, copies) = Default::default();
        Self {
            info,
            status: ImportStatus::Unchanged,
            read_as: "",
            unavailable: 0,
            notes,
            diff: None,
            topic: None,
            encoded,
            copies,
        }
    }

    pub fn of(name: String, role: Role, data: &Dataset) -> Result<Self> {
        let (encoded, labels) = (encode(data)?, data.labels().clone());
        let (sources, codes, originals) = Default::default();
        let (label_counts, content) =
            (labels.tally(data.gold().iter().copied()), content_hash(&encoded));
        let info = DatasetInfo {
            question: name.clone(),
            unescaped: true,
            name,
            role,
            rows: data.rows().len(),
            labels,
            label_counts,
            sources,
            codes,
            originals,
            content,
        };
        Ok(Self { status: ImportStatus::New, encoded, ..Self::unchanged(info) })
    }

    /// Other rows, or other labels, from the files that `earlier` came from.
    pub fn derived(
        name: String,
        role: Role,
        data: &Dataset,
        earlier: &DatasetInfo,
    ) -> Result<Self> {
        let mut import = Self::of(name, role, data)?;
        let DatasetInfo { sources, codes, originals, .. } = earlier.clone();
        let question = earlier.own_question().into();
        import.info = DatasetInfo { question, sources, codes, originals, ..import.info };
        Ok(import)
    }

    /// All that is worth saying of it, besides its rows and labels.
    pub fn problems(&self) -> Vec<Problem> {
        let changes = self.diff.iter().flat_map(DatasetDiff::sentences).map(Problem::from);
        self.notes.problems(self.info.sources.len() > 1).into_iter().chain(changes).collect()
    }
}

pub fn import(
    workspace: &Workspace,
    paths: &[PathBuf],
    options: &ImportOptions,
    progress: &Progress,
) -> Result<Vec<Imported>> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let mut scratch = Scratch::default();
    let sources = gather(paths, options, &mut scratch)?;
    progress.begin("Reading", sources.len());
    let (mut known, mut imports) = (workspace.datasets()?, Vec::new());
    for group in sources.chunks(if options.name.is_some() { sources.len() } else { 1 }) {
        let mut import = read_group(workspace, group, options, &known, progress)?;
        workspace.record_path("datasets", &import.info.name)?;
        settle(&mut import, &known, options)?;
        let earlier = known.iter().rfind(|info| info.name == import.info.name);
        let topic = import.topic.as_deref();
        import.info.question = match earlier {
            Some(earlier) => earlier.own_question().into(),
            None => workspace.new_question(&import.info, topic, &known)?,
        };
        let changed = earlier.filter(|info| info.content != import.info.content);
        if let Some(old) = changed.and_then(|info| workspace.open_dataset(info.clone()).ok()) {
            let mut new = decode(&import.encoded)?;
            workspace.attach_question(&mut new, &import.info)?;
            let ledger = workspace.ledger()?;
            if options.reading.label.is_some() && !options.update {
                check_same_question(workspace, &old, group, &ledger)?;
                // Nobody has answered the old column, so the dataset is free to ask the new one.
                if is_other_topic(old.info.own_question(), topic) {
                    import.info.question = workspace.new_question(&import.info, topic, &known)?;
                }
            }
            import.diff = Some(DatasetDiff::between(&old.data, &new, &ledger)?);
        }
        known.push(import.info.clone());
        imports.push(import);
    }
    store_datasets(workspace, &imports)?;
    if imports.iter().any(|import| import.status != ImportStatus::Unchanged) {
        let ledger = workspace.place_annotations()?;
        workspace
            .notify_of_unplaced(&ledger, |name| imports.iter().any(|own| own.info.name == name))?;
    }
    // Opening what was stored can then use the same memory.
    Ok(imports.into_iter().map(|import| Imported { encoded: Vec::new(), ..import }).collect())
}

pub fn store_datasets(workspace: &Workspace, imports: &[Imported]) -> Result<()> {
    if imports.is_empty() {
        return Ok(());
    }
    let _lock = workspace.lock_names()?;
    // The large writes, which are the ones that may fail, all come before any dataset appears.
    for import in imports {
        let keep = |(file, hash): &(PathBuf, String)| {
            let kept = workspace.part_path(hash);
            if storage::file_hash(&kept).is_ok_and(|own| own == *hash) {
                Ok(())
            } else {
                storage::copy(file, &kept)
            }
        };
        let (rows, copies) = rayon::join(
            || workspace.put_part(&import.info.content, &import.encoded),
            || import.copies.iter().try_for_each(keep),
        );
        rows.and(copies)?;
    }
    imports.iter().try_for_each(|import| workspace.put_dataset(&import.info))
}

fn read_group(
    workspace: &Workspace,
    group: &[Source],
    options: &ImportOptions,
    known: &[DatasetInfo],
    progress: &Progress,
) -> Result<Imported> {
    let names: Vec<String> = group.iter().map(|source| source_name(source.identity())).collect();
    let name = options.name.clone().unwrap_or_else(|| group[0].dataset_name());
    // A file that is opened again keeps the name, the role, the labels and the columns that it was given.
    let is_earlier = |info: &&DatasetInfo| {
        options.update && info.name == name
            || info.sources == names
                && names != ["-"]
                && (options.name.is_none() || info.name == name)
    };
    let earlier = known.iter().find(is_earlier);
    let role = options.role.or(earlier.map(|info| info.role)).map_or_else(|| role_of(group), Ok)?;
    let has_meanings = options.labels.is_some() || !options.reading.codes.is_empty();
    let is_relabelled = has_meanings && !options.keeps_meanings || options.reading.label.is_some();
    let labels =
        options.labels.as_ref().or(earlier.filter(|_| !is_relabelled).map(|info| &info.labels));
    let mut group = group.to_vec();
    for (source, original) in
        group.iter_mut().zip(earlier.iter().flat_map(|info| workspace.originals(info)))
    {
        let codes = if is_relabelled { Vec::new() } else { original.options.codes };
        source.options = source.options.or(&ReadOptions { codes, ..original.options });
        source.texts = source.texts.take().or(original.texts.filter(|texts| !texts.is_by_line));
    }
    let sizes = group.iter().flat_map(|source| source.file.metadata());
    let mut rows = DatasetBuilder::for_bytes(sizes.map(|file| file.len()).sum());
    let mut topic = None;
    for source in &group {
        let reader = source.open()?;
        topic = topic.or(reader.preview.label_topic());
        rows.read(reader, progress)?;
    }
    let mut data = rows.finish(labels)?;
    // Annotations, assignments and predictions hang on the keys that the tweets had before.
    let set_aside =
        || workspace.removed_datasets().ok()?.into_iter().find(|info| info.name == name);
    if let Some(Ok(old)) =
        earlier.cloned().or_else(set_aside).map(|info| workspace.open_dataset(info))
    {
        data.inherit_keys(&old.data);
    }
    progress.advance(group.len())?;
    let mut import = Imported::of(earlier.map_or(name, |info| info.name.clone()), role, &data)?;
    for mut source in group {
        source.options.codes = rows.codes.clone();
        let texts = source.texts.as_mut().map(|Texts { path, file, .. }| (path, file));
        for (path, file) in [(&mut source.path, &mut source.file)].into_iter().chain(texts) {
            let hash = storage::file_hash(file)?;
            *path = source_name(path).into();
            import.copies.push((std::mem::replace(file, hash.clone().into()), hash));
        }
        import.info.originals.push(source);
    }
    (import.info.sources, import.info.codes) = (names, rows.codes);
    import.topic = topic;
    Ok(Imported { read_as: rows.kind, unavailable: rows.unavailable, notes: rows.notes, ..import })
}

fn role_of(group: &[Source]) -> Result<Role> {
    let roles: Vec<Role> = group
        .iter()
        .map(|source| Role::of(&std::path::absolute(&source.path).unwrap_or_default()))
        .collect();
    match () {
        _ if roles.iter().all(|role| *role == roles[0]) => Ok(roles[0]),
        _ if !roles.contains(&Role::Test) => Ok(Role::Train),
        _ => bail!(Problem::new(
            "some of these files are test sets and some are not",
            Remedy::ChooseRole
        )),
    }
}

/// Decides what an import does to a dataset that already has its name.
fn settle(import: &mut Imported, known: &[DatasetInfo], options: &ImportOptions) -> Result<()> {
    let info = &mut import.info;
    let named =
        |name: &str| known.iter().rfind(|other| other.name.to_lowercase() == name.to_lowercase());
    let Some(earlier) = named(&info.name) else { return Ok(()) };
    let is_same_file = options.update || earlier.sources == info.sources && info.sources != ["-"];
    if earlier.content == info.content && options.role.is_none_or(|role| role == earlier.role) {
        import.status = ImportStatus::Unchanged;
        match is_same_file {
            true => info.name = earlier.name.clone(),
            false => (*info, import.copies) = (earlier.with_question(), Vec::new()),
        }
    } else if earlier.content == info.content || is_same_file {
        (info.name, import.status) = (earlier.name.clone(), ImportStatus::Updated);
    } else if options.name.is_some() {
        let cause = format!("the dataset '{}' came from other files", info.name);
        bail!(Problem::new(cause, Remedy::RenameOrUpdate { dataset: info.name.clone() }));
    } else {
        info.name = free_name(&info.name, |name| named(name).is_some());
    }
    Ok(())
}
