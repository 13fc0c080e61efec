//! Adding, listing, opening and exporting models.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::base::io::storage;
use crate::corpus::dataset_name;
use crate::model::{FORMAT, Manifest, Model, Package, Parts, STARTER};
use crate::text::Fixes;
use crate::workspace::folder::read_record;
use crate::workspace::{Workspace, free_name};

/// A model, with the name that the workspace knows it by.
pub struct NamedModel {
    pub name: String,
    pub model: Model,
}

/// Whether a file is an exported model, or is named like one.
pub fn is_model_file(path: &Path) -> bool {
    let magic = FORMAT.magic();
    let mut start = vec![0; magic.len()];
    // Reading the start of a pipe would eat it.
    let read =
        path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    read && start == magic.as_bytes()
        || path.extension().is_some_and(|extension| extension == "model")
}

impl Workspace {
    /// The starter, then the workspace's own models, oldest first.
    pub fn models(&self) -> Result<Vec<(String, Manifest)>> {
        let mut models: Vec<(String, Manifest)> = self.named_records("models", &FORMAT)?;
        models.sort_by_key(|(_, manifest)| manifest.card.created);
        models.insert(0, (STARTER.into(), Package::starter()?.manifest.clone()));
        Ok(models)
    }

    /// Opens a model by its name, or else an exported one by its path.
    pub fn model(&self, name: &str) -> Result<NamedModel> {
        self.fixed_model(name, &Fixes::default())
    }

    /// A model as it would read tweets with these corrections.
    pub fn fixed_model(&self, name: &str, fixes: &Fixes) -> Result<NamedModel> {
        let unpack = |package: &Package| Model::unpack(&package.with_fixes(fixes)?);
        let model = match self.names_a_file(name) {
            true => Package::unbundle(&storage::read(Path::new(name))?)
                .and_then(|package| unpack(&package))
                .context(name.to_owned())?,
            false => self.with_package(name, unpack)?,
        };
        Ok(NamedModel { name: name.into(), model })
    }

    /// The name of a model given by name or by path. A file is added to the workspace first.
    pub fn adopt_model(&self, name: String) -> Result<String> {
        if self.names_a_file(&name) { self.add_model(Path::new(&name), None) } else { Ok(name) }
    }

    pub fn names_a_file(&self, name: &str) -> bool {
        !self.has_model(name) && Path::new(name).is_file()
    }

    fn has_model(&self, name: &str) -> bool {
        name == STARTER || self.record_path("models", name).is_ok_and(|path| path.exists())
    }

    pub fn check_has_model(&self, name: &str) -> Result<()> {
        if !self.has_model(name) {
            let names: Vec<String> = self.models()?.into_iter().map(|(name, _)| name).collect();
            bail!("there is no model or model file '{name}'; the models are {}", names.join(", "));
        }
        Ok(())
    }

    fn with_package<T>(&self, name: &str, job: impl FnOnce(&Package) -> Result<T>) -> Result<T> {
        if name == STARTER {
            return job(Package::starter()?);
        }
        self.check_has_model(name)?;
        let manifest: Manifest = read_record(&self.record_path("models", name)?, &FORMAT)?;
        let part = |(part, hash): (&String, &String)| Ok((part.clone(), self.part(hash)?.into()));
        let parts = manifest.parts.iter().map(part).collect::<Result<_>>();
        let done = parts.and_then(|parts| job(&Package { manifest, parts: Parts(parts) }));
        done.with_context(|| format!("the model {name}"))
    }

    /// Fails unless a new model could be saved as `name`. No model is ever overwritten.
    pub fn check_model_name(&self, name: &str) -> Result<()> {
        self.record_path("models", name)?;
        ensure!(
            !self.has_model(name),
            "there is already a model called '{name}'; choose another name"
        );
        Ok(())
    }

    /// The first free name like `parent`: `starter-2` after `starter`, and then `starter-3`.
    pub fn next_model_name(&self, parent: &str) -> String {
        let numbered = parent.rsplit_once('-').filter(|(_, number)| number.parse::<u32>().is_ok());
        free_name(numbered.map_or(parent, |(stem, _)| stem), |name| self.has_model(name))
    }

    pub fn put_parts(&self, package: &Package) -> Result<()> {
        package
            .parts
            .0
            .iter()
            .try_for_each(|(part, bytes)| self.put_part(&package.manifest.parts[part], bytes))
    }

    /// Saves a model as `name` or, if another process has just taken that, the next free name.
    /// The manifest goes last, so a model is either all there or not there.
    pub fn store_model(&self, name: &str, package: &Package) -> Result<String> {
        let _lock = self.lock_names()?;
        self.put_parts(package)?;
        let name = free_name(name, |name| self.has_model(name));
        self.put_record("models", &name, &FORMAT, &package.manifest)?;
        Ok(name)
    }

    /// Adds an exported model, and returns its name.
    pub fn add_model(&self, path: &Path, name: Option<&str>) -> Result<String> {
        name.map(|name| self.check_model_name(name)).transpose()?;
        let bytes = storage::read(path)?;
        let checked =
            Package::unbundle(&bytes).and_then(|package| Model::unpack(&package).map(|_| package));
        let package = checked.with_context(|| path.display().to_string())?;
        self.store_once(name, &dataset_name(path), &package)
    }

    /// With no `name`, a model that is already here keeps its own, and any other gets the `usual`.
    pub fn store_once(&self, name: Option<&str>, usual: &str, package: &Package) -> Result<String> {
        let identity = package.manifest.identity();
        match (
            name,
            self.models()?.into_iter().find(|(_, manifest)| manifest.identity() == identity),
        ) {
            (Some(name), _) => self.store_model(name, package),
            (None, Some((known, _))) => Ok(known),
            (None, None) => self.store_model(usual, package),
        }
    }

    pub fn export_model(&self, name: &str, path: &Path) -> Result<()> {
        self.check_not_a_source(path)?;
        storage::write(path, &self.with_package(name, |package| package.bundle())?)
    }
}
