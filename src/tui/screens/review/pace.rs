//! How quickly the annotator is working.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// The pace is that of so many recent tweets, and a longer pause is a break.
const PACED_TWEETS: usize = 30;
const MAX_PAUSE: Duration = Duration::from_secs(120);

/// The times between the annotator's recent answers.
#[derive(Default)]
pub struct Pace {
    intervals: VecDeque<Duration>,
    last_key: Option<Instant>,
}

impl Pace {
    pub fn time_per_tweet(&self) -> Option<Duration> {
        let count = self.intervals.len();
        (count >= 3).then(|| self.intervals.iter().sum::<Duration>() / count as u32)
    }

    pub fn count_tweet(&mut self) {
        let interval = self.last_key.replace(Instant::now()).map(|last| last.elapsed());
        self.intervals.extend(interval.filter(|interval| *interval < MAX_PAUSE));
        self.intervals.drain(..self.intervals.len().saturating_sub(PACED_TWEETS));
    }
}
