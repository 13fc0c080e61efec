//! Sends annotations to a colleague, and takes in theirs.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::annotation::{Merged, is_journal};
use crate::base::display::counted;
use crate::base::io::storage;
use crate::base::progress::Progress;
use crate::error::{Problem, Remedy};
use crate::workspace::{Unplaced, Workspace, foreign_label_note, free_path, labels_without_tweets};

/// What to put in a file for a colleague.
#[derive(Clone, Default)]
pub struct SendOptions {
    pub path: Option<PathBuf>,
    pub is_for_everyone: bool,
    /// Whether to hand in blind work although some of its tweets are left.
    pub is_finished: bool,
}

/// A file of annotations that has been written.
pub struct Sent {
    pub path: PathBuf,
    pub events: usize,
    /// The tweets that keep this annotator's blind work from being handed in.
    pub left: usize,
}

/// What colleagues' files have brought.
#[derive(Default)]
pub struct Merge {
    pub annotators: Vec<Merged>,
    pub unplaced: Vec<Unplaced>,
    /// Sentences about damaged lines, shared names, and labels that a dataset lacks.
    pub notes: Vec<String>,
}

pub fn send(workspace: &Workspace, options: &SendOptions, progress: &Progress) -> Result<Sent> {
    let name = if options.is_for_everyone { "team" } else { workspace.annotator() };
    let usual = || free_path(Path::new(""), &format!("{name}-journal"), "jsonl");
    let path = options.path.clone().unwrap_or_else(usual);
    workspace.check_not_a_source(&path)?;
    workspace.location().repair_journals(options.is_for_everyone, progress)?;
    let own = workspace.location().user.annotator(workspace.root()).unwrap_or_default();
    let mut events = 0;
    storage::write_with(&path, |output| {
        events = workspace.journals().export((!options.is_for_everyone).then_some(&own), output)?;
        ensure!(
            events > 0 || options.is_finished,
            Problem::new(format!("{name} has made no annotation here"), Remedy::NameAnnotator)
        );
        Ok(())
    })?;
    let left = workspace.hand_in(&workspace.ledger()?, options.is_finished)?;
    Ok(Sent { path, events, left })
}

/// Takes in journals, folders of them and other workspaces.
pub fn merge(workspace: &Workspace, paths: &[PathBuf]) -> Result<Merge> {
    let mut files = Vec::new();
    for path in paths {
        let found = if path.is_dir() { journals_under(path)? } else { vec![path.clone()] };
        ensure!(!found.is_empty(), "{} holds no journal", path.display());
        files.extend(found);
    }
    let mut annotators = workspace.journals().merge(&files)?;
    let ledger = workspace.place_annotations()?;
    let mut notes: Vec<String> = annotators.iter().filter_map(Merged::warning).collect();
    for merged in &mut annotators {
        merged.annotator = ledger.name_of(&merged.sender).into();
    }
    let renamed = annotators.iter().filter(|merged| merged.annotator != merged.sender.name);
    if let Some(first) = renamed.clone().next() {
        notes.push(format!(
            "Several people have the login name {}, so {} shown with an id after it.",
            first.sender.name,
            if renamed.count() == 1 { "this one is" } else { "each is" }
        ));
    }
    let aliases = workspace.aliases()?;
    for info in workspace.datasets()? {
        let is_labelled = ledger.has_question(aliases.question(info.own_question()));
        if is_labelled && let Ok(dataset) = workspace.open_dataset(info) {
            notes.extend(foreign_label_note(&dataset.info.name, &dataset.data, &ledger));
        }
    }
    notes.extend(labels_without_tweets(workspace, &ledger)?);
    Ok(Merge { annotators, unplaced: workspace.unplaced(&ledger)?, notes })
}

impl Sent {
    /// Says that blind work goes on, if it does.
    pub fn note(&self) -> Option<String> {
        (self.left > 0)
            .then(|| format!("Your blind work goes on, with {} left.", counted(self.left, "tweet")))
    }
}

fn journals_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let inner = [folder.join(crate::workspace::FOLDER).join("journals"), folder.join("journals")];
    let own = inner.iter().find(|inner| inner.is_dir());
    let folder = own.map_or(folder, PathBuf::as_path);
    let mut files = storage::list(folder, "jsonl")?;
    for (_, inner) in storage::list(folder, "")?.iter().filter(|(_, path)| path.is_dir()) {
        files.extend(storage::list(inner, "jsonl")?);
    }
    // A workspace's journal is one even if its start is damaged.
    let is_wanted = |path: &PathBuf| match own {
        Some(_) => path.metadata().is_ok_and(|file| file.len() > 0),
        None => is_journal(path),
    };
    Ok(files.into_iter().map(|(_, path)| path).filter(is_wanted).collect())
}
