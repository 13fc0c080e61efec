//! Users' labels. Each edit is an event that goes first to a journal and then to a sled store.

mod aliases;
mod annotator;
mod consensus;
mod event;
mod exchange;
mod journal;
mod ledger;
mod recovery;
mod store;
mod team;
#[cfg(test)]
mod tests;
mod upgrade;

use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::{Context, Result};

pub use aliases::{Aliases, FOLDER as ALIASES};
pub use annotator::{Annotator, User, folder_name, installation, is_shared_login, shown_names};
pub use consensus::{Corrected, Edit, OFF, ON, Tags, Verdict};
pub use event::{Action, AnnotationKind, Change, Event, Provenance, Seen};
pub use exchange::{Journals, Merged, is_journal};
pub use ledger::{Annotation, Ledger};
pub use upgrade::located;

use crate::base::progress::Progress;
use crate::corpus::{Dataset, TweetKey};
use journal::Writer;
use team::Team;

/// Begins the name of each journal that holds events from elsewhere.
const RECEIVED: &str = "received";

/// Where the annotations are, and who is opening them.
#[derive(Clone, Debug)]
pub struct Location {
    /// The workspace's folder.
    pub root: PathBuf,
    pub user: User,
    /// Aliases that apply although they are not on disk, as in a workspace that cannot be written to.
    pub unsaved: Aliases,
}

impl Location {
    pub fn aliases(&self) -> Result<Aliases> {
        let mut all = Aliases::load(&self.root)?;
        all.extend(self.unsaved.clone());
        Ok(all)
    }

    /// Makes sure that the journals hold every edit that this user's store does, or anyone's.
    pub fn repair_journals(&self, is_for_everyone: bool, progress: &Progress) -> Result<()> {
        Team::repair(self, (!is_for_everyone).then_some(&self.user), progress)
    }
}

/// What an annotator wants to say, in one step.
#[derive(Clone, Default)]
pub struct Step {
    pub dataset: String,
    question: String,
    pub seen: Seen,
    pub provenance: Provenance,
    /// A value of `None` withdraws what was said.
    pub changes: Vec<(TweetKey, AnnotationKind, Option<String>)>,
}

impl Step {
    pub fn new(name: &str, dataset: &Dataset) -> Self {
        Self { dataset: name.into(), question: dataset.question.clone(), ..Self::default() }
    }

    pub fn with(mut self, tweet: TweetKey, kind: AnnotationKind, value: Option<&str>) -> Self {
        self.changes.push((tweet, kind, value.map(String::from)));
        self
    }
}

/// Everyone's current labels, and the means to add one's own.
pub struct Annotations {
    location: Location,
    team: Team,
}

impl Annotations {
    /// With `only`, nothing need be known of other tweets, which saves a replay while sled is locked.
    pub fn open(location: &Location, only: Option<TweetKey>) -> Result<Self> {
        Ok(Self { location: location.clone(), team: Team::open(location, only)? })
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
        let Step { dataset, question, seen, provenance, changes } = step;
        let event = self.write(|own, annotator, _| {
            let question = own.team.aliases.question(&question);
            let change = |(tweet, kind, value): (TweetKey, AnnotationKind, Option<String>)| {
                let provenance = provenance.clone();
                own.replacing(Change { value, provenance, ..Change::new(tweet, kind, question) })
            };
            let changes = changes.into_iter().map(change).collect();
            Ok(Event::new(annotator, Action::Label, (dataset, seen), changes))
        })?;
        event.context("there is nothing to change")
    }

    /// Undoes or redoes one step, if there is one to.
    pub fn retrace(&mut self, action: Action) -> Result<Option<Event>> {
        self.write(|own, annotator, writer| {
            let Some(step) = step_to(action, writer)? else { return Ok(None) };
            let reverse = |done: &Change| {
                let question = own.team.aliases.question_of(&step, done, done.tweet);
                let mut change = Change::new(done.tweet, done.kind.clone(), question);
                if let Some(previous) = own.ledger().true_previous(done.tweet, step.id) {
                    change.value = previous.map(String::from);
                } else {
                    change.value = done.previous.clone();
                    change.provenance = done.previous_provenance.clone();
                }
                own.replacing(change)
            };
            let changes = step.changes().map(reverse).collect();
            Ok(Event::new(annotator, action, (step.dataset, step.seen), changes))
        })
    }

    /// Makes a change replace whatever this annotator had said of the same thing.
    fn replacing(&self, mut change: Change) -> Change {
        let question = change.question.as_deref().unwrap_or_default();
        let is_replaced = |annotation: &Annotation| {
            annotation.is_own && *annotation.kind == change.kind && annotation.question == question
        };
        let replaced: Vec<Annotation> =
            self.ledger().standing(change.tweet).filter(is_replaced).collect();
        change.replaces = replaced.iter().map(|annotation| annotation.event).collect();
        if let Some(previous) = replaced.iter().find(|annotation| annotation.value.is_some()) {
            change.previous = previous.value.map(String::from);
            change.previous_provenance = previous.provenance.clone();
        }
        // What was said blind outlasts any change, or withdrawal, that may have been made in sight.
        if !change.provenance.blind {
            let blind = replaced.iter().find_map(|old| old.provenance.blind_answer(old.value));
            change.provenance.blind_label = blind.map(String::from);
            change.provenance.sampled =
                replaced.iter().find_map(|old| old.provenance.sampled.clone());
        }
        change
    }

    /// The event is made under the journal's lock, so that it names all that it replaces.
    fn write(
        &mut self,
        make: impl FnOnce(&Self, &Annotator, &Writer) -> Result<Option<Event>>,
    ) -> Result<Option<Event>> {
        self.team.catch_up()?;
        let journal = self.location.user.journal();
        let path = self.team.path_of(&journal);
        let refusal = || format!("the edit was not saved: cannot write {}", path.display());
        let mut writer = Writer::lock(&path).with_context(refusal)?;
        let annotator = self.location.user.register(&self.location.root).with_context(refusal)?;
        self.team.read_on(&journal, &writer.reader()?)?;
        self.team.name_annotators();
        let Some(event) = make(self, &annotator, &writer)? else { return Ok(None) };
        writer.append(&event.to_line()?).with_context(refusal)?;
        self.team.read_on(&journal, &writer.reader()?)?;
        drop(writer);
        self.team.finish();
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
