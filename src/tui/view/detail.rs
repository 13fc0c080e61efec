//! The selected tweet: its marked text, its probabilities, and its words.

use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Span;

use super::canvas::{Canvas, take_top};
use super::text::{bar, chance, fitted, plain, tinted, widest};
use super::words::Words;
use super::{marked_text, no_predictions};
use crate::annotation::Edit;
use crate::corpus::Label;
use crate::tui::app::App;
use crate::tui::keymap::{self, Action, Move};
use crate::tui::loading::Survey;

/// With this many rows, the parts have blank lines between them.
const ROOMY: u16 = 16;

pub fn draw(canvas: &mut Canvas, area: Rect, app: &App, survey: &Survey, row: usize) {
    let (subject, tweets) = (&survey.subject, &app.tweets);
    let text = subject.dataset.data.text(row);
    let [left, right, enter] =
        [Action::Move(Move::Left), Action::Move(Move::Right), Action::Enter].map(keymap::key);
    let note = if tweets.is_expanded {
        format!("{left} {right} words")
    } else {
        format!("{left} {right} words · {enter} expands")
    };
    let mut area = canvas.pane(area, &title(survey, row), &note);
    let gap = usize::from(area.height >= ROOMY);
    let words = tweets
        .analysis()
        .map(|analysis| Words::new(analysis, text, canvas.theme, subject.map.is_some()));

    let classes = subject.labels().count().min(usize::from(area.height) / 3).max(2);
    // A long tweet leaves room for the probabilities and for one word.
    let most = usize::from(area.height)
        .saturating_sub(classes + 2 * gap + if tweets.phrase.is_some() { 4 } else { 1 })
        .max(2);
    let mut text_area = Rect { height: area.height.min(most as u16), ..area };
    match &words {
        Some(words) => marked_text::draw(canvas, &mut text_area, words, tweets.phrase),
        None => canvas.paragraph(&mut text_area, text, canvas.theme.text),
    }
    let used = text_area.y - area.y;
    take_top(&mut area, usize::from(used) + gap);
    match &subject.outcome {
        Some(outcome) => probabilities(
            canvas,
            &mut area,
            survey,
            row,
            outcome.predictions.probabilities(row),
            classes,
            words.as_ref(),
        ),
        None => canvas.paragraph(&mut area, &no_predictions(app, subject), canvas.theme.warning),
    }
    take_top(&mut area, gap);
    if let Some(words) = &words {
        words.draw(canvas, area, tweets.phrase, survey);
    }
}

fn title(survey: &Survey, row: usize) -> String {
    let (subject, data) = (&survey.subject, &survey.subject.dataset.data);
    let imported = data.gold()[row].map_or("unlabelled", |label| subject.labels().name(label));
    let edit = match survey.corrected.edits[row] {
        Edit::None => String::new(),
        Edit::Confirmed => " · ✓ confirmed".into(),
        Edit::Corrected => format!(" · ✎ was {imported}"),
        Edit::Disputed => " · ? annotators disagree".into(),
    };
    let learned = if subject.outcome.as_ref().is_some_and(|outcome| outcome.learned[row]) {
        " · seen in training"
    } else {
        ""
    };
    format!("{}{edit}{learned}", data.id(row))
}

/// A bar for each class, or for the gold and the likeliest, with the words that push towards it.
fn probabilities(
    canvas: &mut Canvas,
    area: &mut Rect,
    survey: &Survey,
    row: usize,
    chances: &[f32],
    most: usize,
    words: Option<&Words>,
) {
    let (theme, labels, gold) =
        (canvas.theme, survey.subject.labels(), survey.corrected.labels[row]);
    let mut shown: Vec<Label> = labels.labels().collect();
    shown.sort_by(|a, b| chances[usize::from(*b)].total_cmp(&chances[usize::from(*a)]));
    let predicted = shown[0];
    shown.sort_by_key(|&label| label != predicted && Some(label) != gold);
    shown.truncate(most);
    shown.sort_unstable();
    let name_width = widest(shown.iter().map(|&label| labels.name(label))).min(16) + 1;
    for label in shown {
        let (colour, probability) = (theme.label(labels, label), chances[usize::from(label)]);
        let role = match (label == predicted, Some(label) == gold) {
            (true, true) => "pred, gold",
            (true, false) => "predicted",
            (false, true) => "gold",
            (false, false) => "",
        };
        let mut line: Vec<Span> = vec![tinted(fitted(labels.name(label), name_width), colour)];
        line.extend(bar(
            probability.into(),
            if area.width >= 90 { 20 } else { 10 },
            [colour, theme.border],
        ));
        line.extend([
            plain(format!(" {} ", chance(probability))),
            plain(format!("{role:<11}")).bold(),
        ]);
        if let Some(words) = words {
            let room = usize::from(area.width).saturating_sub(line.iter().map(Span::width).sum());
            line.extend(words.drivers(labels.name(label), room));
        }
        canvas.line(area, line);
    }
}
