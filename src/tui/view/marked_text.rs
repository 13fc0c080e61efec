//! A tweet as written, with a line under it that brackets expressions and names what each strong
//! word pushes towards.

use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::canvas::Canvas;
use super::text::shown;
use super::words::Words;
use crate::base::display::split_at_width;
use crate::model::TokenUse;
use crate::tui::app::Click;

/// A phrase, or as much of a long one as fits on a line.
struct Piece {
    phrase: usize,
    column: usize,
    text: String,
    mark: String,
}

pub fn draw(canvas: &mut Canvas, area: &mut Rect, words: &Words, chosen: Option<usize>) {
    let lines = lay_out(words, area.width.into());
    let has_chosen = |line: &Vec<Piece>| line.iter().any(|piece| Some(piece.phrase) == chosen);
    let last_needed = lines.iter().position(has_chosen).unwrap_or(0);
    let first = (last_needed + 1).saturating_sub(usize::from(area.height / 2).max(1));
    let explanation = &words.analysis.explanation;
    for (number, line) in lines.iter().enumerate().skip(first) {
        let marked = line.iter().any(|piece| !piece.mark.is_empty());
        let (text_row, mark_row) =
            (canvas.line(area, ""), if marked { canvas.line(area, "") } else { Rect::ZERO });
        for piece in line {
            let tokens = &explanation.tokens[words.analysis.phrases[piece.phrase].clone()];
            let (mut style, mark_colour) = match words.mark(piece.phrase) {
                Some((_, colour)) => (Style::new().fg(colour).bold(), colour),
                None if tokens.iter().all(|token| token.reading == TokenUse::Dropped) => {
                    (Style::new().fg(canvas.theme.faint).crossed_out(), canvas.theme.faint)
                }
                None => (Style::new(), canvas.theme.expression),
            };
            if Some(piece.phrase) == chosen {
                style = style.reversed();
            }
            let from = |row: Rect| Rect {
                x: row.x + piece.column as u16,
                width: row.width.saturating_sub(piece.column as u16),
                ..row
            };
            canvas.button(
                &mut from(text_row),
                Span::styled(piece.text.clone(), style).into(),
                Some(Click::Phrase(piece.phrase)),
                0,
            );
            canvas.frame.render_widget(Span::styled(&piece.mark, mark_colour), from(mark_row));
        }
        if area.height == 0 {
            if number + 1 < lines.len() {
                canvas.frame.render_widget(
                    Line::from("…".bold()).right_aligned(),
                    if marked { mark_row } else { text_row },
                );
            }
            return;
        }
    }
}

fn lay_out(words: &Words, width: usize) -> Vec<Vec<Piece>> {
    let (mut lines, mut line): (Vec<Vec<Piece>>, Vec<Piece>) = Default::default();
    let (mut column, mut first_free_mark, mut last_end) = (0, 0, 0);
    for (phrase, tokens) in words.analysis.phrases.iter().enumerate() {
        let bytes = words.analysis.explanation.bytes(tokens.clone());
        column += usize::from(column > 0 && bytes.start > last_end);
        last_end = bytes.end;
        let text = shown(words.typed(phrase));
        let mut mark = mark(words, phrase, text.width().min(width));
        if !mark.is_empty() {
            column = column.max(first_free_mark);
        }
        let mut rest = text.as_str();
        while !rest.is_empty() {
            if column > 0 && column + rest.width().max(mark.width()) > width {
                lines.push(std::mem::take(&mut line));
                (column, first_free_mark) = (0, 0);
            }
            let fits;
            (fits, rest) =
                rest.split_at(split_at_width(rest, width).0.len().max(rest.ceil_char_boundary(1)));
            if !mark.is_empty() {
                first_free_mark = column + mark.width() + 1;
            }
            line.push(Piece { phrase, column, text: fits.into(), mark: std::mem::take(&mut mark) });
            column += fits.width();
        }
    }
    lines.push(line);
    lines
}

/// `+pos` under a driver, and `└─MWE─┘` or `└─+pos─┘` under an expression `width` columns wide.
fn mark(words: &Words, phrase: usize, width: usize) -> String {
    let push = words.mark(phrase).map(|(class, _)| format!("+{class}"));
    if !words.is_expression(phrase) {
        return push.unwrap_or_default();
    }
    let inside = width.saturating_sub(2);
    let label = match push {
        Some(push) if push.width() + 4 <= inside => format!("MWE {push}"),
        Some(push) => push,
        None => "MWE".into(),
    };
    format!("└{label:─^inside$}┘")
}
