//! The terminal app.
//!
//! `app` routes each event to a dialog, a screen or a command. Those work on the shared `context`,
//! and hand anything slow to the `runtime`. `frame` then draws the state that results.

mod advice;
mod app;
mod commands;
mod context;
mod dialogs;
mod frame;
mod input;
mod runtime;
mod screens;
#[cfg(test)]
mod session;
mod style;
mod terminal;
#[cfg(test)]
mod tests;
mod tour;
mod widgets;

use std::io::Write;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::base::display::inert;
use crate::launch::Launch;
use crate::ops;
use app::App;
use context::requests::Exit;
use input::keymap;
use runtime::Message;
use terminal::TerminalGuard;

pub use input::keymap::keys;

/// A frame waits this long for the queries that a key has started, so that quick ones never
/// flicker.
const GRACE: Duration = Duration::from_millis(5);

/// How often progress is redrawn. With nothing running, nothing is redrawn.
const TICK: Duration = Duration::from_millis(100);

/// Runs the app until the user quits.
pub fn run(launch: Launch) -> Result<()> {
    keymap::configure(launch.config.as_deref())?;
    let (sender, messages) = mpsc::channel();
    let mut app = App::new(launch, sender.clone())?;
    let mut terminal = TerminalGuard::enter(sender.clone())?;
    while !app.is_quitting() {
        terminal.terminal.draw(|frame| app.draw(frame))?;
        take_messages(&mut app, &messages);
        if let Some(text) = app.take_clipboard() {
            terminal.copy(&text)?;
        }
        if app.exit() == Some(Exit::ResetDemo) {
            // Dropping the app saves its edits and lets go of the folder.
            let launch = app.into_launch();
            let news = ops::import::reset_demo(&launch.workspace)
                .unwrap_or_else(|error| advice::describe(&error));
            messages.try_iter().for_each(drop);
            app = App::new(Launch { news: Some(news), ..launch }, sender.clone())?;
        }
    }
    if let Some(bookmark) = app.bookmark() {
        app.context().workspace.keep_bookmark(&bookmark).ok();
    }
    drop(terminal);
    for report in app.last_reports() {
        writeln!(std::io::stderr(), "{}", inert(&report)).ok();
    }
    Ok(())
}

/// Waits for something to happen, and takes in all that belongs in the next frame.
fn take_messages(app: &mut App, messages: &Receiver<Message>) {
    let mut next =
        if app.is_idle() { messages.recv().ok() } else { messages.recv_timeout(TICK).ok() };
    let deadline = Instant::now() + GRACE;
    while let Some(message) = next {
        app.receive(message);
        let Some(left) =
            deadline.checked_duration_since(Instant::now()).filter(|_| !app.is_quitting())
        else {
            return;
        };
        next = messages
            .recv_timeout(if app.context().runtime.queries.holds_frame() {
                left
            } else {
                Duration::ZERO
            })
            .ok();
    }
}
