//! The Matrix screen: the confusion matrix, and the scores that follow from it.

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;

use super::{Matrix, label_at};
use crate::analysis::{ClassScores, Confusion, Evaluation, Gold, MACRO_MAE, Metric};
use crate::base::display::{counted, grouped, points};
use crate::corpus::{Label, LabelSet};
use crate::tui::context::Context;
use crate::tui::context::snapshot::ViewSnapshot;
use crate::tui::input::action::Action;
use crate::tui::input::{Click, keymap};
use crate::tui::screens::no_predictions;
use crate::tui::widgets::canvas::{Canvas, take_top};
use crate::tui::widgets::text::{fitted, plain, tinted, widest};

const CLASS_SCORES: &str =
    "precision: its guesses that are right · recall: its tweets found · F1: both";

/// The matrices that are shown: the original gold's, and then the corrected gold's where it
/// differs.
struct Matrices<'a>(Vec<(Gold, &'a Confusion)>);

impl<'a> Matrices<'a> {
    fn new(evaluations: &'a [Evaluation; 2]) -> Self {
        let mut shown: Vec<(Gold, &Confusion)> =
            Gold::BOTH.map(|gold| (gold, &evaluations[gold as usize].confusion)).into();
        shown.retain(|(_, confusion)| confusion.total() > 0);
        shown.dedup_by(|a, b| a.1.counts() == b.1.counts());
        Self(shown)
    }

    /// Returns a figure from each, as in `12→9`, or only once if they agree.
    fn joined(&self, figure: impl Fn(&Confusion) -> String) -> String {
        let mut figures: Vec<String> = self.0.iter().map(|(_, own)| figure(own)).collect();
        figures.dedup();
        figures.join("→")
    }

    fn names(&self) -> String {
        self.0.iter().map(|(gold, _)| gold.name()).collect::<Vec<_>>().join("→")
    }
}

pub fn draw(
    canvas: &mut Canvas,
    area: Rect,
    context: &Context,
    matrix: &Matrix,
    snapshot: &ViewSnapshot,
) {
    let Some(evaluations) = &snapshot.evaluations else {
        return canvas.message(area, &no_predictions(context, &snapshot.eval));
    };
    let evaluation = &evaluations[context.filter.gold as usize];
    let labels = snapshot.eval.labels();
    if snapshot.scope.count() == 0 {
        return canvas.message(area, "No tweet matches the filter.");
    }
    if evaluation.confusion.total() == 0 {
        let key = keymap::key(Action::SwitchGold);
        let next = if snapshot.edits > 0 {
            format!("Press {key} to score against your own.")
        } else {
            "Label some on the Tweets screen.".into()
        };
        return canvas.message(
            area,
            &format!("These tweets came without labels, so there is nothing to score. {next}"),
        );
    }
    let lines = Metric::ALL.len() + labels.count() + 6;
    let scores_height = if context.appearance.is_presenting {
        0
    } else {
        lines.min(usize::from(area.height) * 6 / 11) as u16
    };
    let [top, bottom] =
        area.layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(scores_height)]));
    let unit = if matrix.shows_percentages { "% of each gold label" } else { "tweets" };
    let matrices = Matrices::new(evaluations);
    let gold =
        if snapshot.edits > 0 { format!("{} gold · ", matrices.names()) } else { String::new() };
    let mut inside = canvas.pane(top, "Confusion matrix", &format!("{gold}{unit}"));
    let rows = usize::from(inside.height).saturating_sub(1 + usize::from(inside.height > 8));
    grid(canvas, take_top(&mut inside, rows), context, matrix, &matrices, labels);
    // It counts the tweets that the cell opens, which are those of the gold in use.
    let mut caption = caption(
        &evaluation.confusion,
        labels,
        [matrix.gold.at, matrix.predicted.at].map(|place| label_at(place, labels)),
    );
    if matrices.0.len() > 1 {
        caption += &format!(", by {} gold", context.filter.gold.name());
    }
    canvas.line(&mut inside, Line::from(plain(caption)).centered());
    scores(canvas, bottom, context, matrix, snapshot, evaluations);
}

