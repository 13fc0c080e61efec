//! Background work that only reads. Each kind of query has one slot, and a new request cancels the
//! one in it. Whatever writes is a task instead, except training, which refuses a second request.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::thread;
use std::time::Duration;

use anyhow::Result;

use super::{Message, in_background, without_panic};
use crate::base::progress::{Progress, Status};
use crate::tui::context::Context;

/// A kind of query. Each is declared as a constant, beside the code that starts it.
#[derive(Clone, Copy)]
pub struct Query {
    /// The name of its slot, which no other kind may share.
    name: &'static str,
    is_low_priority: bool,
    holds_frame: bool,
    outlives_data: bool,
    progress_rank: Option<u8>,
}

impl Query {
    /// Declares a query that is expected within a frame, so drawing briefly waits for it.
    pub const fn quick(name: &'static str) -> Self {
        Self {
            name,
            is_low_priority: false,
            holds_frame: true,
            outlives_data: false,
            progress_rank: None,
        }
    }

    /// Declares a query that is usually quick, but runs at low priority in case it is not.
    pub const fn variable(name: &'static str) -> Self {
        Self { is_low_priority: true, ..Self::quick(name) }
    }

    /// Declares a query that runs at low priority, and that no frame waits for.
    pub const fn slow(name: &'static str) -> Self {
        Self::variable(name).unawaited()
    }

    /// Keeps frames from waiting for it.
    pub const fn unawaited(self) -> Self {
        Self { holds_frame: false, ..self }
    }

    /// Keeps its result even if another dataset or model has been opened meanwhile.
    pub const fn outliving_data(self) -> Self {
        Self { outlives_data: true, ..self }
    }

    /// Shows its progress in the footer. Of several such queries, the lowest rank is shown.
    pub const fn showing_progress(self, rank: u8) -> Self {
        Self { progress_rank: Some(rank), ..self }
    }
}

struct Running {
    query: Query,
    generation: u64,
    progress: Arc<Progress>,
}

/// The queries that are running.
///
/// Each start takes the next generation number, and its result carries that number back. A result
/// is used only if its slot still holds the same number.
pub struct Queries {
    sender: Sender<Message>,
    running: BTreeMap<&'static str, Running>,
    generation: u64,
}

impl Queries {
    pub fn new(sender: Sender<Message>) -> Self {
        Self { sender, running: BTreeMap::new(), generation: 0 }
    }

    /// Runs `work` on a thread, and then `done` on the main one unless the result is out of date.
    /// A failure is shown instead.
    pub fn start<T: Send + 'static>(
        &mut self,
        query: Query,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
        done: impl FnOnce(&mut Context, T) + Send + 'static,
    ) {
        self.cancel(query);
        self.generation += 1;
        let generation = self.generation;
        let progress = Arc::new(Progress::default());
        self.running.insert(query.name, Running { query, generation, progress: progress.clone() });
        let sender = self.sender.clone();
        thread::spawn(move || {
            let work = || work(&progress);
            let result =
                if query.is_low_priority { in_background(work) } else { without_panic(work) };
            let update = move |context: &mut Context| {
                if context.runtime.queries.finish(query, generation) {
                    match result {
                        Ok(value) => done(context, value),
                        Err(error) => context.fail(&error),
                    }
                }
            };
            sender.send(Message::Update(Box::new(update))).ok();
        });
    }

    /// Frees the slot if it holds this generation, and says whether it did.
    fn finish(&mut self, query: Query, generation: u64) -> bool {
        let is_current =
            self.running.get(query.name).is_some_and(|running| running.generation == generation);
        if is_current {
            self.running.remove(query.name);
        }
        is_current
    }

    /// Stops a query, and says whether it was running.
    pub fn cancel(&mut self, query: Query) -> bool {
        self.running.remove(query.name).is_some()
    }

    /// Stops every query about the open dataset and model, since others are taking their place.
    pub fn invalidate(&mut self) {
        self.running.retain(|_, running| running.query.outlives_data);
    }

    pub fn is_running(&self, query: Query) -> bool {
        self.running.contains_key(query.name)
    }

    pub fn status(&self, query: Query) -> Option<Status> {
        self.running.get(query.name).map(|running| running.progress.status())
    }

    /// Returns the status of the query that the footer should show, of those that have run so long.
    pub fn shown_status(&self, min_time: Duration) -> Option<Status> {
        let ranked = self
            .running
            .values()
            .filter_map(|running| Some((running.query.progress_rank?, running.progress.status())));
        let slow = ranked.filter(|(_, status)| {
            status.started.is_some_and(|started| started.elapsed() > min_time)
        });
        slow.min_by_key(|(rank, _)| *rank).map(|(_, status)| status)
    }

    pub fn is_idle(&self) -> bool {
        self.running.is_empty()
    }

    /// Says whether a result is expected so soon that the next frame should wait for it.
    pub fn holds_frame(&self) -> bool {
        self.running.values().any(|running| running.query.holds_frame)
    }
}

impl Drop for Running {
    /// Tells the worker to stop, since nobody is waiting for its result any more.
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const READ: Query = Query::quick("read");
    const LASTING: Query = Query::quick("lasting").outliving_data();

    fn start(queries: &mut Queries, query: Query) -> u64 {
        queries.start(query, |_| Ok(()), |_, ()| {});
        queries.generation
    }

    #[test]
    fn only_the_newest_result_of_a_kind_is_used() {
        let mut queries = Queries::new(std::sync::mpsc::channel().0);
        let old = start(&mut queries, READ);
        let progress = queries.running[READ.name].progress.clone();
        let new = start(&mut queries, READ);
        assert!(progress.is_cancelled());
        assert!(!queries.finish(READ, old));
        assert!(queries.finish(READ, new));
        assert!(queries.is_idle());
    }

    #[test]
    fn new_data_drops_the_results_that_were_about_the_old() {
        let mut queries = Queries::new(std::sync::mpsc::channel().0);
        let read = start(&mut queries, READ);
        let lasting = start(&mut queries, LASTING);
        queries.invalidate();
        assert!(!queries.finish(READ, read));
        assert!(queries.finish(LASTING, lasting));
    }
}
