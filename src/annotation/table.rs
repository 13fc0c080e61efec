//! Keys and JSON values, in sled or, while sled cannot be had, in memory.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, panic};

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

const CACHE_BYTES: u64 = 32 << 20;

pub enum Table {
    Sled(sled::Db),
    Memory(BTreeMap<String, Vec<u8>>),
}

/// Writes that land together or not at all.
#[derive(Default)]
pub struct Changes(Vec<(String, Vec<u8>)>);

impl Changes {
    pub fn put<T: Serialize>(&mut self, key: String, value: &T) -> Result<()> {
        self.0.push((key, serde_json::to_vec(value)?));
        Ok(())
    }
}

impl Table {
    pub fn in_memory() -> Self {
        Self::Memory(BTreeMap::new())
    }

    /// Opens sled, afresh if it is damaged. The journals refill whatever is missing.
    pub fn open(folder: &Path) -> Self {
        let open = || {
            // With no flusher thread, an idle app uses no CPU.
            let config =
                sled::Config::new().path(folder).cache_capacity(CACHE_BYTES).flush_every_ms(None);
            panic::catch_unwind(panic::AssertUnwindSafe(|| config.open()))
                .unwrap_or(Err(sled::Error::ReportableBug(String::new())))
        };
        let opened = match open() {
            // Only its text tells a lock from any other failure.
            Err(error) if !error.to_string().contains("could not acquire lock") => {
                fs::remove_dir_all(folder).map_err(sled::Error::from).and_then(|()| open())
            }
            opened => opened,
        };
        opened.map_or_else(|_| Self::in_memory(), Self::Sled)
    }

    pub fn is_sled(&self) -> bool {
        matches!(self, Self::Sled(_))
    }

    /// Leaves a sled that has failed. Dropping one can panic, so it is never dropped.
    pub fn abandon(&mut self) {
        std::mem::forget(std::mem::replace(self, Self::in_memory()));
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let value = match self {
            Self::Sled(db) => db.get(key)?.map(|bytes| serde_json::from_slice(&bytes)),
            Self::Memory(map) => map.get(key).map(|bytes| serde_json::from_slice(bytes)),
        };
        Ok(value.transpose()?)
    }

    /// What follows `prefix` in each key that starts with it.
    pub fn suffixes(&self, prefix: &str) -> Result<Vec<String>> {
        let suffix = |key: &[u8]| String::from_utf8_lossy(&key[prefix.len()..]).into_owned();
        match self {
            Self::Sled(db) => db.scan_prefix(prefix).keys().map(|key| Ok(suffix(&key?))).collect(),
            Self::Memory(map) => {
                let keys = map.keys().filter(|key| key.starts_with(prefix));
                Ok(keys.map(|key| suffix(key.as_bytes())).collect())
            }
        }
    }

    pub fn apply(&mut self, changes: Changes) -> Result<()> {
        match self {
            Self::Sled(db) => {
                let mut batch = sled::Batch::default();
                changes.0.into_iter().for_each(|(key, value)| batch.insert(key.as_bytes(), value));
                db.apply_batch(batch)?;
            }
            Self::Memory(map) => map.extend(changes.0),
        }
        Ok(())
    }

    pub fn flush(&self) -> Result<()> {
        if let Self::Sled(db) = self {
            db.flush()?;
        }
        Ok(())
    }
}
