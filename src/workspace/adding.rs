//! Tells what kind of thing each of a user's paths is, and adds it.

use std::path::PathBuf;

use anyhow::Result;

use super::packages::is_work_package;
use super::{ImportOptions, Imported, Workspace, is_model_file};
use crate::annotation::{Merged, is_journal};
use crate::base::progress::Progress;
use crate::model::pretrained;

#[derive(Default)]
pub struct Added {
    pub imports: Vec<Imported>,
    pub model: Option<String>,
    pub merged: Vec<Merged>,
    /// Whose work package was among the files.
    pub annotator: Option<String>,
}

impl Workspace {
    /// Adds whatever a user points at: files or folders of tweets, models, work packages and journals.
    pub fn add(
        &self,
        paths: &[PathBuf],
        options: &ImportOptions,
        progress: &Progress,
    ) -> Result<Added> {
        let mut tweets = paths.to_vec();
        let [folders, models, packages, journals] =
            [pretrained::is_folder, is_model_file, is_work_package, is_journal].map(|is_kind| {
                tweets.extract_if(.., |path| is_kind(path)).collect::<Vec<PathBuf>>()
            });
        let mut added =
            Added { imports: self.import(&tweets, options, progress)?, ..Added::default() };
        for folder in folders {
            added.model =
                Some(self.add_pretrained(&folder.to_string_lossy(), None, &[], progress)?.0);
        }
        for path in models {
            added.model = Some(self.add_model(&path, None)?);
        }
        for path in packages {
            let (import, annotator) = self.open_package(&path)?;
            added.imports.push(import);
            added.annotator = Some(annotator);
        }
        if !journals.is_empty() {
            added.merged = self.merge(&journals)?.0;
        }
        Ok(added)
    }
}
