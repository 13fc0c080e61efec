//! Work that writes something. Tasks run one at a time, in the order in which they were asked for.
//! None is dropped for a newer one, and each says how it ended.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::thread::{self, JoinHandle};

use anyhow::Result;

use super::app::App;
use super::jobs::{Message, in_background};
use super::keymap::Action;
use super::menus::{Choice, item, run};
use crate::base::display::some_of;
use crate::base::progress::{Progress, Status};

/// What is done with a task's result, on the app's own thread.
type Report = Box<dyn FnOnce(&mut App) + Send>;

struct Task {
    /// What it is doing, as in "Backing up".
    title: String,
    work: Box<dyn FnOnce(&Progress) -> Report + Send>,
}

struct Running {
    title: String,
    progress: Arc<Progress>,
    thread: JoinHandle<Report>,
}

/// The queue of tasks.
pub struct Tasks {
    sender: Sender<Message>,
    waiting: VecDeque<Task>,
    running: Option<Running>,
    /// These wait while a dialog is open, since they may open one of their own.
    finished: VecDeque<Report>,
    quits_when_done: bool,
}

impl Tasks {
    pub fn new(sender: Sender<Message>) -> Self {
        let (waiting, finished) = Default::default();
        Self { sender, waiting, running: None, finished, quits_when_done: false }
    }

    /// Runs `work` after every earlier task, and then `done` on the app. A failure is shown instead.
    pub fn queue<T: Send + 'static>(
        &mut self,
        title: impl Into<String>,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
        done: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        let title = title.into();
        let own_title = title.clone();
        let work = move |progress: &Progress| -> Report {
            match in_background(|| progress.check().and_then(|()| work(progress))) {
                Ok(value) => Box::new(|app| done(app, value)),
                Err(_) if progress.is_cancelled() => {
                    Box::new(move |app| app.tell(format!("{own_title} was cancelled.")))
                }
                Err(error) => Box::new(move |app| app.fail(&error)),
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
        let (shared, sender) = (progress.clone(), self.sender.clone());
        let thread = thread::spawn(move || {
            let report = work(&shared);
            sender.send(Message::Update(Box::new(|app| app.tasks.finish_running()))).ok();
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

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Whether every task has both ended and reported.
    pub fn is_idle(&self) -> bool {
        self.running.is_none() && self.finished.is_empty()
    }

    /// The running task's title and status, and how many are waiting.
    pub fn status(&self) -> Option<(&str, Status, usize)> {
        let running = self.running.as_ref()?;
        Some((&running.title, running.progress.status(), self.waiting.len()))
    }

    fn titles(&self) -> Vec<String> {
        let running = self.running.iter().map(|running| running.title.clone());
        running.chain(self.waiting.iter().map(|task| task.title.clone())).collect()
    }
}

impl Drop for Tasks {
    fn drop(&mut self) {
        self.abandon();
    }
}

impl App {
    fn has_dialog(&self) -> bool {
        self.overlay.is_some() || self.problem.is_some()
    }

    /// What a task tells is kept beside what earlier ones told, until the next key.
    fn report_on(&mut self, report: Report) {
        report(self);
        self.reports.extend(self.notice.take());
    }

    /// Lets each finished task report, until one of them opens a dialog.
    pub fn report_on_tasks(&mut self) {
        while !self.has_dialog()
            && let Some(report) = self.tasks.finished.pop_front()
        {
            self.notice = None;
            self.report_on(report);
            // A failure or a question must be seen before the app closes.
            self.tasks.quits_when_done &= !self.has_dialog();
        }
        if self.tasks.quits_when_done && self.tasks.is_idle() {
            self.tasks.quits_when_done = false;
            self.act(Action::Quit);
        }
    }

    pub fn confirm_quit_with_tasks(&mut self) {
        let title = format!("Not finished: {}", some_of(&self.tasks.titles()));
        let wait = |app: &mut App| {
            app.tasks.quits_when_done = true;
            app.tell("misread will close when that is done.");
        };
        let items = [
            item("finish, then quit", "", run(wait)),
            item("stay", "", Choice::Nothing),
            item("quit now", "cancels that, but loses no edit", Choice::QuitNow),
        ];
        self.offer(&title, items.into(), "");
    }

    /// Ends every task, and returns a line on each that the user has yet to hear of.
    pub fn last_reports(&mut self) -> Vec<String> {
        let never_started = self.tasks.abandon();
        (self.notice, self.problem) = (None, None);
        while let Some(report) = self.tasks.finished.pop_front() {
            self.report_on(report);
            self.reports.extend(self.problem.take());
        }
        let cancelled = never_started.iter().map(|title| format!("{title} was cancelled."));
        std::mem::take(&mut self.reports).into_iter().chain(cancelled).collect()
    }
}
