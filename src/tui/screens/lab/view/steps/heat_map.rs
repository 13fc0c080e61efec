//! The sentence matrix as a heat map.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Span;

use crate::base::display::signed;
use crate::ops::explain::InspectedSentence;
use crate::text::{FEATURE_COUNT, Feature};
use crate::tui::input::cursor::Cursor;
use crate::tui::style::theme::Theme;
use crate::tui::widgets::canvas::{Canvas, take_top};
use crate::tui::widgets::text::{fitted, plain, tinted, widest};

/// A channel's part of the map.
struct Band {
    name: &'static str,
    values: Range<usize>,
    cells: usize,
    /// The size of its largest value.
    scale: f32,
}

pub fn draw(canvas: &mut Canvas, mut area: Rect, inspection: &InspectedSentence, cursor: &Cursor) {
    let forward_trace = &inspection.forward_trace;
    let theme = canvas.theme;
    let name_width = widest(forward_trace.units.iter().map(|unit| &unit.0)).min(12) + 1;
    let bands = bands(inspection, usize::from(area.width).saturating_sub(name_width + 2));
    let headings = bands.iter().map(|band| {
        let name =
            if band.name.len() > band.cells { band.name.split([' ', '-']).next() } else { None };
        canvas.faint(fitted(name.unwrap_or(band.name), band.cells) + " ")
    });
    let headings: Vec<Span> =
        [plain(" ".repeat(name_width + 2))].into_iter().chain(headings).collect();
    canvas.line(&mut area, headings);
    let rows = usize::from(area.height).saturating_sub(2).min(forward_trace.units.len());
    let mut map = take_top(&mut area, rows);
    for place in cursor.window(rows, forward_trace.units.len()) {
        let mut cells = vec![plain(fitted(&forward_trace.units[place].0, name_width))];
        for band in &bands {
            let values = &forward_trace.matrix[place][band.values.clone()];
            let cell = |cell: usize| {
                let own = &values
                    [cell * values.len() / band.cells..(cell + 1) * values.len() / band.cells];
                shade(
                    own.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0)
                        / band.scale,
                    theme,
                )
            };
            cells.extend((0..band.cells).map(cell).chain([plain(" ")]));
        }
        canvas.row(&mut map, place, place == cursor.at, cells);
    }
    let gap = usize::from(area.height > 2);
    take_top(&mut area, gap);
    let size: usize = bands.iter().map(|band| band.values.len()).sum();
    let ramp = |sign: f32| [0.2, 0.4, 0.6, 1.0].map(|size| shade(sign * size, theme));
    let shape = format!(
        " below  {} × {size}; a cell shows the largest of a few",
        forward_trace.units.len()
    );
    canvas.line(
        &mut area,
        [&ramp(1.0)[..], &[canvas.faint(" above 0  ")], &ramp(-1.0), &[canvas.faint(shape)]]
            .concat(),
    );
    if let Some(((word, _), row)) =
        forward_trace.units.get(cursor.at).zip(forward_trace.matrix.get(cursor.at))
    {
        let features = Feature::NAMES
            .iter()
            .zip(&row[row.len() - FEATURE_COUNT..])
            .filter(|(_, value)| **value != 0.0);
        let features: String = features
            .map(|(name, &value)| format!(" · {name} {}", signed(value.into(), 2)))
            .collect();
        let count =
            (usize::from(area.width).saturating_sub(word.len() + features.len() + 4) / 6).max(2);
        let numbers: Vec<String> =
            row.iter().take(count).map(|&value| signed(value.into(), 2)).collect();
        canvas.line(
            &mut area,
            vec![plain(word).bold(), plain(format!(" = {} …{features}", numbers.join(" ")))],
        );
    }
}

/// Lays the channels out. Each feature gets a cell, and the vectors share the rest.
fn bands(inspection: &InspectedSentence, width: usize) -> Vec<Band> {
    let channels = &inspection.inspected_cnn.channels;
    let sizes = || channels.iter().map(|(_, values)| values.len());
    let is_short = |size: &usize| *size < 16;
    let room = width.saturating_sub(channels.len() + sizes().filter(is_short).sum::<usize>());
    let long: usize = sizes().filter(|size| !is_short(size)).sum();
    let band = |(name, values): &(&'static str, Range<usize>)| {
        let all = inspection.forward_trace.matrix.iter().flat_map(|row| &row[values.clone()]);
        let size = values.len();
        Band {
            name,
            values: values.clone(),
            cells: if is_short(&size) { size } else { (size * room / long).clamp(1, size) },
            scale: all.fold(1e-6, |largest, value| value.abs().max(largest)),
        }
    };
    channels.iter().map(band).collect()
}

/// Shades are above zero, and strokes below.
fn shade(value: f32, theme: &Theme) -> Span<'static> {
    let level = ((value.abs() * 4.5 + 0.7) as usize).min(4);
    match value > 0.0 {
        true => tinted([" ", "░", "▒", "▓", "█"][level], theme.warning),
        false => tinted([" ", "·", "-", "=", "≡"][level], theme.accent),
    }
}
