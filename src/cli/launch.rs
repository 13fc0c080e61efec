//! Adds the paths that the app was started with, and hands it all that it opens on.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::Result;

use super::Context;
use super::looks::{Looks, config_folder};
use super::output::watched;
use super::shared_arguments::ColumnChoice;
use crate::error::{Remedy, remedy_of};
use crate::model::Device;
use crate::ops;
use crate::ops::import::{Added, ImportOptions, Imported};
use crate::ops::team::Merge;
use crate::workspace::Workspace;

/// What the command line hands to the app when it is the app that was asked for.
pub struct Launch {
    pub workspace: Workspace,
    pub device: Device,
    pub imports: Vec<Imported>,
    /// Whose work package was among the files.
    pub package_for: Option<String>,
    /// What any journals among them brought.
    pub merged: Option<Merge>,
    /// Files that cannot be read until the app has asked something.
    pub unclear: Option<(Vec<PathBuf>, ImportOptions)>,
    pub model: Option<String>,
    pub looks: Looks,
    /// The folder of the user's own themes and keys.
    pub config: Option<PathBuf>,
    /// For the footer.
    pub news: Option<String>,
}

impl Launch {
    pub(super) fn prepare(
        context: Context,
        paths: Vec<PathBuf>,
        model: Option<String>,
        looks: Looks,
        news: Option<String>,
    ) -> Result<Self> {
        let options = ImportOptions {
            reading: context.reading(ColumnChoice::default()),
            ..ImportOptions::default()
        };
        let Context { workspace, device, common, .. } = context;
        let can_ask = |error: &anyhow::Error| {
            std::io::stdout().is_terminal()
                && paths.iter().all(|path| path.is_file() || path.is_dir())
                && remedy_of(error).is_some_and(Remedy::is_about_reading)
        };
        let (added, unclear) =
            match watched(|progress| ops::import::add(&workspace, &paths, &options, progress)) {
                Err(error) if can_ask(&error) => (Added::default(), Some((paths, options))),
                added => (added?, None),
            };
        let model = model.map(|model| workspace.adopt_model(model)).transpose()?.or(added.model);
        let given = common.annotator.map(|name| workspace.signed_in(&name)).transpose()?;
        let workspace = given.or(added.signed_in).unwrap_or(workspace);
        Ok(Self {
            workspace,
            device,
            imports: added.imports,
            package_for: added.package_for,
            merged: added.merged,
            unclear,
            model,
            looks: looks.settled(),
            config: config_folder(),
            news,
        })
    }
}
