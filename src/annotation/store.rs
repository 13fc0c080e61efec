//! One annotator's copy of the ledger in sled, which spares them reading the journals again.
//!
//! | Key | Value |
//! |---|---|
//! | `head` | how far each journal has been read, and the sum of the other values' checksums |
//! | `m` or `r`, and a number | a shard's marks, or its retired changes |
//! | `a`, `n`, `v` or `b`, and a number | an aspect, an annotator's name, a value or a basis |

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::ledger::{Ledger, Mark, SHARDS, Shard, Table};
use crate::base::storage::{self, Format};

const FORMAT: Format = Format { kind: "store", version: 2 };
const CACHE_BYTES: u64 = 16 << 20;
const HEAD: &[u8] = b"head";

/// For each journal, how far it has been read and its seal there.
pub type Cursors = BTreeMap<String, (u64, u64)>;

#[derive(Default, Serialize, Deserialize)]
struct Head {
    cursors: Cursors,
    checksum: u64,
}

pub struct Store {
    /// Taken once it has failed.
    db: Option<sled::Db>,
    saved: Ledger,
    checksum: u64,
    _lock: File,
}

fn guarded<T>(job: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|_| Err(anyhow!("sled has failed")))
}

fn key(kind: u8, number: usize) -> Vec<u8> {
    [&[kind][..], &(number as u32).to_be_bytes()].concat()
}

fn checksum(bytes: &[u8]) -> u64 {
    if bytes.is_empty() { 0 } else { xxh3_64(bytes) }
}

impl Shard {
    fn stored(&self) -> [(u8, &[u8]); 2] {
        [(b'm', bytemuck::cast_slice(&self.marks)), (b'r', bytemuck::cast_slice(&self.retired))]
    }
}

impl Store {
    /// Opens sled, afresh if it is damaged. Fails if another process has it, or it cannot be written.
    pub fn open(folder: &Path) -> Result<(Self, Ledger, Cursors)> {
        let lock = storage::lock_file(&folder.with_extension("lock"))?;
        lock.try_lock()?;
        let load = || {
            // With no flusher thread, an idle app uses no CPU.
            let config =
                sled::Config::new().path(folder).cache_capacity(CACHE_BYTES).flush_every_ms(None);
            let db = config.open()?;
            load(&db).map(|loaded| (db, loaded))
        };
        let (db, (ledger, head)) = guarded(load).or_else(|_| {
            fs::remove_dir_all(folder)?;
            guarded(load)
        })?;
        let store =
            Self { db: Some(db), saved: ledger.clone(), checksum: head.checksum, _lock: lock };
        Ok((store, ledger, head.cursors))
    }

    /// Writes what has changed. Once that has failed, the journals serve alone.
    pub fn save(&mut self, ledger: &Ledger, cursors: &Cursors) {
        self.attempt(|store, db| {
            let (mut batch, mut sum) = (sled::Batch::default(), store.checksum);
            for (number, (new, old)) in ledger.shards.iter().zip(&store.saved.shards).enumerate() {
                let parts = new.stored().into_iter().zip(old.stored());
                for ((kind, new), (_, old)) in parts.filter(|_| !Arc::ptr_eq(new, old)) {
                    sum = sum.wrapping_sub(checksum(old)).wrapping_add(checksum(new));
                    batch.insert(key(kind, number), new);
                }
            }
            let old = &store.saved;
            let entries = [
                added(b'a', &ledger.aspects, &old.aspects)?,
                added(b'n', &ledger.annotators, &old.annotators)?,
                added(b'v', &ledger.values, &old.values)?,
                added(b'b', &ledger.bases, &old.bases)?,
            ];
            for (key, value) in entries.into_iter().flatten() {
                sum = sum.wrapping_add(checksum(&value));
                batch.insert(key, value);
            }
            batch.insert(HEAD, FORMAT.encode(&Head { cursors: cursors.clone(), checksum: sum })?);
            db.apply_batch(batch)?;
            db.flush()?;
            (store.saved, store.checksum) = (ledger.clone(), sum);
            Ok(())
        });
    }

    /// Makes way for a ledger that does not follow from the saved one.
    pub fn clear(&mut self) {
        (self.saved, self.checksum) = Default::default();
        self.attempt(|_, db| Ok(db.clear()?));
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

fn load(db: &sled::Db) -> Result<(Ledger, Head)> {
    let (mut ledger, mut head, mut sum) = (Ledger::default(), Head::default(), 0u64);
    for entry in db.iter() {
        let (key, value) = entry?;
        if key == HEAD {
            head = FORMAT.decode(&value)?;
            continue;
        }
        sum = sum.wrapping_add(checksum(&value));
        let [kind, a, b, c, d] = key[..] else { bail!("this store is of another format") };
        let shard = &mut ledger.shards[u32::from_be_bytes([a, b, c, d]) as usize % SHARDS];
        match kind {
            b'm' => Arc::make_mut(shard).marks = bytemuck::pod_collect_to_vec::<_, Mark>(&value),
            b'r' => Arc::make_mut(shard).retired = bytemuck::pod_collect_to_vec(&value),
            b'a' => _ = ledger.aspects.place(&serde_json::from_slice(&value)?),
            b'n' => _ = ledger.annotators.place(&serde_json::from_slice(&value)?),
            b'v' => _ = ledger.values.place(&serde_json::from_slice(&value)?),
            _ => _ = ledger.bases.place(&serde_json::from_slice(&value)?),
        }
    }
    ensure!(sum == head.checksum, "this store is damaged");
    Ok((ledger, head))
}
