//! The selected tweet: its marked text, its probabilities, and its words.

use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Span;

use crate::analysis::{Predictions, TextAttribute};
use crate::annotation::{Annotation, AnnotationKind, Edit};
use crate::corpus::Label;
use crate::tui::context::Context;
use crate::tui::context::snapshot::ViewSnapshot;
use crate::tui::input::action::{Action, Move};
use crate::tui::input::keymap;
use crate::tui::screens::no_predictions;
use crate::tui::screens::tweets::Tweets;
use crate::tui::widgets::canvas::{Canvas, take_top};
use crate::tui::widgets::marked_text;
use crate::tui::widgets::text::{bar, fitted, plain, prob, tinted, widest};
use crate::tui::widgets::words::Words;

/// With this many rows, the parts have blank lines between them.
const ROOMY: u16 = 16;

pub fn draw(
    canvas: &mut Canvas,
    area: Rect,
    context: &Context,
    tweets: &Tweets,
    snapshot: &ViewSnapshot,
    row: usize,
) {
    let eval = &snapshot.eval;
    let text = eval.dataset.data.text(row);
    let [left, right, enter] =
        [Action::Move(Move::Left), Action::Move(Move::Right), Action::Enter].map(keymap::key);
    let note = if tweets.is_expanded {
        format!("{left} {right} words")
    } else {
        format!("{left} {right} words · {enter} expands")
    };
    let mut area = canvas.pane(area, &title(snapshot, row), &note);
    let gap = usize::from(area.height >= ROOMY);
    let words = tweets
        .analysis()
        .map(|analysis| Words::new(analysis, text, canvas.theme, eval.map.is_some()));

    let classes = eval.labels().count().min(usize::from(area.height) / 3).max(2);
    // A long tweet leaves room for the probabilities and for one word.
    let most = usize::from(area.height)
        .saturating_sub(classes + 2 * gap + if tweets.phrase.is_some() { 4 } else { 2 })
        .max(2);
    let mut text_area = Rect { height: area.height.min(most as u16), ..area };
    match &words {
        Some(words) => marked_text::draw(canvas, &mut text_area, words, tweets.phrase),
        None => canvas.paragraph(&mut text_area, text, canvas.theme.text),
    }
    let used = text_area.y - area.y;
    take_top(&mut area, usize::from(used) + gap);
    match eval.prediction(row) {
        Some((all, at)) if !all.has_probabilities => {
            let predicted = all.labels()[at];
            let name =
                tinted(eval.labels().name(predicted), canvas.theme.label(eval.labels(), predicted));
            canvas.line(
                &mut area,
                vec![
                    plain("predicted ").bold(),
                    name,
                    canvas.faint(", with no probabilities given"),
                ],
            );
        }
        Some((all, at)) => {
            probabilities(canvas, &mut area, snapshot, row, (&all, at), classes, words.as_ref())
        }
        None => canvas.paragraph(&mut area, &no_predictions(context, eval), canvas.theme.warning),
    }
    if let Some(analysis) = tweets.analysis().filter(|_| tweets.phrase.is_none() || gap > 0) {
        causes(canvas, &mut area, snapshot, row, &analysis.causes);
    }
    remarks(canvas, &mut area, snapshot, row);
    take_top(&mut area, gap);
    if let Some(words) = &words {
        words.draw(canvas, area, tweets.phrase, snapshot);
    }
}

/// Draws the detected causes as the annotators have left them, and then their tags.
fn causes(
    canvas: &mut Canvas,
    area: &mut Rect,
    snapshot: &ViewSnapshot,
    row: usize,
    detected: &[TextAttribute],
) {
    let tags: Vec<(&str, bool)> = snapshot.corrected.tags_of(row).collect();
    let untouched =
        detected.iter().filter(|cause| tags.iter().all(|(name, _)| *name != cause.name()));
    let marked =
        tags.iter().map(|(name, is_on)| format!("{} {name}", if *is_on { "✓" } else { "✗" }));
    let all: Vec<String> = marked.chain(untouched.map(|cause| cause.title().into())).collect();
    if !all.is_empty() {
        canvas.line(
            area,
            vec![canvas.faint("causes   "), tinted(all.join(", "), canvas.theme.warning)],
        );
    }
}

