//! One annotator's events and current labels, kept in step with their journals.
//!
//! | Key | Value |
//! |---|---|
//! | `event/ID` | the event |
//! | `replaced/ID` | true, if another event replaces it |
//! | `standing/TWEET[/TAG]` | the events that nothing has replaced |
//! | `cursor/JOURNAL` | how far the journal has been read, and its undo depth |
//! | `step/JOURNAL/N` | the id of the Nth label that can be undone |

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::event::{Action, Event, Topic};
use super::journal;
use super::table::{Changes, Table};
use crate::base::storage;
use crate::corpus::TweetKey;

#[derive(Serialize, Deserialize)]
pub struct Standing {
    pub event: String,
    pub label: Option<String>,
    journal: String,
}

#[derive(Default, Serialize, Deserialize)]
struct Cursor {
    offset: u64,
    /// Steps below `depth` can be undone, and those from there to `top` redone.
    depth: u64,
    top: u64,
}

pub struct Store {
    journals: PathBuf,
    table: Table,
    /// Where the table is thrown away after one edit, only that tweet's events are read.
    only: Option<TweetKey>,
}

impl Store {
    pub fn new(journals: PathBuf, table: Table, only: Option<TweetKey>) -> Self {
        Self { journals, only: only.filter(|_| !table.is_sled()), table }
    }

    /// Runs `job`. If sled fails in it, replays the journals into memory and runs it there.
    pub fn resiliently<T>(&mut self, job: impl Fn(&mut Self) -> Result<T>) -> Result<T> {
        job(self).or_else(|error| {
            if !self.table.is_sled() {
                return Err(error);
            }
            self.table.abandon();
            self.catch_up()?;
            job(self)
        })
    }

    /// Reads what the journals have gained, and returns what it is about.
    pub fn catch_up(&mut self) -> Result<Vec<Topic>> {
        let mut touched = Vec::new();
        let needle = self.only.map(|tweet| tweet.to_string());
        for (name, path) in storage::list(&self.journals, "jsonl")? {
            let mut cursor = self.cursor(&name)?;
            let length = path.metadata()?.len();
            if length == cursor.offset {
                continue;
            }
            // A journal that has shrunk was put back from a copy. Reading an event twice is harmless.
            let start = if length < cursor.offset { 0 } else { cursor.offset };
            journal::read(&path, start, needle.as_deref(), |event, end| {
                touched.push(event.topic());
                cursor.offset = end;
                self.apply(&event, &name, &mut cursor)
            })?;
        }
        if !touched.is_empty() {
            self.table.flush()?;
        }
        Ok(touched)
    }

    fn apply(&mut self, event: &Event, journal: &str, cursor: &mut Cursor) -> Result<()> {
        let mut changes = Changes::default();
        if self.event(&event.id)?.is_none() {
            changes.put(format!("event/{}", event.id), event)?;
            for replaced in &event.replaces {
                changes.put(format!("replaced/{replaced}"), &true)?;
            }
            // Within one journal the later line wins, even if two processes raced to write them.
            let mut standing = self.standing(&event.topic())?;
            standing
                .retain(|other| other.journal != journal && !event.replaces.contains(&other.event));
            if self.table.get::<bool>(&format!("replaced/{}", event.id))?.is_none() {
                standing.push(Standing {
                    event: event.id.clone(),
                    label: event.label.clone(),
                    journal: journal.into(),
                });
            }
            changes.put(format!("standing/{}", event.topic()), &standing)?;
            match event.action {
                Action::Label => {
                    changes.put(format!("step/{journal}/{}", cursor.depth), &event.id)?;
                    cursor.depth += 1;
                    cursor.top = cursor.depth;
                }
                Action::Undo => cursor.depth = cursor.depth.saturating_sub(1),
                Action::Redo => cursor.depth = cursor.top.min(cursor.depth + 1),
            }
        }
        changes.put(format!("cursor/{journal}"), cursor)?;
        self.table.apply(changes)
    }

    fn cursor(&self, journal: &str) -> Result<Cursor> {
        Ok(self.table.get(&format!("cursor/{journal}"))?.unwrap_or_default())
    }

    fn event(&self, id: &str) -> Result<Option<Event>> {
        self.table.get(&format!("event/{id}"))
    }

    pub fn standing(&self, topic: &Topic) -> Result<Vec<Standing>> {
        Ok(self.table.get(&format!("standing/{topic}"))?.unwrap_or_default())
    }

    pub fn topics(&self) -> Result<Vec<Topic>> {
        self.table.suffixes("standing/")?.iter().map(|key| key.parse()).collect()
    }

    /// The label that an undo or a redo in this journal would act on.
    pub fn step(&self, journal: &str, action: Action) -> Result<Option<Event>> {
        let Cursor { depth, top, .. } = self.cursor(journal)?;
        let number = if action == Action::Undo {
            depth.checked_sub(1)
        } else {
            (depth < top).then_some(depth)
        };
        let Some(number) = number else { return Ok(None) };
        let id: Option<String> = self.table.get(&format!("step/{journal}/{number}"))?;
        id.map_or(Ok(None), |id| self.event(&id))
    }
}
