//! The Models screen: the list, a run in progress, and two models' scores side by side.

use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::Span;

use super::scores::{ModelScores, Results};
use super::{COMPARE, Models};
use crate::analysis::{Confusion, Gold, Metric, shown_change};
use crate::base::display::{counted, grouped, points};
use crate::tui::commands::training::TRAIN;
use crate::tui::context::Context;
use crate::tui::input::action::Action;
use crate::tui::input::keymap;
use crate::tui::widgets::canvas::{Canvas, take_top};
use crate::tui::widgets::curves;
use crate::tui::widgets::text::{fitted, plain, tinted, widest};

const SCORES_HEIGHT: usize = 16;
const MIN_CHART_HEIGHT: u16 = 8;

pub fn draw(canvas: &mut Canvas, mut area: Rect, context: &Context, screen: &Models) {
    let Some(eval) = &context.eval else { return };
    let models = &context.models;
    let metric = Metric::headline(eval.labels()).name();
    let rows = models
        .list
        .len()
        .min(usize::from(area.height).saturating_sub(SCORES_HEIGHT + 2).clamp(3, 12));
    list(canvas, take_top(&mut area, rows + 2), context, &eval.model.name);

    let running = context.runtime.queries.status(TRAIN);
    let selected = models.selected().map(|(name, _)| name);
    let finished = screen
        .last_run
        .as_ref()
        .filter(|(name, status)| Some(name) == selected && !status.losses.is_empty());
    let has_room_for_both =
        usize::from(area.height) >= SCORES_HEIGHT + usize::from(MIN_CHART_HEIGHT);
    if running.is_none() || has_room_for_both {
        let is_alone = !has_room_for_both || running.is_none() && finished.is_none();
        let place =
            if is_alone { std::mem::take(&mut area) } else { take_top(&mut area, SCORES_HEIGHT) };
        match screen.scores.as_ref().filter(|scores| {
            Some(&scores.names[1]) == selected && scores.dataset == eval.dataset.info.name
        }) {
            Some(scores) => score_pane(canvas, place, scores, metric),
            None => {
                let inside = canvas.pane(place, "Scores", "");
                canvas.message(
                    inside,
                    if context.runtime.queries.is_running(COMPARE) {
                        "Predicting…"
                    } else {
                        "This model could not be scored."
                    },
                );
            }
        }
    }
    if let Some(status) = &running {
        let inside = canvas.pane(
            area,
            "Training",
            &format!("{} cancels", keymap::key(Action::CancelTraining)),
        );
        curves::progress(canvas, inside, status, metric);
    } else if let Some((name, status)) = finished.filter(|_| !area.is_empty()) {
        let inside = canvas.pane(area, &format!("How {name} trained"), "");
        curves::charts(canvas, inside, status, metric);
    }
}

fn list(canvas: &mut Canvas, area: Rect, context: &Context, in_use: &str) {
    let models = &context.models;
    let mut area = canvas.pane(area, "Models", "● in use");
    let width = widest(models.list.iter().map(|(name, _)| name)).min(24) + 2;
    for place in models.cursor.window(area.height, models.list.len()) {
        let (name, manifest) = &models.list[place];
        let cells = [
            tinted(if name == in_use { "● " } else { "  " }, canvas.theme.accent),
            plain(fitted(name, width)).bold(),
            plain(manifest.card.origin()),
            canvas.faint(format!(" · {}", manifest.card.labels)),
        ];
        canvas.row(&mut area, place, place == models.cursor.at, cells);
    }
}

