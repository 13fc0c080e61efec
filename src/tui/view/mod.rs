//! Drawing. It only reads state, and costs what is visible.

mod canvas;
mod channels;
mod chrome;
mod columns;
mod curves;
mod detail;
mod dialogs;
mod experiments;
mod filter_bar;
mod findings;
mod fixing;
mod guidelines;
mod help;
mod hints;
mod lab;
mod large;
mod marked_text;
mod matrix;
mod models;
mod presentation;
mod review;
mod senses;
mod steps;
mod text;
mod tour;
mod tweets;
mod what_if;
mod why;
mod word_map;
mod words;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;

use super::app::{App, Click};
use super::jobs::Job;
use super::keymap::{self, Action, Screen};
use super::palette;
use crate::ops::evaluate::EvalContext;
use canvas::{Canvas, take_top};

const SMALLEST: (u16, u16) = (50, 16);

/// Returns what can be clicked.
pub fn draw(app: &App, frame: &mut Frame) -> Vec<(Rect, Click)> {
    let clicks = draw_screen(app, frame);
    palette::finish(frame.buffer_mut(), app.colours, app.is_ascii);
    clicks
}

fn draw_screen(app: &App, frame: &mut Frame) -> Vec<(Rect, Click)> {
    let (area, theme) = (frame.area(), app.tried_theme.as_ref().unwrap_or(&app.theme));
    frame.buffer_mut().set_style(area, Style::new().fg(theme.text).bg(theme.background));
    let mut canvas = Canvas {
        frame,
        theme,
        is_ascii: app.is_ascii,
        fades: app.tried_theme.is_none(),
        clicks: Vec::new(),
    };
    if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
        canvas.message(area, &format!("Make the window at least {}×{}.", SMALLEST.0, SMALLEST.1));
        return Vec::new();
    }
    let [header, body, footer] = area.layout(&Layout::vertical([
        Constraint::Length(u16::from(!app.is_presenting)),
        Constraint::Fill(1),
        Constraint::Length(
            chrome::footer_height(app, area.width).min(area.height + 1 - SMALLEST.1),
        ),
    ]));
    chrome::header(&mut canvas, header, app);
    chrome::footer(&mut canvas, footer, app);
    let height = app.tour.as_ref().map_or(0, |tour| tour::height(tour, body.width));
    let [above, banner] =
        body.layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(height)]));
    // In a small window the banner lies over the screen.
    let mut body = if above.height >= SMALLEST.1 - 2 { above } else { body };
    let whole_body = body;
    let has_filter = app.filter.is_typing || !app.filter.input.value().is_empty();
    let shows_filter = app.screen == Screen::Tweets && !app.is_presenting
        || has_filter && matches!(app.screen, Screen::Tweets | Screen::Matrix | Screen::Slices);
    if let Some(snapshot) = app.snapshot.as_ref().filter(|_| shows_filter) {
        filter_bar::draw(&mut canvas, take_top(&mut body, 1), app, snapshot);
    }
    match (&app.snapshot, app.screen) {
        (Some(snapshot), Screen::Slices) => findings::draw(&mut canvas, body, app, snapshot),
        (Some(snapshot), Screen::Tweets) => tweets::draw(&mut canvas, body, app, snapshot),
        (Some(snapshot), Screen::Matrix) => matrix::draw(&mut canvas, body, app, snapshot),
        (Some(snapshot), Screen::Review) => review::draw(&mut canvas, body, app, snapshot),
        (Some(_), Screen::Models) => models::draw(&mut canvas, body, app),
        (Some(snapshot), Screen::Lab) => experiments::draw(&mut canvas, body, app, snapshot),
        (None, _) => canvas.message(body, &nothing_open(app)),
    }
    dialogs::draw(&mut canvas, whole_body, app);
    app.tour.iter().for_each(|tour| tour::draw(&mut canvas, banner, tour));
    canvas.clicks
}

fn nothing_open(app: &App) -> String {
    let workspace = app.workspace.name();
    if app.tasks.is_running()
        || [Job::Load, Job::ViewSnapshot].iter().any(|job| app.jobs.is_running(*job))
    {
        "Opening…".into()
    } else if app.datasets.is_empty() {
        format!(
            "The workspace {workspace} has no tweets yet. Press {} to open a file or a folder, or {} for public data.",
            keymap::key(Action::OpenFile),
            keymap::key(Action::PickDataset)
        )
    } else {
        format!("Press {} to choose a dataset from {workspace}.", keymap::key(Action::PickDataset))
    }
}

/// Why there are no predictions, and what to do about it.
fn no_predictions(app: &App, eval: &EvalContext) -> String {
    if eval.is_unanswered() {
        let (model, origin, key) = (
            &eval.model.name,
            eval.model.model.manifest.card.origin(),
            keymap::key(Action::PickModel),
        );
        return format!("{model} has {origin} only. Press {key} to choose another model.");
    }
    if eval.map.is_some() {
        return if app.jobs.is_running(Job::Predict) {
            "Predicting…".into()
        } else {
            "The model could not predict these tweets.".into()
        };
    }
    let [train, map, pick] = [Action::Train, Action::MapLabels, Action::PickModel].map(keymap::key);
    let way = match eval.model.model.labels().is_within(eval.labels()) {
        true => "leave out the other tweets",
        false => "map the model's labels to these",
    };
    format!(
        "{} predicts {}, but {} is labelled {}. Press {map} to {way}, {train} to train a model on these \
         labels, or {pick} to choose another model.",
        eval.model.name,
        eval.model.model.labels(),
        eval.dataset.info.name,
        eval.labels()
    )
}