/// Says who gave which label where there are several, their notes and corrections, and the imported
/// spans.
fn remarks(canvas: &mut Canvas, area: &mut Rect, snapshot: &ViewSnapshot, row: usize) {
    let data = &snapshot.eval.dataset.data;
    let ledger = &snapshot.corrected.ledger;
    let is_shared = ledger.labels_of(data, row).any(|remark| {
        !remark.is_own || data.labels().find(remark.value.unwrap_or_default()).is_none()
    });
    let labels = ledger.labels_of(data, row).filter(|_| is_shared);
    let others = ledger
        .about(data.key(row))
        .filter(|remark| matches!(remark.kind, AnnotationKind::Note | AnnotationKind::Fix(_)));
    let said = |remark: Annotation| {
        let who = remark.annotator;
        let value = remark.value.unwrap_or_default();
        match remark.kind {
            AnnotationKind::Fix(target) => format!("{who}: {}", target.describe(value)),
            AnnotationKind::Adjudication => format!("{who} ruled {value}"),
            _ => format!("{who}: {value}"),
        }
    };
    let spans = data
        .spans(row)
        .into_iter()
        .flatten()
        .map(|span| format!("“{}” {}", span.pieces(data.text(row)).join(" … "), span.label));
    let all: Vec<String> = labels.chain(others).map(said).chain(spans).collect();
    if !all.is_empty() {
        canvas.line(area, vec![canvas.faint("said     "), plain(all.join(" · "))]);
    }
}

fn title(snapshot: &ViewSnapshot, row: usize) -> String {
    let eval = &snapshot.eval;
    let data = &snapshot.eval.dataset.data;
    let imported = data.gold()[row].map_or("unlabelled", |label| eval.labels().name(label));
    let edit = match snapshot.corrected.edits[row] {
        Edit::None => String::new(),
        Edit::Confirmed => " · ✓ confirmed".into(),
        Edit::Corrected => format!(" · ✎ was {imported}"),
        Edit::Disputed => " · ? annotators disagree".into(),
    };
    let learned = if eval.outcome().is_some_and(|outcome| outcome.learned[row]) {
        " · seen in training"
    } else {
        ""
    };
    let topic =
        data.column("topic").map(|topics| topics.get(row)).filter(|topic| !topic.is_empty());
    format!(
        "{}{}{edit}{learned}",
        data.id(row),
        topic.map(|topic| format!(" · topic {topic}")).unwrap_or_default()
    )
}

/// Draws a bar for each class, or for the gold and the likeliest, with the words that push towards
/// it.
fn probabilities(
    canvas: &mut Canvas,
    area: &mut Rect,
    snapshot: &ViewSnapshot,
    row: usize,
    (all, at): (&Predictions, usize),
    most: usize,
    words: Option<&Words>,
) {
    let theme = canvas.theme;
    let labels = snapshot.eval.labels();
    let gold = snapshot.corrected.labels[row];
    let probs = all.probabilities(at);
    let predicted = all.labels()[at];
    let mut shown: Vec<Label> = labels.labels().collect();
    shown.sort_by(|a, b| probs[usize::from(*b)].total_cmp(&probs[usize::from(*a)]));
    shown.sort_by_key(|&label| label != predicted && Some(label) != gold);
    shown.truncate(most);
    shown.sort_unstable();
    let name_width = widest(shown.iter().map(|&label| labels.name(label))).min(16) + 1;
    for label in shown {
        let colour = theme.label(labels, label);
        let probability = probs[usize::from(label)];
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
            plain(format!(" {} ", prob(probability))),
            plain(format!("{role:<11}")).bold(),
        ]);
        if let Some(words) = words {
            let room = usize::from(area.width).saturating_sub(line.iter().map(Span::width).sum());
            line.extend(words.drivers(labels.name(label), room));
        }
        canvas.line(area, line);
    }
}
