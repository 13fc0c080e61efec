//! Work that writes something. Tasks run one at a time, in the order in which they were asked for.
//! None is dropped for a newer one, and each says how it ended.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::thread::{self, JoinHandle};

use anyhow::Result;

use super::{Message, Update, in_background};
use crate::base::progress::{Progress, Status};
use crate::tui::context::Context;

struct Task {
    /// What it is doing, as in "Backing up".
    title: String,
    work: Box<dyn FnOnce(&Progress) -> Update + Send>,
}

struct Running {
    title: String,
    progress: Arc<Progress>,
    thread: JoinHandle<Update>,
}

/// The queue of tasks.
pub struct Tasks {
    sender: Sender<Message>,
    waiting: VecDeque<Task>,
    running: Option<Running>,
    /// These wait while a dialog is open, since they may open one of their own.
    finished: VecDeque<Update>,
    /// Whether the user has asked to quit once every task has reported.
    pub quits_when_done: bool,
}

impl Tasks {
    pub fn new(sender: Sender<Message>) -> Self {
        Self {
            sender,
            waiting: VecDeque::new(),
            running: None,
            finished: VecDeque::new(),
            quits_when_done: false,
        }
    }

    /// Runs `work` after every earlier task, and then `done` on the main thread. A failure is shown
    /// instead.
    pub fn queue<T: Send + 'static>(
        &mut self,
        title: impl Into<String>,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
        done: impl FnOnce(&mut Context, T) + Send + 'static,
    ) {
        let title = title.into();
        let own_title = title.clone();
        let work = move |progress: &Progress| -> Update {
            match in_background(|| progress.check().and_then(|()| work(progress))) {
                Ok(value) => Box::new(|context| done(context, value)),
                Err(_) if progress.is_cancelled() => {
                    Box::new(move |context| context.tell(format!("{own_title} was cancelled.")))
                }
                Err(error) => Box::new(move |context| context.fail(&error)),
            }
        };
        self.waiting.push_back(Task { title, work: Box::new(work) });
        self.start_next();
    }

    fn start_next(&mut self) {
        if self.running.is_some() {
            return;
        }
        let Some(Task { title, work }) = self.waiting.pop_front() else { return };
        let progress = Arc::new(Progress::default());
        let shared = progress.clone();
        let sender = self.sender.clone();
        let thread = thread::spawn(move || {
            let report = work(&shared);
            sender
                .send(Message::Update(Box::new(|context| context.runtime.tasks.finish_running())))
                .ok();
            report
        });
        self.running = Some(Running { title, progress, thread });
    }

    fn finish_running(&mut self) {
        if let Some(Ok(report)) = self.running.take().map(|running| running.thread.join()) {
            self.finished.push_back(report);
        }
        self.start_next();
    }

    /// Asks the running task to stop, and says whether there is one. Those after it still run.
    pub fn cancel(&self) -> bool {
        self.running.as_ref().inspect(|running| running.progress.cancel()).is_some()
    }

    /// Stops them all, and waits until no half-written file is left. Returns the titles of those
    /// that never started, and keeps the running one's report.
    pub fn abandon(&mut self) -> Vec<String> {
        let titles = self.waiting.drain(..).map(|task| task.title).collect();
        self.cancel();
        self.finish_running();
        titles
    }

    /// Takes the report of the earliest task that has finished.
    pub fn next_report(&mut self) -> Option<Update> {
        self.finished.pop_front()
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Says whether every task has both ended and reported.
    pub fn is_idle(&self) -> bool {
        self.running.is_none() && self.finished.is_empty()
    }

    /// Returns the running task's title and status, and how many are waiting.
    pub fn status(&self) -> Option<(&str, Status, usize)> {
        let running = self.running.as_ref()?;
        Some((&running.title, running.progress.status(), self.waiting.len()))
    }

    /// Returns the titles of the running task and of those that are waiting.
    pub fn titles(&self) -> Vec<String> {
        let running = self.running.iter().map(|running| running.title.clone());
        running.chain(self.waiting.iter().map(|task| task.title.clone())).collect()
    }
}

impl Drop for Tasks {
    fn drop(&mut self) {
        self.abandon();
    }
}
