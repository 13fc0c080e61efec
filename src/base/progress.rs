//! What a long job shares with whoever watches it: how far it is, and whether to stop.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

/// The job writes, and a screen or a progress bar reads at its own pace.
#[derive(Default)]
pub struct Progress {
    cancelled: AtomicBool,
    status: Mutex<Status>,
}

/// How far a long job has come, as a progress bar shows it.
#[derive(Clone, Default)]
pub struct Status {
    pub stage: String,
    /// This stage's number, from 1, and the number of stages planned (0 if unknown).
    pub step: (usize, usize),
    pub done: usize,
    pub total: usize,
    pub started: Option<Instant>,
    /// The stage's training loss, as (share of the stage done, loss).
    pub losses: Vec<(f64, f64)>,
    pub epoch: Option<(usize, usize)>,
    /// The development score before training and after each epoch, as (share done, score).
    pub scores: Vec<(f64, f64)>,
}

impl Status {
    pub fn fraction(&self) -> f64 {
        (self.done as f64 / self.total.max(1) as f64).min(1.0)
    }

    /// The time left in this stage, once there is enough to go on.
    pub fn time_left(&self) -> Option<Duration> {
        let fraction = self.fraction();
        let elapsed = self.started?.elapsed();
        (fraction >= 0.01).then(|| elapsed.mul_f64((1.0 - fraction) / fraction))
    }
}

impl Progress {
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// Fails once the job has been cancelled, so that `?` unwinds it.
    pub fn check(&self) -> Result<()> {
        ensure!(!self.is_cancelled(), "cancelled");
        Ok(())
    }

    pub fn status(&self) -> Status {
        self.lock().clone()
    }

    /// Announces that `stages` more are to come.
    pub fn plan(&self, stages: usize) {
        let mut status = self.lock();
        status.step.1 = status.step.0 + stages;
    }

    pub fn begin(&self, stage: impl Into<String>, total: usize) {
        let mut status = self.lock();
        *status = Status {
            stage: stage.into(),
            step: (status.step.0 + 1, status.step.1),
            total,
            started: Some(Instant::now()),
            ..Status::default()
        };
    }

    pub fn advance(&self, amount: usize) -> Result<()> {
        self.lock().done += amount;
        self.check()
    }

    pub fn set_epoch(&self, epoch: usize, epochs: usize) {
        self.lock().epoch = Some((epoch, epochs));
    }

    pub fn record_loss(&self, loss: f64) {
        let mut status = self.lock();
        let at = status.fraction();
        status.losses.push((at, loss));
    }

    pub fn record_score(&self, score: f64) {
        let mut status = self.lock();
        let at = status.fraction();
        status.scores.push((at, score));
    }

    fn lock(&self) -> MutexGuard<'_, Status> {
        self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
