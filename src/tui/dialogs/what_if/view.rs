//! Draws the text being edited, the model's answer, and the changes to try.

use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Span;

use super::WhatIf;
use crate::base::display::signed;
use crate::base::math::kernel::argmax;
use crate::corpus::{Label, LabelSet};
use crate::tui::widgets::canvas::{Canvas, take_top};
use crate::tui::widgets::marked_text;
use crate::tui::widgets::text::{bar, fitted, plain, prob, short_names, tinted, widest};
use crate::tui::widgets::words::Words;

const MAX_CLASSES: usize = 5;

pub fn draw(canvas: &mut Canvas, area: Rect, state: &WhatIf) {
    let mut area = canvas.cover(area, "What if", "nothing here is saved");
    canvas.input(&mut area, tinted("› ", canvas.theme.accent), &state.input);
    let gap = usize::from(area.height >= 17);
    take_top(&mut area, gap);
    let Some((text, analysis)) = state.reading.as_ref().filter(|(text, _)| !text.trim().is_empty())
    else {
        return canvas.message(area, "Type any sentence, and see the prediction change.");
    };
    let words = Words::new(analysis, text, canvas.theme, true);
    let labels = analysis.model.model.labels();
    let mut text_area = Rect { height: area.height / 3, ..area };
    marked_text::draw(canvas, &mut text_area, &words, state.phrase);
    let used = usize::from(text_area.y - area.y);
    take_top(&mut area, used.max(2) + gap);
    probabilities(canvas, &mut area, state, &analysis.explanation.probabilities, labels);
    take_top(&mut area, gap);
    let word = state
        .phrase
        .map(|phrase| format!(", or another reading of “{}”", words.typed(phrase)))
        .unwrap_or_default();
    let heading = match &state.counterfactuals {
        None => "Seeking the smallest edits that change the label…".into(),
        Some(counterfactuals) if counterfactuals.is_empty() => {
            format!("No small edit flips it; try your own{word}")
        }
        Some(_) => format!("The smallest edits that flip it{word}"),
    };
    canvas.line(&mut area, canvas.faint(heading));
    let variants = state.variants();
    let names = short_names(labels);
    let rows = usize::from(area.height);
    let first = state.cursor.at.saturating_sub(rows);
    for (place, variant) in variants.iter().enumerate().skip(first).take(rows) {
        let label = argmax(&variant.probabilities);
        let answer = format!(
            "{} {} ",
            fitted(&names[label], widest(&names)),
            prob(variant.probabilities[label])
        );
        let cells = [
            tinted(answer, canvas.theme.label(labels, label as Label)),
            plain(&variant.description),
        ];
        canvas.row(&mut area, place + 1, place + 1 == state.cursor.at, cells);
    }
}

fn probabilities(
    canvas: &mut Canvas,
    area: &mut Rect,
    state: &WhatIf,
    probs: &[f32],
    labels: &LabelSet,
) {
    let mut shown: Vec<Label> = labels.labels().collect();
    shown.sort_by(|a, b| probs[usize::from(*b)].total_cmp(&probs[usize::from(*a)]));
    let predicted = shown[0];
    shown.truncate(MAX_CLASSES);
    shown.sort_unstable();
    let width = widest(shown.iter().map(|&label| labels.name(label))).min(16) + 1;
    for label in shown {
        let colour = canvas.theme.label(labels, label);
        let now = probs[usize::from(label)];
        let change = state
            .original
            .as_ref()
            .map_or(0.0, |original| now - original.probabilities[usize::from(label)]);
        let mut line: Vec<Span> = vec![tinted(fitted(labels.name(label), width), colour)];
        line.extend(bar(now.into(), 24, [colour, canvas.theme.border]));
        let change = if change.abs() < 0.005 {
            String::new()
        } else {
            signed(change.into(), 2).replace("0.", ".")
        };
        let roles = [(label == predicted, "predicted"), (Some(label) == state.gold, "gold")];
        let roles: Vec<&str> = roles.into_iter().filter(|role| role.0).map(|role| role.1).collect();
        line.extend([
            plain(format!(" {} ", prob(now))),
            tinted(format!("{change:<5} "), canvas.theme.warning),
            plain(roles.join(", ")).bold(),
        ]);
        canvas.line(area, line);
    }
}
