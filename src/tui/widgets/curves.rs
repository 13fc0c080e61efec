//! A training run's loss and development score, as they come.

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style};
use ratatui::symbols::Marker;
use ratatui::text::Line;
use ratatui::widgets::{Axis, Chart, Dataset, GraphType};

use super::canvas::Canvas;
use super::text::{bar, plain};
use crate::base::display::{clock, points};
use crate::base::progress::Status;

fn bounds(values: impl Iterator<Item = f64>) -> [f64; 2] {
    values.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], value| {
        [low.min(value), high.max(value)]
    })
}

/// Returns the whole curve so far, in at most `width` columns.
pub fn sparkline(curve: &[(f64, f64)], width: usize) -> String {
    let mean = |stretch: &[(f64, f64)]| {
        stretch.iter().map(|point| point.1).sum::<f64>() / stretch.len() as f64
    };
    let means: Vec<f64> = curve.chunks(curve.len().div_ceil(width).max(1)).map(mean).collect();
    let [low, high] = bounds(means.iter().copied());
    let level = |value: &f64| {
        ['▁', '▂', '▃', '▄', '▅', '▆', '▇'][((value - low) / (high - low) * 6.0).round() as usize]
    };
    format!("{:<width$}", means.iter().map(level).collect::<String>())
}

/// Draws the stage, how far it is, and its curves.
pub fn progress(canvas: &mut Canvas, mut area: Rect, status: &Status, metric: &str) {
    let theme = canvas.theme;
    let stage = if status.stage.is_empty() { "Gathering the tweets" } else { &status.stage };
    let step =
        (status.step.1 > 1).then(|| format!(" · step {} of {}", status.step.0, status.step.1));
    let epoch = status.epoch.map(|(epoch, epochs)| format!(" · epoch {epoch} of {epochs}"));
    canvas.line(
        &mut area,
        vec![plain(stage), canvas.faint(step.unwrap_or_default() + &epoch.unwrap_or_default())],
    );
    let left = status.time_left().map(|left| format!("{} left", clock(left))).unwrap_or_default();
    let [done, to_do] = bar(
        status.fraction(),
        usize::from(area.width).saturating_sub(17),
        [theme.accent, theme.border],
    );
    canvas.line(
        &mut area,
        vec![done, to_do, plain(format!(" {:>3.0}% {left:>11}", status.fraction() * 100.0))],
    );
    canvas.line(&mut area, "");
    charts(canvas, area, status, metric);
}

pub fn charts(canvas: &mut Canvas, area: Rect, status: &Status, metric: &str) {
    let shares = [3, if status.scores.is_empty() { 0 } else { 2 }].map(Constraint::Fill);
    let [left, right] = area.layout(&Layout::horizontal(shares).spacing(3));
    chart(canvas, left, "loss", &status.losses, canvas.theme.accent, |loss| format!("{loss:.3}"));
    chart(
        canvas,
        right,
        &format!("development {metric}"),
        &status.scores,
        canvas.theme.positive,
        points,
    );
}

fn chart(
    canvas: &mut Canvas,
    mut area: Rect,
    title: &str,
    curve: &[(f64, f64)],
    colour: Color,
    format: fn(f64) -> String,
) {
    let Some((_, last)) = curve.last() else { return };
    canvas.line(&mut area, vec![canvas.faint(format!("{title} ")), plain(format(*last))]);
    let [low, high] = bounds(curve.iter().map(|point| point.1));
    // Without some room, a flat curve's noise would look like a trend.
    let room = (0.02 - (high - low)).max(0.0) / 2.0;
    let range = [(low - room).max(0.0), high + room];
    let line = Dataset::default()
        .data(curve)
        .marker(Marker::Braille)
        .graph_type(GraphType::Line)
        .style(colour);
    let labels = range.map(|end| Line::from(canvas.faint(format(end))));
    let heights = Axis::default().bounds(range).labels(labels).style(canvas.theme.border);
    let chart = Chart::new(vec![line]).x_axis(Axis::default().bounds([0.0, 1.0])).y_axis(heights);
    canvas.frame.render_widget(chart.style(Style::new().bg(canvas.theme.background)), area);
}
