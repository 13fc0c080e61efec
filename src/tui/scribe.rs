//! The one thread that holds the annotations. It serves requests in order, so whatever is read after
//! an edit includes it, and the screen never waits for the disk.

use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use anyhow::Result;

use super::app::App;
use super::jobs::{Message, without_panic};
use crate::annotation::{Annotations, Ledger};
use crate::workspace::Workspace;

type Request = Box<dyn FnOnce(Result<&mut Annotations>) + Send>;

pub struct Scribe {
    /// Both are taken on drop.
    requests: Option<Sender<Request>>,
    thread: Option<JoinHandle<()>>,
    app: Sender<Message>,
}

impl Scribe {
    pub fn new(workspace: Workspace, app: Sender<Message>) -> Self {
        let (requests, queue) = mpsc::channel::<Request>();
        let thread = thread::spawn(move || {
            let mut held: Option<Annotations> = None;
            for request in queue {
                let opened =
                    held.take().map_or_else(|| without_panic(|| workspace.annotations()), Ok);
                request(opened.map(|annotations| held.insert(annotations)));
            }
        });
        Self { requests: Some(requests), thread: Some(thread), app }
    }

    /// One for another annotator or workspace, which reports to the same app.
    pub fn successor(&self, workspace: Workspace) -> Self {
        Self::new(workspace, self.app.clone())
    }

    /// Makes an edit, and calls `done` once it is on disk.
    pub fn edit<T: Send + 'static>(
        &self,
        edit: impl FnOnce(&mut Annotations) -> Result<T> + Send + 'static,
        done: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        let app = self.app.clone();
        self.ask(move |annotations| {
            let result = without_panic(|| edit(annotations?));
            let update = |app: &mut App| match result {
                Ok(event) => done(app, event),
                Err(error) => app.fail(&error),
            };
            app.send(Message::Update(Box::new(update))).ok();
        });
    }

    /// Asks for everyone's labels. A job calls the result to wait for them.
    pub fn ledger(&self) -> impl FnOnce() -> Result<Ledger> + use<> {
        let (reply, answer) = mpsc::channel();
        self.ask(move |annotations| {
            let fresh = |annotations: &mut Annotations| annotations.refresh().cloned();
            reply.send(without_panic(|| fresh(annotations?))).ok();
        });
        move || answer.recv()?
    }

    fn ask(&self, request: impl FnOnce(Result<&mut Annotations>) + Send + 'static) {
        if let Some(requests) = &self.requests {
            requests.send(Box::new(request)).ok();
        }
    }
}

impl Drop for Scribe {
    /// An edit made just before quitting is still saved.
    fn drop(&mut self) {
        self.requests = None;
        self.thread.take().map(JoinHandle::join);
    }
}