fn score_pane(canvas: &mut Canvas, area: Rect, scores: &ModelScores, metric: &str) {
    let ModelScores { names: [old, new], dataset, results } = scores;
    let title = if old == new {
        format!("{new} on {dataset}")
    } else {
        format!("{old} → {new} on {dataset}")
    };
    let mut area = canvas.pane(area, &title, "");
    let Some(results) = results else {
        return canvas.message(
            area,
            &format!("{new} cannot be scored on {dataset} as it is. Press {} to use it and see why; {} maps its labels.", keymap::key(Action::Enter), keymap::key(Action::MapLabels)),
        );
    };
    let comparison = results.comparison();
    let scored = |gold: &Gold| results.comparisons[*gold as usize].fair.count();
    let golds: Vec<Gold> = Gold::BOTH
        .into_iter()
        .filter(|gold| scored(gold) > 0 && (*gold == Gold::Original || results.golds_differ))
        .collect();
    let who =
        if old == new { "the model did not learn from" } else { "neither model learned from" };
    let left_out = if comparison.left_out > 0 {
        format!("; {} left out", grouped(comparison.left_out))
    } else {
        String::new()
    };
    match golds.iter().map(scored).max() {
        Some(tweets) => {
            canvas.paragraph(
                &mut area,
                &format!("On {} that {who}{left_out}.", counted(tweets, "tweet")),
                canvas.theme.faint,
            );
            canvas.line(&mut area, "");
            table(canvas, &mut area, results, &golds, old != new);
        }
        None => {
            let next = format!("Press {} and choose a test set.", keymap::key(Action::PickDataset));
            canvas.paragraph(
                &mut area,
                &format!("{dataset} has no labelled tweet that {who}. {next}"),
                canvas.theme.warning,
            );
        }
    }
    canvas.line(&mut area, "");
    if old == new {
        let key = keymap::key(Action::Train);
        return canvas.paragraph(
            &mut area,
            &format!(
                "Select another model to compare it with this one, or press {key} to train one."
            ),
            canvas.theme.faint,
        );
    }
    if comparison.fair.count() > 0 {
        let by = if results.golds_differ {
            format!(" by {} gold", results.gold.name())
        } else {
            String::new()
        };
        let fixed = counted(comparison.fixed, "tweet");
        let broken = grouped(comparison.broken);
        canvas.paragraph(
            &mut area,
            &format!("{metric}{by}: {}.", comparison.verdict()),
            Style::new().bold(),
        );
        canvas.paragraph(
            &mut area,
            &format!("{new} fixes {fixed} and breaks {broken}."),
            canvas.theme.text,
        );
        canvas.paragraph(&mut area, &format!("{}.", comparison.evidence()), canvas.theme.faint);
    }
    if golds.len() > 1 {
        let verdict = results.comparisons[Gold::Corrected as usize].verdict();
        let text = format!("{metric} by corrected gold: {verdict}.");
        canvas.paragraph(&mut area, &text, canvas.theme.text);
    }
    if results.corrections > 0 {
        let [before, after] = results.corrections_right.map(grouped);
        let corrections = counted(results.corrections, "corrected tweet");
        canvas.paragraph(
            &mut area,
            &format!("Of {corrections}, {old} gets {before} right and {new} gets {after}."),
            canvas.theme.text,
        );
    }
}

fn table(canvas: &mut Canvas, area: &mut Rect, results: &Results, golds: &[Gold], is_pair: bool) {
    let theme = canvas.theme;
    let headings: String =
        golds.iter().map(|gold| format!("{:<24}", format!("{} gold", gold.name()))).collect();
    canvas.line(area, canvas.faint(format!("{:17}{headings}", "")));
    let cells = |metric: Metric, [old, new]: &[Confusion; 2]| -> Option<[Span<'static>; 3]> {
        let old = old.score(metric)?;
        let new = new.score(metric)?;
        if !is_pair {
            return Some([plain(""), plain(format!("{:<24}", points(new))).bold(), plain("")]);
        }
        let change = shown_change(old, new);
        let colour = if change.starts_with('+') {
            theme.positive
        } else if change.starts_with('−') {
            theme.negative
        } else {
            theme.faint
        };
        Some([
            plain(format!("{:>4} → ", points(old))),
            plain(format!("{:<5}", points(new))).bold(),
            tinted(format!("{change:>5}{:7}", ""), colour),
        ])
    };
    for metric in Metric::ALL {
        let scores: Option<Vec<_>> = golds
            .iter()
            .map(|gold| cells(metric, &results.comparisons[*gold as usize].confusions))
            .collect();
        if let Some(scores) = scores {
            let mut line = vec![plain(format!("{:17}", metric.name()))];
            line.extend(scores.concat());
            line.push(canvas.faint(metric.meaning()));
            canvas.line(area, line);
        }
    }
}