fn grid(
    canvas: &mut Canvas,
    area: Rect,
    context: &Context,
    matrix: &Matrix,
    matrices: &Matrices,
    labels: &LabelSet,
) {
    let Some(&(_, confusion)) = matrices.0.first() else { return };
    let theme = canvas.theme;
    let places = labels.count() + 1;
    let figures = |gold: Option<Label>, predicted: Option<Label>| match matrix.shows_percentages {
        true => matrices.joined(|own| points(share(own, gold, predicted))) + "%",
        false => matrices.joined(|own| grouped(own.count(gold, predicted))),
    };
    let name = |place: usize, width: usize| match label_at(place, labels) {
        Some(label) => {
            tinted(fitted(labels.name(label), width).trim_end(), theme.label(labels, label)).bold()
        }
        None => tinted("all", theme.faint),
    };
    let name_width = widest(labels.names()).clamp(8, 16);
    let room = (
        usize::from(area.width).saturating_sub(name_width + 2),
        usize::from(area.height).saturating_sub(2),
    );
    let (height, mut width) = match ((room.1 / places).clamp(1, 5) - 1) / 2 * 2 + 1 {
        _ if context.appearance.is_presenting => {
            ((room.1 / places).clamp(1, 8), (room.0 / places).clamp(11, 32))
        }
        height => (height, (room.0 / places).clamp(11, 12 + 2 * height)),
    };
    // Two figures need a wider cell, with room for the cursor's marks and a gap.
    if matrices.0.len() > 1 {
        for (row, column) in (0..places).flat_map(|row| (0..places).map(move |at| (row, at))) {
            let shown = figures(label_at(row, labels), label_at(column, labels));
            width = width.max(shown.chars().count() + 3);
        }
    }
    let widest_number =
        if matrix.shows_percentages { "100.0%".into() } else { grouped(confusion.total()) };
    let room_in_cell = Rect::new(0, 0, width as u16 - 1, height as u16);
    let is_large = context.appearance.is_presenting
        && matrices.0.len() == 1
        && canvas.fits_large(room_in_cell, &[(&widest_number, theme.text)]);
    let rows = matrix.gold.window(room.1 / height, places);
    let columns = matrix.predicted.window(room.0 / width, places);
    let size = [name_width + 2 + columns.len() * width, 2 + rows.len() * height]
        .map(|length| Constraint::Length(length as u16));
    let area = area.centered(size[0], size[1]);
    let cell = |column: usize, y: usize, height: usize| {
        let x = name_width + 2 + (column - columns.start) * width;
        Rect::new(area.x + x as u16, area.y + y as u16, width as u16 - 1, height as u16)
            .intersection(area)
    };

    let more = |is_more: bool, arrow: &'static str| if is_more { arrow } else { " " };
    let across =
        format!("{} predicted {}", more(columns.start > 0, "‹"), more(columns.end < places, "›"));
    let mut heading = Rect { width: (columns.len() * width) as u16, ..cell(columns.start, 0, 1) }
        .intersection(area);
    canvas.line(&mut heading, Line::from(canvas.faint(across)).centered());
    let down = format!("{}{} gold", more(rows.start > 0, "↑"), more(rows.end < places, "↓"));
    canvas.line(
        &mut Rect { y: area.y + 1, width: name_width as u16, ..area }.intersection(area),
        Line::from(canvas.faint(down)).right_aligned(),
    );
    for column in columns.clone() {
        canvas.line(&mut cell(column, 1, 1), Line::from(name(column, width - 1)).centered());
        canvas.clicks.push((cell(column, 1, 1), Click::Cell(places - 1, column)));
    }
    for row in rows.clone() {
        let y = 2 + (row - rows.start) * height;
        let mut margin =
            Rect { x: area.x, width: name_width as u16, ..cell(columns.start, y + height / 2, 1) };
        canvas.clicks.push((margin, Click::Cell(row, places - 1)));
        canvas.line(&mut margin, Line::from(name(row, name_width)).right_aligned());
        for column in columns.clone() {
            let gold = label_at(row, labels);
            let predicted = label_at(column, labels);
            let share = share(confusion, gold, predicted);
            let style = match (gold, predicted) {
                (Some(gold), Some(predicted)) if gold == predicted => {
                    Style::new().bg(theme.right[(share * 2.99) as usize]).bold()
                }
                (Some(_), Some(_)) => Style::new()
                    .bg(theme.wrong[usize::from(share >= 0.08) + usize::from(share >= 0.25)]),
                _ => Style::new().fg(theme.faint),
            };
            let number = figures(gold, predicted);
            let gap = if number.chars().count() + 5 > width { "" } else { " " };
            let is_selected = (row, column) == (matrix.gold.at, matrix.predicted.at);
            let (number, style) = if is_selected {
                (
                    if is_large { number } else { format!("▶{gap}{number}{gap}◀") },
                    Style::new().fg(theme.accent).bold().reversed(),
                )
            } else {
                (number, style)
            };
            canvas.frame.buffer_mut().set_style(cell(column, y, height), style);
            match is_large {
                true => canvas.large(
                    &mut cell(column, y + (height - 3) / 2, 4),
                    &[(&number, style.fg.unwrap_or(theme.text))],
                ),
                false => {
                    canvas
                        .line(&mut cell(column, y + height / 2, 1), Line::from(number).centered());
                }
            }
            canvas.clicks.push((cell(column, y, height), Click::Cell(row, column)));
        }
    }
}

