//! Renames datasets and models. A rename changes several files, so it is written down first, and
//! whoever next opens the workspace finishes one that was cut short.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{DatasetInfo, Workspace};
use crate::base::io::storage::{self, Format};

const FORMAT: Format = Format { kind: "rename", version: 1 };

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Rename {
    Dataset { old: String, new: String },
    Model { old: String, new: String },
}

/// Does nothing where the file has already been moved.
fn move_file(from: &Path, to: &Path) -> Result<()> {
    if from.exists() {
        fs::rename(from, to)?;
    }
    Ok(())
}

impl Workspace {
    pub fn rename_dataset(&self, old: &str, new: &str) -> Result<DatasetInfo> {
        let _lock = self.lock_names()?;
        let info = self.dataset_info(old)?;
        self.check_dataset_name(new, &info.name)?;
        // The record must say which question it asks before it loses the name that tells.
        self.put_dataset(&info)?;
        self.carry_out(&Rename::Dataset { old: info.name, new: new.into() })?;
        self.dataset_info(new)
    }

    pub fn rename_model(&self, old: &str, new: &str) -> Result<()> {
        self.own_model(old)?;
        let _lock = self.lock_names()?;
        self.check_model_name(new)?;
        self.carry_out(&Rename::Model { old: old.into(), new: new.into() })
    }

    pub fn finish_rename(&self) -> Result<()> {
        if !self.rename_path().exists() {
            return Ok(());
        }
        let _lock = self.lock_names()?;
        // Whoever held the lock may have finished it.
        match FORMAT.read_record(&self.rename_path()) {
            Ok(Some(rename)) => self.carry_out(&rename),
            _ => Ok(()),
        }
    }

    fn rename_path(&self) -> PathBuf {
        self.root.join("rename.json")
    }

    /// Every step can be repeated.
    fn carry_out(&self, rename: &Rename) -> Result<()> {
        storage::write(&self.rename_path(), FORMAT.to_json(rename)?.as_bytes())?;
        match rename {
            Rename::Dataset { old, new } => {
                move_file(
                    &self.record_path("datasets", old)?,
                    &self.record_path("datasets", new)?,
                )?;
                self.put_dataset(&self.dataset_info(new)?)?;
                move_file(&self.guidelines_path(Some(old))?, &self.guidelines_path(Some(new))?)?;
                self.move_assignments(old, new)?;
            }
            Rename::Model { old, new } => {
                move_file(&self.record_path("models", old)?, &self.record_path("models", new)?)?;
                for (name, mut manifest) in self.models()? {
                    if manifest.card.parent.as_ref() == Some(old) {
                        manifest.card.parent = Some(new.clone());
                        self.put_record("models", &name, &crate::model::FORMAT, &manifest)?;
                    }
                }
            }
        }
        Ok(fs::remove_file(self.rename_path())?)
    }
}
