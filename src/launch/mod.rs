//! What the command line hands to the app, so that neither depends on the other.

mod looks;

use std::path::PathBuf;

pub use looks::{Colours, Looks, config_folder};

use crate::model::Device;
use crate::ops::import::{ImportOptions, Imported};
use crate::ops::team::Merge;
use crate::workspace::Workspace;

/// All that the app opens on.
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
