//! An append-only JSON Lines file of events. Once `append` returns, they survive a power cut.

use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use memchr::memmem::Finder;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::event::Event;
use crate::base::io::storage;

const BLOCK: u64 = 4 << 20;

/// Every journal in a workspace, each named by its folder and its file.
pub fn list(journals: &Path) -> Result<Vec<(String, PathBuf)>> {
    let mut all = Vec::new();
    for (folder, path) in storage::list(journals, "")?.into_iter().filter(|entry| entry.1.is_dir())
    {
        let files = storage::list(&path, "jsonl")?.into_iter();
        all.extend(files.map(|(file, path)| (format!("{folder}/{file}"), path)));
    }
    Ok(all)
}

/// A file's size and time. While they stay the same, it need not be opened.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub length: u64,
    /// In nanoseconds since 1970.
    modified: u128,
}

impl Stamp {
    pub fn of(path: &Path) -> io::Result<Self> {
        path.metadata().map(Self::from)
    }
}

impl From<Metadata> for Stamp {
    fn from(file: Metadata) -> Self {
        let age =
            file.modified().ok().and_then(|at| at.duration_since(SystemTime::UNIX_EPOCH).ok());
        Self { length: file.len(), modified: age.unwrap_or_default().as_nanos() }
    }
}

/// A journal that nobody else can add to while this is held.
pub struct Writer {
    file: File,
    length: u64,
}

impl Writer {
    pub fn lock(path: &Path) -> Result<Self> {
        let folder = path.parent().context("a journal needs a folder")?;
        storage::make_folder(folder)?;
        let mut file =
            File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        file.lock()?;
        let length = file.seek(SeekFrom::End(0))?;
        if length == 0 {
            crate::base::platform::share_with_group(&file, folder);
            let holders = folder.ancestors().take(3).filter(|folder| folder.is_dir());
            holders.into_iter().try_for_each(crate::base::platform::sync_folder)?;
        }
        Ok(Self { file, length })
    }

    pub fn reader(&self) -> Result<Reader> {
        Ok(Reader { file: self.file.try_clone()?, stamp: self.file.metadata()?.into() })
    }

    pub fn append(&mut self, lines: &str) -> Result<()> {
        // A crash may have torn the last line, and these must not become part of it.
        let last = self.reader()?.bytes(self.length.saturating_sub(1)..self.length)?;
        let start = if last.is_empty() || last == b"\n" { "" } else { "\n" };
        let all = [start, lines].concat();
        let written = self.file.write_all(all.as_bytes()).and_then(|()| self.file.sync_data());
        if written.is_err() {
            // The edit is reported as refused, so it must not turn up later.
            self.file.set_len(self.length)?;
        }
        written?;
        self.length += all.len() as u64;
        Ok(())
    }
}

/// A journal that nobody can add to while this is held. On Windows, reading it would fail if they could.
pub struct Reader {
    file: File,
    pub stamp: Stamp,
}

/// How a pass over a journal ended.
pub struct Pass {
    /// How far it read, which is short of a last line that may yet be completed.
    pub end: u64,
    /// Whether it met a line that is no event.
    pub is_damaged: bool,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || -> io::Result<Self> {
            let file = File::open(path)?;
            file.lock_shared()?;
            Ok(Self { stamp: file.metadata()?.into(), file })
        };
        open().with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn part(&self, range: Range<u64>) -> io::Result<impl Read> {
        (&self.file).seek(SeekFrom::Start(range.start))?;
        Ok((&self.file).take(range.end.saturating_sub(range.start)))
    }

    fn bytes(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.part(range)?.read_to_end(&mut bytes).map(|_| bytes)
    }

    /// Tells whether what came before `offset` is still what was read.
    pub fn seal(&self, offset: u64) -> Result<u64> {
        Ok(xxh3_64(&self.bytes(offset.saturating_sub(512)..offset)?))
    }

    /// Visits each event from byte `offset` on, or only those whose line has the `needle`.
    pub fn read(
        &self,
        mut offset: u64,
        needle: Option<&str>,
        mut visit: impl FnMut(Event) -> Result<()> + Send,
    ) -> Result<Pass> {
        let mut input = BufReader::new(self.part(offset..self.stamp.length)?);
        let mut is_damaged = false;
        let (finder, mut block, mut parsed) = (needle.map(Finder::new), Vec::new(), Vec::new());
        loop {
            block.clear();
            input.by_ref().take(BLOCK).read_to_end(&mut block)?;
            input.read_until(b'\n', &mut block)?;
            let whole = memchr::memrchr(b'\n', &block).map_or(0, |end| end + 1);
            if !matches!(Event::from_line(&block[whole..]), Ok(Some(_))) {
                is_damaged |= whole < block.len();
                block.truncate(whole);
            }
            offset += block.len() as u64;
            let lines = lines_of(&block, finder.as_ref());
            let parse = || lines.par_iter().with_min_len(256).map(|line| Event::from_line(line));
            let mut visit_all = || parsed.drain(..).flatten().try_for_each(&mut visit);
            let (visited, next): (_, Result<Vec<_>>) = match lines.len() > 256 {
                true => rayon::join(visit_all, || parse().collect()),
                // An edit must not wait behind training for a turn in the thread pool.
                false => (visit_all(), lines.iter().map(|line| Event::from_line(line)).collect()),
            };
            parsed = visited.and(next)?;
            is_damaged |= parsed.iter().any(Option::is_none);
            if block.is_empty() {
                return Ok(Pass { end: offset, is_damaged });
            }
        }
    }

    /// Visits each event from the last to the first, until `visit` has an answer.
    pub fn read_back<T>(
        &self,
        mut visit: impl FnMut(Event) -> ControlFlow<T>,
    ) -> Result<Option<T>> {
        let (mut end, mut size) = (self.stamp.length, 1 << 13);
        while end > 0 {
            let start = end.saturating_sub(size);
            let block = self.bytes(start..end)?;
            let cut = memchr::memchr(b'\n', &block).unwrap_or(block.len());
            let cut = if start == 0 { 0 } else { cut };
            for line in block[cut..].rsplit(|&byte| byte == b'\n') {
                if let Some(ControlFlow::Break(answer)) = Event::from_line(line)?.map(&mut visit) {
                    return Ok(Some(answer));
                }
            }
            (end, size) = (start + cut as u64, 2 * size);
        }
        Ok(None)
    }
}

/// Zeros end a line too, so that damage which takes a line's ending costs no more than it must.
fn lines_of<'b>(block: &'b [u8], needle: Option<&Finder>) -> Vec<&'b [u8]> {
    let (mut lines, mut rest) = (Vec::new(), block);
    while let Some(at) = needle.map_or((!rest.is_empty()).then_some(0), |needle| needle.find(rest))
    {
        let start = memchr::memrchr2(b'\n', 0, &rest[..at]).map_or(0, |end| end + 1);
        let end = memchr::memchr2(b'\n', 0, &rest[at..]).map_or(rest.len(), |end| at + end);
        lines.push(&rest[start..end]);
        let zeros = rest[end..].iter().take_while(|&&byte| byte == 0).count();
        rest = rest.get(end + zeros.max(1)..).unwrap_or_default();
    }
    lines
}
