//! The app: keys → actions → state → drawing.

mod app;
mod cursor;
mod editing;
mod file_prompt;
mod filter;
mod findings;
mod fixing;
mod jobs;
mod keymap;
mod lab;
mod loading;
mod managing;
mod markdown;
mod matrix;
mod menus;
mod models;
mod opening;
mod picker;
mod prompt;
mod reading;
mod resources;
mod review;
mod scribe;
mod survey;
mod tags;
mod team;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod training;
mod tweets;
mod view;
mod what_if;
mod why;

use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::cli::Launch;
use app::App;
use jobs::Message;

/// A frame waits this long for the jobs that a key has started, so that quick ones never flicker.
const GRACE: Duration = Duration::from_millis(5);

/// How often progress is redrawn. With no job running, nothing is.
const TICK: Duration = Duration::from_millis(100);

pub fn run(launch: Launch) -> Result<()> {
    let (sender, messages) = mpsc::channel();
    let mut app = App::new(launch, sender.clone())?;
    let mut screen = terminal::Screen::enter(sender)?;
    while !app.is_quitting {
        screen.terminal.draw(|frame| app.clicks = view::draw(&app, frame))?;
        take_messages(&mut app, &messages);
    }
    if let Some(bookmark) = app.bookmark() {
        app.workspace.keep_bookmark(&bookmark).ok();
    }
    Ok(())
}

/// Waits for something to happen, and takes in all that belongs in the next frame.
fn take_messages(app: &mut App, messages: &Receiver<Message>) {
    let mut next =
        if app.jobs.is_idle() { messages.recv().ok() } else { messages.recv_timeout(TICK).ok() };
    let deadline = Instant::now() + GRACE;
    while let Some(message) = next {
        app.receive(message);
        let Some(left) =
            deadline.checked_duration_since(Instant::now()).filter(|_| !app.is_quitting)
        else {
            return;
        };
        next = messages
            .recv_timeout(if app.jobs.has_quick_job() { left } else { Duration::ZERO })
            .ok();
    }
}
