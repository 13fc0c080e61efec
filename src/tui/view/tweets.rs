//! The Tweets screen: the filter bar, the list, and the selected tweet.

use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Stylize;

use super::canvas::{Canvas, take_right, take_top};
use super::text::{chance, fitted, plain, short_names, tinted, widest};
use super::{detail, no_predictions};
use crate::analysis::Gold;
use crate::annotation::Edit;
use crate::base::display::{counted, grouped};
use crate::corpus::Label;
use crate::tui::app::{App, Click};
use crate::tui::keymap::{self, Action};
use crate::tui::loading::Survey;

/// From this width, the list and the tweet stand side by side.
const WIDE: u16 = 120;

pub fn draw(canvas: &mut Canvas, mut area: Rect, app: &App, survey: &Survey) {
    filter_bar(canvas, take_top(&mut area, 1).inner(Margin::new(1, 0)), app, survey);
    let [list_area, detail_area] = match app.tweets.row() {
        None => [area, Rect::ZERO],
        Some(_) if app.tweets.is_expanded => [Rect::ZERO, area],
        Some(_) if area.width >= WIDE => area.layout(&Layout::horizontal([Constraint::Fill(1); 2])),
        Some(_) => area.layout(&Layout::vertical([Constraint::Fill(2), Constraint::Fill(3)])),
    };
    if !list_area.is_empty() {
        list(canvas, list_area, app, survey);
    }
    if let Some(row) = app.tweets.row() {
        detail::draw(canvas, detail_area, app, survey, row);
    }
}

fn filter_bar(canvas: &mut Canvas, mut area: Rect, app: &App, survey: &Survey) {
    let (tweets, total) = (&app.tweets, survey.subject.dataset.info.rows);
    let count = match tweets.rows.len() {
        listed if listed == total => counted(total, "tweet"),
        listed => format!("{} of {}", grouped(listed), grouped(total)),
    };
    let gold =
        if app.gold == Gold::Original && survey.edits > 0 { "by original gold · " } else { "" };
    let count = canvas.faint(format!(" {gold}{count}"));
    canvas.line(&mut take_right(&mut area, count.width()), count);
    canvas.clicks.push((area, Click::Do(Action::Filter)));
    let prompt = tinted(format!("{} ", keymap::key(Action::Filter)), canvas.theme.accent).bold();
    match tweets.filter.value() {
        _ if tweets.is_typing => canvas.input(&mut area, prompt, &tweets.filter),
        "" => canvas.line(&mut area, vec![prompt, canvas.faint("filter by label or text")]),
        filter => canvas.line(&mut area, vec![prompt, plain(filter)]),
    };
}

fn list(canvas: &mut Canvas, area: Rect, app: &App, survey: &Survey) {
    let (theme, tweets, subject) = (canvas.theme, &app.tweets, &survey.subject);
    let (info, labels) = (&subject.dataset.info, subject.labels());
    let only =
        if subject.dataset.is_narrowed { format!(" · only {labels}") } else { String::new() };
    let mut area = canvas.pane(
        area,
        &format!("{} · {} set{only}", info.name, info.role),
        &format!("workspace {}", app.workspace.name()),
    );
    if tweets.rows.is_empty() {
        let why = match subject.outcome {
            _ if tweets.is_stale => "Filtering…".into(),
            None if tweets.query.needs_predictions() => no_predictions(app, subject),
            _ => format!("No tweet matches. {} clears the filter.", keymap::key(Action::Back)),
        };
        return canvas.message(area, &why);
    }
    let names = short_names(labels);
    let width = widest(&names).max(4) + 1;
    let name = |label: Option<Label>| match label {
        Some(label) => {
            tinted(fitted(&names[usize::from(label)], width), theme.label(labels, label))
        }
        None => tinted(fitted("–", width), theme.faint),
    };
    canvas.line(
        &mut area,
        canvas.faint(format!("    {:width$}  {:width$}conf tweet", "gold", "pred")),
    );
    for place in tweets.cursor.window(area.height, tweets.rows.len()) {
        let row = tweets.rows[place];
        let gold = survey.corrected.labels[row];
        let predictions = subject.outcome.as_ref().map(|outcome| &outcome.predictions);
        let predicted = predictions.map(|predictions| predictions.labels()[row]);
        let edit = match survey.corrected.edits[row] {
            Edit::None => "  ",
            Edit::Confirmed => "✓ ",
            Edit::Corrected => "✎ ",
            Edit::Disputed => "? ",
        };
        let is_wrong = gold.zip(predicted).is_some_and(|(gold, predicted)| gold != predicted);
        let cells = [
            tinted(edit, theme.warning),
            name(gold),
            plain(if is_wrong { "≠ " } else { "  " }).bold(),
            name(predicted),
            canvas.faint(format!(
                "{:<5}",
                predictions
                    .map(|predictions| chance(predictions.confidence(row)))
                    .unwrap_or_default()
            )),
            plain(subject.dataset.data.text(row)),
        ];
        canvas.row(&mut area, place, place == tweets.cursor.at, cells);
    }
}
