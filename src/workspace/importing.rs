//! Reads users' files into datasets. If any file is bad, nothing changes.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde::Serialize;

use super::datasets::{decode, encode};
use super::gathering::{Scratch, gather};
use super::revision::DatasetDiff;
use super::{DatasetInfo, Workspace, free_name};
use crate::base::io::storage::{self, content_hash};
use crate::base::progress::Progress;
use crate::corpus::{Dataset, DatasetBuilder, LabelSet, Notes, ReadOptions, Role, Source, Texts};

#[derive(Clone, Default)]
pub struct ImportOptions {
    /// One dataset of this name for all the files.
    pub name: Option<String>,
    pub role: Option<Role>,
    pub labels: Option<LabelSet>,
    /// Whether the files are a newer copy of the dataset that has their name.
    pub update: bool,
    /// The tweets, where the files have only ids and labels.
    pub texts: Option<PathBuf>,
    pub reading: ReadOptions,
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
    pub read_as: &'static str,
    /// Rows left out because their text is `Not Available`.
    pub unavailable: usize,
    #[serde(flatten)]
    pub notes: Notes,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<DatasetDiff>,
    #[serde(skip)]
    encoded: Vec<u8>,
    /// The files to keep a copy of, each with its hash.
    #[serde(skip)]
    copies: Vec<(PathBuf, String)>,
}

impl Imported {
    pub(super) fn unchanged(info: DatasetInfo) -> Self {
        let (notes, encoded, copies) = Default::default();
        Self {
            info,
            status: ImportStatus::Unchanged,
            read_as: "",
            unavailable: 0,
            notes,
            revision: None,
            encoded,
            copies,
        }
    }

