//! Changes and removes datasets and models. None of it touches an annotation.

use std::fs;

use anyhow::{Context, Result, ensure};

use super::folder::RECORDS;
use super::records::datasets::FORMAT;
use super::{DatasetInfo, OpenDataset, Workspace, free_name};
use crate::annotation::Ledger;
use crate::base::io::storage;
use crate::corpus::Role;
use crate::error::Problem;
use crate::model::STARTER;

impl Workspace {
    pub fn check_dataset_name(&self, name: &str, own: &str) -> Result<()> {
        self.record_path("datasets", name)?;
        let is_taken = self
            .datasets()?
            .iter()
            .any(|info| info.name != own && info.name.to_lowercase() == name.to_lowercase());
        ensure!(!is_taken, "there is already a dataset called '{name}'; choose another name");
        Ok(())
    }

    pub fn set_role(&self, name: &str, role: Role) -> Result<DatasetInfo> {
        let info = DatasetInfo { role, ..self.dataset_info(name)? };
        self.put_dataset(&info).map(|()| info)
    }

    /// Returns the name under which it can be restored.
    pub fn set_aside(&self, info: &DatasetInfo) -> Result<String> {
        let _lock = self.lock_names()?;
        let earlier = self.removed_datasets()?;
        let name = free_name(&info.name, |name| {
            let differs = |other: &DatasetInfo| {
                other.content != info.content || other.own_question() != info.own_question()
            };
            earlier.iter().any(|other| other.name == name && differs(other))
        });
        self.put_record(
            "removed",
            &name,
            &FORMAT,
            &DatasetInfo { name: name.clone(), ..info.with_question() },
        )?;
        self.remove_record("dataset", &info.name).map(|()| name)
    }

    /// One that has annotations, or has been assigned, is only set aside, since they are nothing
    /// without its tweets. Returns the name to restore it by.
    pub fn remove_dataset(&self, name: &str, ledger: &Ledger) -> Result<Option<String>> {
        let info = self.dataset_info(name)?;
        let is_unused = |open: OpenDataset| {
            open.data.rows().all(|row| ledger.annotations_of(&open.data, row).next().is_none())
                && self.assigned_rows(&open.data).is_ok_and(|assigned| assigned.is_empty())
        };
        if !self.open_dataset(info.clone()).is_ok_and(is_unused) {
            return self.set_aside(&info).map(Some);
        }
        let files = info.originals.iter().flat_map(|source| {
            [&source.file].into_iter().chain(source.texts.as_ref().map(|texts| &texts.file))
        });
        let parts = files.map(|file| file.display().to_string()).chain([info.content.clone()]);
        self.remove_with_parts("dataset", &info.name, parts).map(|()| None)
    }

    pub fn removed_datasets(&self) -> Result<Vec<DatasetInfo>> {
        self.records("removed", &FORMAT)
    }

    pub fn restore_dataset(&self, name: &str) -> Result<DatasetInfo> {
        let (_lock, removed) = (self.lock_names()?, self.removed_datasets()?);
        let info = removed.iter().find(|info| info.name == name).with_context(|| {
            let names: Vec<&str> = removed.iter().map(|info| info.name.as_str()).collect();
            format!(
                "no dataset '{name}' has been set aside{}{}",
                if names.is_empty() { "" } else { "; these have: " },
                names.join(", ")
            )
        })?;
        let info = DatasetInfo {
            name: free_name(name, |name| self.check_dataset_name(name, "").is_err()),
            ..info.with_question()
        };
        self.put_dataset(&info)?;
        fs::remove_file(self.record_path("removed", name)?)?;
        Ok(info)
    }

    pub fn own_model(&self, name: &str) -> Result<crate::model::Manifest> {
        ensure!(name != STARTER, "the starter is built in, and stays as it is");
        let found = self.models()?.into_iter().find(|(other, _)| other == name);
        Ok(found.with_context(|| Problem::no_record("model", name))?.1)
    }

    pub fn remove_model(&self, name: &str) -> Result<()> {
        self.remove_with_parts("model", name, self.own_model(name)?.parts.into_values())
    }

    /// Removes a record, and those of its parts that no other record names.
    pub fn remove_with_parts(
        &self,
        kind: &str,
        name: &str,
        parts: impl Iterator<Item = String>,
    ) -> Result<()> {
        let _lock = self.lock_names()?;
        self.remove_record(kind, name)?;
        let mut records = String::new();
        for folder in RECORDS {
            for (_, path) in storage::list(&self.root.join(folder), "json")? {
                records += &String::from_utf8_lossy(&storage::read(&path)?);
            }
        }
        for part in parts.filter(|part| !records.contains(part)) {
            fs::remove_file(self.part_path(&part)).ok();
        }
        Ok(())
    }
}
