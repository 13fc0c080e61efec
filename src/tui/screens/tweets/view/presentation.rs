//! The selected tweet alone, for a projector.

use ratatui::layout::{Constraint, Margin, Rect};
use ratatui::style::{Color, Stylize};
use ratatui::text::Line;

use crate::base::display::grouped;
use crate::tui::context::Context;
use crate::tui::context::snapshot::ViewSnapshot;
use crate::tui::input::action::Action;
use crate::tui::input::keymap;
use crate::tui::screens::no_predictions;
use crate::tui::screens::tweets::Tweets;
use crate::tui::widgets::canvas::{Canvas, take_top};
use crate::tui::widgets::marked_text;
use crate::tui::widgets::text::{bar, fitted, plain, tinted, widest};
use crate::tui::widgets::words::Words;

const MAX_CLASSES: usize = 5;

pub fn tweet(
    canvas: &mut Canvas,
    area: Rect,
    context: &Context,
    tweets: &Tweets,
    snapshot: &ViewSnapshot,
    row: usize,
) {
    let eval = &snapshot.eval;
    let theme = canvas.theme;
    let labels = snapshot.eval.labels();
    let mut area = area.inner(Margin::new(area.width / 25, u16::from(area.height > 18)));
    let Some((all, at)) = eval.prediction(row) else {
        return canvas.message(area, &no_predictions(context, eval));
    };
    let text = eval.dataset.data.text(row);
    let predicted = all.labels()[at];
    let gold = snapshot.corrected.labels[row];
    let classes = labels.count().min(MAX_CLASSES);
    let thickness = 1 + usize::from(area.height >= 36);
    let upper = usize::from(area.height).saturating_sub(classes * thickness + 8).max(3);
    let mut top = take_top(&mut area, upper);
    let is_revealed = tweets.is_expanded;
    if let Some(analysis) = tweets.analysis() {
        let words = Words::new(analysis, text, theme, true);
        let marks = |phrase: usize| words.mark(phrase).filter(|_| is_revealed);
        let colour = |word: &str| {
            let start = word.as_ptr().addr() - text.as_ptr().addr();
            let tokens = &analysis.explanation.tokens;
            let is_own =
                |token: usize| (start..start + word.len()).contains(&tokens[token].range.start);
            let phrases = (0..analysis.phrases.len())
                .filter(|&phrase| analysis.phrases[phrase].iter().any(is_own));
            phrases.filter_map(marks).map(|(_, colour)| colour).next().unwrap_or(theme.text)
        };
        // The font has no emoji, and the small text below has them all.
        let lettered = text
            .split_whitespace()
            .filter(|word| word.contains(|c: char| c.is_ascii() || c.is_alphabetic()));
        let coloured: Vec<(&str, Color)> =
            lettered.take(80).map(|word| (word, colour(word))).collect();
        if canvas.fits_large(Rect { height: top.height.saturating_sub(4), ..top }, &coloured) {
            canvas.large(&mut top, &coloured);
        }
        let width = (widest([text]) + 8).min(100) as u16;
        let mut middle = top.centered(
            Constraint::Length(width),
            Constraint::Length(if width > top.width { 6 } else { 3 }),
        );
        middle.height = top.bottom() - middle.y;
        match is_revealed {
            true => marked_text::draw(canvas, &mut middle, &words, tweets.phrase),
            false => canvas.paragraph(&mut middle, text, theme.text),
        }
    }
    if !is_revealed {
        return canvas.message(
            area,
            &format!("What will the model say? {} shows it.", keymap::key(Action::Enter)),
        );
    }
    canvas.large(&mut area, &[(labels.name(predicted), theme.label(labels, predicted))]);
    let verdict = match gold {
        Some(gold) if gold == predicted => "✓ the gold label agrees".into(),
        Some(gold) => format!("✗ the gold label is {}", labels.name(gold)),
        None => "it has no gold label".into(),
    };
    let place = format!(" · {} of {}", grouped(tweets.cursor.at + 1), grouped(tweets.rows.len()));
    take_top(&mut area, 1);
    canvas.line(&mut area, Line::from(vec![plain(verdict).bold(), canvas.faint(place)]).centered());
    take_top(&mut area, 1);
    let probs = all.probabilities(at);
    let mut shown: Vec<_> = labels.labels().filter(|_| all.has_probabilities).collect();
    shown.sort_by(|a, b| probs[usize::from(*b)].total_cmp(&probs[usize::from(*a)]));
    shown.truncate(classes);
    shown.sort_unstable();
    let width = widest(shown.iter().map(|&label| labels.name(label))).min(16) + 2;
    for label in shown {
        let colour = theme.label(labels, label);
        let probability = probs[usize::from(label)];
        for line in 0..thickness {
            let [name, share] =
                [labels.name(label).into(), format!("{:>5.0}%", 100.0 * probability)]
                    .map(|text| if line == 0 { text } else { String::new() });
            let [full, empty] = bar(
                probability.into(),
                usize::from(area.width).saturating_sub(width + 6),
                [colour, theme.border],
            );
            canvas.line(
                &mut area,
                vec![tinted(fitted(&name, width), colour).bold(), full, empty, plain(share).bold()],
            );
        }
    }
}