/// Returns a cell's part of its row.
fn share(confusion: &Confusion, gold: Option<Label>, predicted: Option<Label>) -> f64 {
    confusion.count(gold, predicted) as f64 / confusion.count(gold, None).max(1) as f64
}

fn caption(
    confusion: &Confusion,
    labels: &LabelSet,
    [gold, predicted]: [Option<Label>; 2],
) -> String {
    let kind = gold.map_or("tweet".into(), |gold| format!("{} tweet", labels.name(gold)));
    let whole = counted(confusion.count(gold, None), &kind);
    let Some(label) = predicted else { return format!("{whole} in all") };
    let count = grouped(confusion.count(gold, predicted));
    let share = points(share(confusion, gold, predicted));
    format!("{count} of {whole} ({share}%) predicted {}", labels.name(label))
}

fn scores(
    canvas: &mut Canvas,
    area: Rect,
    context: &Context,
    matrix: &Matrix,
    snapshot: &ViewSnapshot,
    evaluations: &[Evaluation; 2],
) {
    let labels = snapshot.eval.labels();
    let shown = &evaluations[context.filter.gold as usize];
    let learned = (shown.learned > 0)
        .then(|| format!("* the model learned from {} of these tweets", grouped(shown.learned)));
    let mapped = (!snapshot.eval.has_own_labels()).then(|| "with the model's labels mapped".into());
    let narrowed =
        snapshot.eval.dataset.is_narrowed.then(|| "tweets with other labels are left out".into());
    let mut area =
        canvas.pane(area, "Scores", &learned.or(mapped).or(narrowed).unwrap_or_default());
    let golds = &Gold::BOTH[..if snapshot.edits > 0 { 2 } else { 1 }];
    if golds.len() > 1 {
        canvas.line(
            &mut area,
            canvas.faint(format!("{:15}{:>10}{:>10}", "against gold", "original", "corrected")),
        );
    }
    let scores_of = |confusion: &Confusion| -> Vec<_> {
        let usual = Metric::ALL
            .map(|metric| ([metric.name(), metric.meaning()], confusion.score(metric).map(points)));
        usual
            .into_iter()
            .chain([(MACRO_MAE, confusion.macro_mae().map(|error| format!("{error:.3}")))])
            .collect()
    };
    for (place, ([name, meaning], _)) in
        scores_of(&shown.confusion).into_iter().enumerate().filter(|(_, own)| own.1.is_some())
    {
        let score = |gold: &Gold| {
            let confusion = Some(&evaluations[*gold as usize].confusion)
                .filter(|confusion| confusion.total() > 0)?;
            scores_of(confusion).swap_remove(place).1
        };
        let scores: String =
            golds.iter().map(|gold| format!("{:>10}", score(gold).unwrap_or("–".into()))).collect();
        canvas.line(
            &mut area,
            vec![
                plain(format!("{name:15}")),
                plain(scores).bold(),
                canvas.faint(format!("   {meaning}")),
            ],
        );
    }
    if usize::from(area.height) > labels.count() + 2 {
        canvas.line(&mut area, "");
    }
    let matrices = Matrices::new(evaluations);
    let widths = if matrices.0.len() > 1 { [12, 12, 12, 15] } else { [10, 10, 8, 10] };
    let columns = |cells: [String; 4]| -> String {
        cells.iter().zip(widths).map(|(cell, width)| format!("{cell:>width$}")).collect()
    };
    let headings = columns(["precision", "recall", "F1", "tweets"].map(String::from));
    canvas.line(&mut area, canvas.faint(format!("{:15}{headings}", "class")));
    if usize::from(area.height) > labels.count() {
        let mut last = Rect { y: area.y + labels.count() as u16, height: 1, ..area };
        canvas.line(&mut last, canvas.faint(CLASS_SCORES));
    }
    let first = (matrix.gold.at.min(labels.count() - 1) + 1).saturating_sub(area.height.into());
    for label in labels.labels().skip(first).take(area.height.into()) {
        let score = |pick: fn(ClassScores) -> f64| {
            matrices.joined(|own| match own.has_class(label) {
                true => points(pick(own.class(label))),
                false => "–".into(),
            })
        };
        let scores = columns([
            score(|class| class.precision),
            score(|class| class.recall),
            score(|class| class.f1),
            matrices.joined(|own| grouped(own.class(label).support)),
        ]);
        canvas.line(
            &mut area,
            vec![
                tinted(fitted(labels.name(label), 15), canvas.theme.label(labels, label)),
                plain(scores),
            ],
        );
    }
}
