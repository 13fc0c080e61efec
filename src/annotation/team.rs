//! Keeps a ledger in step with everyone's journals.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::event::{Action, Basis, Change, Event, Seen};
use super::journal::{self, Reader, Writer};
use super::ledger::{Ledger, Remark};
use super::store::{Cursors, Store};
use super::{RECEIVED, folder_name};
use crate::corpus::TweetKey;

pub struct Team {
    journals: PathBuf,
    annotator: String,
    pub ledger: Ledger,
    cursors: Cursors,
    /// None while another process has it.
    store: Option<Store>,
    is_saved: bool,
    /// If so, only the events that name this tweet are read.
    only: Option<String>,
}

impl Team {
    pub fn open(workspace: &Path, annotator: &str, only: Option<TweetKey>) -> Result<Self> {
        let (store, ledger, cursors) =
            match Store::open(&workspace.join("stores").join(folder_name(annotator))) {
                Ok((store, ledger, cursors)) => (Some(store), ledger, cursors),
                Err(_) => Default::default(),
            };
        let mut team = Self {
            journals: workspace.join("journals"),
            annotator: annotator.into(),
            only: only.filter(|_| store.is_none()).map(|tweet| tweet.to_string()),
            is_saved: true,
            ledger,
            cursors,
            store,
        };
        team.catch_up().map(|()| team)
    }

    pub fn path_of(&self, journal: &str) -> PathBuf {
        self.journals.join(format!("{journal}.jsonl"))
    }

    pub fn catch_up(&mut self) -> Result<()> {
        let open = |(name, path): (String, PathBuf)| Ok((name, Reader::open(&path)?));
        let readers: Vec<(String, Reader)> =
            journal::list(&self.journals)?.into_iter().map(open).collect::<Result<_>>()?;
        let is_as_read = |(name, &(offset, seal)): (&String, &(u64, u64))| {
            let reader = readers.iter().find(|(other, _)| other == name);
            reader.is_some_and(|(_, reader)| reader.seal(offset).is_ok_and(|now| now == seal))
        };
        // A journal has been removed, cut or put back from a copy.
        let outdated = (!self.cursors.iter().all(is_as_read)).then(|| self.ledger.clone());
        let mut fresh = Self {
            journals: self.journals.clone(),
            annotator: self.annotator.clone(),
            only: self.only.clone(),
            ledger: Ledger::default(),
            cursors: Cursors::new(),
            store: None,
            is_saved: false,
        };
        let team = if outdated.is_some() { &mut fresh } else { &mut *self };
        readers.iter().try_for_each(|(name, reader)| team.read_on(name, reader))?;
        if let Some(outdated) = outdated {
            fresh.salvage(&outdated)?;
            *self = Self { store: self.store.take(), ..fresh };
            self.store.iter_mut().for_each(Store::clear);
        }
        self.save();
        Ok(())
    }

    /// Takes in what one journal has gained.
    pub fn read_on(&mut self, name: &str, reader: &Reader) -> Result<()> {
        let start = self.cursors.get(name).map_or(0, |cursor| cursor.0);
        if start < reader.length {
            let (ledger, path) = (&mut self.ledger, self.journals.join(name));
            let take_in = |event: Event| {
                ledger.take_in(&event, name);
                Ok(())
            };
            let end = reader
                .read(start, self.only.as_deref(), take_in)
                .with_context(|| format!("cannot read {}.jsonl", path.display()))?;
            self.cursors.insert(name.into(), (end, reader.seal(end)?));
            self.is_saved &= end == start;
        }
        Ok(())
    }

    pub fn save(&mut self) {
        if !std::mem::replace(&mut self.is_saved, true) {
            self.store.iter_mut().for_each(|store| store.save(&self.ledger, &self.cursors));
        }
    }

    /// Writes back whatever this annotator had said that no journal has any longer.
    fn salvage(&mut self, earlier: &Ledger) -> Result<()> {
        let is_lost = |remark: &Remark| {
            remark.annotator == self.annotator && self.ledger.stands(remark).is_none()
        };
        let mut lines = String::new();
        for lost in earlier.all_standing().filter(is_lost) {
            let replaced = self.ledger.standing(lost.tweet).filter(|other| {
                (other.annotator, other.aspect) == (lost.annotator, lost.aspect)
                    && earlier.stands(other) == Some(false)
            });
            let change = Change {
                tweet: lost.tweet,
                aspect: lost.aspect.clone(),
                value: lost.value.map(String::from),
                previous: None,
                replaces: replaced.map(|other| other.event).collect(),
                basis: lost.basis.clone(),
                previous_basis: Basis::default(),
            };
            let context = (String::new(), Seen::default());
            if let Some(event) = Event::new(lost.annotator, Action::Label, context, vec![change]) {
                lines += &event.to_line()?;
            }
        }
        if !lines.is_empty() {
            let name = format!("{}/{RECEIVED}-from-store", folder_name(&self.annotator));
            let mut writer = Writer::lock(&self.path_of(&name))?;
            writer.append(&lines)?;
            self.read_on(&name, &writer.reader()?)?;
        }
        Ok(())
    }
}
