//! The Review screen: a menu of queues, and then one tweet at a time.

use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;

use super::{RANK, Review};
use crate::analysis::query::QueryContext;
use crate::analysis::queues::Queue;
use crate::annotation::{Annotation, AnnotationKind, Edit};
use crate::base::display::{counted, grouped};
use crate::corpus::Label;
use crate::ops::review::FLAGGED;
use crate::tui::context::Context;
use crate::tui::context::snapshot::ViewSnapshot;
use crate::tui::input::action::Action;
use crate::tui::input::{Click, keymap};
use crate::tui::widgets::canvas::{Canvas, take_right, take_top};
use crate::tui::widgets::guidelines;
use crate::tui::widgets::text::{bar, clipped, fitted, plain, prob, tinted, widest, wrapped};
use crate::workspace::ReviewMark;

/// From this width, the guidelines stand beside the tweet.
const WIDE: u16 = 110;

pub fn draw(
    canvas: &mut Canvas,
    mut area: Rect,
    context: &Context,
    review: &Review,
    snapshot: &ViewSnapshot,
) {
    let Some(mark) = &review.mark else { return menu(canvas, area, context, review, snapshot) };
    let Some(queue) = &review.queue else {
        let doing = if context.runtime.queries.is_running(RANK) {
            "Making the queue…"
        } else {
            "Esc chooses another queue."
        };
        return canvas.message(area, doing);
    };
    status(
        canvas,
        take_top(&mut area, 1).inner(Margin::new(1, 0)),
        context,
        review,
        mark,
        queue.rows().len(),
    );
    let [mut area, mut last] =
        area.layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]));
    if let Some((row, said)) = &review.last {
        let saved = tinted(" ✓ Saved: ", canvas.theme.positive);
        canvas.line(
            &mut last,
            vec![
                saved,
                plain(said),
                canvas.faint(format!("  “{}”", snapshot.dataset().text(*row))),
            ],
        );
    }
    let Some(row) = review.row() else {
        return end(canvas, area, context, review, queue.rows().len());
    };
    let has_guidelines = !review.guidelines.is_empty();
    let aside_width = if has_guidelines && area.width >= WIDE { area.width / 5 * 2 } else { 0 };
    let mut aside = take_right(&mut area, aside_width.into());
    let lines = tweet(
        canvas,
        context,
        review,
        snapshot,
        row,
        usize::from(area.width - 4),
        usize::from(area.height - 2),
    );
    if has_guidelines && aside.is_empty() && lines.len() + 6 <= area.height.into() {
        aside = area;
        area = take_top(&mut aside, (lines.len() + 2).max(usize::from(area.height) * 3 / 5));
    }
    let title = if review.hides_labels(context) { "Tweet" } else { snapshot.dataset().id(row) };
    let mut inside = canvas.pane(
        area,
        title,
        &format!("{} of {}", grouped(queue.place() + 1), grouped(queue.rows().len())),
    );
    for (line, click) in lines {
        let place = canvas.line(&mut inside, line);
        canvas.clicks.extend(click.map(|click| (place, click)));
    }
    if !aside.is_empty() {
        let inside = canvas.pane(
            aside,
            "Guidelines",
            &format!("{} shows all", keymap::key(Action::Guidelines)),
        );
        guidelines::draw_start(canvas, inside, &review.guidelines);
    }
}

fn menu(
    canvas: &mut Canvas,
    area: Rect,
    context: &Context,
    review: &Review,
    snapshot: &ViewSnapshot,
) {
    let info = &snapshot.eval.dataset.info;
    let own = context.workspace.annotator();
    let mut area = canvas.pane(area, &format!("Review {}", info.name), &format!("as {own}"));
    canvas.paragraph(
        &mut area,
        "Choose a queue. Its tweets come one at a time, and it goes on from where you stopped.",
        canvas.theme.faint,
    );
    take_top(&mut area, 1);
    let disputed = snapshot.corrected.count(Edit::Disputed);
    let counts = [
        Some(context.annotator.share.rows.len()),
        None,
        None,
        Some(disputed),
        None,
        Some(snapshot.scope.count()),
    ];
    let about = [
        "the tweets that you were given",
        "labels that are likely to be wrong, worst first",
        "varied tweets that the model is least sure of",
        "annotators disagree: settle them side by side",
        "blind, to check a fair sample of the labels",
        if snapshot.filter.is_empty() {
            "every tweet in order, or what a filter lists"
        } else {
            &snapshot.filter
        },
    ];
    for (place, &queue) in context.annotator.share.queues().iter().enumerate() {
        let count = format!("{:>9}  ", counts[queue as usize].map(grouped).unwrap_or_default());
        let cells = [
            plain(format!("{:<10}", queue.name())).bold(),
            plain(count),
            canvas.faint(about[queue as usize]),
        ];
        canvas.row(&mut area, place, place == review.menu.at, cells);
    }
    take_top(&mut area, 1);
    let labels = format!(
        "The labels are {}. {} changes them, and shares out or sends work.",
        snapshot.eval.labels(),
        keymap::key(Action::Team)
    );
    canvas.paragraph(&mut area, &labels, canvas.theme.faint);
}

