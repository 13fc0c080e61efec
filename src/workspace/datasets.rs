//! Importing, listing and opening datasets.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

use super::revision::Revision;
use super::{NamedModel, Workspace, free_name};
use crate::annotation::Ledger;
use crate::base::display::grouped;
use crate::base::progress::Progress;
use crate::base::storage::{Format, content_hash};
use crate::corpus::{Dataset, DatasetBuilder, LabelSet, Role, Source, data_files, dataset_name};

const FORMAT: Format = Format { kind: "dataset", version: 1 };
/// Rows that have other columns are followed by them.
const WITH_COLUMNS: Format = Format { version: 2, ..FORMAT };

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DatasetInfo {
    pub name: String,
    pub role: Role,
    pub rows: usize,
    pub labels: LabelSet,
    /// The rows with each imported label.
    pub label_counts: Vec<usize>,
    pub sources: Vec<String>,
    /// What its file wrote for each label, where that is not its name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub codes: Vec<(String, String)>,
    /// The hash of the part that holds the rows.
    pub content: String,
}

pub struct OpenDataset {
    pub info: DatasetInfo,
    pub data: Dataset,
    /// Whether the rows with some labels have been left out, to suit a model that lacks them.
    pub is_narrowed: bool,
    /// How many rows have been left out because a file of predictions lacks them.
    pub unanswered: usize,
}

impl OpenDataset {
    pub fn narrowed(&self, labels: &LabelSet) -> Result<Self> {
        let data = self.data.narrowed(labels)?;
        let content = content_hash(format!("{} {labels}", self.info.content).as_bytes());
        let info = DatasetInfo { rows: data.rows().len(), content, ..self.info.clone() };
        Ok(Self { info, is_narrowed: labels.count() < self.data.labels().count(), data, ..*self })
    }

    /// The rows that a file of predictions answers for, if it has some and not all.
    pub fn answered_by(&self, model: &NamedModel) -> Option<Self> {
        let answers = model.model.classifier().answers()?;
        let data = self.data.only(|row| answers.get(self.data.key(row)).is_some());
        let content = content_hash(
            format!("{} {}", self.info.content, model.model.manifest.identity()).as_bytes(),
        );
        let info = DatasetInfo { rows: data.rows().len(), content, ..self.info.clone() };
        let unanswered = self.unanswered + self.info.rows - info.rows;
        (1..self.info.rows).contains(&info.rows).then_some(Self { info, data, unanswered, ..*self })
    }
}

#[derive(Clone, Default)]
pub struct ImportOptions {
    /// One dataset of this name for all the files.
    pub name: Option<String>,
    pub role: Option<Role>,
    pub labels: Option<LabelSet>,
    /// Whether the files are a newer copy of the dataset that has their name.
    pub update: bool,
    pub encoding: Option<&'static Encoding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ImportStatus {
    New,
    Updated,
    Unchanged,
}

impl ImportStatus {
    pub fn note(self) -> &'static str {
        ["", "(updated)", "(already here)"][self as usize]
    }
}

#[derive(Serialize)]
pub struct Imported {
    #[serde(flatten)]
    pub info: DatasetInfo,
    pub status: ImportStatus,
    /// Rows left out because their text is `Not Available`.
    pub unavailable: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<Revision>,
    #[serde(skip)]
    encoded: Vec<u8>,
}

impl Imported {
    pub(super) fn new(
        name: String,
        role: Role,
        sources: Vec<String>,
        rows: DatasetBuilder,
        labels: Option<&LabelSet>,
    ) -> Result<Self> {
        let (unavailable, codes) = (rows.unavailable, rows.codes.clone());
        let mut import = Self::of(name, role, sources, &rows.finish(labels)?)?;
        (import.info.codes, import.unavailable) = (codes, unavailable);
        Ok(import)
    }

    pub(super) fn unchanged(info: DatasetInfo) -> Self {
        Self {
            info,
            status: ImportStatus::Unchanged,
            unavailable: 0,
            revision: None,
            encoded: Vec::new(),
        }
    }

