//! A report table, with its note, its gauges and a remark on the selected row.

use ratatui::layout::{Margin, Rect};
use ratatui::style::Stylize;
use ratatui::text::Span;

use super::canvas::{Canvas, take_top};
use super::text::{fitted, plain, tinted, widest, wrapped};
use crate::report::{Cell, Chart, Gauge, ReportTable};
use crate::tui::input::Click;
use crate::tui::input::cursor::Cursor;
use crate::tui::style::theme::Theme;

const GAUGE_WIDTHS: [usize; 2] = [11, 51];

/// A text is cut to this before a gauge is given up.
const NARROWEST_TEXT: usize = 26;

/// Draws a table's note, its rows, and what it says of the selected row.
pub fn draw(canvas: &mut Canvas, mut area: Rect, table: &ReportTable, cursor: &Cursor) {
    canvas.paragraph(&mut area, &table.note, canvas.theme.text);
    if table.rows.is_empty() {
        return;
    }
    let gap = usize::from(area.height > 12);
    take_top(&mut area, gap);
    let rows = usize::from(area.height).saturating_sub(2 + gap).min(table.rows.len() + 1);
    grid(canvas, take_top(&mut area, rows), table, cursor);
    take_top(&mut area, gap);
    let remark = table.rows.get(cursor.at).map_or("", |row| &row.remark);
    for line in wrapped(remark, area.width.into()) {
        canvas.line(&mut area, tinted(line, canvas.theme.expression));
    }
}

fn grid(canvas: &mut Canvas, mut area: Rect, table: &ReportTable, cursor: &Cursor) {
    let column = |at: usize| {
        widest(table.rows.iter().map(|row| row.cells[at].shown()))
            .max(widest([&table.columns[at].1]).min(16))
    };
    let mut widths: Vec<usize> = (0..table.columns.len()).map(column).collect();
    let longest = (0..widths.len())
        .filter(|&at| !table.is_numeric(at))
        .max_by_key(|&at| widths[at])
        .unwrap_or(0);
    let room = usize::from(area.width)
        .saturating_sub(2 * widths.len() + widths.iter().sum::<usize>() - widths[longest]);
    let spare = room.saturating_sub(widths[longest].min(NARROWEST_TEXT.max(room / 2)) + 2);
    let gauge_width = if table.chart.is_some() && spare >= GAUGE_WIDTHS[0] {
        spare.min(GAUGE_WIDTHS[1])
    } else {
        0
    };
    widths[longest] = widths[longest].min(room - if gauge_width > 0 { gauge_width + 2 } else { 0 });
    let padded = |at: usize, text: &str| match table.is_numeric(at) {
        true => format!("{:>width$}  ", fitted(text, widths[at]).trim_end(), width = widths[at]),
        false => fitted(text, widths[at]) + "  ",
    };
    let mut heading = take_top(&mut area, 1).inner(Margin::new(2, 0));
    heading.width += 2;
    for (at, title) in table.headings().enumerate() {
        let title = padded(at, title);
        canvas.button(
            &mut heading,
            canvas.faint(&title[..title.len() - 2]).into(),
            Some(Click::Column(at)),
            2,
        );
    }
    if gauge_width > 0 {
        canvas.line(
            &mut heading,
            canvas.faint(format!("0{:>width$}", "100%", width = gauge_width - 1)),
        );
    }
    for place in cursor.window(area.height, table.rows.len()) {
        let row = &table.rows[place];
        let mut spans = Vec::new();
        for (at, cell) in row.cells.iter().enumerate() {
            let text = padded(at, cell.shown());
            let text =
                if at + 1 == widths.len() && gauge_width == 0 { text.trim_end() } else { &text };
            match cell {
                Cell::Marked(whole, marks) if let [(bytes, _)] = &marks[..] => {
                    spans.extend(marked(whole, bytes.clone(), widths[at], canvas.theme))
                }
                _ => spans.push(plain(text)),
            }
        }
        spans.extend(
            row.gauge
                .zip(table.chart)
                .filter(|_| gauge_width > 0)
                .map(|(value, chart)| gauge(value, chart, gauge_width, canvas.theme)),
        );
        canvas.row(&mut area, place, place == cursor.at, spans);
    }
}

/// Returns a text with its marked part in sight.
fn marked(
    text: &str,
    bytes: std::ops::Range<usize>,
    width: usize,
    theme: &Theme,
) -> [Span<'static>; 3] {
    let hidden = if bytes.end <= width { 0 } else { bytes.end - width.saturating_sub(2) };
    let start = text.floor_char_boundary(hidden.min(bytes.start));
    let before = format!("{}{}", if start > 0 { "…" } else { "" }, &text[start..bytes.start]);
    [plain(before), tinted(&text[bytes.clone()], theme.accent).bold(), plain(&text[bytes.end..])]
}

/// Returns `┊ ──●──` for an interval beside its reference, or `████┃░░` for a bar that should reach
/// it.
fn gauge(
    Gauge { value, interval, reference }: Gauge,
    chart: Chart,
    width: usize,
    theme: &Theme,
) -> Span<'static> {
    let column = |share: f64| (share * (width - 1) as f64).round() as usize;
    let sign = |at: usize| match chart {
        Chart::Reliability if at == column(reference) => '┃',
        Chart::Reliability if at <= column(value) => '█',
        Chart::Reliability => '░',
        _ if at == column(value) => '●',
        _ if at == column(reference) => '┊',
        _ if (column(interval[0])..=column(interval[1])).contains(&at) => '─',
        _ => ' ',
    };
    let is_off = interval[0] > reference || chart == Chart::Reliability && interval[1] < reference;
    tinted(
        (0..width).map(sign).collect::<String>(),
        if is_off { theme.warning } else { theme.faint },
    )
}
