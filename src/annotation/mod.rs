//! Users' labels. Each edit is an event that goes first to a journal and then to a sled store.

mod consensus;
mod event;
mod journal;
mod store;
mod table;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

pub use consensus::{Consensus, Corrected, Edit, Tags};
pub use event::{Action, Event, Seen};

use crate::base::storage::{self, content_hash};
use crate::corpus::TweetKey;
use event::Topic;
use store::Store;
use table::Table;

/// Writes one annotator's events.
pub struct Annotator {
    name: String,
    folder: String,
    installation: String,
    journal: PathBuf,
    store: Store,
}

impl Annotator {
    /// Pass `only` to edit that tweet alone, which needs no replay even while sled is locked.
    pub fn open(workspace: &Path, name: &str, only: Option<TweetKey>) -> Self {
        let folder = folder_name(name);
        let machine =
            [whoami::hostname(), whoami::username()].map(Result::unwrap_or_default).join("/");
        let installation = content_hash(machine.as_bytes())[..12].to_owned();
        let journals = workspace.join("journals").join(&folder);
        let table = Table::open(&workspace.join("stores").join(&folder));
        Self {
            name: name.into(),
            journal: journals.join(format!("{installation}.jsonl")),
            store: Store::new(journals, table, only),
            folder,
            installation,
        }
    }

    /// Returns once the label is on disk.
    pub fn label(
        &mut self,
        dataset: &str,
        tweet: TweetKey,
        label: &str,
        seen: Seen,
    ) -> Result<Event> {
        self.record(Action::Label, dataset.into(), Topic(tweet, None), Some(label.into()), seen)
    }

    /// Turns a tag on or off, or with no `state` takes back what was said of it.
    pub fn tag(
        &mut self,
        dataset: &str,
        tweet: TweetKey,
        tag: &str,
        state: Option<bool>,
    ) -> Result<Event> {
        let state = state.map(|is_on| if is_on { consensus::ON } else { "off" }.into());
        self.record(
            Action::Label,
            dataset.into(),
            Topic(tweet, Some(tag.into())),
            state,
            Seen::default(),
        )
    }

    /// Undoes or redoes one label, if there is one to.
    pub fn retrace(&mut self, action: Action) -> Result<Option<Event>> {
        let step = self.store.resiliently(|store| {
            store.catch_up().and_then(|_| store.step(&self.installation, action))
        })?;
        let retrace = |step: Event| {
            let label = if action == Action::Undo { step.previous } else { step.label };
            self.record(action, step.dataset, Topic(step.tweet, step.tag), label, step.seen)
        };
        step.map(retrace).transpose()
    }

    fn record(
        &mut self,
        action: Action,
        dataset: String,
        topic: Topic,
        label: Option<String>,
        seen: Seen,
    ) -> Result<Event> {
        let standing = self
            .store
            .resiliently(|store| store.catch_up().and_then(|_| store.standing(&topic)))?;
        let event = Event {
            id: format!("{:032x}", rand::random::<u128>()),
            annotator: self.name.clone(),
            time: jiff::Timestamp::now(),
            previous: standing.last().and_then(|standing| standing.label.clone()),
            replaces: standing.into_iter().map(|standing| standing.event).collect(),
            action,
            tweet: topic.0,
            tag: topic.1,
            dataset,
            label,
            seen,
        };
        journal::append(&self.journal, &event)?;
        self.store.resiliently(Store::catch_up)?;
        Ok(event)
    }
}

/// A folder name that is safe everywhere and differs for each annotator.
fn folder_name(annotator: &str) -> String {
    let readable: String = annotator.chars().filter(char::is_ascii_alphanumeric).take(24).collect();
    format!("{readable}-{}", &content_hash(annotator.as_bytes())[..8])
}

/// Everyone's current labels, and the means to add one's own.
pub struct Annotations {
    journals: PathBuf,
    own: Annotator,
    /// Read from their journals, since each sled store is its annotator's to lock.
    colleagues: BTreeMap<String, Store>,
    consensus: Consensus,
}

impl Annotations {
    pub fn open(workspace: &Path, annotator: &str) -> Result<Self> {
        let mut annotations = Self {
            journals: workspace.join("journals"),
            own: Annotator::open(workspace, annotator, None),
            colleagues: BTreeMap::new(),
            consensus: Consensus::default(),
        };
        let stored = annotations.own.store.resiliently(|store| store.topics())?;
        annotations.update(stored)?;
        annotations.refresh()?;
        Ok(annotations)
    }

    /// Takes in what other processes have written, and says whether there was any.
    pub fn refresh(&mut self) -> Result<bool> {
        let mut touched = self.own.store.resiliently(Store::catch_up)?;
        for (name, folder) in storage::list(&self.journals, "")? {
            if name != self.own.folder && folder.is_dir() {
                let store = self
                    .colleagues
                    .entry(name)
                    .or_insert_with(|| Store::new(folder, Table::in_memory(), None));
                touched.extend(store.catch_up()?);
            }
        }
        let changed = !touched.is_empty();
        self.update(touched)?;
        Ok(changed)
    }

    fn update(&mut self, topics: Vec<Topic>) -> Result<()> {
        for topic in topics {
            let mut labels = Vec::new();
            for store in self.colleagues.values_mut().chain([&mut self.own.store]) {
                let standing = store.resiliently(|store| store.standing(&topic))?;
                labels.extend(standing.into_iter().filter_map(|standing| standing.label));
            }
            labels.sort_unstable();
            labels.dedup();
            self.consensus.set(topic, labels);
        }
        Ok(())
    }

    pub fn label(
        &mut self,
        dataset: &str,
        tweet: TweetKey,
        label: &str,
        seen: Seen,
    ) -> Result<Event> {
        self.annotate(|own| own.label(dataset, tweet, label, seen))
    }

    pub fn tag(
        &mut self,
        dataset: &str,
        tweet: TweetKey,
        tag: &str,
        state: Option<bool>,
    ) -> Result<Event> {
        self.annotate(|own| own.tag(dataset, tweet, tag, state))
    }

    fn annotate(&mut self, record: impl FnOnce(&mut Annotator) -> Result<Event>) -> Result<Event> {
        self.refresh()?;
        let event = record(&mut self.own)?;
        self.update(vec![event.topic()])?;
        Ok(event)
    }

    pub fn retrace(&mut self, action: Action) -> Result<Option<Event>> {
        self.refresh()?;
        let event = self.own.retrace(action)?;
        self.update(event.iter().map(Event::topic).collect())?;
        Ok(event)
    }

    pub fn consensus(&self) -> &Consensus {
        &self.consensus
    }
}
