//! A whole workspace as one zip file, and back.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use foldhash::HashSet;
use serde::Serialize;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::Workspace;
use crate::base::display::{counted, some_of};
use crate::base::progress::Progress;
use crate::base::storage::{self, Format};
use crate::base::unpacking;

const FORMAT: Format = Format { kind: "backup", version: 1 };
const MANIFEST: &str = "misread-backup.json";
/// Zip's checksums leave out the names, so a damaged one would lose its file unnoticed.
const CONTENTS: &str = "misread-contents.json";
/// A record comes before the parts that it names, and so never names one that is missed.
const FOLDERS: [&str; 10] = [
    "datasets",
    "removed",
    "models",
    "resources",
    "embeddings",
    "slices",
    "assignments",
    "guidelines",
    "annotators",
    "parts",
];
const FILES: [&str; 2] = ["behaviour.toml", "guidelines.md"];

#[derive(Default, Serialize)]
pub struct Restored {
    pub files: usize,
    /// Events that a journal here lacked.
    pub merged_events: usize,
    /// What the workspace already had in another form, and keeps.
    pub kept: Vec<String>,
}

impl Restored {
    pub fn summary(&self) -> String {
        let merged = (self.merged_events > 0)
            .then(|| format!(", and merged {}", counted(self.merged_events, "event")));
        let kept = (!self.kept.is_empty())
            .then(|| format!(" Kept the workspace's own {}.", some_of(&self.kept)));
        format!(
            "Restored {}{}.{}",
            counted(self.files, "file"),
            merged.unwrap_or_default(),
            kept.unwrap_or_default()
        )
    }
}

impl Workspace {
    /// Returns how many files it holds. The app may be open meanwhile.
    pub fn back_up(&self, path: &Path, progress: &Progress) -> Result<usize> {
        ensure!(
            !self.datasets()?.is_empty() || self.root.join("journals").exists(),
            "{} has nothing to back up",
            self.root.display()
        );
        self.check_not_a_source(path)?;
        let mut names: Vec<String> = FILES.map(String::from).into();
        for folder in FOLDERS {
            let entries = self.root.join(folder).read_dir().into_iter().flatten();
            for entry in entries {
                let name = entry?.file_name().to_string_lossy().into_owned();
                names.extend((!name.starts_with('.')).then(|| format!("{folder}/{name}")));
            }
        }
        names.retain(|name| self.root.join(name).is_file());
        progress.begin("Backing up", names.len());
        let mut added = Vec::new();
        storage::write_with(path, |output| {
            let mut zip = ZipWriter::new_stream(output);
            let mut put = |name: &str, content: &mut dyn Read| {
                let options =
                    SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
                zip.start_file(name, options.compression_level(Some(1)).large_file(true))?;
                Ok(io::copy(content, &mut zip).map(drop)?)
            };
            put(
                MANIFEST,
                &mut FORMAT
                    .to_json(&serde_json::json!({ "made": jiff::Timestamp::now() }))?
                    .as_bytes(),
            )?;
            let mut add = |name: &str, content: &mut dyn Read| {
                added.push(name.to_owned());
                put(name, content)
            };
            self.journals().each(&mut add)?;
            for name in &names {
                add(
                    name,
                    &mut File::open(self.root.join(name))
                        .with_context(|| format!("cannot read {name}"))?,
                )?;
                progress.advance(1)?;
            }
            put(CONTENTS, &mut &serde_json::to_vec(&added)?[..])?;
            Ok(zip.finish().map(drop)?)
        })?;
        Ok(added.len())
    }

    /// Adds what the workspace lacks, and replaces nothing but damaged parts. A bad backup changes nothing.
    pub fn restore(&self, path: &Path, progress: &Progress) -> Result<Restored> {
        progress.begin("Restoring", 1);
        storage::make_folder(&self.root)?;
        let staging = tempfile::tempdir_in(&self.root)?;
        let names = unpack(path, staging.path())
            .with_context(|| format!("{} is not a whole misread backup", path.display()))?;
        let (mut restored, mut journals) = (Restored::default(), Vec::<PathBuf>::new());
        for name in names.iter().rev() {
            let (staged, target) = (staging.path().join(name), self.root.join(name));
            let is_same = || fs::read(&target).ok() == fs::read(&staged).ok();
            if !target.exists() || name.starts_with("parts") && !is_same() {
                storage::copy(&staged, &target)?;
                restored.files += 1;
            } else if name.starts_with("journals") {
                journals.extend(crate::annotation::is_journal(&staged).then_some(staged));
            } else if !is_same() {
                restored.kept.push(name.display().to_string());
            }
        }
        restored.merged_events =
            self.journals().merge(&journals)?.iter().map(|merged| merged.new).sum();
        Ok(restored)
    }
}

fn unpack(path: &Path, folder: &Path) -> Result<Vec<PathBuf>> {
    let mut manifest = Vec::new();
    unpacking::open_zip(path)?.by_name(MANIFEST)?.take(1 << 12).read_to_end(&mut manifest)?;
    FORMAT.parse_json::<serde::de::IgnoredAny>(&manifest)?;
    let is_ours = |name: &Path| {
        FOLDERS
            .iter()
            .chain(&FILES)
            .chain(&["journals", CONTENTS])
            .any(|known| name.starts_with(known))
    };
    let mut names = unpacking::unzip(path, Some(folder), is_ours)?;
    if let Some(place) = names.iter().position(|name| name == CONTENTS) {
        let listed = storage::read(&folder.join(names.remove(place)))?;
        let found: HashSet<&PathBuf> = names.iter().collect();
        for name in serde_json::from_slice::<Vec<PathBuf>>(&listed)? {
            ensure!(found.contains(&name), "it lacks {}", name.display());
        }
    }
    Ok(names)
}