    pub(super) fn of(name: String, role: Role, data: &Dataset) -> Result<Self> {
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
    pub(super) fn derived(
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
    pub fn sentences(&self) -> Vec<String> {
        let revision = self.revision.iter().flat_map(DatasetDiff::sentences);
        self.notes.sentences(self.info.sources.len() > 1).into_iter().chain(revision).collect()
    }
}

/// How a dataset remembers a file, so that the same file is known by any path to it.
pub(super) fn source_name(path: &Path) -> String {
    let inside_zip = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    let whole = path.canonicalize().ok().or_else(inside_zip).filter(|_| path != Path::new("-"));
    whole.unwrap_or(path.into()).display().to_string()
}

impl Workspace {
    pub fn import(
        &self,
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
        let (mut known, mut imports) = (self.datasets()?, Vec::new());
        for group in sources.chunks(if options.name.is_some() { sources.len() } else { 1 }) {
            let mut import = self.read_group(group, options, &known, progress)?;
            self.record_path("datasets", &import.info.name)?;
            settle(&mut import, &known, options)?;
            let earlier = known.iter().rfind(|info| info.name == import.info.name);
            import.info.question = match earlier {
                Some(earlier) => earlier.own_question().into(),
                None => self.new_question(&import.info, &known)?,
            };
            let changed = earlier.filter(|info| info.content != import.info.content);
            if let Some(old) = changed.and_then(|info| self.open_dataset(info.clone()).ok()) {
                let mut new = decode(&import.encoded)?;
                self.attach_question(&mut new, &import.info)?;
                let ledger = self.ledger()?;
                if options.reading.label.is_some() && !options.update {
                    self.check_same_question(&old, group, &ledger)?;
                }
                import.revision = Some(DatasetDiff::between(&old.data, &new, &ledger)?);
            }
            known.push(import.info.clone());
            imports.push(import);
        }
        self.store_datasets(&imports)?;
        if imports.iter().any(|import| import.status != ImportStatus::Unchanged) {
            self.place_annotations()?;
        }
        // Opening what was stored can then use the same memory.
        Ok(imports.into_iter().map(|import| Imported { encoded: Vec::new(), ..import }).collect())
    }

    pub(super) fn store_datasets(&self, imports: &[Imported]) -> Result<()> {
        if imports.is_empty() {
            return Ok(());
        }
        let _lock = self.lock_names()?;
        // The large writes, which are the ones that may fail, all come before any dataset appears.
        for import in imports {
            let keep = |(file, hash): &(PathBuf, String)| {
                let kept = self.part_path(hash);
                if storage::file_hash(&kept).is_ok_and(|own| own == *hash) {
                    Ok(())
                } else {
                    storage::copy(file, &kept)
                }
            };
            let (rows, copies) = rayon::join(
                || self.put_part(&import.info.content, &import.encoded),
                || import.copies.iter().try_for_each(keep),
            );
            rows.and(copies)?;
        }
        imports.iter().try_for_each(|import| self.put_dataset(&import.info))
    }

    fn read_group(
        &self,
        group: &[Source],
        options: &ImportOptions,
        known: &[DatasetInfo],
        progress: &Progress,
    ) -> Result<Imported> {
        let names: Vec<String> =
            group.iter().map(|source| source_name(source.identity())).collect();
        let name = options.name.clone().unwrap_or_else(|| group[0].dataset_name());
        // A file that is opened again keeps the name, the role, the labels and the columns that it was given.
        let is_earlier = |info: &&DatasetInfo| {
            options.update && info.name == name
                || info.sources == names
                    && names != ["-"]
                    && (options.name.is_none() || info.name == name)
        };
        let earlier = known.iter().find(is_earlier);
        let role =
            options.role.or(earlier.map(|info| info.role)).map_or_else(|| role_of(group), Ok)?;
        let is_relabelled = options.labels.is_some()
            || !options.reading.codes.is_empty()
            || options.reading.label.is_some();
        let labels =
            options.labels.as_ref().or(earlier.filter(|_| !is_relabelled).map(|info| &info.labels));
        let mut group = group.to_vec();
        for (source, original) in
            group.iter_mut().zip(earlier.iter().flat_map(|info| self.originals(info)))
        {
            let codes = if is_relabelled { Vec::new() } else { original.options.codes };
            source.options = source.options.or(&ReadOptions { codes, ..original.options });
            source.texts = source.texts.take().or(original.texts.filter(|texts| !texts.is_by_line));
        }
        let sizes = group.iter().flat_map(|source| source.file.metadata());
        let mut rows = DatasetBuilder::for_bytes(sizes.map(|file| file.len()).sum());
        for source in &group {
            rows.read(source.open()?, progress)?;
        }
        let mut data = rows.finish(labels)?;
        // Annotations, assignments and predictions hang on the keys that the tweets had before.
        let set_aside = || self.removed_datasets().ok()?.into_iter().find(|info| info.name == name);
        if let Some(Ok(old)) =
            earlier.cloned().or_else(set_aside).map(|info| self.open_dataset(info))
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
        Ok(Imported {
            read_as: rows.kind,
            unavailable: rows.unavailable,
            notes: rows.notes,
            ..import
        })
    }

    /// The files that a dataset was read from: the kept copies, or else the files themselves.
    pub(super) fn originals(&self, info: &DatasetInfo) -> Vec<Source> {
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
}

fn role_of(group: &[Source]) -> Result<Role> {
    let roles: Vec<Role> = group
        .iter()
        .map(|source| Role::of(&std::path::absolute(&source.path).unwrap_or_default()))
        .collect();
    match () {
        _ if roles.iter().all(|role| *role == roles[0]) => Ok(roles[0]),
        _ if !roles.contains(&Role::Test) => Ok(Role::Train),
        _ => bail!(
            "some of these files are test sets and some are not; import them apart, or choose one --role"
        ),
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
        bail!(
            "the dataset '{}' came from other files; choose another --name, or add --update if these are a newer copy",
            info.name
        );
    } else {
        info.name = free_name(&info.name, |name| named(name).is_some());
    }
    Ok(())
}