fn status(
    canvas: &mut Canvas,
    mut area: Rect,
    context: &Context,
    review: &Review,
    mark: &ReviewMark,
    total: usize,
) {
    let theme = canvas.theme;
    let done = review.done;
    let name = clipped(
        vec![canvas.faint("  as "), plain(context.workspace.annotator()).bold()].into(),
        24,
    );
    let mut corner = take_right(&mut area, name.width());
    canvas.line(&mut corner, name);
    let mut spans = vec![plain(format!("{} ", mark.queue.name())).bold()];
    spans.extend(
        mark.is_blind
            .then(|| [tinted(" BLIND ", theme.warning).reversed(), plain(" ")])
            .into_iter()
            .flatten(),
    );
    spans.extend(bar(done as f64 / total.max(1) as f64, 10, [theme.accent, theme.border]));
    spans.push(plain(format!(" {} done", grouped(done))));
    let pace = review.pace.time_per_tweet().map(|time| {
        let seconds = time.as_secs_f64().max(0.01);
        let left = total.saturating_sub(done) as f64;
        let left = match left * seconds / 60.0 {
            minutes @ ..90.0 => format!("{minutes:.0} min"),
            minutes => format!("{:.0} h", minutes / 60.0),
        };
        format!(" · {:.0} a minute · {left} left", 60.0 / seconds)
    });
    let training = mark.retrains_every.map(|every| {
        format!(" · retrains in {}", every.saturating_sub(review.labels_since_training).max(1))
    });
    spans.extend([pace, training].into_iter().flatten().map(|text| canvas.faint(text)));
    canvas.line(&mut area, spans);
}

fn end(canvas: &mut Canvas, area: Rect, context: &Context, review: &Review, total: usize) {
    let inside = canvas.pane(area, "The end of the queue", "");
    let [team, filter] = [Action::Team, Action::Filter].map(keymap::key);
    let message = match (review.chosen_queue(), total, total.saturating_sub(review.done)) {
        (Some(Queue::Assigned), 0, _) => {
            format!("Nothing in this dataset is assigned to {}.", context.workspace.annotator())
        }
        (Some(Queue::Disputed), 0, _) => "There is no disagreement to settle.".into(),
        (Some(Queue::Doubtful), 0, _) => "No tweet has a label to doubt.".into(),
        (_, 0, _) => {
            format!("This queue is empty. {filter} on the Tweets screen chooses its tweets.")
        }
        (_, _, left @ 1..) if context.annotator.share.blind_work.is_some() => format!(
            "You passed over {}. Enter goes back to them, and {team} hands in your work without them.",
            counted(left, "tweet")
        ),
        (_, _, left @ 1..) => {
            format!("You passed over {}. Enter goes back to them.", counted(left, "tweet"))
        }
        _ if context.annotator.share.blind_work.is_some() => {
            format!("All {} are done. Enter hands in your work.", grouped(total))
        }
        (Some(Queue::Assigned), ..) => {
            format!("All {} are done. Press {team} to send your work.", grouped(total))
        }
        _ => format!("All {} are done. Enter chooses another queue.", grouped(total)),
    };
    canvas.message(inside, &message);
}

