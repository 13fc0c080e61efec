//! Work off the main thread: queries that read, tasks that write, and the annotation writer.

pub mod queries;
pub mod tasks;
pub mod writer;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::Sender;

use anyhow::{Result, anyhow};
use crossterm::event::Event;
use rayon::ThreadPoolBuilder;

use super::context::Context;
use crate::base::platform::stand_back;
use crate::workspace::Workspace;
use queries::Queries;
use tasks::Tasks;
use writer::AnnotationWriter;

/// What background work leaves for the main thread to do.
pub type Update = Box<dyn FnOnce(&mut Context) + Send>;

/// Something that wakes the main loop.
pub enum Message {
    Input(Event),
    Update(Update),
    Quit,
}

/// The three places where background work runs.
pub struct Runtime {
    pub queries: Queries,
    /// These are dropped before the annotation writer, which waits for them.
    pub tasks: Tasks,
    pub writer: AnnotationWriter,
}

impl Runtime {
    pub fn new(workspace: Workspace, sender: Sender<Message>) -> Self {
        Self {
            queries: Queries::new(sender.clone()),
            tasks: Tasks::new(sender.clone()),
            writer: AnnotationWriter::new(workspace, sender),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.queries.is_idle() && !self.tasks.is_running()
    }
}

/// Runs long work on threads of its own, at low priority, so that no key's work queues behind it.
fn in_background<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    match ThreadPoolBuilder::new().start_handler(|_| stand_back()).build() {
        Ok(pool) => pool.install(|| without_panic(work)),
        Err(_) => without_panic(work),
    }
}

/// Turns a panic into an error, so that the app can show it and go on.
fn without_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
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
