//! What lies over a screen: pickers, the training dialog, help and errors.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;
use ratatui::style::Stylize;

use super::canvas::{Canvas, take_top};
use super::text::{fitted, plain, tinted, widest, wrapped};
use crate::base::display::counted;
use crate::model::DeviceKind;
use crate::ops::training::{MissingResource, Tally};
use crate::tui::app::{App, Click, Overlay};
use crate::tui::file_prompt::FilePrompt;
use crate::tui::keymap::{self, Action};
use crate::tui::picker::Picker;
use crate::tui::prompt::{Notice, Prompt};
use crate::tui::training::TrainDialog;

const WIDTH: usize = 68;

pub fn draw(canvas: &mut Canvas, area: Rect, app: &App) {
    if let Some(problem) = &app.problem {
        return trouble(canvas, area, problem);
    }
    match &app.overlay {
        Some(Overlay::Picker(picker)) => choices(canvas, area, picker),
        Some(Overlay::File(prompt)) => files(canvas, area, prompt),
        Some(Overlay::Train(dialog)) if dialog.is_warning => {
            missing_resources(canvas, area, &dialog.missing_resources)
        }
        Some(Overlay::Train(dialog)) => training(canvas, area, dialog, DeviceKind::of(&app.device)),
        Some(Overlay::WhatIf(state)) => super::what_if::draw(canvas, area, state),
        Some(Overlay::Columns(dialog)) => super::columns::draw(canvas, area, dialog),
        Some(Overlay::Fix(dialog)) => super::fixing::draw(canvas, area, dialog),
        Some(Overlay::Prompt(prompt)) => question(canvas, area, prompt),
        Some(Overlay::Notice(notice)) => sheet(canvas, area, notice),
        Some(Overlay::Guidelines(cursor)) => {
            super::guidelines::draw_all(canvas, area, &app.review.guidelines, cursor)
        }
        Some(Overlay::Help(cursor)) => super::help::draw(canvas, area, cursor),
        None => {}
    }
}

