//! A whole workspace as one zip file, and back.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::Workspace;
use crate::base::display::{counted, some_of};
use crate::base::progress::Progress;
use crate::base::storage::{self, Format};

const FORMAT: Format = Format { kind: "backup", version: 1 };
const MANIFEST: &str = "misread-backup.json";
/// A record comes before the parts that it names, and so never names one that is missed.
const FOLDERS: [&str; 9] = [
    "datasets",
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
/// Nothing in a workspace packs more tightly, so an entry that does is no backup of ours.
const TIGHTEST_PACKING: u64 = 500;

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
        let mut count = 0;
        storage::write_with(path, |output| {
            let mut zip = ZipWriter::new_stream(output);
            let mut add = |name: &str, content: &mut dyn Read| {
                let options =
                    SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
                zip.start_file(name, options.compression_level(Some(1)).large_file(true))?;
                count += 1;
                Ok(io::copy(content, &mut zip).map(drop)?)
            };
            add(
                MANIFEST,
                &mut FORMAT
                    .to_json(&serde_json::json!({ "made": jiff::Timestamp::now() }))?
                    .as_bytes(),
            )?;
            self.journals().each(&mut add)?;
            for name in &names {
                add(
                    name,
                    &mut File::open(self.root.join(name))
                        .with_context(|| format!("cannot read {name}"))?,
                )?;
                progress.advance(1)?;
            }
            Ok(zip.finish().map(drop)?)
        })?;
        Ok(count - 1)
    }

    /// Adds what the workspace lacks, and replaces nothing but damaged parts. A bad backup changes nothing.
    pub fn restore(&self, path: &Path, progress: &Progress) -> Result<Restored> {
        let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
        storage::make_folder(&self.root)?;
        let staging = tempfile::tempdir_in(&self.root)?;
        let names = unpack(file, staging.path(), progress)
            .with_context(|| format!("{} is not a whole misread backup", path.display()))?;
        let (mut restored, mut journals) = (Restored::default(), Vec::<PathBuf>::new());
        for name in names.iter().rev() {
            let (staged, target) = (staging.path().join(name), self.root.join(name));
            let is_same = || fs::read(&target).ok() == fs::read(&staged).ok();
            if !target.exists() || name.starts_with("parts") && !is_same() {
                storage::write_with(&target, |output| {
                    Ok(io::copy(&mut File::open(&staged)?, output).map(drop)?)
                })?;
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

fn unpack(file: File, folder: &Path, progress: &Progress) -> Result<Vec<PathBuf>> {
    let (mut zip, mut manifest) = (ZipArchive::new(BufReader::new(file))?, Vec::new());
    zip.by_name(MANIFEST)?.take(1 << 12).read_to_end(&mut manifest)?;
    FORMAT.parse_json::<serde::de::IgnoredAny>(&manifest)?;
    progress.begin("Restoring", zip.len());
    let mut names = Vec::new();
    for place in 0..zip.len() {
        let entry = zip.by_index(place)?;
        let name = entry.enclosed_name().context("a name in it leads out of the workspace")?;
        let top = name.iter().next().unwrap_or_default();
        if entry.is_file()
            && FOLDERS.iter().chain(&FILES).chain(&["journals"]).any(|known| top == *known)
        {
            let most = (entry.compressed_size() + 1024).saturating_mul(TIGHTEST_PACKING);
            fs::create_dir_all(folder.join(&name).parent().unwrap_or(folder))?;
            let size = io::copy(&mut entry.take(most), &mut File::create(folder.join(&name))?)?;
            ensure!(size < most, "{} unpacks to far more than it should", name.display());
            names.push(name);
        }
        progress.advance(1)?;
    }
    Ok(names)
}
