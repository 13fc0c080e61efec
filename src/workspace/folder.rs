//! How the folder keeps things: records by name, parts by hash, and a cache.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Workspace;
use crate::base::io::storage::{self, Format, content_hash};
use crate::error::{Problem, Remedy};

/// The folders whose records name parts.
pub const RECORDS: [&str; 5] = ["datasets", "removed", "models", "resources", "embeddings"];

impl Workspace {
    /// Where to keep something that can be worked out again from `key`.
    pub fn cache_path(&self, kind: &str, key: &str) -> PathBuf {
        self.root.join("cache").join(format!("{}.{kind}", content_hash(key.as_bytes())))
    }

    /// What was worked out for `key` before, or else what is worked out now.
    pub fn kept<T: Serialize + DeserializeOwned>(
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
    pub fn put_part(&self, hash: &str, bytes: &[u8]) -> Result<()> {
        match self.part(hash) {
            Ok(_) => Ok(()),
            Err(_) => storage::write(&self.part_path(hash), bytes),
        }
    }

    /// No record, wherever it came from, can name a part outside the folder.
    pub fn part_path(&self, hash: &str) -> PathBuf {
        self.root.join("parts").join(hash.replace(|c: char| !c.is_ascii_hexdigit(), "_"))
    }

    pub fn part(&self, hash: &str) -> Result<Vec<u8>> {
        let path = self.part_path(hash);
        let bytes = storage::read(&path)?;
        ensure!(content_hash(&bytes) == hash, "{} is damaged", path.display());
        Ok(bytes)
    }

    pub fn put_record<T: Serialize>(
        &self,
        folder: &str,
        name: &str,
        format: &Format,
        record: &T,
    ) -> Result<()> {
        let path = self.record_path(folder, name)?;
        storage::write(&path, format.to_json(record)?.as_bytes())?;
        // If the record was damaged, it no longer is.
        self.notices().remove(&*path.to_string_lossy());
        Ok(())
    }

    /// `kind` names both the command and, in the plural, the folder.
    pub fn remove_record(&self, kind: &str, name: &str) -> Result<()> {
        let path = self.record_path(&format!("{kind}s"), name)?;
        ensure!(path.exists(), Problem::no_record(kind, name));
        std::fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))
    }

    /// Every record in a folder, in order of name.
    pub fn records<T: DeserializeOwned>(&self, folder: &str, format: &Format) -> Result<Vec<T>> {
        Ok(self.named_records(folder, format)?.into_iter().map(|(_, record)| record).collect())
    }

    /// Each with its file's name. A damaged one is left out and reported, and blocks nothing else.
    pub fn named_records<T: DeserializeOwned>(
        &self,
        folder: &str,
        format: &Format,
    ) -> Result<Vec<(String, T)>> {
        let mut records = Vec::new();
        for (name, path) in storage::list(&self.root.join(folder), "json")? {
            match format.read_record(&path) {
                Ok(Some(record)) => records.push((name, record)),
                Ok(None) => self.notify(&path.to_string_lossy(), format!(
                    "The {} {name} is left out, since {} is damaged. Restore a backup, add it again, or delete that file.",
                    format.kind,
                    path.display()
                ).into()),
                // Another process has just renamed or removed it.
                Err(_) if !path.exists() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(records)
    }

    /// While this is held, no other process takes a name or removes a part.
    pub fn lock_names(&self) -> Result<File> {
        let lock = storage::lock_file(&self.root.join("names.lock"))
            .with_context(|| format!("cannot write in {}", self.root.display()))?;
        lock.lock()?;
        Ok(lock)
    }

    /// Where the record of something with a name goes. No name leads out of the workspace.
    pub fn record_path(&self, folder: &str, name: &str) -> Result<PathBuf> {
        ensure!(
            name.len() <= 200
                && name.starts_with(char::is_alphanumeric)
                && name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c)),
            "'{name}' cannot be a name; start with a letter or digit, and use only those and . _ -"
        );
        Ok(self.root.join(folder).join(format!("{name}.json")))
    }

    /// Where the demo's edits are kept.
    pub fn demo_root() -> Result<PathBuf> {
        let data = dirs::data_dir()
            .with_context(|| Problem::new("you have no data folder", Remedy::MoveDemo))?;
        Ok(data.join("misread").join("demo"))
    }

    pub fn is_demo(&self) -> bool {
        Self::demo_root().is_ok_and(|demo| demo == self.root)
    }
}

pub fn read_record<T: DeserializeOwned>(path: &Path, format: &Format) -> Result<T> {
    format.parse_json(&storage::read(path)?).with_context(|| path.display().to_string())
}

/// `stem`, or the first of `stem-2`, `stem-3`… that is not taken.
pub fn free_name(stem: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut names = std::iter::once(stem.to_owned()).chain((2u32..).map(|n| format!("{stem}-{n}")));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

/// A file in `folder` that is named after something, and does not yet exist.
pub fn free_path(folder: &Path, name: &str, extension: &str) -> PathBuf {
    let stem: String = name
        .chars()
        .take(60)
        .map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' })
        .collect();
    let path = |stem: &str| folder.join(format!("{stem}.{extension}"));
    path(&free_name(&stem, |stem| path(stem).exists()))
}
