//! Background work that only reads. Each kind of job has one slot, and a new request cancels the one
//! in it. Whatever writes is a task instead, except training, which refuses a second request.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::thread;

use anyhow::{Result, anyhow};
use crossterm::event::Event;
use rayon::ThreadPoolBuilder;

use super::app::App;
use crate::base::platform::stand_back;
use crate::base::progress::{Progress, Status};

pub enum Message {
    Input(Event),
    /// A job's result, to be put in its place.
    Update(Box<dyn FnOnce(&mut App) + Send>),
    Quit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Job {
    List,
    Load,
    Predict,
    Index,
    ViewSnapshot,
    Senses,
    LookUp,
    Experiment,
    Find,
    Why,
    Nearest,
    WhatIf,
    Counterfactuals,
    Explain,
    Compare,
    Preview,
    Bookmark,
    Rank,
    Train,
}

impl Job {
    fn may_be_long(self) -> bool {
        self.is_long() || matches!(self, Self::Find | Self::Nearest | Self::Preview)
    }

    /// No frame waits for such a job.
    fn is_long(self) -> bool {
        matches!(
            self,
            Self::Experiment
                | Self::Predict
                | Self::Index
                | Self::Train
                | Self::Rank
                | Self::Counterfactuals
                | Self::Compare
        )
    }
}

/// Runs long work on threads of its own, at low priority, so that no key's work queues behind it.
pub fn in_background<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    match ThreadPoolBuilder::new().start_handler(|_| stand_back()).build() {
        Ok(pool) => pool.install(|| without_panic(work)),
        Err(_) => without_panic(work),
    }
}

pub struct Jobs {
    sender: Sender<Message>,
    running: BTreeMap<Job, Arc<Progress>>,
}

impl Jobs {
    pub fn new(sender: Sender<Message>) -> Self {
        Self { sender, running: BTreeMap::new() }
    }

    /// Runs `work` on a thread and then, unless it has been replaced or has failed, `done` on the app.
    pub fn start<T: Send + 'static>(
        &mut self,
        job: Job,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
        done: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        self.cancel(job);
        let (progress, sender) = (Arc::new(Progress::default()), self.sender.clone());
        self.running.insert(job, progress.clone());
        thread::spawn(move || {
            let work = || work(&progress);
            let result = if job.may_be_long() { in_background(work) } else { without_panic(work) };
            let update = move |app: &mut App| {
                if !progress.is_cancelled() {
                    app.jobs.running.remove(&job);
                    match result {
                        Ok(value) => done(app, value),
                        Err(error) => app.fail(&error),
                    }
                }
            };
            sender.send(Message::Update(Box::new(update))).ok();
        });
    }

    /// Says whether there was such a job.
    pub fn cancel(&mut self, job: Job) -> bool {
        self.running.remove(&job).inspect(|progress| progress.cancel()).is_some()
    }

    pub fn is_running(&self, job: Job) -> bool {
        self.running.contains_key(&job)
    }

    pub fn status(&self, job: Job) -> Option<Status> {
        self.running.get(&job).map(|progress| progress.status())
    }

    pub fn is_idle(&self) -> bool {
        self.running.is_empty()
    }

    pub fn has_quick_job(&self) -> bool {
        self.running.keys().any(|job| !job.is_long() && *job != Job::Bookmark)
    }
}

impl Drop for Jobs {
    fn drop(&mut self) {
        self.running.values().for_each(|progress| progress.cancel());
    }
}

pub fn without_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(anyhow!(
            "misread has a fault, though your saved edits are safe: {}",
            cause.unwrap_or_default()
        ))
    })
}
