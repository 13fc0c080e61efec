//! The training loss, as its mean over each of some stretches of a run.

use anyhow::{Result, ensure};
use candle_core::Tensor;

use crate::base::progress::Progress;

const POINTS: usize = 80;

/// Losses stay on their device until a stretch ends, since fetching one makes the CPU wait.
pub struct Losses<'p> {
    progress: &'p Progress,
    stretch: usize,
    recent: Vec<Tensor>,
}

impl<'p> Losses<'p> {
    pub fn new(steps: usize, progress: &'p Progress) -> Self {
        Self { progress, stretch: (steps / POINTS).max(1), recent: Vec::new() }
    }

    pub fn push(&mut self, loss: &Tensor) -> Result<()> {
        self.recent.push(loss.detach());
        if self.recent.len() == self.stretch {
            self.progress.record_loss(self.mean()?.into());
            self.recent.clear();
        }
        Ok(())
    }

    /// Of the stretch so far. Fails if training has diverged.
    pub fn mean(&self) -> Result<f32> {
        if self.recent.is_empty() {
            return Ok(0.0);
        }
        let mean: f32 = Tensor::stack(&self.recent, 0)?.mean_all()?.to_scalar()?;
        ensure!(mean.is_finite(), "training has diverged; lower the preset's learning rates");
        Ok(mean)
    }
}
