//! Who an edit is by. A name that somebody chose stands for one person everywhere. A login name does
//! not, since a whole class may have the same one, so its edits also carry a random id.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::RECEIVED;
use crate::base::io::storage::{self, content_hash};

/// Login names that several people are likely to use, with or without a number after them.
const SHARED_LOGINS: [&str; 10] =
    ["student", "pupil", "guest", "user", "lab", "class", "annotator", "rater", "public", "shared"];

/// One person, as the journals know them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Annotator {
    pub name: String,
    /// Tells apart the people who work under one login name.
    pub id: Option<String>,
}

/// The name that this process works under.
#[derive(Clone, Debug)]
pub struct User {
    pub name: String,
    /// Whether nobody chose the name, so that it is only the login's.
    pub is_login: bool,
}

impl Annotator {
    /// The name to show where someone else has the same one.
    fn distinct_name(&self) -> String {
        match &self.id {
            Some(id) => format!("{}-{}", self.name, id.chars().take(6).collect::<String>()),
            None => self.name.clone(),
        }
    }
}

/// What to call each of some annotators. People who share a name are shown with their ids.
pub fn shown_names<'a>(all: impl Iterator<Item = &'a Annotator>) -> HashMap<&'a Annotator, String> {
    let all: HashSet<&Annotator> = all.collect();
    let mut bearers: HashMap<&str, usize> = HashMap::default();
    for annotator in &all {
        *bearers.entry(&annotator.name).or_default() += 1;
    }
    let named = |annotator: &'a Annotator| match bearers[annotator.name.as_str()] {
        1 => (annotator, annotator.name.clone()),
        _ => (annotator, annotator.distinct_name()),
    };
    all.into_iter().map(named).collect()
}

impl User {
    /// The journal that they write on this installation, as a path under `journals/`.
    pub(super) fn journal(&self) -> String {
        format!("{}/{}", folder_name(&self.name), installation())
    }

    /// Who they are in a workspace. A login is nobody until its first edit there.
    pub fn annotator(&self, workspace: &Path) -> Option<Annotator> {
        let id = fs::read_to_string(self.id_path(workspace)).ok();
        let needs_id = self.is_login || SHARED_LOGINS.contains(&self.name.to_lowercase().as_str());
        let is_known = id.is_some() || !needs_id || self.has_written(workspace);
        is_known.then(|| Annotator { name: self.name.clone(), id })
    }

    /// Gives a login its id, if it has none. The caller holds the lock on their journal.
    pub(super) fn register(&self, workspace: &Path) -> Result<Annotator> {
        if let Some(known) = self.annotator(workspace) {
            return Ok(known);
        }
        let id = format!("{:016x}", rand::random::<u64>());
        storage::write(&self.id_path(workspace), id.as_bytes())?;
        Ok(Annotator { name: self.name.clone(), id: Some(id) })
    }

    /// A person's own login keeps its id when the workspace moves to another computer. A shared one
    /// has an id for each computer.
    fn id_path(&self, workspace: &Path) -> PathBuf {
        let mut name = folder_name(&self.name);
        if is_shared_login(&self.name) {
            name += &format!("-{}", installation());
        }
        workspace.join("annotators").join(format!("{name}.id"))
    }

    /// Whether they have already made edits here with no id, which later ones must be able to replace.
    fn has_written(&self, workspace: &Path) -> bool {
        let folder = workspace.join("journals").join(folder_name(&self.name));
        let is_theirs = |journal: &str| match is_shared_login(&self.name) {
            true => journal == installation(),
            false => !journal.starts_with(RECEIVED),
        };
        let journals = storage::list(&folder, "jsonl").unwrap_or_default();
        journals.iter().any(|(journal, path)| {
            is_theirs(journal) && path.metadata().is_ok_and(|file| file.len() > 0)
        })
    }
}

pub fn is_shared_login(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| !c.is_alphabetic()).to_lowercase();
    SHARED_LOGINS.contains(&stem.as_str())
}

/// A folder name that is safe everywhere and differs for each name.
pub fn folder_name(annotator: &str) -> String {
    let readable: String = annotator.chars().filter(char::is_ascii_alphanumeric).take(24).collect();
    format!("{readable}-{}", &content_hash(annotator.as_bytes())[..8])
}

/// Tells one login on one machine from all others.
pub fn installation() -> String {
    let machine = [whoami::hostname(), whoami::username()].map(Result::unwrap_or_default).join("/");
    content_hash(machine.as_bytes())[..12].into()
}
