//! Keeps a ledger in step with everyone's journals.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::aliases::Aliases;
use super::annotator::{User, folder_name};
use super::event::Event;
use super::journal::{self, Reader, Stamp, Writer};
use super::ledger::Ledger;
use super::store::{Contents, Cursor, Position, Store};
use super::{Location, RECEIVED, recovery};
use crate::base::io::storage;
use crate::base::progress::Progress;
use crate::corpus::TweetKey;

/// A ledger, how far it has read each journal, and the store that saves both.
pub struct Team {
    location: Location,
    pub aliases: Aliases,
    pub ledger: Ledger,
    position: Position,
    /// None while another process has it.
    store: Option<Store>,
    is_saved: bool,
    /// If set, only the events that name this tweet are read.
    only: Option<String>,
    /// The folders of the journals in which a line could not be read.
    damaged: BTreeSet<String>,
}

impl Team {
    /// A ledger that has read nothing, and has no store.
    fn empty(location: &Location) -> Result<Self> {
        let aliases = location.aliases()?;
        Ok(Self {
            position: Position { aliases: aliases.signature()?, cursors: BTreeMap::new() },
            location: location.clone(),
            ledger: Ledger::default(),
            store: None,
            is_saved: false,
            only: None,
            damaged: BTreeSet::new(),
            aliases,
        })
    }

    pub fn open(location: &Location, only: Option<TweetKey>) -> Result<Self> {
        let mut team = Self::empty(location)?;
        let folder = location.root.join("stores").join(folder_name(&location.user.name));
        match Store::open(&folder) {
            Ok((store, Contents::Current(ledger, position))) if !position.cursors.is_empty() => {
                team = Self { store: Some(store), ledger, position, is_saved: true, ..team };
            }
            Ok((store, contents)) => {
                team.store = Some(store);
                team.rebuild(|fresh| contents.missing_from(fresh))?;
            }
            Err(_) => {
                // Where tweets have other keys, the events about one may not name it.
                let only = only.filter(|_| team.aliases.tweets.is_empty());
                team.only = only.map(|tweet| tweet.to_string());
            }
        }
        team.catch_up()?;
        Ok(team)
    }

    /// Reads every journal in full, and writes back what the chosen stores have and they lack.
    pub fn repair(location: &Location, only: Option<&User>, progress: &Progress) -> Result<()> {
        let mut team = Self::empty(location)?;
        team.read_all()?;
        for (name, path) in storage::list(&location.root.join("stores"), "")? {
            progress.check()?;
            if only.is_none_or(|user| folder_name(&user.name) == name) {
                team.recover_from(&path)?;
            }
        }
        Ok(())
    }

    pub fn path_of(&self, journal: &str) -> PathBuf {
        self.location.root.join("journals").join(format!("{journal}.jsonl"))
    }

    pub fn catch_up(&mut self) -> Result<()> {
        self.aliases = self.location.aliases()?;
        if self.aliases.signature()? != self.position.aliases || !self.read_all()? {
            let outdated = self.ledger.clone();
            self.rebuild(|fresh| recovery::missing_from(&outdated, fresh))?;
        }
        self.consult_other_stores();
        self.finish();
        Ok(())
    }

    /// Takes in what each journal has gained. Returns false, with the job half done, if one has been
    /// removed, cut or overwritten.
    fn read_all(&mut self) -> Result<bool> {
        let journals = journal::list(&self.location.root.join("journals"))?;
        let known = journals.iter().filter(|(name, _)| self.position.cursors.contains_key(name));
        if known.count() < self.position.cursors.len() {
            return Ok(false);
        }
        for (name, path) in journals {
            let cursor = self.position.cursors.get(&name);
            if cursor.is_some_and(|cursor| Stamp::of(&path).is_ok_and(|now| now == cursor.stamp)) {
                continue;
            }
            // One is open at a time, since there may be more than a process is allowed.
            let reader = Reader::open(&path)?;
            if let Some(cursor) = cursor.filter(|cursor| cursor.stamp != reader.stamp) {
                let has_grown = reader.stamp.length > cursor.stamp.length;
                if !has_grown || reader.seal(cursor.offset)? != cursor.seal {
                    return Ok(false);
                }
            }
            self.read_on(&name, &reader)?;
        }
        Ok(true)
    }

