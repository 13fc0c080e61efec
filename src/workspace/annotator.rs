//! Decides whose name edits are made under, and remembers it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::Workspace;
use crate::annotation::{Journals, User, installation, is_shared_login};
use crate::base::display::some_of;
use crate::base::io::storage;
use crate::error::{Problem, Remedy};

/// No more of the names that have worked under one login are looked at.
const MAX_NAMES: usize = 30;

/// How the name in use was arrived at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameSource {
    /// The user has just given it.
    Given,
    /// They gave it at an earlier start, or a work package did.
    Remembered,
    /// It is the login name, or the only one that has made edits under this login.
    Inferred,
    /// Several people have made edits under this login, and the login name is none of theirs.
    Unknown,
}

/// Holds the name that the app was last started with under this login.
fn remembered_path(root: &Path) -> PathBuf {
    root.join("annotators").join(installation())
}

fn remembered(root: &Path) -> Option<String> {
    std::fs::read_to_string(remembered_path(root)).ok().filter(|name| !name.trim().is_empty())
}

fn local_names(root: &Path) -> Vec<String> {
    Journals(root.join("journals")).local_names(MAX_NAMES).unwrap_or_default()
}

pub fn choose_user(root: &Path, given: Option<&str>) -> Result<(User, NameSource)> {
    let chosen = |name: &str| User { name: name.into(), is_login: false };
    if let Some(name) = given.map(str::trim) {
        ensure!(!name.is_empty(), "an annotator needs a name");
        return Ok((chosen(name), NameSource::Given));
    }
    let login = whoami::username().ok();
    let names = local_names(root);
    let is_login = |name: &String| Some(name) == login.as_ref();
    match (remembered(root), &names[..]) {
        (Some(name), _) if names.iter().all(|other| *other == name || is_login(other)) => {
            Ok((chosen(&name), NameSource::Remembered))
        }
        (None, [only]) if !is_login(only) => Ok((chosen(only), NameSource::Inferred)),
        _ => {
            let is_known = names.is_empty() || names.iter().any(is_login);
            let name = login
                .with_context(|| Problem::new("cannot tell who you are", Remedy::NameAnnotator))?;
            let source = if is_known { NameSource::Inferred } else { NameSource::Unknown };
            Ok((User { name, is_login: true }, source))
        }
    }
}

impl Workspace {
    pub fn annotator(&self) -> &str {
        &self.user.name
    }

    /// The same workspace under a name that is kept for the next start.
    pub fn signed_in(&self, name: &str) -> Result<Self> {
        let (user, name_source) = choose_user(&self.root, Some(name))?;
        // A workspace that cannot be written to can still be read.
        if self.root.exists() && remembered(&self.root).as_ref() != Some(&user.name) {
            storage::write(&remembered_path(&self.root), user.name.as_bytes()).ok();
        }
        Ok(Self { user, name_source, ..self.clone() })
    }

    /// The names that have been used here under this login, the likeliest first.
    pub fn local_annotators(&self) -> Vec<String> {
        let mut names = Vec::from_iter(remembered(&self.root));
        for name in local_names(&self.root) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    /// Whether the user has said who they are, now or earlier.
    pub fn is_name_chosen(&self) -> bool {
        matches!(self.name_source, NameSource::Given | NameSource::Remembered)
    }

    /// Whether someone else may be at the keyboard than the name in use says.
    pub fn is_name_in_doubt(&self) -> bool {
        let is_shared = whoami::username().is_ok_and(|login| is_shared_login(&login));
        self.name_source != NameSource::Given
            && !self.is_demo()
            && (is_shared || self.local_annotators().len() > 1)
    }

    /// Fails if an edit would go under a name that is nobody's.
    pub fn check_name_is_known(&self) -> Result<()> {
        ensure!(
            self.name_source != NameSource::Unknown,
            Problem::new(
                format!(
                    "several people work here under this login ({})",
                    some_of(&self.local_annotators())
                ),
                Remedy::NameAnnotator
            )
        );
        Ok(())
    }
}
