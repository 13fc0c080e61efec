//! The one thread that holds the annotations. It serves requests in order, so whatever is read after
//! an edit includes it, and the screen never waits for the disk.

use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use anyhow::Result;

use super::app::App;
use super::jobs::{Message, without_panic};
use crate::annotation::{Annotations, Ledger};
use crate::workspace::Workspace;

type Service = Box<dyn FnOnce(Result<&mut Annotations>) + Send>;

enum Request {
    Serve(Service),
    /// Later edits are by this workspace's annotator.
    Switch(Workspace),
}

pub struct AnnotationWriter {
    /// Both are taken on drop.
    requests: Option<Sender<Request>>,
    thread: Option<JoinHandle<()>>,
    app: Sender<Message>,
}

/// Asks for everyone's labels, and returns a function that waits for them.
fn ask_for_ledger(requests: Option<&Sender<Request>>) -> impl FnOnce() -> Result<Ledger> + use<> {
    let (reply, answer) = mpsc::channel();
    let serve = move |annotations: Result<&mut Annotations>| {
        reply.send(without_panic(|| annotations?.refresh().cloned())).ok();
    };
    requests.map(|requests| requests.send(Request::Serve(Box::new(serve))));
    move || answer.recv()?
}

impl AnnotationWriter {
    pub fn new(mut workspace: Workspace, app: Sender<Message>) -> Self {
        let (requests, queue) = mpsc::channel::<Request>();
        let thread = thread::spawn(move || {
            let mut held: Option<Annotations> = None;
            for request in queue {
                match request {
                    Request::Switch(other) => (workspace, held) = (other, None),
                    Request::Serve(serve) => {
                        let open = || without_panic(|| workspace.annotations());
                        let opened = held.take().map_or_else(open, Ok);
                        serve(opened.map(|annotations| held.insert(annotations)));
                    }
                }
            }
        });
        Self { requests: Some(requests), thread: Some(thread), app }
    }

    pub fn switch_to(&self, workspace: Workspace) {
        self.send(Request::Switch(workspace));
    }

    /// Makes an edit, and calls `done` once it is on disk.
    pub fn edit<T: Send + 'static>(
        &self,
        edit: impl FnOnce(&mut Annotations) -> Result<T> + Send + 'static,
        done: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        let app = self.app.clone();
        self.send(Request::Serve(Box::new(move |annotations| {
            let result = without_panic(|| edit(annotations?));
            let update = |app: &mut App| match result {
                Ok(event) => done(app, event),
                Err(error) => app.fail(&error),
            };
            app.send(Message::Update(Box::new(update))).ok();
        })));
    }

    /// Asks for everyone's labels. A job calls the result to wait for them.
    pub fn ledger(&self) -> impl FnOnce() -> Result<Ledger> + use<> {
        ask_for_ledger(self.requests.as_ref())
    }

    /// The same, but as they are when the result is called, so that a task sees what earlier ones merged.
    pub fn later_ledger(&self) -> impl FnOnce() -> Result<Ledger> + use<> {
        let requests = self.requests.clone();
        move || ask_for_ledger(requests.as_ref())()
    }

    fn send(&self, request: Request) {
        if let Some(requests) = &self.requests {
            requests.send(request).ok();
        }
    }
}

impl Drop for AnnotationWriter {
    /// An edit made just before quitting is still saved.
    fn drop(&mut self) {
        self.requests = None;
        self.thread.take().map(JoinHandle::join);
    }
}