/// Puts a dialog's keys on its last row, and takes that and the one above it off `area`.
fn keys(canvas: &mut Canvas, area: &mut Rect, keys: &[(&'static str, &str, KeyCode)]) {
    let last = Rect { y: area.bottom().saturating_sub(1), height: 1, ..*area };
    canvas.hints(last, keys.iter().map(|&(key, what, code)| (key, what.into(), Click::Key(code))));
    area.height = area.height.saturating_sub(2);
}

fn trouble(canvas: &mut Canvas, area: Rect, problem: &str) {
    let width = WIDTH.min(usize::from(area.width) - 4);
    let mut area =
        canvas.dialog(area, (width, wrapped(problem, width).len() + 2), "That did not work", "");
    keys(canvas, &mut area, &[("Enter", "close", KeyCode::Enter)]);
    canvas.paragraph(&mut area, problem, canvas.theme.warning);
}

fn question(canvas: &mut Canvas, area: Rect, prompt: &Prompt) {
    let mut area = canvas.dialog(area, (WIDTH, 6), &prompt.title, "");
    keys(canvas, &mut area, &[("Enter", "done", KeyCode::Enter), ("Esc", "close", KeyCode::Esc)]);
    canvas.input(&mut area, tinted("› ", canvas.theme.accent), &prompt.input);
    take_top(&mut area, 1);
    match &prompt.refusal {
        Some(refusal) => canvas.paragraph(
            &mut area,
            &format!("That will not do: {refusal}."),
            canvas.theme.warning,
        ),
        None => canvas.paragraph(&mut area, &prompt.hint, canvas.theme.faint),
    }
}

fn sheet(canvas: &mut Canvas, area: Rect, Notice { sheet, cursor, confirm }: &Notice) {
    let width = usize::from(area.width - 6).min(100);
    let table = if sheet.rows.is_empty() { 0 } else { (sheet.rows.len() + 6).max(13) };
    let mut area = canvas.dialog(
        area,
        (width, wrapped(&sheet.note, width).len() + table + 2),
        &sheet.title,
        "",
    );
    match confirm {
        Some((what, _)) => keys(
            canvas,
            &mut area,
            &[("Enter", what, KeyCode::Enter), ("Esc", "cancel", KeyCode::Esc)],
        ),
        None => keys(canvas, &mut area, &[("Enter", "close", KeyCode::Enter)]),
    }
    super::findings::body(canvas, area, sheet, cursor);
}

fn choices(canvas: &mut Canvas, area: Rect, picker: &Picker) {
    let name_width = widest(picker.items.iter().map(|item| &item.name)).min(36) + 2;
    let width =
        (2 + name_width + widest(picker.items.iter().map(|item| &item.detail))).clamp(48, WIDTH);
    let (rows, note) = picker
        .invent
        .as_ref()
        .map_or((picker.items.len(), "type to search"), |(_, given)| (given + 1, "type a name"));
    let mut area = canvas.dialog(area, (width, rows + 3), &picker.title, note);
    keys(canvas, &mut area, &[("Enter", "choose", KeyCode::Enter), ("Esc", "close", KeyCode::Esc)]);
    canvas.input(&mut area, tinted("› ", canvas.theme.accent), &picker.input);
    if picker.matches.is_empty() && picker.invent.is_none() {
        canvas.line(&mut area, canvas.faint("  Nothing matches."));
    }
    for place in picker.cursor.window(area.height, picker.matches.len()) {
        let item = &picker.items[picker.matches[place]];
        canvas.row(
            &mut area,
            place,
            place == picker.cursor.at,
            [plain(fitted(&item.name, name_width - 2) + "  "), canvas.faint(&item.detail)],
        );
    }
}

fn files(canvas: &mut Canvas, area: Rect, prompt: &FilePrompt) {
    let (title, everything) = prompt.purpose.titles();
    let mut area = canvas.dialog(area, (WIDTH, 15), title, "type or paste a path");
    keys(
        canvas,
        &mut area,
        &[
            ("Enter", "open", KeyCode::Enter),
            ("Tab", "complete", KeyCode::Tab),
            ("Esc", "close", KeyCode::Esc),
        ],
    );
    canvas.input(&mut area, tinted("› ", canvas.theme.accent), &prompt.input);
    if prompt.entries.is_empty() {
        canvas.line(&mut area, canvas.faint("  No file has this name."));
    }
    for place in prompt.cursor.window(area.height, prompt.entries.len()) {
        let name = match prompt.entries[place].as_str() {
            "" => tinted(everything, canvas.theme.accent),
            name => plain(name),
        };
        canvas.row(&mut area, place, place == prompt.cursor.at, [name]);
    }
}

fn training(canvas: &mut Canvas, area: Rect, dialog: &TrainDialog, device: DeviceKind) {
    let (theme, note) = (canvas.theme, format!("on {device} · the old one is kept"));
    let mut area = canvas.dialog(area, (WIDTH, 20), "Train a new model", &note);
    keys(
        canvas,
        &mut area,
        &[
            ("Enter", "start", KeyCode::Enter),
            ("↑ ↓", "choose", KeyCode::Down),
            ("Esc", "close", KeyCode::Esc),
        ],
    );
    canvas.input(&mut area, canvas.faint("Name  "), &dialog.name);
    let gap = usize::from(area.height >= 14);
    take_top(&mut area, gap);
    let window = dialog.cursor.window(area.height.saturating_sub(9).max(3), dialog.ways.len());
    for place in window.clone() {
        let hidden = dialog.ways.len() - window.end;
        let more = if place + 1 == window.end && hidden > 0 {
            format!("↓ {hidden} more")
        } else {
            String::new()
        };
        let title =
            plain(fitted(&dialog.ways[place].title, usize::from(area.width).saturating_sub(12)));
        canvas.row(&mut area, place, place == dialog.cursor.at, [title, canvas.faint(more)]);
    }
    let mut about = take_top(&mut area, 2 * gap);
    (about.x, about.width) = (about.x + 2, about.width.saturating_sub(2));
    canvas.paragraph(&mut about, &dialog.ways[dialog.cursor.at].description, theme.faint);
    take_top(&mut area, gap);

    if let Some(tally) = dialog.tally().filter(|tally| tally.test_edits > 0) {
        let tick =
            tinted(if dialog.learns_from_test { "[x] " } else { "[ ] " }, theme.accent).bold();
        let offer =
            plain(format!("Learn from {} of test tweets too", counted(tally.test_edits, "edit")))
                .bold();
        let row = canvas.line(&mut area, vec![tick, offer, tinted("  Space ticks", theme.accent)]);
        canvas.clicks.push((row, Click::Key(KeyCode::Char(' '))));
        canvas.line(&mut area, canvas.faint("    Both models are then compared on the rest."));
    }
    match (&dialog.refusal, &dialog.preview, dialog.tally()) {
        (Some(problem), ..) | (_, Some(Err(problem)), _) => {
            canvas.paragraph(&mut area, &format!("Cannot start: {problem}."), theme.warning)
        }
        (.., Some(tally)) => {
            canvas.paragraph(&mut area, &plan(tally), theme.text);
            if tally.test_edits > 0 && !dialog.learns_from_test {
                let unused = counted(tally.test_edits, "edit");
                let advice =
                    format!("Your {unused} of test tweets will go unused unless you tick.");
                canvas.paragraph(&mut area, &advice, theme.warning);
            }
        }
        _ => canvas.paragraph(&mut area, "Counting…", theme.faint),
    }
}

fn missing_resources(canvas: &mut Canvas, area: Rect, missing_resources: &[MissingResource]) {
    let (theme, width) = (canvas.theme, WIDTH.min(usize::from(area.width) - 4));
    let mut lines = Vec::new();
    for MissingResource { missing, instead, source } in missing_resources {
        for (text, colour) in [
            (format!("No {missing}: {instead}."), theme.warning),
            (format!("Get {source}"), theme.text),
        ] {
            lines.extend(wrapped(&text, width).into_iter().map(|line| tinted(line, colour)));
        }
    }
    let mut area = canvas.dialog(area, (width, lines.len() + 2), "This preset lacks something", "");
    let add = keymap::key(Action::AddResources);
    keys(
        canvas,
        &mut area,
        &[
            ("Enter", "train without", KeyCode::Enter),
            (add, "add files", KeyCode::Char(add.chars().next().unwrap_or_default())),
            ("Esc", "close", KeyCode::Esc),
        ],
    );
    for line in lines {
        canvas.line(&mut area, line);
    }
}

fn plan(tally: &Tally) -> String {
    let mut parts = vec![counted(tally.corrections, "correction")];
    let others = [
        (tally.confirmations, "confirmed label"),
        (tally.fixes, "corrected reading"),
        (tally.examples, "training tweet"),
        (tally.distant, "distant tweet"),
    ];
    parts.extend(
        others
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, noun)| counted(count, noun)),
    );
    let last = (parts.len() > 1).then(|| parts.pop()).flatten().map(|last| format!(" and {last}"));
    format!("It will learn from {}{}.", parts.join(", "), last.unwrap_or_default())
}
