//! The Review screen: a menu of queues, and then one tweet at a time.
//!
//! The rules of queues and of blind labels are in `ops::review`. This only shows them and takes
//! keys.

mod answers;
mod blind;
mod pace;
#[cfg(test)]
mod tests;
mod view;

use std::sync::Arc;

use ratatui::layout::Rect;

use super::{Focus, Hint, Screen, ScreenId, hint_list};
use crate::analysis::Gold;
use crate::analysis::queues::Queue;
use crate::annotation;
use crate::base::progress::Progress;
use crate::ops::evaluate::Selection;
use crate::ops::review::{ReviewQueue, can_be_blind};
use crate::tui::commands::edits;
use crate::tui::context::Context;
use crate::tui::context::requests::{Change, deliver};
use crate::tui::context::snapshot::ViewSnapshot;
use crate::tui::input::Click;
use crate::tui::input::action::{Action, Move};
use crate::tui::input::cursor::Cursor;
use crate::tui::runtime::queries::Query;
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::markdown::{self, Block};
use crate::workspace::{Bookmark, ReviewMark};
use pace::Pace;

const RANK: Query = Query::slow("rank").outliving_data().showing_progress(0);
const COUNT_DONE: Query = Query::quick("count reviewed");

/// The state of the Review screen.
#[derive(Default)]
pub struct Review {
    /// The chosen queue and its settings. There is none while the menu is showing.
    mark: Option<ReviewMark>,
    menu: Cursor,
    /// The chosen queue's tweets, once they have been ranked.
    queue: Option<ReviewQueue>,
    /// How many of them the annotator has dealt with.
    done: usize,
    guidelines: Arc<Vec<Block>>,
    /// The row that was last saved, and what was said of it.
    last: Option<(usize, String)>,
    labels_since_training: usize,
    pace: Pace,
}

impl Screen for Review {
    fn act(&mut self, context: &mut Context, action: Action) -> bool {
        match action {
            Action::Move(movement) => self.step(context, movement),
            Action::Enter | Action::Confirm => self.confirm(context),
            Action::Back if self.mark.is_some() => self.leave_queue(context),
            Action::Queues => self.leave_queue(context),
            Action::Label(label) => {
                if edits::check_label(context, label) {
                    self.label(context, label);
                }
            }
            Action::Skip => self.skip(context),
            Action::Flag => return self.flag(context),
            Action::Blind => self.toggle_blind(context),
            Action::Loop => self.pick_retraining(context),
            Action::Why => self.open_in_list(context),
            Action::Undo => edits::retrace(context, annotation::Action::Undo, Self::show_retraced),
            Action::Redo => edits::retrace(context, annotation::Action::Redo, Self::show_retraced),
            _ => return false,
        }
        true
    }

    fn command(&mut self, context: &mut Context, action: Action, _: &Focus) -> bool {
        let is_own = matches!(
            action,
            Action::Queues | Action::Confirm | Action::Skip | Action::Blind | Action::Loop
        );
        if is_own {
            context.show(ScreenId::Review);
        }
        is_own
    }

    fn click(&mut self, context: &mut Context, click: Click) {
        if let Click::Row(place) = click {
            self.menu.at = place;
            self.confirm(context);
        }
    }

    fn on_change(&mut self, context: &mut Context, change: &Change) {
        match change {
            Change::Resumed(mark) => self.restart(context, mark.clone()),
            Change::Annotator => self.restart(context, self.mark.clone()),
            Change::Dataset { is_first: false } => self.restart(context, None),
            Change::Opened => self.open_queue(context),
            Change::Shown { previous } => {
                self.open_queue(context);
                if *previous == ScreenId::Review || context.screen() == ScreenId::Review {
                    context.remember();
                }
            }
            Change::Snapshot => self.count_done(context),
            Change::HandedIn => {
                if let Some(mark) = &mut self.mark {
                    mark.is_blind = false;
                }
            }
            Change::Guidelines(blocks) => self.guidelines = blocks.clone(),
            _ => {}
        }
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect, context: &Context, snapshot: &ViewSnapshot) {
        view::draw(canvas, area, context, self, snapshot);
    }

    fn hints(&self, _: &Context) -> Vec<Hint> {
        if self.row().is_none() {
            return hint_list(&[
                (Action::Enter, "choose"),
                (Action::Team, "teamwork"),
                (Action::Guidelines, "guidelines"),
            ]);
        }
        let mut hints = hint_list(&[
            (Action::Skip, "skip"),
            (Action::Flag, "flag"),
            (Action::Note, "note"),
            (Action::Undo, "undo"),
            (Action::Move(Move::Left), "back"),
            (Action::Fix, "fix"),
            (Action::Blind, if self.is_blind() { "reveal" } else { "blind" }),
            (Action::Back, "queues"),
            (Action::Loop, "retrain"),
            (Action::History, "history"),
            (Action::Guidelines, "guidelines"),
        ]);
        if self.chosen_queue().is_some_and(|queue| !can_be_blind(queue)) {
            hints.retain(|(action, _)| *action != Action::Blind);
        }
        hints
    }

