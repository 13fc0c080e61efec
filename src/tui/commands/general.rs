//! The palette, the presentation layout, the clipboard, resetting the demo, and quitting.

use super::edits::require_row;
use super::training::TRAIN;
use crate::base::display::{inert, some_of};
use crate::tui::context::Context;
use crate::tui::context::requests::{Exit, Request};
use crate::tui::dialogs::picker::{item, nothing, perform, run};
use crate::tui::input::action::Action;
use crate::tui::input::keymap;
use crate::tui::screens::Screen;

/// Opens the palette, with the commands that the screen allows.
pub fn pick_command(context: &mut Context, screen: &dyn Screen) {
    let wanted = |action: Action| {
        !matches!(
            action,
            Action::Move(_)
                | Action::Enter
                | Action::Confirm
                | Action::Back
                | Action::Label(_)
                | Action::Palette
                | Action::LeaveTour
        )
    };
    let commands = keymap::commands().filter(|command| {
        wanted(command.action) && screen.refusal(context, command.action).is_none()
    });
    let items = commands
        .map(|command| item(command.description, command.shown_keys(), perform(command.action)));
    context.offer("Commands", items.collect(), "");
}

pub fn toggle_presentation(context: &mut Context) {
    context.appearance.is_presenting ^= true;
    if context.appearance.is_presenting {
        context
            .tell(format!("Presenting, until you press {} again.", keymap::key(Action::Present)));
    }
}

pub fn copy_tweet(context: &mut Context, row: Option<usize>) {
    let Some(row) = require_row(context, row) else { return };
    let Some(snapshot) = &context.snapshot else { return };
    context.request(Request::Copy(inert(snapshot.eval.dataset.data.text(row)).into()));
    context.tell("Sent the tweet to your terminal's clipboard.");
}

pub fn offer_reset(context: &mut Context) {
    if !context.workspace.is_demo() {
        return context.tell("This workspace is not the demo.");
    }
    let items = [
        item("keep it", "", nothing()),
        item(
            "reset it",
            "your edits and models are moved aside",
            run(|context| context.request(Request::Exit(Exit::ResetDemo))),
        ),
    ];
    context.offer("Start the demo afresh", items.into(), "");
}

/// Quits, but asks first if a task or a training run would be lost.
pub fn quit(context: &mut Context) {
    if context.runtime.tasks.is_running() {
        confirm_quit_with_tasks(context);
    } else if context.runtime.queries.is_running(TRAIN) {
        confirm_quit_while_training(context);
    } else {
        quit_now(context);
    }
}

fn quit_now(context: &mut Context) {
    context.request(Request::Exit(Exit::Quit));
}

fn confirm_quit_with_tasks(context: &mut Context) {
    let title = format!("Not finished: {}", some_of(&context.runtime.tasks.titles()));
    let wait = |context: &mut Context| {
        context.runtime.tasks.quits_when_done = true;
        context.tell("misread will close when that is done.");
    };
    let items = [
        item("finish, then quit", "", run(wait)),
        item("stay", "", nothing()),
        item("quit now", "cancels that, but loses no edit", run(quit_now)),
    ];
    context.offer(&title, items.into(), "");
}

fn confirm_quit_while_training(context: &mut Context) {
    let items = [
        item("keep training", "", nothing()),
        item("quit now", "loses the unfinished model, but no edit", run(quit_now)),
    ];
    context.offer("Training is still running", items.into(), "");
}
