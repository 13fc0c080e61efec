//! An append-only JSON Lines file of events. Once `append` returns, the event survives a power cut.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde::de::IgnoredAny;

use super::event::{Event, FORMAT};
use crate::base::storage::sync_folder;

pub fn append(path: &Path, event: &Event) -> Result<()> {
    let line = FORMAT.to_json(event)? + "\n";
    let attempt = || -> Result<()> {
        let folder = path.parent().context("a journal needs a folder")?;
        fs::create_dir_all(folder)?;
        let mut file =
            File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        file.lock()?;
        let length = file.seek(SeekFrom::End(0))?;
        if length == 0 {
            folder
                .ancestors()
                .take(3)
                .filter(|folder| folder.is_dir())
                .try_for_each(sync_folder)?;
        }
        // A crash may have torn the last line; this event must not become part of it.
        let line =
            if length == 0 || last_byte(&mut file)? == b'\n' { line } else { format!("\n{line}") };
        let written = file.write_all(line.as_bytes()).and_then(|()| file.sync_data());
        if written.is_err() {
            // The edit is reported as refused, so it must not turn up later.
            file.set_len(length)?;
        }
        Ok(written?)
    };
    attempt().with_context(|| format!("the edit was not saved: cannot write {}", path.display()))
}

fn last_byte(file: &mut File) -> io::Result<u8> {
    let mut byte = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut byte)?;
    Ok(byte[0])
}

/// Calls `visit` with each event after byte `offset` and the offset of its end. Given a `needle`,
/// it reads only the lines that have it.
pub fn read(
    path: &Path,
    mut offset: u64,
    needle: Option<&str>,
    mut visit: impl FnMut(Event, u64) -> Result<()>,
) -> Result<()> {
    let place = || format!("cannot read {}", path.display());
    let mut file = File::open(path).with_context(place)?;
    // Under the lock no append is half done, and what lies before the end never changes again.
    file.lock_shared().with_context(place)?;
    let length = file.metadata()?.len();
    file.unlock()?;
    file.seek(SeekFrom::Start(offset))?;
    let mut input = BufReader::new(file.take(length.saturating_sub(offset)));
    let mut line = Vec::new();
    while input.read_until(b'\n', &mut line).with_context(place)? > 0 {
        offset += line.len() as u64;
        if needle.is_none_or(|needle| str::from_utf8(&line).is_ok_and(|line| line.contains(needle)))
        {
            match FORMAT.parse_json(&line) {
                Ok(event) => visit(event, offset)?,
                // A torn line is an edit that was never confirmed.
                Err(_) if serde_json::from_slice::<IgnoredAny>(&line).is_err() => {}
                Err(error) => return Err(error.context(place())),
            }
        }
        line.clear();
    }
    Ok(())
}