    fn focus(&self, context: &Context) -> Focus {
        Focus { row: self.row(), hides_labels: self.hides_labels(context), ..Focus::default() }
    }

    fn refusal(&self, context: &Context, action: Action) -> Option<String> {
        self.blind_refusal(context, action)
    }

    fn signs(&self, action: Action) -> bool {
        matches!(action, Action::Confirm | Action::Enter) && self.row().is_some()
    }

    fn is_blind(&self) -> bool {
        self.mark.as_ref().is_some_and(|mark| mark.is_blind)
    }

    fn shows_model_in_header(&self) -> bool {
        false
    }

    fn add_to_bookmark(&self, context: &Context, bookmark: &mut Bookmark) {
        let is_open = context.screen() == ScreenId::Review;
        bookmark.review = self.mark.clone().map(|mark| ReviewMark { is_open, ..mark });
    }

    fn after_event(&mut self, context: &mut Context) {
        self.keep_to_blind_work(context);
    }
}

impl Review {
    /// Returns the tweet under review.
    pub fn row(&self) -> Option<usize> {
        self.queue.as_ref()?.row()
    }

    fn chosen_queue(&self) -> Option<Queue> {
        self.mark.as_ref().map(|mark| mark.queue)
    }

    /// Forgets the queue's tweets, which are ranked again for `mark` when they are next needed.
    fn restart(&mut self, context: &mut Context, mark: Option<ReviewMark>) {
        context.runtime.queries.cancel(RANK);
        context.runtime.queries.cancel(COUNT_DONE);
        *self = Self { mark, ..Self::default() };
    }

    fn choose_queue(&mut self, context: &mut Context) {
        let Some(snapshot) = &context.snapshot else { return };
        let share = &context.annotator.share;
        let Some(&queue) = share.queues().get(self.menu.at) else { return };
        self.mark = Some(share.new_mark(queue, &snapshot.filter));
        self.open_queue(context);
    }

    fn leave_queue(&mut self, context: &mut Context) {
        // The other screens could now show it.
        if let Some(row) = self.row() {
            context.annotator.exposure.show(row);
        }
        let menu = std::mem::take(&mut self.menu);
        self.restart(context, None);
        self.menu = menu;
        context.show(ScreenId::Review);
    }

    /// Ranks the chosen queue in the background, if it is showing and has no tweets yet.
    fn open_queue(&self, context: &mut Context) {
        let is_needed = context.screen() == ScreenId::Review && self.queue.is_none();
        if !is_needed || context.runtime.queries.is_running(RANK) {
            return;
        }
        let Some(eval) = context.eval.clone() else { return };
        let Some(mark) = self.mark.clone() else { return };
        let ledger = context.runtime.writer.ledger();
        let order = context.filter.order.clone();
        let work = move |progress: &Progress| {
            let whole = Selection::new(eval.clone(), &ledger()?, Gold::Corrected)?;
            let queue = ReviewQueue::open(&whole, &mark, &order, progress)?;
            let guidelines = eval.workspace.guidelines(Some(&eval.dataset.info.name))?;
            Ok((queue, markdown::blocks(&guidelines.unwrap_or_default())))
        };
        let show = |review: &mut Self,
                    context: &mut Context,
                    (queue, guidelines): (ReviewQueue, Vec<Block>)| {
            review.done = queue.place();
            review.queue = Some(queue);
            review.guidelines = guidelines.into();
            context.refresh_snapshot();
        };
        context.runtime.queries.start(RANK, work, deliver(show));
        context.remember();
    }

    /// Counts the tweets that are done in the background, since a queue may have millions.
    fn count_done(&self, context: &mut Context) {
        let Some(queue) = &self.queue else { return };
        let Some(selection) = context.selection() else { return };
        let rows = queue.rows().clone();
        let kind = queue.answer_kind();
        let work = move |_: &Progress| {
            Ok(rows.iter().filter(|&&row| selection.has_said(row, &kind)).count())
        };
        context.runtime.queries.start(
            COUNT_DONE,
            work,
            deliver(|review: &mut Self, _, done| review.done = done),
        );
    }

    fn step(&mut self, context: &Context, movement: Move) {
        let Some(queue) = &mut self.queue else {
            return self.menu.step(movement, context.annotator.share.queues().len());
        };
        queue.go_to(match movement {
            Move::Up | Move::Left | Move::PageUp => queue.place().saturating_sub(1),
            Move::Down | Move::Right | Move::PageDown => queue.place() + 1,
            Move::First => 0,
            Move::Last => queue.frontier(),
        });
    }

    /// Opens the tweet on the Tweets screen, from which Esc comes back.
    fn open_in_list(&self, context: &mut Context) {
        if let Some((eval, row)) = context.eval.as_ref().zip(self.row()) {
            context.list_tweets(format!("id:{}", eval.dataset.data.key(row)));
        }
    }
}
