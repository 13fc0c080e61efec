//! Fitting text into columns. Whatever a user or a file supplies goes through [`shown`].

use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::annotation::Edit;
use crate::base::display::{self, inert, split_at_width};
use crate::corpus::LabelSet;

/// Returns inert text without emoji joiners, selectors and skin tones, whose width terminals
/// disagree on.
pub fn shown(text: &str) -> String {
    inert(text).replace(|c| matches!(c, '\u{200D}' | '\u{FE0F}' | '\u{1F3FB}'..='\u{1F3FF}'), "")
}

pub fn plain(text: impl AsRef<str>) -> Span<'static> {
    Span::raw(shown(text.as_ref()))
}

pub fn tinted(text: impl AsRef<str>, colour: Color) -> Span<'static> {
    plain(text).style(Style::new().fg(colour))
}

/// Returns text of exactly `width` columns, padded or cut short with `…`.
pub fn fitted(text: &str, width: usize) -> String {
    let line = clipped(Line::from(plain(text)), width);
    format!("{line}{}", " ".repeat(width.saturating_sub(line.width())))
}

/// Returns the line, ending in `…` if it had to be cut.
pub fn clipped(mut line: Line<'static>, width: usize) -> Line<'static> {
    if line.width() <= width {
        return line;
    }
    let mut room = width.saturating_sub(1);
    for (place, span) in line.spans.iter_mut().enumerate() {
        if span.width() > room {
            span.content = format!(
                "{}{}",
                split_at_width(&span.content, room).0,
                if width > 0 { "…" } else { "" }
            )
            .into();
            line.spans.truncate(place + 1);
            break;
        }
        room -= span.width();
    }
    line
}

pub fn wrapped(text: &str, width: usize) -> Vec<String> {
    display::wrapped(&shown(text), width)
}

/// Writes a probability as `.91`, or `1.0`.
pub fn prob(probability: f32) -> String {
    let digits = format!("{probability:.2}");
    digits.strip_prefix('0').map_or("1.0".into(), String::from)
}

pub fn edit_sign(edit: Edit) -> &'static str {
    ["  ", "✓ ", "✎ ", "? "][edit as usize]
}

/// Returns a bar `width` columns long, as its filled and its empty part.
pub fn bar(fraction: f64, width: usize, colours: [Color; 2]) -> [Span<'static>; 2] {
    let filled = ((fraction * width as f64).round() as usize).min(width);
    [tinted("█".repeat(filled), colours[0]), tinted("░".repeat(width - filled), colours[1])]
}

/// Returns the width of the widest of some texts.
pub fn widest<S: AsRef<str>>(texts: impl IntoIterator<Item = S>) -> usize {
    texts.into_iter().map(|text| shown(text.as_ref()).width()).max().unwrap_or(0)
}

/// Returns the labels cut as short as still tells them apart: `neg`, `neu`, `pos`.
pub fn short_names(labels: &LabelSet) -> Vec<String> {
    let cut = |width: usize| -> Vec<String> {
        labels.names().iter().map(|name| split_at_width(&shown(name), width).0.into()).collect()
    };
    let are_distinct =
        |names: &Vec<String>| names.iter().collect::<foldhash::HashSet<_>>().len() == names.len();
    let least = if labels.poles().is_some() { 3 } else { 8 };
    (least..16).map(cut).find(are_distinct).unwrap_or_else(|| cut(16))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::display::signed;

    #[test]
    fn text_fits_its_columns() {
        assert_eq!(fitted("ok 👍🏽 then", 5), "ok … ");
        assert_eq!(fitted("❤️\tyou", 6), "❤ you ");
        assert_eq!(wrapped("a bb cccccc 日本語", 4), ["a bb", "cccc", "cc", "日本", "語"]);
        assert_eq!(wrapped("日本", 1), ["日", "本"]);
    }

    #[test]
    fn numbers_round_before_they_are_dressed() {
        assert_eq!([0.004, 0.914, 0.996].map(prob), [".00", ".91", "1.0"]);
        assert_eq!([-0.004, -0.5, 10.0].map(|value| signed(value, 2)), ["0.00", "−0.50", "+10.00"]);
    }
}