    /// Starts again from the journals, and writes back the events that `lost` finds them to lack.
    fn rebuild(&mut self, lost: impl FnOnce(&Ledger) -> Vec<Event>) -> Result<()> {
        let mut fresh = Self { only: self.only.clone(), ..Self::empty(&self.location)? };
        fresh.read_all()?;
        // Until the lost events are in a journal again, the store must go on holding them.
        if fresh.write_back(&lost(&fresh.ledger)).is_ok() {
            fresh.store = self.store.take();
        }
        if let Some(store) = &mut fresh.store {
            store.start_afresh();
        }
        // A journal that has shrunk or gone may have lost edits that only its owner's store has.
        let length =
            |team: &Self, name: &str| team.position.cursors.get(name).map(|own| own.offset);
        for name in self.position.cursors.keys() {
            if length(&fresh, name) < length(self, name) {
                fresh.damaged.insert(owner_of(name).into());
            }
        }
        let cursors = &fresh.position.cursors;
        let written = cursors.iter().filter(|(_, cursor)| cursor.offset > 0);
        let written: BTreeSet<&str> = written.map(|(name, _)| owner_of(name)).collect();
        for (name, _) in storage::list(&self.location.root.join("stores"), "")? {
            if !written.contains(name.as_str()) {
                fresh.damaged.insert(name);
            }
        }
        *self = fresh;
        Ok(())
    }

    /// Someone whose journal is damaged or gone may still have its edits in their own store.
    fn consult_other_stores(&mut self) {
        let own = folder_name(&self.location.user.name);
        for name in std::mem::take(&mut self.damaged) {
            if self.only.is_none() && (name != own || self.store.is_none()) {
                // A workspace that cannot be written to can still be read.
                self.recover_from(&self.location.root.join("stores").join(name)).ok();
            }
        }
    }

    fn recover_from(&mut self, store: &Path) -> Result<()> {
        let Ok(contents) = Store::read_copy(store) else { return Ok(()) };
        // The store may know of edits that were made since the journals were read.
        self.read_all()?;
        self.write_back(&contents.missing_from(&self.ledger))
    }

    fn write_back(&mut self, events: &[Event]) -> Result<()> {
        let mut journals: BTreeMap<String, String> = BTreeMap::new();
        for event in events {
            self.ledger.take_in(event, &self.aliases);
            let name = format!("{}/{RECEIVED}-from-store", folder_name(&event.annotator.name));
            *journals.entry(name).or_default() += &event.to_line()?;
        }
        for (name, lines) in journals {
            let path = self.path_of(&name);
            let refusal = || format!("cannot write the recovered edits to {}", path.display());
            let mut writer = Writer::lock(&path).with_context(refusal)?;
            writer.append(&lines).with_context(refusal)?;
            self.read_on(&name, &writer.reader()?)?;
        }
        Ok(())
    }

    /// Takes in what one journal has gained.
    pub fn read_on(&mut self, name: &str, reader: &Reader) -> Result<()> {
        let start = self.position.cursors.get(name).map_or(0, |cursor| cursor.offset);
        let path = self.path_of(name);
        let take_in = |event: Event| {
            self.ledger.take_in(&event, &self.aliases);
            Ok(())
        };
        let read = reader.read(start, self.only.as_deref(), take_in);
        let read = read.with_context(|| format!("cannot read {}", path.display()))?;
        if read.is_damaged {
            self.damaged.insert(owner_of(name).into());
        }
        let cursor = Cursor { offset: read.end, seal: reader.seal(read.end)?, stamp: reader.stamp };
        self.is_saved &= self.position.cursors.insert(name.into(), cursor) == Some(cursor);
        Ok(())
    }

    /// Makes the ledger fit to be read, once it has taken events in.
    pub fn name_annotators(&mut self) {
        let own = self.location.user.annotator(&self.location.root);
        self.ledger.name_annotators(own.as_ref());
    }

    /// Names the annotators, and saves whatever has changed.
    pub fn finish(&mut self) {
        self.name_annotators();
        if !std::mem::replace(&mut self.is_saved, true)
            && let Some(store) = &mut self.store
        {
            store.save(&self.ledger, &self.position);
        }
    }
}

/// The folder of a journal, which is named after its annotator as their store is.
fn owner_of(journal: &str) -> &str {
    journal.split_once('/').map_or(journal, |(folder, _)| folder)
}
