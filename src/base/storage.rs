//! Versioned, checksummed encodings, and files that are written whole or not at all.

use std::fs::{self, File};
use std::io::{BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_128};

use super::platform::{share_with_group, sync_folder};

/// One kind of stored thing, at the version that this build writes.
pub struct Format {
    pub kind: &'static str,
    pub version: u32,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    value: T,
}

impl Format {
    /// A line `misread KIND VERSION`, the value in postcard, then the value's checksum.
    pub fn encode<T: Serialize>(&self, value: &T) -> Result<Vec<u8>> {
        let mut bytes = self.header().into_bytes();
        let start = bytes.len();
        let size = postcard::serialize_with_flavor(value, postcard::ser_flavors::Size::default())?;
        bytes.reserve_exact(size + size_of::<u64>());
        postcard::to_io(value, &mut bytes)?;
        bytes.extend(xxh3_64(&bytes[start..]).to_le_bytes());
        Ok(bytes)
    }

    pub fn decode<'a, T: Deserialize<'a>>(&self, bytes: &'a [u8]) -> Result<T> {
        let kind = self.kind;
        let rest = bytes
            .strip_prefix(self.magic().as_bytes())
            .with_context(|| format!("this is not a misread {kind} file"))?;
        let damaged = || format!("this {kind} file is damaged or cut short; get a fresh copy");
        let line_end = rest.iter().position(|&byte| byte == b'\n');
        let (version, rest) = rest.split_at(line_end.with_context(damaged)?);
        self.accept(String::from_utf8_lossy(version).parse().with_context(damaged)?)?;
        let (body, checksum) = rest[1..].split_last_chunk().with_context(damaged)?;
        ensure!(xxh3_64(body) == u64::from_le_bytes(*checksum), damaged());
        postcard::from_bytes(body).with_context(damaged)
    }

    /// Writes what [`Self::encode`] gives, without holding it all.
    pub fn save<T: Serialize>(&self, path: &Path, value: &T) -> Result<()> {
        write_with(path, |file| {
            file.write_all(self.header().as_bytes())?;
            let body = BufWriter::with_capacity(1 << 16, Summed(&mut *file, Xxh3::new()));
            let body =
                postcard::to_io(value, body)?.into_inner().map_err(|error| error.into_error())?;
            let checksum = body.1.digest().to_le_bytes();
            Ok(file.write_all(&checksum)?)
        })
    }

    /// Reads a file of this very version, without holding both its bytes and its value.
    pub fn load<T: DeserializeOwned>(&self, path: &Path) -> Result<T> {
        let (mut file, header) = (File::open(path)?, self.header());
        let (mut start, mut checksum) = (vec![0; header.len()], [0; 8]);
        let length = file.metadata()?.len().saturating_sub((start.len() + checksum.len()) as u64);
        file.read_exact(&mut start)?;
        ensure!(start == header.as_bytes(), "this is no {} of this version", self.kind);
        let mut body = Summed((&file).take(length), Xxh3::new());
        // Only as much of this is ever touched as the longest string needs.
        let mut room = vec![0; length as usize];
        let (value, _) =
            postcard::from_io((BufReader::with_capacity(1 << 16, &mut body), &mut room))?;
        let sum = body.1.digest();
        file.read_exact(&mut checksum)?;
        ensure!(sum == u64::from_le_bytes(checksum), "this {} is damaged", self.kind);
        Ok(value)
    }

    /// How a file of this very version begins.
    pub fn header(&self) -> String {
        format!("{}{}\n", self.magic(), self.version)
    }

    /// How every file of this kind begins.
    pub fn magic(&self) -> String {
        format!("misread {} ", self.kind)
    }

    /// The value's fields as a JSON object, beside a `format` field.
    pub fn to_json<T: Serialize>(&self, value: &T) -> Result<String> {
        let format = self.version;
        Ok(serde_json::to_string(&Versioned { format, value })?)
    }

