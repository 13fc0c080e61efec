//! Labelling, skipping and flagging the tweet under review, and retraining along the way.

use anyhow::Result;

use super::{RANK, Review};
use crate::analysis::Gold;
use crate::annotation::{self, AnnotationKind, ON, Step};
use crate::base::progress::Progress;
use crate::corpus::Label;
use crate::ops::evaluate::Selection;
use crate::ops::review::{Confirmation, FLAGGED};
use crate::tui::commands::{edits, team};
use crate::tui::context::requests::deliver;
use crate::tui::context::{Annotator, Context};
use crate::tui::dialogs::picker::{item, run_on};
use crate::tui::screens::Screen;

pub const NO_QUEUE: &str = "Choose a queue with Enter first.";

impl Review {
    /// Opens a queue from the menu, confirms a tweet's label, or at the end goes back for the rest.
    pub(super) fn confirm(&mut self, context: &mut Context) {
        if self.mark.is_none() {
            return self.choose_queue(context);
        }
        let hides_labels = self.hides_labels(context);
        let Some(snapshot) = &context.snapshot else { return };
        let Some(queue) = &mut self.queue else { return };
        match queue.confirmation(snapshot, hides_labels) {
            Confirmation::Label(label) => self.label(context, label),
            Confirmation::GoTo(place) => queue.go_to(place),
            Confirmation::Finished if context.annotator.share.blind_work.is_some() => {
                team::send_work(context)
            }
            Confirmation::Finished => self.leave_queue(context),
            Confirmation::NoLabel if hides_labels => {
                context.tell("In blind mode there is no label to confirm; give one with its digit.")
            }
            Confirmation::NoLabel => context.tell("There is no label to confirm; press a digit."),
        }
    }

    pub(super) fn label(&mut self, context: &mut Context, label: Label) {
        let is_blind = self.is_blind();
        let (Some(snapshot), Some(queue)) = (&context.snapshot, &self.queue) else {
            return context.tell(NO_QUEUE);
        };
        let Annotator { share, exposure, .. } = &mut context.annotator;
        let Some(answer) = queue.answer(snapshot, label, is_blind, share, exposure) else {
            return context.tell(NO_QUEUE);
        };
        self.labels_since_training += 1;
        self.save_and_go_on(context, answer.step, answer.summary);
    }

    pub(super) fn skip(&mut self, context: &mut Context) {
        let Some((eval, row)) = context.eval.as_ref().zip(self.row()) else { return };
        let step = eval.dataset.say(row, AnnotationKind::Skip, Some(ON));
        self.save_and_go_on(context, step, "skipped".into());
    }

    /// Flags the tweet and skips it, unless it has the annotator's flag already. Says whether it
    /// did.
    pub(super) fn flag(&mut self, context: &mut Context) -> bool {
        let Some((snapshot, row)) = context.snapshot.as_ref().zip(self.row()) else { return false };
        let kind = AnnotationKind::Tag(FLAGGED.into());
        if snapshot.has_said(row, &kind) {
            return false;
        }
        let dataset = &snapshot.eval.dataset;
        let step = dataset.say(row, kind, Some(ON)).with(
            dataset.data.key(row),
            AnnotationKind::Skip,
            Some(ON),
        );
        self.save_and_go_on(context, step, "flagged".into());
        true
    }

    pub(super) fn show_retraced(&mut self, context: &mut Context, event: annotation::Event) {
        let rows = self.queue.as_ref().map_or(&[][..], |queue| queue.rows());
        if let Some(place) = edits::report_retraced(context, &event, rows)
            && let Some(queue) = &mut self.queue
        {
            self.last = None;
            queue.go_to(place);
        }
    }

    /// Saves a step, and shows the next tweet at once. If the disk refuses, this one comes back.
    fn save_and_go_on(&mut self, context: &mut Context, step: Step, summary: String) {
        let Some(queue) = &mut self.queue else { return };
        let Some(row) = queue.row() else { return };
        let place = queue.place();
        let report = move |review: &mut Self, context: &mut Context, saved: Result<_>| match saved {
            Ok(_) => review.last = Some((row, summary)),
            Err(error) => {
                if let Some(queue) = &mut review.queue {
                    queue.go_to(queue.place().min(place));
                }
                context.fail(&error);
            }
        };
        context
            .runtime
            .writer
            .edit(move |annotations| Ok(annotations.record(step)), deliver(report));
        queue.go_to(place + 1);
        self.last = None;
        self.pace.count_tweet();
        context.refresh_snapshot();
        let every = self.mark.as_ref().and_then(|mark| mark.retrains_every);
        if every.is_some_and(|every| self.labels_since_training >= every) {
            self.rank_again(context);
        }
    }

    /// Retrains, and ranks what lies beyond the furthest tweet reached. This is active learning.
    fn rank_again(&mut self, context: &mut Context) {
        if context.runtime.queries.is_running(RANK) {
            return;
        }
        let Some(eval) = context.eval.clone() else { return };
        let Some(queue) = &self.queue else { return };
        let kind = queue.kind();
        let rows = queue.rows().clone();
        let reached = queue.frontier() + 1;
        let ledger = context.runtime.writer.ledger();
        self.labels_since_training = 0;
        let work = move |progress: &Progress| {
            let ahead = rows.iter().skip(reached).copied().collect();
            Selection::new(eval, &ledger()?, Gold::Corrected)?.rank(kind, ahead, true, progress)
        };
        let reorder = |review: &mut Self, context: &mut Context, ranking| {
            if let Some(queue) = &mut review.queue {
                queue.reorder(ranking);
            }
            context.refresh_snapshot();
        };
        context.runtime.queries.start(RANK, work, deliver(reorder));
    }

    pub(super) fn pick_retraining(&self, context: &mut Context) {
        let Some(mark) = &self.mark else {
            return context.tell(NO_QUEUE);
        };
        let name = |every: Option<usize>| {
            every.map_or("never".into(), |every| format!("every {every} labels"))
        };
        let offer = |every: Option<usize>| {
            let choose = move |review: &mut Self, context: &mut Context| {
                if let Some(mark) = &mut review.mark {
                    mark.retrains_every = every;
                }
                context.remember();
            };
            item(
                name(every),
                every.map_or("", |_| "in the background; that model is not kept"),
                run_on(choose),
            )
        };
        let current = name(mark.retrains_every);
        context.offer(
            "Retrain and rank the queue again",
            [None, Some(10), Some(25), Some(50), Some(100)].map(offer).into(),
            &current,
        );
    }
}
