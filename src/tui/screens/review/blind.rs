//! The commands that blind mode refuses, and how blind work keeps the other screens closed.

use super::Review;
use super::answers::NO_QUEUE;
use crate::ops::review::can_be_blind;
use crate::tui::context::Context;
use crate::tui::input::action::Action;
use crate::tui::input::keymap;
use crate::tui::screens::{Screen, ScreenId};

impl Review {
    /// Says whether all that bears on the label of the tweet under review is kept off the screen.
    pub(super) fn hides_labels(&self, context: &Context) -> bool {
        match context.snapshot.as_ref().zip(self.row()) {
            Some((snapshot, row)) => {
                context.annotator.share.hides_labels(self.is_blind(), snapshot, row)
            }
            None => self.is_blind(),
        }
    }

    /// Returns what to tell the user, if an action would give a label away in blind mode.
    pub(super) fn blind_refusal(&self, context: &Context, action: Action) -> Option<String> {
        if !self.is_blind() || self.is_safe_when_blind(context, action) {
            return None;
        }
        let [blind, back, team] = [Action::Blind, Action::Back, Action::Team].map(keymap::key);
        Some(match context.annotator.share.blind_work {
            Some(_) => format!("Your blind work hides that until you hand it in, with {team}."),
            None => {
                format!("Blind mode hides that. {blind} turns it off, and {back} leaves the queue.")
            }
        })
    }

    /// Any action that is not listed here is refused, so a new command cannot give a label away.
    fn is_safe_when_blind(&self, context: &Context, action: Action) -> bool {
        use Action::*;
        let has_blind_work = context.annotator.share.blind_work.is_some();
        match action {
            Move(_) | Label(_) | PickLabel | Enter | Confirm | Undo | Redo | Skip | Flag | Note
            | Fix | Guidelines | Loop | Help | Palette | PickTheme | Quit | Team | Send
            | SignIn | Backup | CancelTraining | Copy | LeaveTour => true,
            Blind | Back | Queues => !has_blind_work,
            PickDataset | OpenFile => has_blind_work,
            Show(screen) => screen == ScreenId::Review,
            History | WhatIf => !self.hides_labels(context),
            _ => false,
        }
    }

    pub(super) fn toggle_blind(&mut self, context: &mut Context) {
        match &mut self.mark {
            Some(mark) if can_be_blind(mark.queue) => {
                mark.is_blind ^= true;
                context.remember();
            }
            Some(_) => context.tell("Settling a disagreement needs the labels in sight."),
            None => context.tell(NO_QUEUE),
        }
    }

    /// However the app got anywhere else, blind work brings it back to the assigned queue. Outside
    /// blind mode, whatever is about to be shown no longer counts as blind.
    pub(super) fn keep_to_blind_work(&mut self, context: &mut Context) {
        let shown = self.mark.as_ref().filter(|_| context.screen() == ScreenId::Review);
        if let Some(mark) = context.annotator.share.forced_mark(shown) {
            self.restart(context, Some(mark));
            context.filter.is_typing = false;
            context.appearance.is_presenting = false;
            context.show(ScreenId::Review);
        }
        if context.screen() != ScreenId::Review || !self.is_blind() {
            context.annotator.exposure.leave_blind_mode();
            if let Some(row) = self.row() {
                context.annotator.exposure.show(row);
            }
        }
    }
}
