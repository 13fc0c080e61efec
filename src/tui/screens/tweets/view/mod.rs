//! The Tweets screen: the list and the selected tweet.

mod detail;
mod presentation;
mod why;

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;

use super::Tweets;
use crate::analysis::{COLUMNS, Order};
use crate::base::display::grouped;
use crate::corpus::Label;
use crate::tui::context::Context;
use crate::tui::context::snapshot::ViewSnapshot;
use crate::tui::input::action::Action;
use crate::tui::input::{Click, keymap};
use crate::tui::widgets::canvas::{Canvas, take_top};
use crate::tui::widgets::text::{edit_sign, fitted, plain, prob, short_names, tinted, widest};

/// From this width, the list and the tweet stand side by side.
const WIDE: u16 = 120;

pub fn draw(
    canvas: &mut Canvas,
    area: Rect,
    context: &Context,
    tweets: &Tweets,
    snapshot: &ViewSnapshot,
) {
    if let Some(view) = tweets.why.as_ref().filter(|_| tweets.row().is_some()) {
        if let Some(analysis) = tweets.analysis() {
            why::draw(canvas, area, snapshot, analysis, view);
        }
        return;
    }
    if let Some(row) =
        tweets.row().filter(|_| context.appearance.is_presenting && tweets.phrase.is_none())
    {
        return presentation::tweet(canvas, area, context, tweets, snapshot, row);
    }
    let [list_area, detail_area] = match tweets.row() {
        None => [area, Rect::ZERO],
        Some(_) if tweets.is_expanded || context.appearance.is_presenting => [Rect::ZERO, area],
        Some(_) if area.width >= WIDE => area.layout(&Layout::horizontal([Constraint::Fill(1); 2])),
        Some(_) => area.layout(&Layout::vertical([Constraint::Fill(2), Constraint::Fill(3)])),
    };
    if !list_area.is_empty() {
        list(canvas, list_area, context, tweets, snapshot);
    }
    if let Some(row) = tweets.row() {
        detail::draw(canvas, detail_area, context, tweets, snapshot, row);
    }
}

fn list(
    canvas: &mut Canvas,
    area: Rect,
    context: &Context,
    tweets: &Tweets,
    snapshot: &ViewSnapshot,
) {
    let theme = canvas.theme;
    let eval = &snapshot.eval;
    let info = &eval.dataset.info;
    let labels = eval.labels();
    let only = match eval.dataset.unanswered {
        0 if eval.dataset.is_narrowed => format!(" · only {labels}"),
        0 => String::new(),
        left_out => format!(" · {} with no prediction left out", grouped(left_out)),
    };
    let mut area = canvas.pane(
        area,
        &format!("{} · {} set{only}", info.name, info.role),
        &format!("as {} in {}", context.workspace.annotator(), context.workspace.name()),
    );
    if tweets.rows.is_empty() {
        let why = match context.filter.is_stale {
            true => "Filtering…".into(),
            false => format!("No tweet matches. {} clears the filter.", keymap::key(Action::Back)),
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
    let order = &context.filter.order;
    let own = eval.dataset.data.column(&order.column);
    let mut heading = take_top(&mut area, 1);
    canvas.button(&mut heading, plain("    ").into(), None, 0);
    let titles = [(1, "gold", width + 2), (2, "pred", width), (3, "conf", 5), (4, "tweet", 6)];
    let arrow = if order.is_reversed { "↓" } else { "↑" };
    for (column, title, width) in titles {
        let title = format!("{title}{}", if COLUMNS[column] == order.column { arrow } else { "" });
        canvas.button(
            &mut heading,
            canvas.faint(format!("{title:width$}")).into(),
            Some(Click::Column(column)),
            0,
        );
    }
    if *order != Order::default() && !COLUMNS[1..5].contains(&&*order.column) {
        canvas.line(&mut heading, canvas.faint(format!(" by {}{arrow}", order.column)));
    }
    for place in tweets.cursor.window(area.height, tweets.rows.len()) {
        let row = tweets.rows[place];
        let gold = snapshot.corrected.labels[row];
        let prediction = eval.prediction(row);
        let predicted = prediction.as_ref().map(|(all, at)| all.labels()[*at]);
        let is_wrong = gold.zip(predicted).is_some_and(|(gold, predicted)| gold != predicted);
        let cells = [
            tinted(edit_sign(snapshot.corrected.edits[row]), theme.warning),
            name(gold),
            plain(if is_wrong { "≠ " } else { "  " }).bold(),
            name(predicted),
            canvas.faint(format!(
                "{:<5}",
                prediction
                    .and_then(|(all, at)| all.shown_confidence(at))
                    .map(prob)
                    .unwrap_or_default()
            )),
            tinted(
                own.map(|column| fitted(column.get(row), 14) + " ").unwrap_or_default(),
                theme.accent,
            ),
            plain(eval.dataset.data.text(row)),
        ];
        canvas.row(&mut area, place, place == tweets.cursor.at, cells);
    }
}