    pub(super) fn of(
        name: String,
        role: Role,
        sources: Vec<String>,
        data: &Dataset,
    ) -> Result<Self> {
        let label_counts = data.labels().tally(data.gold().iter().copied());
        let encoded = if data.columns.is_empty() {
            FORMAT.encode(data)?
        } else {
            WITH_COLUMNS.encode(&(&data, &data.columns))?
        };
        let (rows, labels, content) =
            (data.rows().len(), data.labels().clone(), content_hash(&encoded));
        let info = DatasetInfo {
            name,
            role,
            rows,
            labels,
            label_counts,
            sources,
            codes: Vec::new(),
            content,
        };
        Ok(Self { status: ImportStatus::New, encoded, ..Self::unchanged(info) })
    }
}

/// How a dataset remembers a file, so that the same file is known by any path to it.
pub(super) fn source_name(path: &Path) -> String {
    path.canonicalize().unwrap_or(path.into()).display().to_string()
}

impl DatasetInfo {
    /// `3 negative, 5 positive, 2 unlabelled`.
    pub fn label_summary(&self) -> String {
        let unlabelled = self.rows.saturating_sub(self.label_counts.iter().sum());
        let counts =
            self.label_counts.iter().copied().zip(self.labels.names().iter().map(String::as_str));
        let present = counts.chain([(unlabelled, "unlabelled")]).filter(|(count, _)| *count > 0);
        present
            .map(|(count, name)| format!("{} {name}", grouped(count)))
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn comes_from_file_named(&self, name: &str) -> bool {
        let stems = |source: &String| {
            let path = Path::new(source);
            [path.file_name(), path.file_stem(), path.file_prefix()].contains(&Some(name.as_ref()))
        };
        self.sources.iter().any(stems)
    }
}

impl Workspace {
    /// Imports files and folders. If any file is bad, nothing changes.
    pub fn import(
        &self,
        paths: &[PathBuf],
        options: &ImportOptions,
        progress: &Progress,
    ) -> Result<Vec<Imported>> {
        let files = paths.iter().map(|path| data_files(path)).collect::<Result<Vec<_>>>()?.concat();
        progress.begin("Reading", files.len());
        let mut known = self.datasets()?;
        let mut imports = Vec::new();
        for group in files.chunks(if options.name.is_some() { files.len().max(1) } else { 1 }) {
            let mut import = read_group(group, options, &known, progress)?;
            self.record_path("datasets", &import.info.name)?;
            settle(&mut import, &known, options)?;
            let earlier = known
                .iter()
                .find(|info| info.name == import.info.name && info.content != import.info.content);
            if let Some(old) = earlier.and_then(|info| self.open_dataset(info.clone()).ok()) {
                import.revision =
                    Some(Revision::between(&old.data, &decode(&import.encoded)?, &self.ledger()?));
            }
            known.push(import.info.clone());
            imports.push(import);
        }
        self.store_datasets(&imports)?;
        Ok(imports)
    }

    pub(super) fn store_datasets(&self, imports: &[Imported]) -> Result<()> {
        // The large writes, which are the ones that may fail, all come before any dataset appears.
        for import in imports {
            self.put_part(&import.info.content, &import.encoded)?;
        }
        for import in imports.iter().filter(|import| import.status != ImportStatus::Unchanged) {
            self.put_record("datasets", &import.info.name, &FORMAT, &import.info)?;
        }
        Ok(())
    }

    /// Changes a dataset's label set. No label that a tweet has, or that anyone has given, can go.
    pub fn define_labels(
        &self,
        name: &str,
        labels: LabelSet,
        ledger: &Ledger,
    ) -> Result<DatasetInfo> {
        let OpenDataset { info, data, .. } = self.dataset(name)?;
        let mut given = data.rows().flat_map(|row| ledger.labels_of(&data, row));
        if let Some(lost) =
            given.find(|remark| labels.find(remark.value.unwrap_or_default()).is_none())
        {
            bail!(
                "{} has labelled a tweet {}; keep it among the labels",
                lost.annotator,
                lost.value.unwrap_or_default()
            );
        }
        drop(given);
        let mut import =
            Imported::of(info.name, info.role, info.sources, &data.with_labels(labels)?)?;
        import.info.codes = info.codes;
        self.store_datasets(std::slice::from_ref(&import)).map(|()| import.info)
    }

    /// Test sets first, then development, training and distant ones.
    pub fn datasets(&self) -> Result<Vec<DatasetInfo>> {
        let mut datasets: Vec<DatasetInfo> = self.records("datasets", &FORMAT)?;
        datasets.sort_by_key(|info| info.role);
        Ok(datasets)
    }

