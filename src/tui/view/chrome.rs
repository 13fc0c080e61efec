//! The header and the footer.

use crossterm::event::KeyCode;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use super::canvas::{Canvas, take_right};
use super::curves::sparkline;
use super::filter_bar;
use super::hints::hints;
use super::text::{clipped, plain, tinted, wrapped};
use crate::analysis::{Gold, Metric};
use crate::base::display::{clock, counted, points};
use crate::base::progress::Status;
use crate::model::DeviceKind;
use crate::tui::app::{App, Click, Overlay};
use crate::tui::jobs::Job;
use crate::tui::keymap::{self, Action, Screen};

const MAX_REPORT_LINES: usize = 4;

pub fn header(canvas: &mut Canvas, area: Rect, app: &App) {
    if area.is_empty() {
        return;
    }
    let (theme, mut area) = (canvas.theme, area.inner(Margin::new(1, 0)));
    canvas.button(&mut area, tinted("misread", theme.accent).bold().into(), None, 1);
    for screen in Screen::ALL {
        let tab = match screen == app.screen {
            true => plain(format!("[{}]", screen.name())).bold(),
            false => canvas.faint(screen.name()),
        };
        canvas.button(&mut area, tab.into(), Some(Click::Do(Action::Show(screen))), 1);
    }
    let Some(snapshot) = &app.snapshot else { return };
    let eval = &snapshot.eval;
    let mut facts: Vec<(Span, Action)> = vec![
        (plain(&eval.dataset.info.name), Action::PickDataset),
        (plain(&eval.model.name), Action::PickModel),
    ];
    if let Some(evaluation) = snapshot
        .overall
        .as_ref()
        .map(|both| &both[Gold::Original as usize])
        .filter(|e| e.confusion.total() > 0)
    {
        // The Matrix screen says what the star means.
        let star = if evaluation.learned > 0 { "*" } else { "" };
        let score = format!(
            "{} {}{star}",
            Metric::headline(eval.labels()).name(),
            points(evaluation.confusion.headline())
        );
        facts.push((plain(score).bold(), Action::Show(Screen::Matrix)));
    }
    if app.screen == Screen::Review {
        facts.truncate(1);
    }
    if snapshot.edits > 0 {
        facts.push((tinted(counted(snapshot.edits, "edit"), theme.warning), Action::ShowEdited));
    }
    if !app.device.is_cpu() || area.width >= 70 {
        let device = canvas.faint(DeviceKind::of(&app.device).to_string());
        facts.push((device, Action::Show(Screen::Models)));
    }
    let gap = if area.width < 50 { "  " } else { " · " };
    let width = |facts: &[(Span, Action)]| {
        let gap = gap.chars().count();
        facts.iter().map(|(fact, _)| fact.width() + gap).sum::<usize>().saturating_sub(gap)
    };
    let is_crowded = |facts: &[(Span, Action)]| {
        width(facts) + 2 * usize::from(facts[0].1 == Action::PickDataset) > area.width.into()
    };
    while is_crowded(&facts) && facts.len() > 1 {
        facts.remove(0);
    }
    let mut area = take_right(&mut area, width(&facts));
    for (fact, action) in facts {
        canvas.button(&mut area, fact.into(), Some(Click::Do(action)), 0);
        canvas.button(&mut area, canvas.faint(gap).into(), None, 0);
    }
}

/// What tasks have reported, in lines that fit a footer. The newest are kept if there are too many.
fn report_lines(app: &App, width: u16) -> Vec<String> {
    let width = usize::from(width.saturating_sub(2));
    let lines: Vec<String> = app.reports.iter().flat_map(|report| wrapped(report, width)).collect();
    lines[lines.len().saturating_sub(MAX_REPORT_LINES)..].into()
}

pub fn footer_height(app: &App, width: u16) -> u16 {
    report_lines(app, width).len() as u16 + 1
}

