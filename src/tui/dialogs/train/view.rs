//! Draws the training dialog, and its warning about missing resources.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;
use ratatui::style::Stylize;

use super::TrainDialog;
use crate::base::display::counted;
use crate::model::DeviceKind;
use crate::ops::training::{MissingResource, Tally};
use crate::tui::dialogs::{WIDTH, draw_keys};
use crate::tui::input::action::Action;
use crate::tui::input::{Click, keymap};
use crate::tui::widgets::canvas::{Canvas, take_top};
use crate::tui::widgets::text::{fitted, plain, tinted, wrapped};

pub fn draw(canvas: &mut Canvas, area: Rect, dialog: &TrainDialog, device: DeviceKind) {
    let theme = canvas.theme;
    let note = format!("on {device} · the old one is kept");
    let mut area = canvas.dialog(area, (WIDTH, 20), "Train a new model", &note);
    draw_keys(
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
    let window = dialog.cursor.window(area.height.saturating_sub(9).max(3), dialog.recipes.len());
    for place in window.clone() {
        let hidden = dialog.recipes.len() - window.end;
        let more = if place + 1 == window.end && hidden > 0 {
            format!("↓ {hidden} more")
        } else {
            String::new()
        };
        let title =
            plain(fitted(&dialog.recipes[place].title, usize::from(area.width).saturating_sub(12)));
        canvas.row(&mut area, place, place == dialog.cursor.at, [title, canvas.faint(more)]);
    }
    let mut about = take_top(&mut area, 2 * gap);
    about.x += 2;
    about.width = about.width.saturating_sub(2);
    canvas.paragraph(&mut about, &dialog.recipes[dialog.cursor.at].description, theme.faint);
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

pub fn missing_resources(canvas: &mut Canvas, area: Rect, missing_resources: &[MissingResource]) {
    let theme = canvas.theme;
    let width = WIDTH.min(usize::from(area.width) - 4);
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
    draw_keys(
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
