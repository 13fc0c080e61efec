//! The Review screen's state: a queue of tweets, and the place in it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashSet;

use super::app::App;
use super::cursor::Cursor;
use super::jobs::Job;
use super::keymap::{Move, Screen};
use super::markdown::{self, Block};
use super::menus::{item, run};
use crate::analysis::query::tells_of_labels;
use crate::analysis::queues::Queue;
use crate::analysis::{Gold, Order, Predictions};
use crate::annotation::{AnnotationKind, ON, Provenance, Seen, Step};
use crate::base::progress::Progress;
use crate::corpus::Label;
use crate::ops;
use crate::ops::evaluate::Selection;
use crate::ops::review::Ranking;
use crate::workspace::ReviewMark;

/// The pace is that of so many recent tweets, and a longer pause is a break.
const PACED_TWEETS: usize = 30;
const MAX_PAUSE: Duration = Duration::from_secs(120);

#[derive(Default)]
pub struct Review {
    /// None while a queue is being chosen.
    pub mark: Option<ReviewMark>,
    pub menu: Cursor,
    /// None until the queue has been made.
    pub rows: Option<Arc<Vec<usize>>>,
    pub at: usize,
    /// The furthest place reached. Nothing up to it is ever ranked again.
    frontier: usize,
    /// Those of a model that is not kept, where they are not the open model's.
    pub predictions: Option<Predictions>,
    pub guidelines: Arc<Vec<Block>>,
    /// The row that was last saved, and what was said of it.
    pub last: Option<(usize, String)>,
    pub since_training: usize,
    /// Whether the queue is a random sample, and whether its very tweets or order hint at their labels.
    is_sample: bool,
    is_telling: bool,
    intervals: VecDeque<Duration>,
    last_key: Option<Instant>,
}

impl Review {
    pub fn resuming(mark: Option<ReviewMark>) -> Self {
        Self { mark, ..Self::default() }
    }

    pub fn row(&self) -> Option<usize> {
        self.rows.as_ref()?.get(self.at).copied()
    }

    pub fn queue(&self) -> Option<Queue> {
        self.mark.as_ref().map(|mark| mark.queue)
    }

    pub fn is_blind(&self) -> bool {
        self.mark.as_ref().is_some_and(|mark| mark.is_blind)
    }

    /// What counts as having dealt with a tweet.
    pub fn kind(&self) -> AnnotationKind {
        if self.queue() == Some(Queue::Disputed) {
            AnnotationKind::Adjudication
        } else {
            AnnotationKind::Label
        }
    }

    pub fn time_per_tweet(&self) -> Option<Duration> {
        let count = self.intervals.len();
        (count >= 3).then(|| self.intervals.iter().sum::<Duration>() / count as u32)
    }

    pub fn go_to(&mut self, place: usize) {
        self.at = place.min(self.rows.as_ref().map_or(0, |rows| rows.len()));
        self.frontier = self.frontier.max(self.at);
    }

    fn count_key(&mut self) {
        let interval = self.last_key.replace(Instant::now()).map(|last| last.elapsed());
        self.intervals.extend(interval.filter(|interval| *interval < MAX_PAUSE));
        self.intervals.drain(..self.intervals.len().saturating_sub(PACED_TWEETS));
    }
}

impl App {
    /// Whether a tweet of a queue is on screen.
    pub fn is_reviewing(&self) -> bool {
        self.screen == Screen::Review && self.review.row().is_some()
    }

