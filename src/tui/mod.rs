//! The app: keys → actions → state → drawing.

mod advice;
mod app;
mod blind;
mod cursor;
mod editing;
mod experiments;
mod file_prompt;
mod filter;
mod findings;
mod fixing;
mod jobs;
mod key_file;
mod keymap;
mod lab;
mod loading;
mod looks;
mod managing;
mod markdown;
mod matrix;
mod menus;
mod models;
mod opening;
mod palette;
mod picker;
mod predictions;
mod prompt;
mod questions;
mod reading;
mod resources;
mod review;
mod signing_in;
mod snapshot;
mod tags;
mod tasks;
mod team;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod tour;
mod training;
mod tweets;
mod view;
mod what_if;
mod why;
mod writer;

use std::io::Write;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::Result;

pub use keymap::keys;

use crate::base::display::inert;
use crate::cli::Launch;
use crate::ops;
use app::App;
use jobs::Message;

/// A frame waits this long for the jobs that a key has started, so that quick ones never flicker.
const GRACE: Duration = Duration::from_millis(5);

/// How often progress is redrawn. With no job running, nothing is.
const TICK: Duration = Duration::from_millis(100);

pub fn run(launch: Launch) -> Result<()> {
    keymap::configure(launch.config.as_deref())?;
    let (sender, messages) = mpsc::channel();
    let mut app = App::new(launch, sender.clone())?;
    let mut screen = terminal::Screen::enter(sender.clone())?;
    while !app.is_quitting {
        screen.terminal.draw(|frame| app.clicks = view::draw(&app, frame))?;
        take_messages(&mut app, &messages);
        app.clipboard.take().map(|text| screen.copy(&text)).transpose()?;
        if app.wants_reset {
            // Dropping the app saves its edits and lets go of the folder.
            let launch = app.into_launch();
            let news = ops::import::reset_demo(&launch.workspace)
                .unwrap_or_else(|error| format!("{error:#}"));
            messages.try_iter().for_each(drop);
            app = App::new(Launch { news: Some(news), ..launch }, sender.clone())?;
        }
    }
    if let Some(bookmark) = app.bookmark() {
        app.workspace.keep_bookmark(&bookmark).ok();
    }
    drop(screen);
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
            deadline.checked_duration_since(Instant::now()).filter(|_| !app.is_quitting)
        else {
            return;
        };
        next = messages
            .recv_timeout(if app.jobs.has_quick_job() { left } else { Duration::ZERO })
            .ok();
    }
}
