//! A tweet as written, with a line under it that brackets expressions, gives standard spellings,
//! follows negations and names what each strong word pushes towards.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::canvas::Canvas;
use super::text::shown;
use super::words::Words;
use crate::base::display::split_at_width;
use crate::model::TokenUse;
use crate::text::{Negation, TokenKind};
use crate::tui::input::Click;

/// A phrase, a part of one on either side of its gap, or as much of a long one as fits on a line.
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
    for (number, line) in lines.iter().enumerate().skip(first) {
        let marked = line.iter().any(|piece| !piece.mark.is_empty());
        let text_row = canvas.line(area, "");
        let mark_row = if marked { canvas.line(area, "") } else { Rect::ZERO };
        for piece in line {
            let (mut style, mark_style) = styles(canvas, words, piece.phrase);
            if Some(piece.phrase) == chosen {
                style = style.reversed();
            }
            let from = |row: Rect| Rect {
                x: row.x + piece.column as u16,
                width: row.width.saturating_sub(piece.column as u16),
                ..row
            };
            let text = Span::styled(piece.text.clone(), style);
            canvas.button(&mut from(text_row), text.into(), Some(Click::Phrase(piece.phrase)), 0);
            canvas.frame.render_widget(Span::styled(&piece.mark, mark_style), from(mark_row));
        }
        if area.height == 0 {
            if number + 1 < lines.len() {
                let row = if marked { mark_row } else { text_row };
                canvas.frame.render_widget(Line::from("…".bold()).right_aligned(), row);
            }
            return;
        }
    }
}

/// Returns the styles of a phrase and of the mark under it.
fn styles(canvas: &Canvas, words: &Words, phrase: usize) -> (Style, Style) {
    let theme = canvas.theme;
    let tokens = &words.analysis.explanation.tokens;
    let is_dropped = |token: usize| tokens[token].usage == TokenUse::Dropped;
    let (style, colour) = match words.mark(phrase) {
        Some((_, colour)) => (Style::new().fg(colour).bold(), colour),
        None if words.analysis.phrases[phrase].iter().all(is_dropped) => {
            (Style::new().fg(theme.faint).crossed_out(), theme.faint)
        }
        None if words.is_expression(phrase) => (Style::new(), theme.expression),
        None => (Style::new(), theme.faint),
    };
    (style, colour.into())
}

fn lay_out(words: &Words, width: usize) -> Vec<Vec<Piece>> {
    let mut lines: Vec<Vec<Piece>> = Vec::new();
    let mut line: Vec<Piece> = Vec::new();
    let mut column = 0;
    let mut first_free_mark = 0;
    let mut last_end = 0;
    let phrases = words.analysis.phrases.iter().enumerate();
    let mut runs: Vec<(Range<usize>, usize)> =
        phrases.flat_map(|(phrase, tokens)| tokens.runs().map(move |run| (run, phrase))).collect();
    runs.sort_by_key(|(run, _)| run.start);
    for (run, phrase) in runs {
        let bytes = words.analysis.explanation.bytes(run.clone());
        column += usize::from(column > 0 && bytes.start > last_end);
        last_end = bytes.end;
        let text = shown(&words.text[bytes]);
        let mut mark = mark(words, phrase, run, text.width().min(width));
        if !mark.is_empty() {
            column = column.max(first_free_mark);
        }
        let mut rest = text.as_str();
        while !rest.is_empty() {
            if column > 0 && column + rest.width().max(mark.width()) > width {
                lines.push(std::mem::take(&mut line));
                column = 0;
                first_free_mark = 0;
            }
            let fits;
            (fits, rest) =
                rest.split_at(split_at_width(rest, width).0.len().max(rest.ceil_char_boundary(1)));
            if !mark.is_empty() {
                first_free_mark = column + mark.width() + usize::from(!mark.ends_with(['╌', '·']));
            }
            line.push(Piece { phrase, column, text: fits.into(), mark: std::mem::take(&mut mark) });
            column += fits.width();
        }
    }
    lines.push(line);
    lines
}

/// Returns what goes under a `run` of a phrase's tokens that is `width` columns wide.
fn mark(words: &Words, phrase: usize, run: Range<usize>, width: usize) -> String {
    let explanation = &words.analysis.explanation;
    let tokens = words.analysis.phrases[phrase];
    let push = words.mark(phrase).map(|(class, _)| format!("+{class}"));
    if let Some(mwe) = explanation.mwe_at(run.start) {
        let opening = if run.start == tokens.first() { "└" } else { "" };
        let inside = width.saturating_sub(opening.width() + 1);
        if run.end <= tokens.last() {
            return format!("{opening}{}", "─".repeat(inside + 1));
        }
        let kinds = [mwe.kind.name(), mwe.kind.name().split(' ').next().unwrap_or_default(), "MWE"];
        let mut labels = kinds
            .into_iter()
            .map(|kind| [kind].into_iter().chain(push.as_deref()).collect::<Vec<_>>().join(" "));
        let label = labels
            .find(|label| label.width() <= inside)
            .or(push)
            .or((inside >= 3).then(|| "MWE".into()))
            .unwrap_or_default();
        return format!("{opening}{label:─^inside$}┘");
    }
    let token = &explanation.tokens[run.start];
    let parts = [
        (token.negation == Negation::Cue && token.kind != TokenKind::Hashtag).then(|| "¬".into()),
        token.is_unknown.then(|| "?".into()),
        token.respelling.as_ref().map(|standard| format!("={}", shown(standard))),
        push,
    ];
    let mark = parts.into_iter().flatten().collect::<Vec<String>>().join(" ");
    let is_in_gap = explanation.is_in_gap(run.start);
    match token.negation {
        _ if is_in_gap => format!("{mark:·<width$}"),
        Negation::None => mark,
        _ => format!("{mark:╌<width$}"),
    }
}
