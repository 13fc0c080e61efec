//! Adds the paths that the app was started with, and hands it all that it opens on.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::Result;

use super::Context;
use super::output::watched;
use super::shared_arguments::ColumnChoice;
use crate::error::{Remedy, remedy_of};
use crate::launch::{Launch, Looks, config_folder};
use crate::ops;
use crate::ops::import::{Added, ImportOptions};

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
