//! Users' labels. Each edit is an event that goes first to a journal and then to a sled store.

mod consensus;
mod event;
mod exchange;
mod journal;
mod ledger;
mod store;
mod team;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Context, Result};

pub use consensus::{Corrected, Edit, OFF, ON, Tags, Verdict};
pub use event::{Action, Aspect, Basis, Change, Event, Seen};
pub use exchange::{Journals, Merged, is_journal};
pub use ledger::{Ledger, Remark};

use crate::base::storage::content_hash;
use crate::corpus::{Dataset, TweetKey};
use journal::Writer;
use team::Team;

/// Begins the name of each journal that holds events from elsewhere.
const RECEIVED: &str = "received";

/// What an annotator wants to say, in one step.
#[derive(Clone, Default)]
pub struct Step {
    pub dataset: String,
    /// The dataset's labels. One from another task on the same tweet is left as it is.
    labels: Vec<String>,
    pub seen: Seen,
    pub basis: Basis,
    /// A value of `None` withdraws what was said.
    pub changes: Vec<(TweetKey, Aspect, Option<String>)>,
}

impl Step {
    pub fn new(name: &str, dataset: &Dataset) -> Self {
        let labels = dataset.all_label_names().map(String::from).collect();
        Self { dataset: name.into(), labels, ..Self::default() }
    }

    pub fn with(mut self, tweet: TweetKey, aspect: Aspect, value: Option<&str>) -> Self {
        self.changes.push((tweet, aspect, value.map(String::from)));
        self
    }
}

/// Everyone's current labels, and the means to add one's own.
pub struct Annotations {
    annotator: String,
    /// The name of the journal that this annotator writes on this installation.
    journal: String,
    team: Team,
}

impl Annotations {
    /// With `only`, nothing need be known of other tweets, which saves a replay while sled is locked.
    pub fn open(workspace: &Path, annotator: &str, only: Option<TweetKey>) -> Result<Self> {
        Ok(Self {
            annotator: annotator.into(),
            journal: format!("{}/{}", folder_name(annotator), installation()),
            team: Team::open(workspace, annotator, only)?,
        })
    }

    /// Takes in what other processes have written.
    pub fn refresh(&mut self) -> Result<&Ledger> {
        self.team.catch_up().map(|()| self.ledger())
    }

    pub fn ledger(&self) -> &Ledger {
        &self.team.ledger
    }

    /// Returns once the step is on disk.
    pub fn record(&mut self, step: Step) -> Result<Event> {
        let Step { dataset, labels, seen, basis, changes } = step;
        let event = self.write(|own, _| {
            let change = |(tweet, aspect, value): (TweetKey, Aspect, Option<String>)| {
                let is_label = aspect.is_label();
                let is_rival = |other: &str| !is_label || labels.iter().any(|own| own == other);
                let mut change = own.change((tweet, aspect, value), basis.clone(), is_rival);
                change.basis.sampled =
                    change.previous_basis.sampled.clone().or(change.basis.sampled);
                change
            };
            let changes = changes.into_iter().map(change).collect();
            Ok(Event::new(&own.annotator, Action::Label, (dataset, seen), changes))
        })?;
        event.context("there is nothing to change")
    }

    /// Undoes or redoes one step, if there is one to.
    pub fn retrace(&mut self, action: Action) -> Result<Option<Event>> {
        self.write(|own, writer| {
            let Some(step) = step_to(action, writer)? else { return Ok(None) };
            let reverse = |done: &Change| {
                let is_rival = |other: &str| {
                    !done.aspect.is_label()
                        || [&done.value, &done.previous]
                            .into_iter()
                            .flatten()
                            .any(|own| own == other)
                };
                let earlier = (done.tweet, done.aspect.clone(), done.previous.clone());
                own.change(earlier, done.previous_basis.clone(), is_rival)
            };
            let changes = step.changes().map(reverse).collect();
            Ok(Event::new(&own.annotator, action, (step.dataset, step.seen), changes))
        })
    }

    /// A change that replaces those of this annotator's own remarks that are its rivals.
    fn change(
        &self,
        (tweet, aspect, value): (TweetKey, Aspect, Option<String>),
        basis: Basis,
        is_rival: impl Fn(&str) -> bool,
    ) -> Change {
        let replaced = self.ledger().standing(tweet).filter(|remark| {
            (remark.annotator, remark.aspect) == (&self.annotator, &aspect)
                && remark.value.is_none_or(&is_rival)
        });
        let previous = replaced.clone().find(|remark| remark.value.is_some());
        Change {
            previous: previous.and_then(|remark| remark.value).map(String::from),
            previous_basis: previous.map(|remark| remark.basis.clone()).unwrap_or_default(),
            replaces: replaced.map(|remark| remark.event).collect(),
            tweet,
            value,
            basis,
            aspect,
        }
    }

    /// The event is made under the journal's lock, so that it names all that it replaces.
    fn write(
        &mut self,
        make: impl FnOnce(&Self, &Writer) -> Result<Option<Event>>,
    ) -> Result<Option<Event>> {
        self.team.catch_up()?;
        let path = self.team.path_of(&self.journal);
        let refusal = || format!("the edit was not saved: cannot write {}", path.display());
        let mut writer = Writer::lock(&path).with_context(refusal)?;
        self.team.read_on(&self.journal, &writer.reader()?)?;
        let Some(event) = make(self, &writer)? else { return Ok(None) };
        writer.append(&event.to_line()?).with_context(refusal)?;
        self.team.read_on(&self.journal, &writer.reader()?)?;
        drop(writer);
        self.team.save();
        Ok(Some(event))
    }
}

/// The event whose reverse is the next undo or redo. The journal is its own undo stack.
fn step_to(action: Action, journal: &Writer) -> Result<Option<Event>> {
    let mut cancelled = 0usize;
    let found = journal.reader()?.read_back(|event| {
        match (event.action, cancelled) {
            (Action::Label, _) if action == Action::Redo => return ControlFlow::Break(None),
            (same, _) if same == action => cancelled += 1,
            (_, 0) => return ControlFlow::Break(Some(event)),
            _ => cancelled -= 1,
        }
        ControlFlow::Continue(())
    });
    Ok(found?.flatten())
}

/// A folder name that is safe everywhere and differs for each annotator.
pub fn folder_name(annotator: &str) -> String {
    let readable: String = annotator.chars().filter(char::is_ascii_alphanumeric).take(24).collect();
    format!("{readable}-{}", &content_hash(annotator.as_bytes())[..8])
}

/// Tells one user on one machine from all others.
pub fn installation() -> String {
    let machine = [whoami::hostname(), whoami::username()].map(Result::unwrap_or_default).join("/");
    content_hash(machine.as_bytes())[..12].into()
}
