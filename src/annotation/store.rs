//! One annotator's copy of the ledger in sled, which spares them reading the journals again.
//!
//! | Key | Value |
//! |---|---|
//! | `head` | the aliases' hash, how far each journal has been read, and the sum of the other values' checksums |
//! | `m` or `r`, and a number | a shard's marks, or its retired changes |
//! | `a`, `n`, `q`, `v` or `b`, and a number | a kind of annotation, an annotator, a question, a value or a provenance |

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::annotator::Annotator;
use super::event::{AnnotationKind, Provenance};
use super::journal::Stamp;
use super::ledger::{Ledger, SHARDS, Shard, Table};
use super::upgrade::StoreV2;
use crate::base::io::storage::{self, Format};

pub const FORMAT: Format = Format { kind: "store", version: 3 };
const CACHE_BYTES: u64 = 16 << 20;
pub const HEAD: &[u8] = b"head";

/// How far one journal has been read.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Cursor {
    pub offset: u64,
    /// A hash of the bytes just before the offset.
    pub seal: u64,
    pub stamp: Stamp,
}

/// What a ledger was made from.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Position {
    /// A hash of the aliases that were applied.
    pub aliases: String,
    pub cursors: BTreeMap<String, Cursor>,
}

#[derive(Default, Serialize, Deserialize)]
struct Head {
    position: Position,
    checksum: u64,
}

/// What a store held when it was opened.
pub enum Contents {
    Current(Ledger, Position),
    Version2(StoreV2),
}

/// An open sled database, which no other process can open meanwhile.
pub struct Store {
    /// Taken once it has failed.
    db: Option<sled::Db>,
    saved: Ledger,
    checksum: u64,
    /// Whether the next save replaces all that is there.
    is_outdated: bool,
    _lock: File,
}

fn guarded<T>(job: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|_| Err(anyhow!("sled has failed")))
}

fn key(kind: u8, number: usize) -> Vec<u8> {
    [&[kind][..], &(number as u32).to_be_bytes()].concat()
}

pub fn checksum(bytes: &[u8]) -> u64 {
    if bytes.is_empty() { 0 } else { xxh3_64(bytes) }
}

impl Shard {
    fn stored(&self) -> [(u8, &[u8]); 2] {
        [(b'm', bytemuck::cast_slice(&self.marks)), (b'r', bytemuck::cast_slice(&self.retired))]
    }
}

impl Store {
    /// Opens sled, afresh if it is damaged. Fails if another process has it, or it cannot be written.
    pub fn open(folder: &Path) -> Result<(Self, Contents)> {
        let lock = storage::lock_file(&folder.with_extension("lock"))?;
        lock.try_lock()?;
        let (db, contents, checksum) = load_when_free(folder).or_else(|error| {
            // A store that is only busy may hold edits that a damaged journal has lost.
            ensure!(!is_busy(&error), error);
            fs::remove_dir_all(folder)?;
            guarded(|| load(folder))
        })?;
        let saved = match &contents {
            Contents::Current(ledger, _) => ledger.clone(),
            Contents::Version2(_) => Ledger::default(),
        };
        Ok((Self { db: Some(db), saved, checksum, is_outdated: false, _lock: lock }, contents))
    }

    /// Reads a store that may be in use, or someone else's, without touching it.
    pub fn read_copy(folder: &Path) -> Result<Contents> {
        let copy = tempfile::tempdir()?;
        for inner in ["", "blobs"] {
            fs::create_dir_all(copy.path().join(inner))?;
            for entry in folder.join(inner).read_dir().into_iter().flatten() {
                let entry = entry?;
                if entry.path().is_file() {
                    let mut target = File::create(copy.path().join(inner).join(entry.file_name()))?;
                    std::io::copy(&mut File::open(entry.path())?, &mut target)?;
                }
            }
        }
        guarded(|| load(copy.path()).map(|(_, contents, _)| contents))
    }

