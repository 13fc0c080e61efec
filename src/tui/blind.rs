//! What blind mode keeps off the screen, and how blind work keeps the other screens closed.

use super::app::App;
use super::jobs::Job;
use super::keymap::{self, Action, Screen};
use super::review::Review;
use crate::analysis::queues::Queue;
use crate::annotation::AnnotationKind;
use crate::ops::review::Share;
use crate::workspace::ReviewMark;

impl App {
    pub fn is_blind(&self) -> bool {
        self.screen == Screen::Review && self.review.is_blind()
    }

    /// Whether the lead lets a tweet's other answers be seen once it has been labelled.
    pub fn shows_feedback(&self) -> bool {
        self.share.blind_work.is_some_and(|work| work.shows_feedback)
    }

    /// Whether all that bears on the label of the tweet under review is to be kept off the screen.
    pub fn hides_labels(&self) -> bool {
        let is_labelled = match (&self.snapshot, self.review.row()) {
            (Some(snapshot), Some(row)) => snapshot.has_said(row, &AnnotationKind::Label),
            _ => false,
        };
        self.is_blind() && !(is_labelled && self.shows_feedback())
    }

    /// Whether an action would give a label away in blind mode.
    pub fn is_hidden(&self, action: Action) -> bool {
        use Action::*;
        let is_safe = match action {
            Move(_) | Label(_) | PickLabel | Enter | Confirm | Undo | Redo | Skip | Flag | Note
            | Fix | Guidelines | Loop | Help | Palette | PickTheme | Quit | Team | Send
            | SignIn | Backup | CancelTraining | Copy | LeaveTour => true,
            Blind | Back | Queues => self.share.blind_work.is_none(),
            PickDataset | OpenFile => self.share.blind_work.is_some(),
            Show(screen) => screen == Screen::Review,
            History | WhatIf => !self.hides_labels(),
            _ => false,
        };
        self.is_blind() && !is_safe
    }

    pub fn refuses_while_blind(&mut self, action: Action) -> bool {
        if !self.is_hidden(action) {
            return false;
        }
        let [blind, back, team] = [Action::Blind, Action::Back, Action::Team].map(keymap::key);
        self.tell(match self.share.blind_work {
            Some(_) => format!("Your blind work hides that until you hand it in, with {team}."),
            None => {
                format!("Blind mode hides that. {blind} turns it off, and {back} leaves the queue.")
            }
        });
        true
    }

    pub fn take_share(&mut self, share: Share) {
        for &row in &share.handed_in {
            self.exposure.show(row);
        }
        let is_handed_in = self.share.blind_work.is_some() && share.blind_work.is_none();
        if let Some(mark) = self.review.mark.as_mut().filter(|_| is_handed_in) {
            mark.is_blind = false;
        }
        self.share = share;
    }

    /// Called before every frame. However the app got anywhere else, blind work brings it back to the
    /// assigned queue, and whatever is about to be shown in sight no longer counts as blind.
    pub fn keep_to_blind_work(&mut self) {
        let is_in_place = self.is_blind() && self.review.queue() == Some(Queue::Assigned);
        if self.share.blind_work.is_some() && !is_in_place {
            self.jobs.cancel(Job::Rank);
            let mark =
                ReviewMark { queue: Queue::Assigned, is_blind: true, ..ReviewMark::default() };
            self.review = Review::resuming(Some(mark));
            (self.filter.is_typing, self.lab.is_typing, self.is_presenting) = (false, false, false);
            self.show(Screen::Review);
        }
        if !self.is_blind() {
            self.exposure.leave_blind_mode();
            if let Some(row) = self.review.row() {
                self.exposure.show(row);
            }
        }
    }
}