type Lines = Vec<(Line<'static>, Option<Click>)>;

fn tweet(
    canvas: &Canvas,
    context: &Context,
    review: &Review,
    snapshot: &ViewSnapshot,
    row: usize,
    width: usize,
    height: usize,
) -> Lines {
    let data = snapshot.dataset();
    let ledger = &snapshot.corrected.ledger;
    let theme = canvas.theme;
    let is_visible = |remark: &Annotation| !review.hides_labels(context) || remark.is_own;
    let remarks: Vec<Annotation> = ledger.annotations_of(data, row).filter(is_visible).collect();
    let mut text: Vec<Line> =
        wrapped(data.text(row), width).into_iter().map(|line| line.bold().into()).collect();
    // The labels stay where they are from tweet to tweet.
    text.resize(text.len().max(3.min(height / 4)), Line::default());
    let topic =
        data.column("topic").map(|topics| topics.get(row)).filter(|topic| !topic.is_empty());
    text.extend(topic.map(|topic| vec![canvas.faint("topic  "), plain(topic)].into()));
    let mut below = side_by_side(
        canvas,
        ledger.labels_of(data, row).filter(is_visible).collect(),
        snapshot,
        width,
    );
    for remark in &remarks {
        let said = match remark.kind {
            AnnotationKind::Note => remark.value.unwrap_or_default().to_owned(),
            AnnotationKind::Tag(tag) if tag == FLAGGED => "⚑ flagged".into(),
            _ => continue,
        };
        let lines = wrapped(&format!("{}: {said}", remark.annotator), width).into_iter();
        below.extend(lines.take(3).map(|line| tinted(line, theme.warning).into()));
    }
    let labels = choices(
        canvas,
        context,
        review,
        snapshot,
        row,
        height.saturating_sub(text.len() + below.len() + 2).max(3),
        width,
    );
    if text.len() + labels.len() + 1 > height {
        text.truncate(height.saturating_sub(labels.len() + 2).max(1));
        text.push(canvas.faint("… (a larger window shows the rest)").into());
    }
    let plain_lines = |lines: Vec<Line<'static>>| lines.into_iter().map(|line| (line, None));
    let gap = || (Line::default(), None);
    let below = (!below.is_empty()).then(gap).into_iter().chain(plain_lines(below));
    plain_lines(text).chain([gap()]).chain(labels).chain(below).collect()
}

/// Returns a line for each label, or for the likeliest few. Hidden, they come in their own order.
fn choices(
    canvas: &Canvas,
    context: &Context,
    review: &Review,
    snapshot: &ViewSnapshot,
    row: usize,
    most: usize,
    width: usize,
) -> Lines {
    let labels = snapshot.eval.labels();
    let theme = canvas.theme;
    let is_hidden = review.hides_labels(context);
    let Some(queue) = &review.queue else { return Vec::new() };
    let suggestions = queue.suggestions(&snapshot.eval).filter(|_| !is_hidden);
    let [imported, confirmed] =
        [snapshot.dataset().gold()[row], queue.label_to_confirm(snapshot, row)]
            .map(|label| label.filter(|_| !is_hidden));
    let mut shown: Vec<Label> = labels.labels().collect();
    let prob_of =
        |label: Label| suggestions.map_or(0.0, |all| all.probabilities(row)[usize::from(label)]);
    shown.sort_by(|&a, &b| prob_of(b).total_cmp(&prob_of(a)));
    shown.sort_by_key(|&label| Some(label) != imported && Some(label) != confirmed);
    let has_more = labels.count() > most.min(keymap::LABEL_KEYS.len());
    shown.truncate(most - usize::from(has_more));
    shown.sort_unstable();
    let name_width = widest(shown.iter().map(|&label| labels.name(label))).min(width / 3) + 2;
    let line = |label: Label| {
        let colour = theme.label(labels, label);
        let key = tinted(format!("{:<2}", keymap::key(Action::Label(label))), theme.accent).bold();
        let mut spans = vec![key, tinted(fitted(labels.name(label), name_width), colour)];
        if suggestions.is_some_and(|all| all.has_probabilities) {
            spans.extend(bar(prob_of(label).into(), 10, [colour, theme.border]));
            spans.push(plain(format!(" {}  ", prob(prob_of(label)))));
        }
        spans.extend((Some(label) == imported).then(|| plain("imported  ").bold()));
        spans.extend(
            suggestions
                .filter(|all| all.labels()[row] == label)
                .map(|_| canvas.faint(format!("{}  ", queue.suggester(&snapshot.eval)))),
        );
        spans.extend(
            (Some(label) == confirmed)
                .then(|| tinted(format!("◀ {}", keymap::key(Action::Confirm)), theme.accent)),
        );
        (spans.into(), Some(Click::Do(Action::Label(label))))
    };
    let more = has_more.then(|| {
        let spans = vec![
            tinted(format!("{} ", keymap::key(Action::PickLabel)), theme.accent).bold(),
            canvas.faint(format!("any of the {} labels", labels.count())),
        ];
        (spans.into(), Some(Click::Do(Action::PickLabel)))
    });
    shown.into_iter().map(line).chain(more).collect()
}

/// Returns a column for each label given: whose it is, the label, and how it was given.
fn side_by_side(
    canvas: &Canvas,
    mut given: Vec<Annotation>,
    snapshot: &ViewSnapshot,
    width: usize,
) -> Vec<Line<'static>> {
    given.sort_by_key(|remark| (remark.kind, remark.annotator));
    let labels = snapshot.eval.labels();
    let cells = |remark: &Annotation| {
        let name = remark.value.unwrap_or_default();
        let how = match (remark.kind, remark.provenance.blind) {
            (AnnotationKind::Adjudication, _) => "ruling",
            (_, true) => "blind",
            (_, false) => "not blind",
        };
        let colour =
            labels.find(name).map_or(canvas.theme.text, |label| canvas.theme.label(labels, label));
        let width = widest([remark.annotator, name, how]).min(20) + 3;
        [
            plain(fitted(remark.annotator, width)).bold(),
            tinted(fitted(name, width), colour),
            canvas.faint(fitted(how, width)),
        ]
    };
    let mut lines: Vec<Line> = Vec::new();
    for column in given.iter().map(cells) {
        if lines.last().is_none_or(|line| line.width() + column[0].width() > width) {
            lines.resize(lines.len() + column.len(), Line::default());
        }
        for (line, cell) in lines.iter_mut().rev().zip(column.into_iter().rev()) {
            line.push_span(cell);
        }
    }
    lines
}