    /// Writes what has changed. Once that has failed, the journals serve alone.
    pub fn save(&mut self, ledger: &Ledger, position: &Position) {
        self.attempt(|store, db| {
            let (mut batch, mut sum) = (sled::Batch::default(), store.checksum);
            if std::mem::take(&mut store.is_outdated) {
                for key in db.iter().keys() {
                    batch.remove(key?);
                }
            }
            for (number, (new, old)) in ledger.shards.iter().zip(&store.saved.shards).enumerate() {
                let parts = new.stored().into_iter().zip(old.stored());
                for ((kind, new), (_, old)) in parts.filter(|_| !Arc::ptr_eq(new, old)) {
                    sum = sum.wrapping_sub(checksum(old)).wrapping_add(checksum(new));
                    batch.insert(key(kind, number), new);
                }
            }
            let old = &store.saved;
            let entries = [
                added(b'a', &ledger.kinds, &old.kinds)?,
                added(b'n', &ledger.annotators, &old.annotators)?,
                added(b'q', &ledger.questions, &old.questions)?,
                added(b'v', &ledger.values, &old.values)?,
                added(b'b', &ledger.provenances, &old.provenances)?,
            ];
            for (key, value) in entries.into_iter().flatten() {
                sum = sum.wrapping_add(checksum(&value));
                batch.insert(key, value);
            }
            batch.insert(HEAD, FORMAT.encode(&Head { position: position.clone(), checksum: sum })?);
            db.apply_batch(batch)?;
            db.flush()?;
            (store.saved, store.checksum) = (ledger.clone(), sum);
            Ok(())
        });
    }

    /// Makes way for a ledger that does not follow from the saved one.
    pub fn start_afresh(&mut self) {
        self.saved = Ledger::default();
        self.checksum = 0;
        self.is_outdated = true;
    }

    fn attempt(&mut self, job: impl FnOnce(&mut Self, &sled::Db) -> Result<()>) {
        let Some(db) = self.db.take() else { return };
        match guarded(|| job(self, &db)) {
            Ok(()) => self.db = Some(db),
            // Dropping a sled that has failed can panic.
            Err(_) => std::mem::forget(db),
        }
    }
}

fn added<T: Serialize>(
    kind: u8,
    new: &Table<T>,
    old: &Table<T>,
) -> Result<Vec<(Vec<u8>, Vec<u8>)>> {
    let fresh = new.values.iter().enumerate().skip(old.values.len());
    fresh.map(|(number, value)| Ok((key(kind, number), serde_json::to_vec(value)?))).collect()
}

/// Only its text tells sled's error for a locked database from any other.
fn is_busy(error: &anyhow::Error) -> bool {
    error.to_string().contains("could not acquire lock")
}

/// sled's own threads may keep its lock for a moment after this process has closed it.
fn load_when_free(folder: &Path) -> Result<(sled::Db, Contents, u64)> {
    let deadline = Instant::now() + Duration::from_secs(2);
    loop {
        match guarded(|| load(folder)) {
            Err(error) if is_busy(&error) && Instant::now() < deadline => {
                std::thread::sleep(Duration::from_millis(10));
            }
            loaded => return loaded,
        }
    }
}

/// The database, what it holds, and the sum of its checksums.
fn load(folder: &Path) -> Result<(sled::Db, Contents, u64)> {
    // With no flusher thread, an idle app uses no CPU.
    let config = sled::Config::new().path(folder).cache_capacity(CACHE_BYTES).flush_every_ms(None);
    let db = config.open()?;
    let old_header = Format { version: 2, ..FORMAT }.header();
    let head: Head = match db.get(HEAD)? {
        Some(bytes) if bytes.starts_with(old_header.as_bytes()) => {
            let contents = Contents::Version2(StoreV2::load(&db)?);
            return Ok((db, contents, 0));
        }
        Some(bytes) => FORMAT.decode(&bytes)?,
        None => Head::default(),
    };
    let (mut ledger, mut sum) = (Ledger::default(), 0u64);
    for entry in db.iter() {
        let (key, value) = entry?;
        if key == HEAD {
            continue;
        }
        sum = sum.wrapping_add(checksum(&value));
        let [kind, a, b, c, d] = key[..] else { bail!("this store is of another format") };
        let shard = &mut ledger.shards[u32::from_be_bytes([a, b, c, d]) as usize % SHARDS];
        match kind {
            b'm' => Arc::make_mut(shard).marks = bytemuck::pod_collect_to_vec(&value),
            b'r' => Arc::make_mut(shard).retired = bytemuck::pod_collect_to_vec(&value),
            b'a' => _ = ledger.kinds.place(&serde_json::from_slice::<AnnotationKind>(&value)?),
            b'n' => _ = ledger.annotators.place(&serde_json::from_slice::<Annotator>(&value)?),
            b'q' => _ = ledger.questions.place(&serde_json::from_slice::<String>(&value)?),
            b'v' => _ = ledger.values.place(&serde_json::from_slice::<String>(&value)?),
            _ => _ = ledger.provenances.place(&serde_json::from_slice::<Provenance>(&value)?),
        }
    }
    ensure!(sum == head.checksum, "this store is damaged");
    Ok((db, Contents::Current(ledger, head.position), sum))
}
