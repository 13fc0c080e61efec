//! A slow model's predictions as they come: those that someone is looking at first, and all kept.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::base::io::storage::{self, Format};
use crate::base::progress::Progress;
use crate::model::{Classifier, Device};

const UNFINISHED: Format = Format { kind: "unfinished predictions", version: 1 };
const BETWEEN_SAVES: Duration = Duration::from_secs(3);
const MAX_WANTED: usize = 128;
/// About a second's work for the largest models.
const TWEETS_PER_PASS: usize = 48;

#[derive(Default)]
struct State {
    /// Each row's probabilities; none for a row that has yet to be predicted.
    rows: Vec<Vec<f32>>,
    wanted: Vec<usize>,
}

/// The predictions that a slow model has made so far, which the app shows as they come.
#[derive(Default)]
pub struct IncrementalPredictions(Mutex<State>);

impl IncrementalPredictions {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A row's probabilities, if they are ready. If not, they are put next in line.
    pub fn ask(&self, row: usize) -> Option<Vec<f32>> {
        let mut state = self.lock();
        let ready = state.rows.get(row).filter(|probs| !probs.is_empty()).cloned();
        if ready.is_none() && !state.wanted.contains(&row) {
            state.wanted.insert(0, row);
            state.wanted.truncate(MAX_WANTED);
        }
        ready
    }

    /// Predicts every text, going on from whatever an interrupted run left at `path`.
    pub fn fill(
        &self,
        (classifier, device): (&dyn Classifier, &Device),
        texts: &[&str],
        path: &Path,
        progress: &Progress,
    ) -> Result<Vec<f32>> {
        let kept = storage::read(path).and_then(|bytes| UNFINISHED.decode(&bytes));
        let mut rows: Vec<Vec<f32>> = kept.unwrap_or_default();
        rows.resize(texts.len(), Vec::new());
        let mut left = rows.iter().filter(|probs| probs.is_empty()).count();
        progress.begin("Predicting", left);
        self.lock().rows = rows;
        let (mut in_order, mut next_save) = (0..texts.len(), Instant::now() + BETWEEN_SAVES);
        while left > 0 {
            let pass: Vec<usize> = {
                let State { rows, wanted } = &mut *self.lock();
                let is_due = |row: &usize| rows.get(*row).is_some_and(Vec::is_empty);
                wanted.retain(is_due);
                match wanted.len() {
                    0 => in_order.by_ref().filter(is_due).take(TWEETS_PER_PASS).collect(),
                    count => wanted.drain(..count.min(TWEETS_PER_PASS)).collect(),
                }
            };
            let probs = classifier
                .predict(&pass.iter().map(|&row| texts[row]).collect::<Vec<_>>(), device)?;
            let mut state = self.lock();
            for (&row, own) in pass.iter().zip(probs.chunks(probs.len() / pass.len())) {
                state.rows[row] = own.into();
            }
            left -= pass.len();
            let (carries_on, now) = (progress.advance(pass.len()), Instant::now());
            if carries_on.is_err() || now > next_save {
                let bytes = UNFINISHED.encode(&state.rows)?;
                drop(state);
                // A workspace that cannot be written to can still be read.
                storage::write(path, &bytes).ok();
                // However many rows there are, saving takes a small share of the time.
                next_save = now + BETWEEN_SAVES.max(50 * now.elapsed());
            }
            carries_on?;
        }
        std::fs::remove_file(path).ok();
        Ok(self.lock().rows.concat())
    }
}
