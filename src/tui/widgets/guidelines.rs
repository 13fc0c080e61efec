//! The team's guidelines, beside a tweet or filling the window.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::canvas::Canvas;
use super::markdown::{Block, Emphasis};
use super::text::{plain, shown, wrapped};
use crate::tui::input::cursor::Cursor;
use crate::tui::style::theme::Theme;

pub fn draw_all(canvas: &mut Canvas, area: Rect, blocks: &[Block], cursor: &Cursor) {
    let mut area = canvas.cover(area, "Guidelines", "↑ ↓ scroll · Esc closes");
    let all: Vec<Line> = lines(blocks, area.width.min(100).into(), canvas.theme).collect();
    for line in &all[cursor.window(area.height, all.len())] {
        canvas.line(&mut area, line.clone());
    }
}

pub fn draw_start(canvas: &mut Canvas, mut area: Rect, blocks: &[Block]) {
    for line in lines(blocks, area.width.into(), canvas.theme).take(area.height.into()) {
        canvas.line(&mut area, line);
    }
}

fn lines<'b>(
    blocks: &'b [Block],
    width: usize,
    theme: &'b Theme,
) -> impl Iterator<Item = Line<'static>> + 'b {
    blocks.iter().enumerate().flat_map(move |(place, block)| {
        let mut all = Vec::from_iter((place > 0 && block.has_gap_above).then(Line::default));
        let lead = plain(&block.lead).style(theme.faint);
        let mut line = Line::default();
        let room = width.saturating_sub(lead.width()).max(1);
        line.push_span(lead.clone());
        for (text, emphasis) in &block.pieces {
            let style = match emphasis {
                Emphasis::Plain => Style::new(),
                Emphasis::Heading => Style::new().fg(theme.accent).bold(),
                Emphasis::Strong => Style::new().bold(),
                Emphasis::Slanted => Style::new().italic(),
                Emphasis::Code => Style::new().fg(theme.expression),
            };
            let text = shown(text);
            let whole = |word: &str| {
                if plain(word).width() > room + 1 { wrapped(word, room) } else { vec![word.into()] }
            };
            for word in text.split_inclusive(' ').flat_map(whole) {
                if line.width() + plain(word.trim_end()).width() > width {
                    all.push(std::mem::replace(&mut line, Line::from(" ".repeat(lead.width()))));
                }
                line.push_span(Span::styled(word, style));
            }
        }
        // A space at the end of a full line would be taken for an overflow.
        all.push(line);
        for last in all.iter_mut().filter_map(|line| line.spans.last_mut()) {
            last.content = last.content.trim_end().to_owned().into();
        }
        all
    })
}
