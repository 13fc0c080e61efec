//! A model's large pieces, each encoded alone so that models can share them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Encoded parts by name. Their layout is that of the model format's version.
#[derive(Default)]
pub struct Parts<'a>(pub BTreeMap<String, Cow<'a, [u8]>>);

impl Parts<'_> {
    pub fn put<T: Serialize>(&mut self, name: &str, part: &T) -> Result<()> {
        self.0.insert(name.into(), postcard::to_stdvec(part)?.into());
        Ok(())
    }

    pub fn bytes(&self, name: &str) -> Result<&[u8]> {
        Ok(self.0.get(name).with_context(|| format!("its {name} part is missing"))?)
    }

    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        postcard::from_bytes(self.bytes(name)?)
            .with_context(|| format!("its {name} part is damaged"))
    }

    /// A part that a model need not have.
    pub fn optional<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.0.contains_key(name).then(|| self.get(name)).transpose()
    }
}
