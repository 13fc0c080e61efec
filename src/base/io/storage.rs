//! Files and folders that are written whole or not at all.

use std::fs::{self, File};
use std::io::{BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

pub use super::format::Format;
use crate::base::platform::{share_with_group, sync_folder};

/// The name under which content is stored and shared.
pub fn content_hash(bytes: &[u8]) -> String {
    format!("{:032x}", xxh3_128(bytes))
}

/// `io::copy` moves as much at a time as its reader's buffer holds.
fn open_wide(path: &Path) -> Result<BufReader<File>> {
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(BufReader::with_capacity(1 << 18, file))
}

pub fn file_hash(path: &Path) -> Result<String> {
    let mut hash = Xxh3::new();
    std::io::copy(&mut open_wide(path)?, &mut hash)?;
    Ok(format!("{:032x}", hash.digest128()))
}

pub fn copy(from: &Path, to: &Path) -> Result<()> {
    write_with(to, |output| Ok(std::io::copy(&mut open_wide(from)?, output).map(drop)?))
}

/// Makes a folder of these files, whole or not at all. There must be none yet, or an empty one.
pub fn write_folder<'f>(
    path: &Path,
    files: impl Iterator<Item = (&'f str, &'f [u8])>,
) -> Result<()> {
    let is_free =
        !path.exists() || path.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    ensure!(is_free, "{} is in the way; name a new or an empty folder", path.display());
    let attempt = || -> Result<()> {
        let path = std::path::absolute(path)?;
        let parent = path.parent().context("it needs a folder to be in")?;
        make_folder(parent)?;
        let scratch = tempfile::tempdir_in(parent)?;
        let draft = scratch.path().join("draft");
        for (name, bytes) in files {
            write(&draft.join(name), bytes)?;
        }
        fs::remove_dir(&path).ok();
        fs::rename(draft, &path)?;
        sync_folder(parent)
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// The stem and path of each entry of `folder` that has this extension, in order.
/// A missing folder is an empty one.
pub fn list(folder: &Path, extension: &str) -> Result<Vec<(String, PathBuf)>> {
    let mut found = Vec::new();
    if folder.exists() {
        for entry in
            folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))?
        {
            let path = entry?.path();
            let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            if path.extension().unwrap_or_default() == extension && !stem.starts_with('.') {
                found.push((stem, path));
            }
        }
    }
    found.sort();
    Ok(found)
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |file| Ok(file.write_all(bytes)?))
}

/// Replaces `path` with what `fill` writes, once all of it is on disk. A file keeps its permissions
/// and any link to it. A pipe or a device is written to, and never replaced.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let attempt = || -> Result<()> {
        let old = fs::metadata(path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            let mut writer = BufWriter::new(File::options().write(true).open(path)?);
            fill(&mut writer)?;
            return Ok(writer.flush()?);
        }
        let path = &if old.is_some() { fs::canonicalize(path)? } else { path.into() };
        let folder = match path.parent() {
            Some(parent) if parent != Path::new("") => parent,
            _ => Path::new("."),
        };
        make_folder(folder)?;
        // `make_in` keeps the user's usual permissions, which a shared workspace needs.
        let draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
        share_with_group(draft.as_file(), folder);
        if let Some(old) = old {
            // Some drives have no permissions to set.
            draft.as_file().set_permissions(old.permissions()).ok();
        }
        let mut writer = BufWriter::new(draft.as_file());
        fill(&mut writer)?;
        writer.into_inner().map_err(|e| e.into_error())?.sync_all()?;
        draft.persist(path).map_err(|e| e.error)?;
        sync_folder(folder)
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// Makes a folder, and any above it that are missing.
pub fn make_folder(folder: &Path) -> Result<()> {
    let parent = folder.parent().filter(|parent| *parent != Path::new(""));
    if !folder.is_dir() {
        parent.map(make_folder).transpose()?;
        fs::create_dir_all(folder)?;
        if let Some((made, parent)) = File::open(folder).ok().zip(parent) {
            share_with_group(&made, parent);
        }
    }
    Ok(())
}

/// An empty file to take a lock on, made if it is missing.
pub fn lock_file(path: &Path) -> Result<File> {
    let folder = path.parent().context("a lock needs a folder")?;
    make_folder(folder)?;
    // Windows cannot lock a file that is open only for appending.
    let opened = File::options().read(true).write(true).create(true).truncate(false).open(path);
    let file = opened.or_else(|_| File::open(path))?;
    share_with_group(&file, folder);
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_no_litter() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("kept");
        write(&path, b"old").unwrap();
        let failed = write_with(&path, |file| {
            file.write_all(b"half")?;
            anyhow::bail!("disk full")
        });
        assert!(failed.is_err());
        assert_eq!(read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
