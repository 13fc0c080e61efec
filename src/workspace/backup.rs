//! A whole workspace as one zip file, and back.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use foldhash::HashSet;
use serde::Serialize;
use serde_json::Value;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::Workspace;
use crate::annotation::ALIASES;
use crate::base::display::{counted, some_of};
use crate::base::io::decompression;
use crate::base::io::storage::{self, Format};
use crate::base::progress::Progress;

const FORMAT: Format = Format { kind: "backup", version: 2 };
const MANIFEST: &str = "misread-backup.json";
/// Zip's checksums leave out the names, so a damaged one would lose its file unnoticed.
const CONTENTS: &str = "misread-contents.json";
/// A record comes before the parts that it names, and so never names one that is missed.
const FOLDERS: [&str; 11] = [
    "datasets",
    "removed",
    "models",
    "resources",
    "embeddings",
    "slices",
    "assignments",
    "guidelines",
    "annotators",
    ALIASES,
    "parts",
];
const FILES: [&str; 2] = ["behaviour.toml", "guidelines.md"];

/// A backup that has been written.
pub struct BackedUp {
    pub files: usize,
    /// The workspace's files that were left out because they are damaged.
    pub damaged: Vec<String>,
}

impl BackedUp {
    /// Fails if the backup at `path` is not of the whole workspace.
    pub fn check(&self, path: &Path) -> Result<()> {
        ensure!(
            self.damaged.is_empty(),
            "{} has every annotation, but lacks {} that the workspace has only in a damaged form: {}. \
             Restore an earlier backup, or import or train again, to mend that",
            path.display(),
            counted(self.damaged.len(), "file"),
            some_of(&self.damaged)
        );
        Ok(())
    }
}

/// Whether one of a workspace's files is as it was written, so far as can be told. `name` is its path
/// within the workspace.
fn is_whole(name: &Path, file: &Path) -> bool {
    if name.starts_with("parts") {
        return storage::file_hash(file).is_ok_and(|hash| name.ends_with(hash));
    }
    let Ok(bytes) = fs::read(file) else { return false };
    match name.extension().is_some_and(|extension| extension == "json") {
        true => serde_json::from_slice::<Value>(&bytes).is_ok_and(|json| json["format"].is_u64()),
        false => !bytes.contains(&0),
    }
}

/// What restoring a backup has done.
#[derive(Default, Serialize)]
pub struct Restored {
    pub files: usize,
    /// Events that a journal here lacked.
    pub merged_events: usize,
    /// What the workspace already had in another form, and keeps.
    pub kept: Vec<String>,
    /// The backup's files that were left out because they were damaged when it was made.
    pub damaged: Vec<String>,
}

impl Restored {
    pub fn summary(&self) -> String {
        let merged = (self.merged_events > 0)
            .then(|| format!(", and merged {}", counted(self.merged_events, "event")));
        let kept = (!self.kept.is_empty())
            .then(|| format!(" Kept the workspace's own {}.", some_of(&self.kept)));
        let damaged = (!self.damaged.is_empty()).then(|| {
            format!(" Left out {}, which the backup has damaged.", some_of(&self.damaged))
        });
        format!(
            "Restored {}{}.{}{}",
            counted(self.files, "file"),
            merged.unwrap_or_default(),
            kept.unwrap_or_default(),
            damaged.unwrap_or_default()
        )
    }
}

impl Workspace {
    /// Damaged files are left out, and then no earlier backup is replaced. The app may be open meanwhile.
    pub fn back_up(&self, path: &Path, progress: &Progress) -> Result<BackedUp> {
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
        progress.begin("Backing up", 2 * names.len());
        self.location().repair_journals(true, progress)?;
        let mut damaged = Vec::new();
        for name in std::mem::take(&mut names) {
            let is_whole = is_whole(Path::new(&name), &self.root.join(&name));
            if is_whole { &mut names } else { &mut damaged }.push(name);
            progress.advance(1)?;
        }
        ensure!(
            damaged.is_empty() || !path.is_file(),
            "{} is kept as it is, since the workspace has damaged files ({}); restore it to mend them, or back up under another name",
            path.display(),
            some_of(&damaged)
        );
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
        Ok(BackedUp { files: added.len(), damaged })
    }

    /// Adds what the workspace lacks, and replaces nothing but damaged files. A bad backup changes nothing.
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
            if name.starts_with("journals") && target.exists() {
                journals.push(staged);
            } else if !name.starts_with("journals") && !is_whole(name, &staged) {
                restored.damaged.push(name.display().to_string());
            } else if !is_whole(name, &target) {
                storage::copy(&staged, &target)?;
                restored.files += 1;
            } else if !name.starts_with("parts") && !is_same() {
                restored.kept.push(name.display().to_string());
            }
        }
        restored.merged_events = self.journals().merge_journals(&journals)?;
        self.upgrade()?;
        self.place_annotations()?;
        Ok(restored)
    }
}

fn unpack(path: &Path, folder: &Path) -> Result<Vec<PathBuf>> {
    let mut manifest = Vec::new();
    decompression::open_zip(path)?.by_name(MANIFEST)?.take(1 << 12).read_to_end(&mut manifest)?;
    FORMAT.parse_json::<serde::de::IgnoredAny>(&manifest)?;
    let is_ours = |name: &Path| {
        FOLDERS
            .iter()
            .chain(&FILES)
            .chain(&["journals", CONTENTS])
            .any(|known| name.starts_with(known))
    };
    let mut names = decompression::unzip(path, Some(folder), is_ours)?;
    if let Some(place) = names.iter().position(|name| name == CONTENTS) {
        let listed = storage::read(&folder.join(names.remove(place)))?;
        let found: HashSet<&PathBuf> = names.iter().collect();
        for name in serde_json::from_slice::<Vec<PathBuf>>(&listed)? {
            ensure!(found.contains(&name), "it lacks {}", name.display());
        }
    }
    Ok(names)
}
