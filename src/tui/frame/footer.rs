//! The footer: reports, notices, the keys worth knowing, and what is running.

use std::time::Duration;

use ratatui::layout::{Margin, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;

use super::{Scene, filter_bar};
use crate::base::display::clock;
use crate::base::progress::Status;
use crate::tui::commands::training::TRAIN;
use crate::tui::context::Context;
use crate::tui::input::action::Action;
use crate::tui::input::{Click, keymap};
use crate::tui::screens::{Hint, Screen, ScreenId, hint_list};
use crate::tui::widgets::canvas::{Canvas, take_right};
use crate::tui::widgets::curves::sparkline;
use crate::tui::widgets::text::{clipped, tinted, wrapped};

const MAX_REPORT_LINES: usize = 4;
/// A query's progress is shown once it has run for this long.
const MIN_SHOWN_TIME: Duration = Duration::from_millis(200);

/// Returns what tasks have reported, in lines that fit a footer. The newest are kept if there are
/// too many.
fn report_lines(context: &Context, width: u16) -> Vec<String> {
    let width = usize::from(width.saturating_sub(2));
    let lines: Vec<String> =
        context.notices.reports.iter().flat_map(|report| wrapped(report, width)).collect();
    lines[lines.len().saturating_sub(MAX_REPORT_LINES)..].into()
}

pub fn height(context: &Context, width: u16) -> u16 {
    report_lines(context, width).len() as u16 + 1
}

pub fn draw(canvas: &mut Canvas, area: Rect, scene: &Scene) {
    let context = scene.context;
    let reports = report_lines(context, area.width);
    let mut area = area.inner(Margin::new(1, 0));
    // In the smallest window, the newest report takes the place of the keys.
    let room = usize::from(area.height).saturating_sub(1).max(1);
    for line in &reports[reports.len().saturating_sub(room)..] {
        canvas.line(&mut area, tinted(line, canvas.theme.accent));
    }
    if area.is_empty() {
        return;
    }
    if let Some(activity) = activity(canvas, scene) {
        let activity = clipped(activity, usize::from(area.width) * 2 / 3);
        let mut place = take_right(&mut area, activity.width());
        canvas.button(&mut place, activity, Some(Click::Do(Action::Show(ScreenId::Models))), 0);
        take_right(&mut area, 2);
    }
    if scene.dialogs.iter().any(|dialog| dialog.draw_footer(canvas, area, context)) {
        return;
    }
    if let Some(notice) = &context.notices.line {
        canvas.line(&mut area, tinted(notice, canvas.theme.accent));
    } else if !filter_bar::footer(canvas, area, &context.filter) {
        let hint =
            |(action, what): (Action, String)| (keymap::key(action), what, Click::Do(action));
        let help = take_right(&mut area, "? help".len());
        take_right(&mut area, 2);
        canvas.hints(area, hints(context, scene.screen).into_iter().map(hint));
        canvas.hints(help, [hint((Action::Help, "help".into()))]);
    }
}

/// Says what is going on in the background, once it has taken long enough to be worth a word.
fn activity(canvas: &Canvas, scene: &Scene) -> Option<Line<'static>> {
    let context = scene.context;
    let theme = canvas.theme;
    if let Some(status) = context.runtime.queries.status(TRAIN) {
        return Some(tinted(training(&status), theme.accent).into());
    }

    if let Some((title, status, waiting)) = context.runtime.tasks.status() {
        let done = (status.total > 0).then(|| format!(" {:.0}%", status.fraction() * 100.0));
        let more = (waiting > 0).then(|| format!(" · {waiting} waiting"));
        let text = format!("{title}{}{}", done.unwrap_or("…".into()), more.unwrap_or_default());
        return Some(tinted(text, theme.accent).into());
    }
    if let Some(status) = context.runtime.queries.shown_status(MIN_SHOWN_TIME) {
        return Some(
            tinted(format!("{} {:.0}%", status.stage, status.fraction() * 100.0), theme.accent)
                .into(),
        );
    }
    let news = scene.screens.iter().find_map(|screen| screen.news())?;
    Some(tinted(news, theme.positive).bold().into())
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

/// Returns the keys worth knowing here, most useful first.
fn hints(context: &Context, screen: &dyn Screen) -> Vec<Hint> {
    let mut hints = match context.snapshot {
        Some(_) => screen.hints(context),
        None => hint_list(&[(Action::OpenFile, "open a file")]),
    };
    hints.retain(|(action, _)| screen.refusal(context, *action).is_none());
    if screen.is_typing() {
        return hints;
    }
    if context.appearance.is_presenting {
        hints.extend(hint_list(&[(Action::Present, "stop presenting")]));
        return hints;
    }
    if !screen.is_blind() {
        hints.extend(hint_list(&[(Action::PickDataset, "dataset"), (Action::PickModel, "model")]));
    }
    hints.extend(hint_list(&[(Action::Palette, "commands"), (Action::Quit, "quit")]));
    hints
}