pub fn footer(canvas: &mut Canvas, area: Rect, app: &App) {
    let reports = report_lines(app, area.width);
    let mut area = area.inner(Margin::new(1, 0));
    // In the smallest window, the newest report takes the place of the keys.
    let room = usize::from(area.height).saturating_sub(1).max(1);
    for line in &reports[reports.len().saturating_sub(room)..] {
        canvas.line(&mut area, tinted(line, canvas.theme.accent));
    }
    if area.is_empty() {
        return;
    }
    if let Some(activity) = activity(canvas, app) {
        let activity = clipped(activity, usize::from(area.width) * 2 / 3);
        let mut place = take_right(&mut area, activity.width());
        canvas.button(&mut place, activity, Some(Click::Do(Action::Show(Screen::Models))), 0);
        take_right(&mut area, 2);
    }
    if let Some(Overlay::WhatIf(_)) = app.overlay {
        let keys = [
            ("←→", "word", KeyCode::Left),
            ("↑↓", "choose", KeyCode::Down),
            ("Enter", "try it", KeyCode::Enter),
            ("Ctrl-w", "delete a word", KeyCode::Null),
            ("Esc", "close", KeyCode::Esc),
        ];
        canvas.hints(area, keys.map(|(key, what, code)| (key, what.into(), Click::Key(code))));
    } else if let (Some(Overlay::Fix(_)), None) = (&app.overlay, &app.notice) {
        let keys = [
            ("←→", "word", KeyCode::Right),
            ("Space", "mark", KeyCode::Char(' ')),
            ("↑↓", "choose", KeyCode::Down),
            ("Enter", "save", KeyCode::Enter),
            ("Tab", "where", KeyCode::Tab),
            ("Esc", "close", KeyCode::Esc),
        ];
        canvas.hints(area, keys.map(|(key, what, code)| (key, what.into(), Click::Key(code))));
    } else if let Some(Overlay::Columns(_)) = app.overlay {
    } else if app.notice.is_none() && filter_bar::footer(canvas, area, &app.filter) {
    } else if let Some(notice) = &app.notice {
        canvas.line(&mut area, tinted(notice, canvas.theme.accent));
    } else {
        let hint =
            |(action, what): (Action, String)| (keymap::key(action), what, Click::Do(action));
        let help = take_right(&mut area, "? help".len());
        take_right(&mut area, 2);
        canvas.hints(area, hints(app).into_iter().map(hint));
        canvas.hints(help, [hint((Action::Help, "help".into()))]);
    }
}

/// What is going on in the background, once it has taken long enough to be worth a word.
fn activity(canvas: &Canvas, app: &App) -> Option<Line<'static>> {
    let theme = canvas.theme;
    if let Some(status) = app.jobs.status(Job::Train) {
        return Some(tinted(training(&status), theme.accent).into());
    }
    let is_slow =
        |status: &Status| status.started.is_some_and(|started| started.elapsed().as_millis() > 200);
    if let Some((title, status, waiting)) = app.tasks.status() {
        let done = (status.total > 0).then(|| format!(" {:.0}%", status.fraction() * 100.0));
        let more = (waiting > 0).then(|| format!(" · {waiting} waiting"));
        let text = format!("{title}{}{}", done.unwrap_or("…".into()), more.unwrap_or_default());
        return Some(tinted(text, theme.accent).into());
    }
    if let Some(status) =
        [Job::Rank, Job::Predict, Job::Index, Job::Compare, Job::Nearest, Job::Find]
            .into_iter()
            .filter_map(|job| app.jobs.status(job))
            .find(is_slow)
    {
        return Some(
            tinted(format!("{} {:.0}%", status.stage, status.fraction() * 100.0), theme.accent)
                .into(),
        );
    }
    let name = app.models.unseen.as_ref()?;
    let contest = app
        .models
        .contest
        .as_ref()
        .filter(|contest| contest.names[1] == *name && contest.names[0] != *name);
    let verdict = contest
        .and_then(|contest| contest.results.as_ref())
        .map(|results| format!(": {}", results.comparison().verdict()));
    Some(
        tinted(
            format!("✓ {name} is ready{}", verdict.unwrap_or(" in Models".into())),
            theme.positive,
        )
        .bold()
        .into(),
    )
}

fn training(status: &Status) -> String {
    let left =
        status.time_left().map(|left| format!(" · {} left", clock(left))).unwrap_or_default();
    let step = if status.step.1 > 1 {
        format!("step {}/{} · ", status.step.0, status.step.1)
    } else {
        String::new()
    };
    match status.losses.last() {
        Some((_, loss)) => format!("{step}loss {} {loss:.3}{left}", sparkline(&status.losses, 8)),
        None => format!("{step}training {:.0}%{left}", status.fraction() * 100.0),
    }
}
