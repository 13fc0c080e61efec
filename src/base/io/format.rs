//! Versioned, checksummed encodings of whatever is stored.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::storage::write_with;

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

    /// A JSON record from a file, or `None` if it is damaged. One of a later version is an error.
    pub fn read_record<T: DeserializeOwned>(&self, path: &Path) -> Result<Option<T>> {
        let json = super::storage::read(path)?;
        self.check_version(&json).with_context(|| path.display().to_string())?;
        Ok(self.parse_json(&json).ok())
    }

    /// Fails only on JSON that says that it is of a later version.
    pub fn check_version(&self, json: &[u8]) -> Result<()> {
        match serde_json::from_slice::<Versioned<()>>(json) {
            Ok(head) if head.format > self.version => self.accept(head.format),
            _ => Ok(()),
        }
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

#[cfg(test)]
mod tests {
    use std::fs;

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
        let bytes = fs::read(&path).unwrap();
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
}
