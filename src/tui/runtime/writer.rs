//! The one thread that holds the annotations. It serves requests in order, so whatever is read
//! after an edit includes it, and the screen never waits for the disk.

use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use anyhow::Result;

use super::{Message, without_panic};
use crate::annotation::{Annotations, Ledger};
use crate::tui::context::Context;
use crate::workspace::Workspace;

type Service = Box<dyn FnOnce(Result<&mut Annotations>) + Send>;

enum Request {
    Serve(Service),
    /// Later edits are by this workspace's annotator.
    Switch(Workspace),
}

/// The handle on the thread that reads and writes annotations.
pub struct AnnotationWriter {
    /// Both are taken on drop.
    requests: Option<Sender<Request>>,
    thread: Option<JoinHandle<()>>,
    results: Sender<Message>,
}

/// Asks for everyone's labels, and returns a function that waits for them.
fn ask_for_ledger(requests: Option<&Sender<Request>>) -> impl FnOnce() -> Result<Ledger> + use<> {
    let (reply, answer) = mpsc::channel();
    let serve = move |annotations: Result<&mut Annotations>| {
        reply.send(without_panic(|| annotations?.refresh().cloned())).ok();
    };
    if let Some(requests) = requests {
        requests.send(Request::Serve(Box::new(serve))).ok();
    }
    move || answer.recv()?
}

impl AnnotationWriter {
    pub fn new(mut workspace: Workspace, results: Sender<Message>) -> Self {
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
        Self { requests: Some(requests), thread: Some(thread), results }
    }

    pub fn switch_to(&self, workspace: Workspace) {
        self.send(Request::Switch(workspace));
    }

    /// Makes an edit, and calls `done` once it is on disk.
    pub fn edit<T: Send + 'static>(
        &self,
        edit: impl FnOnce(&mut Annotations) -> Result<T> + Send + 'static,
        done: impl FnOnce(&mut Context, T) + Send + 'static,
    ) {
        let results = self.results.clone();
        self.send(Request::Serve(Box::new(move |annotations| {
            let result = without_panic(|| edit(annotations?));
            let update = |context: &mut Context| match result {
                Ok(event) => done(context, event),
                Err(error) => context.fail(&error),
            };
            results.send(Message::Update(Box::new(update))).ok();
        })));
    }

    /// Asks for everyone's labels. A query calls the result to wait for them.
    pub fn ledger(&self) -> impl FnOnce() -> Result<Ledger> + use<> {
        ask_for_ledger(self.requests.as_ref())
    }

    /// Asks for everyone's labels only when the result is called, so that a task sees what earlier
    /// tasks have merged.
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
        if let Some(thread) = self.thread.take() {
            thread.join().ok();
        }
    }
}