    pub fn parse_json<T: DeserializeOwned>(&self, json: &[u8]) -> Result<T> {
        let damaged = || format!("this {} record is damaged", self.kind);
        let head: Versioned<()> = serde_json::from_slice(json).with_context(damaged)?;
        self.accept(head.format)?;
        serde_json::from_slice(json).with_context(damaged)
    }

    /// Any earlier version passes too. Where its layout differs, the caller tells them by header.
    pub fn accept(&self, version: u32) -> Result<()> {
        if !(1..=self.version).contains(&version) {
            bail!(
                "this {} is in format {version}, and this misread reads format {}; upgrade misread",
                self.kind,
                self.version
            );
        }
        Ok(())
    }
}

/// A stream, and the checksum of what has passed through it.
struct Summed<S>(S, Xxh3);

impl<R: Read> Read for Summed<R> {
    fn read(&mut self, bytes: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(bytes).inspect(|&count| self.1.update(&bytes[..count]))
    }
}

impl<W: Write> Write for Summed<W> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.write(bytes).inspect(|&count| self.1.update(&bytes[..count]))
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.0.flush()
    }
}

/// The name under which content is stored and shared.
pub fn content_hash(bytes: &[u8]) -> String {
    format!("{:032x}", xxh3_128(bytes))
}

pub fn file_hash(path: &Path) -> Result<String> {
    let (file, mut hash) =
        (File::open(path).with_context(|| format!("cannot read {}", path.display()))?, Xxh3::new());
    std::io::copy(&mut BufReader::with_capacity(1 << 17, file), &mut hash)?;
    Ok(format!("{:032x}", hash.digest128()))
}

pub fn copy(from: &Path, to: &Path) -> Result<()> {
    write_with(to, |output| Ok(std::io::copy(&mut File::open(from)?, output).map(drop)?))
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
    let file =
        File::options().append(true).create(true).open(path).or_else(|_| File::open(path))?;
    share_with_group(&file, folder);
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOTE: Format = Format { kind: "note", version: 1 };

    #[test]
    fn any_cut_or_flipped_byte_is_refused() {
        let bytes = NOTE.encode(&"some words").unwrap();
        assert_eq!(NOTE.decode::<&str>(&bytes).unwrap(), "some words");
        for at in 0..bytes.len() {
            assert!(NOTE.decode::<&str>(&bytes[..at]).is_err());
            let mut flipped = bytes.clone();
            flipped[at] ^= 1;
            assert!(NOTE.decode::<&str>(&flipped).is_err());
        }
    }

    #[test]
    fn a_streamed_file_has_the_same_bytes_and_the_same_care() {
        let folder = tempfile::tempdir().unwrap();
        let (path, words) =
            (folder.path().join("note"), vec!["some".to_owned(), "words".repeat(3)]);
        NOTE.save(&path, &words).unwrap();
        let bytes = read(&path).unwrap();
        assert_eq!(bytes, NOTE.encode(&words).unwrap());
        assert_eq!(NOTE.load::<Vec<String>>(&path).unwrap(), words);
        for at in 0..bytes.len() {
            let mut flipped = bytes.clone();
            flipped[at] ^= 1;
            for damaged in [&flipped, &bytes[..at]] {
                fs::write(&path, damaged).unwrap();
                assert!(NOTE.load::<Vec<String>>(&path).is_err());
            }
        }
    }

    #[test]
    fn a_newer_format_asks_for_an_upgrade() {
        let bytes = Format { version: 2, ..NOTE }.encode(&1).unwrap();
        let error = NOTE.decode::<i32>(&bytes).unwrap_err();
        assert!(error.to_string().contains("upgrade misread"));
    }

    #[test]
    fn a_failed_write_leaves_the_old_file_and_no_litter() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("kept");
        write(&path, b"old").unwrap();
        let failed = write_with(&path, |file| {
            file.write_all(b"half")?;
            bail!("disk full")
        });
        assert!(failed.is_err());
        assert_eq!(read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