    pub fn queues(&self) -> &'static [Queue] {
        &Queue::ALL[usize::from(self.share.rows.is_empty())..]
    }

    pub fn choose_queue(&mut self, queue: Queue) {
        let Some(snapshot) = &self.snapshot else { return };
        let is_blind = match queue {
            Queue::Assigned => self.share.blind_work.is_some(),
            other => other == Queue::Random,
        };
        let query = if queue == Queue::Query { snapshot.filter.clone() } else { String::new() };
        self.review.mark = Some(ReviewMark { queue, query, is_blind, ..ReviewMark::default() });
        self.open_queue();
    }

    pub fn leave_queue(&mut self) {
        self.jobs.cancel(Job::Rank);
        // The other screens could now show it.
        if let Some(row) = self.review.row() {
            self.exposure.show(row);
        }
        self.review = Review { menu: std::mem::take(&mut self.review.menu), ..Review::default() };
        self.show(Screen::Review);
    }

    /// What has been done comes first, then what is to do, and then what was skipped.
    pub fn open_queue(&mut self) {
        let (Some(eval), Some(mark), Screen::Review, None, false) = (
            self.eval.clone(),
            self.review.mark.clone(),
            self.screen,
            &self.review.rows,
            self.jobs.is_running(Job::Rank),
        ) else {
            return;
        };
        let (ledger, order, kind) =
            (self.writer.ledger(), self.tweets.order.clone(), self.review.kind());
        let is_telling = mark.queue == Queue::Query
            && (tells_of_labels(&mark.query)
                || !["row", "text", "len", "id"].contains(&&*order.column));
        let work = move |progress: &Progress| {
            let selection = Selection::new(eval.clone(), &ledger()?, Gold::Corrected)?
                .filtered(&mark.query, progress)?;
            let workspace = &eval.workspace;
            let (rows, is_sample) = match mark.queue {
                Queue::Assigned => {
                    let share = ops::review::own_share(workspace, &eval.dataset.data)?;
                    (share.rows, share.is_sample)
                }
                Queue::Query => (selection.rows(&order, progress)?, false),
                queue => (selection.rows(&Order::default(), progress)?, queue == Queue::Random),
            };
            let Ranking { mut rows, predictions } =
                selection.rank(mark.queue, rows, mark.retrains_every.is_some(), progress)?;
            let is_done =
                |row: usize| mark.queue != Queue::Disputed && selection.has_said(row, &kind);
            rows.sort_by_cached_key(|&row| {
                (!is_done(row), !is_done(row) && selection.has_said(row, &AnnotationKind::Skip))
            });
            let guidelines =
                workspace.guidelines(Some(&eval.dataset.info.name))?.unwrap_or_default();
            let done = rows.partition_point(|&row| is_done(row));
            Ok((rows, done, predictions, is_sample, markdown::blocks(&guidelines)))
        };
        self.jobs.start(
            Job::Rank,
            work,
            move |app, (rows, done, predictions, is_sample, guidelines)| {
                let (rows, guidelines) = (Some(rows.into()), guidelines.into());
                app.review = Review {
                    rows,
                    predictions,
                    guidelines,
                    is_sample,
                    is_telling,
                    ..std::mem::take(&mut app.review)
                };
                app.review.go_to(done);
                app.refresh_snapshot();
            },
        );
        self.remember();
    }

    pub fn move_in_review(&mut self, movement: Move) {
        let (count, review) = (self.queues().len(), &mut self.review);
        let Some(rows) = &review.rows else { return review.menu.step(movement, count) };
        review.go_to(match movement {
            Move::Up | Move::Left | Move::PageUp => review.at.saturating_sub(1),
            Move::Down | Move::Right | Move::PageDown => review.at + 1,
            Move::First => 0,
            Move::Last => review.frontier.min(rows.len()),
        });
    }

    /// On the menu it opens a queue, on a tweet it confirms, and at the end it goes back for the rest.
    pub fn confirm(&mut self) {
        let (Some(snapshot), Some(rows)) = (&self.snapshot, &self.review.rows) else {
            if self.review.mark.is_none() {
                self.queues()
                    .get(self.review.menu.at)
                    .into_iter()
                    .for_each(|&queue| self.choose_queue(queue));
            }
            return;
        };
        let Some(row) = self.review.row() else {
            let is_left = |&row: &usize| !snapshot.has_said(row, &self.review.kind());
            return match rows.iter().position(is_left) {
                Some(place) => self.review.go_to(place),
                None if self.share.blind_work.is_some() => self.send_work(),
                None => self.leave_queue(),
            };
        };
        if self.hides_labels() {
            return match snapshot.has_said(row, &AnnotationKind::Label) {
                true => self.review.go_to(self.review.at + 1),
                false => self
                    .tell("In blind mode there is no label to confirm; give one with its digit."),
            };
        }
        match self.label_to_confirm(row) {
            Some(label) => self.label_in_review(label),
            None => self.tell("There is no label to confirm; press a digit."),
        }
    }

    pub fn suggestions(&self) -> Option<&Predictions> {
        let own = || Some(&self.snapshot.as_ref()?.eval.outcome()?.predictions);
        self.review.predictions.as_ref().or_else(own)
    }

    /// One's own label, or else the tweet's, or else the prediction. In a dispute, it is the label
    /// that leads among the annotators.
    pub fn label_to_confirm(&self, row: usize) -> Option<Label> {
        let snapshot = self.snapshot.as_ref()?;
        let (data, kind) = (&snapshot.eval.dataset.data, self.review.kind());
        let mut given = snapshot.corrected.ledger.labels_of(data, row);
        let own = given.find(|remark| remark.is_own && *remark.kind == kind);
        let own = own.and_then(|remark| data.labels().find(remark.value?));
        if kind == AnnotationKind::Adjudication {
            return own.or(snapshot.leading_label(row));
        }
        own.or(snapshot.corrected.labels[row]).or(self.suggestions().map(|all| all.labels()[row]))
    }

    pub fn label_in_review(&mut self, label: Label) {
        let (Some(snapshot), Some(row), Some(queue)) =
            (&self.snapshot, self.review.row(), self.review.queue())
        else {
            return self.tell("Choose a queue with Enter first.");
        };
        let (dataset, review, ledger) =
            (&snapshot.eval.dataset, &self.review, &snapshot.corrected.ledger);
        let name = |label: Label| dataset.data.labels().name(label).to_owned();
        let mut step = match review.kind() {
            AnnotationKind::Adjudication => dataset.adjudication(row, label, ledger),
            kind => dataset.say(row, kind, Some(&name(label))),
        };
        let is_blind = self.hides_labels()
            && !review.is_telling
            && self.exposure.counts_as_blind(&dataset.data, row, ledger, self.share.blind_work);
        step.provenance = Provenance {
            queue: Some(queue.name().into()),
            blind: is_blind,
            sampled: (is_blind && review.is_sample).then(|| name(label)),
            ..step.provenance
        };
        let prediction = self.suggestions().map(|all| name(all.labels()[row]));
        let seen = Seen {
            gold: snapshot.corrected.labels[row].map(name),
            model: prediction.as_ref().map(|_| self.suggester()),
            prediction,
        };
        let others = ledger.votes(&dataset.data, row).into_iter().filter(|vote| !vote.0.is_own);
        let said = match (self.hides_labels(), &seen.gold) {
            (true, _) if !self.shows_feedback() => name(label),
            (true, _) => {
                let known = [
                    ("imported", dataset.data.gold()[row].map(name)),
                    ("model", seen.prediction.clone()),
                ];
                let known = known
                    .into_iter()
                    .chain(others.map(|(remark, label)| (remark.annotator, Some(label.into()))));
                let each = known.filter_map(|(who, label)| Some(format!(" · {who}: {}", label?)));
                name(label) + &each.collect::<String>()
            }
            _ if queue == Queue::Disputed => format!("settled as {}", name(label)),
            (_, Some(old)) if *old == name(label) => format!("{old}, confirmed"),
            (_, Some(old)) => format!("{old} → {}", name(label)),
            (_, None) => name(label),
        };
        step.seen = if self.hides_labels() { Seen::default() } else { seen };
        self.review.since_training += 1;
        self.save_and_go_on(row, step, said);
    }

    /// Whose predictions the screen shows.
    pub fn suggester(&self) -> String {
        let model = self.eval.as_ref().map_or("", |eval| &eval.model.name);
        match (&self.review.predictions, self.review.queue()) {
            (None, _) => model.into(),
            (Some(_), Some(Queue::Doubtful)) => "second opinion".into(),
            (Some(_), _) => format!("{model}, retrained"),
        }
    }

    /// Opens the tweet on the Tweets screen, from which Esc comes back.
    pub fn ask_why_in_review(&mut self) {
        if let Some((eval, row)) = self.eval.as_ref().zip(self.review.row()) {
            self.list_tweets(format!("id:{}", eval.dataset.data.key(row)));
        }
    }

    pub fn skip(&mut self) {
        if let Some((eval, row)) = self.eval.as_ref().zip(self.review.row()) {
            self.save_and_go_on(
                row,
                eval.dataset.say(row, AnnotationKind::Skip, Some(ON)),
                "skipped".into(),
            );
        }
    }

    /// The next tweet comes at once. If the disk refuses, this one comes back.
    pub fn save_and_go_on(&mut self, row: usize, step: Step, said: String) {
        let place = self.review.at;
        self.writer.edit(
            move |annotations| Ok(annotations.record(step)),
            move |app, saved| match saved {
                Ok(_) => app.review.last = Some((row, said)),
                Err(error) => {
                    app.review.go_to(app.review.at.min(place));
                    app.fail(&error);
                }
            },
        );
        self.review.last = None;
        self.review.count_key();
        self.review.go_to(place + 1);
        self.refresh_snapshot();
        let every = self.review.mark.as_ref().and_then(|mark| mark.retrains_every);
        if every.is_some_and(|every| self.review.since_training >= every) {
            self.rank_again();
        }
    }

    /// Retrains, and ranks what lies beyond the furthest tweet reached.
    fn rank_again(&mut self) {
        let (Some(eval), Some(queue), Some(rows), false) = (
            self.eval.clone(),
            self.review.queue(),
            self.review.rows.clone(),
            self.jobs.is_running(Job::Rank),
        ) else {
            return;
        };
        let (ledger, frontier) = (self.writer.ledger(), self.review.frontier);
        self.review.since_training = 0;
        let work = move |progress: &Progress| {
            let ahead = rows.iter().skip(frontier + 1).copied().collect();
            Selection::new(eval, &ledger()?, Gold::Corrected)?.rank(queue, ahead, true, progress)
        };
        self.jobs.start(Job::Rank, work, |app, Ranking { rows: ranked, predictions }| {
            let review = &mut app.review;
            let mut rows: Vec<usize> = review
                .rows
                .iter()
                .flat_map(|rows| rows.iter().take(review.frontier + 1))
                .copied()
                .collect();
            let reached: HashSet<usize> = rows.iter().copied().collect();
            rows.extend(ranked.into_iter().filter(|row| !reached.contains(row)));
            (review.rows, review.predictions) = (Some(rows.into()), predictions);
            app.refresh_snapshot();
        });
    }

    pub fn toggle_blind(&mut self) {
        match &mut self.review.mark {
            Some(mark) if mark.queue == Queue::Disputed => {
                self.tell("Settling a disagreement needs the labels in sight.")
            }
            Some(mark) => {
                mark.is_blind ^= true;
                self.remember();
            }
            None => self.tell("Choose a queue with Enter first."),
        }
    }

    pub fn pick_loop(&mut self) {
        let Some(mark) = &self.review.mark else {
            return self.tell("Choose a queue with Enter first.");
        };
        let name = |every: Option<usize>| {
            every.map_or("never".into(), |every| format!("every {every} labels"))
        };
        let offer = |every: Option<usize>| {
            let choose = move |app: &mut App| {
                app.review.mark.iter_mut().for_each(|mark| mark.retrains_every = every);
                app.remember();
            };
            item(
                name(every),
                every.map_or("", |_| "in the background; that model is not kept"),
                run(choose),
            )
        };
        let current = name(mark.retrains_every);
        self.offer(
            "Retrain and rank the queue again",
            [None, Some(10), Some(25), Some(50), Some(100)].map(offer).into(),
            &current,
        );
    }
}
