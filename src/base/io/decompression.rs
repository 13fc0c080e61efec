//! Decompression that stops as soon as its input proves to be a bomb.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flate2::bufread::MultiGzDecoder;
use zip::ZipArchive;

/// Tweets pack to a third of their size, and a spreadsheet's XML to a twentieth.
const TIGHTEST_PACKING: u64 = 250;
/// So much may come of any input, however small.
const ALLOWANCE: u64 = 4 << 20;

fn check(packed: u64, unpacked: u64) -> io::Result<()> {
    if unpacked > packed.saturating_mul(TIGHTEST_PACKING).saturating_add(ALLOWANCE) {
        let why = format!(
            "it unpacks to over {TIGHTEST_PACKING} times its size, as a decompression bomb does; if you trust it, unpack it first"
        );
        return Err(io::Error::other(why));
    }
    Ok(())
}

struct Counted<R>(R, u64);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&length| self.1 += length as u64)
    }
}

struct Gunzip<R>(Counted<MultiGzDecoder<BufReader<Counted<R>>>>);

impl<R: Read> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        check(self.0.0.get_ref().get_ref().1, self.0.1).map(|()| length)
    }
}

/// `input`, decompressed if it starts as gzip does.
pub fn gunzipped(input: impl Read + Send + 'static) -> io::Result<Box<dyn Read + Send>> {
    let mut input = BufReader::new(Counted(input, 0));
    Ok(match input.fill_buf()?.starts_with(b"\x1f\x8b") {
        true => Box::new(Gunzip(Counted(MultiGzDecoder::new(input), 0))),
        false => Box::new(input),
    })
}

/// A zip archive that is open for reading.
pub type Zip = ZipArchive<BufReader<File>>;

pub fn is_zip(path: &Path) -> bool {
    let mut start = [0; 4];
    // Reading the start of a pipe would eat it.
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *b"PK\x03\x04"
}

pub fn open_zip(path: &Path) -> Result<Zip> {
    Ok(ZipArchive::new(BufReader::new(File::open(path)?))?)
}

/// Unpacks each entry that `is_wanted` into `folder`, or nowhere, to see that it can be. Returns their names.
pub fn unzip(
    path: &Path,
    folder: Option<&Path>,
    is_wanted: impl Fn(&Path) -> bool,
) -> Result<Vec<PathBuf>> {
    let (mut zip, packed) = (open_zip(path)?, path.metadata()?.len());
    let (mut names, mut unpacked) = (Vec::new(), 0);
    for place in 0..zip.len() {
        let mut entry = zip.by_index(place)?;
        let name = entry.enclosed_name().context("a name in it leads out of its folder")?;
        if entry.is_file() && is_wanted(&name) {
            let mut output: Box<dyn io::Write> = match folder.map(|folder| folder.join(&name)) {
                Some(path) => {
                    path.parent().map(std::fs::create_dir_all).transpose()?;
                    Box::new(File::create(path)?)
                }
                None => Box::new(io::sink()),
            };
            while let length @ 1.. = io::copy(&mut entry.by_ref().take(1 << 20), &mut output)? {
                unpacked += length;
                check(packed, unpacked)?;
            }
            names.push(name);
        }
    }
    Ok(names)
}