    /// Finds a dataset by its name, or else by its file's.
    pub fn dataset_info(&self, name: &str) -> Result<DatasetInfo> {
        let datasets = self.datasets()?;
        ensure!(
            !datasets.is_empty(),
            "{} has no datasets; run `misread import FILE`, or name another workspace with --workspace",
            self.root.display()
        );
        let mut by_file = datasets.iter().filter(|info| info.comes_from_file_named(name));
        let only_by_file = by_file.next().filter(|_| by_file.next().is_none());
        datasets.iter().find(|info| info.name == name).or(only_by_file).cloned().with_context(
            || {
                let names: Vec<&str> = datasets.iter().map(|info| info.name.as_str()).collect();
                format!("there is no dataset '{name}'; the datasets are {}", names.join(", "))
            },
        )
    }

    pub fn dataset(&self, name: &str) -> Result<OpenDataset> {
        self.open_dataset(self.dataset_info(name)?)
    }

    pub(super) fn open_dataset(&self, info: DatasetInfo) -> Result<OpenDataset> {
        let data = self.part(&info.content).and_then(|bytes| decode(&bytes));
        let data = data.with_context(|| {
            format!("cannot open {}; importing its file again will mend it", info.name)
        })?;
        Ok(OpenDataset { info, data, is_narrowed: false, unanswered: 0 })
    }
}

fn decode(bytes: &[u8]) -> Result<Dataset> {
    if bytes.starts_with(FORMAT.header().as_bytes()) {
        return FORMAT.decode(bytes);
    }
    let (mut data, columns): (Dataset, _) = WITH_COLUMNS.decode(bytes)?;
    data.columns = columns;
    Ok(data)
}

fn read_group(
    files: &[PathBuf],
    options: &ImportOptions,
    known: &[DatasetInfo],
    progress: &Progress,
) -> Result<Imported> {
    let mut rows = DatasetBuilder::default();
    for path in files {
        rows.read(Source { path: path.clone(), encoding: options.encoding }.open()?, progress)?;
        progress.advance(1)?;
    }
    let sources: Vec<String> = files.iter().map(|path| source_name(path)).collect();
    // A file that is opened again keeps the name, role and labels that it was given.
    let is_earlier = |info: &&DatasetInfo| {
        let name = options.name.clone().unwrap_or_else(|| dataset_name(&files[0]));
        options.update && info.name == name
            || info.sources == sources
                && sources != ["-"]
                && (options.name.is_none() || info.name == name)
    };
    let earlier = known.iter().find(is_earlier);
    let roles: Vec<Role> =
        files.iter().map(|path| Role::of(&std::path::absolute(path).unwrap_or_default())).collect();
    let role = match options.role.or(earlier.map(|info| info.role)) {
        Some(role) => role,
        None if roles.iter().all(|role| *role == roles[0]) => roles[0],
        None if !roles.contains(&Role::Test) => Role::Train,
        None => bail!(
            "some of these files are test sets and some are not; import them apart, or choose one --role"
        ),
    };
    let name = options.name.clone().or(earlier.map(|info| info.name.clone()));
    let labels = options.labels.as_ref().or(earlier.map(|info| &info.labels));
    Imported::new(name.unwrap_or_else(|| dataset_name(&files[0])), role, sources, rows, labels)
}

/// Decides what an import does to a dataset that already has its name.
fn settle(import: &mut Imported, known: &[DatasetInfo], options: &ImportOptions) -> Result<()> {
    let info = &mut import.info;
    let named =
        |name: &str| known.iter().rfind(|other| other.name.to_lowercase() == name.to_lowercase());
    let Some(earlier) = named(&info.name) else { return Ok(()) };
    if earlier.content == info.content && options.role.is_none_or(|role| role == earlier.role) {
        (*info, import.status) = (earlier.clone(), ImportStatus::Unchanged);
    } else if earlier.content == info.content
        || options.update
        || earlier.sources == info.sources && info.sources != ["-"]
    {
        (info.name, import.status) = (earlier.name.clone(), ImportStatus::Updated);
    } else if options.name.is_some() {
        bail!(
            "the dataset '{}' came from other files; choose another --name, or add --update if these are a newer copy",
            info.name
        );
    } else {
        info.name = free_name(&info.name, |name| named(name).is_some());
    }
    Ok(())
}
