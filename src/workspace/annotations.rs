//! Opens the workspace's journals and stores.

use anyhow::Result;

use super::Workspace;
use crate::annotation::{Annotations, Journals, Ledger};

impl Workspace {
    pub fn annotations(&self) -> Result<Annotations> {
        Annotations::open(&self.location(), None)
    }

    /// What everyone now says. Reading it makes no workspace where there is none.
    pub fn ledger(&self) -> Result<Ledger> {
        let annotations = self.root.exists().then(|| self.annotations()).transpose()?;
        Ok(annotations.map(|all| all.ledger().clone()).unwrap_or_default())
    }

    pub fn journals(&self) -> Journals {
        Journals(self.root.join("journals"))
    }
}
