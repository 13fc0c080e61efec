//! Draws the dialog that corrects a tweet.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::{FixDialog, FixOption};
use crate::tui::input::Click;
use crate::tui::widgets::canvas::{Canvas, take_top};
use crate::tui::widgets::text::{clipped, fitted, plain, shown, tinted};

pub(super) fn draw(canvas: &mut Canvas, area: Rect, dialog: &FixDialog) {
    let theme = canvas.theme;
    let language = &dialog.doc.language;
    let mut area =
        canvas.cover(area, "Correct the reading", "Space marks the words of an expression");
    let height = usize::from(area.height / 3);
    let used = tokens(canvas, Rect { height: height as u16, ..area }, dialog);
    take_top(&mut area, used + 1);
    let expressions = language.mwes.iter().filter(|mwe| mwe.tokens.count() > 1);
    let expressions: Vec<String> =
        expressions.map(|mwe| format!("“{}”", language.typed(mwe.tokens, &dialog.text))).collect();
    let spellings = language.tokens.iter().filter_map(|token| {
        Some(format!("{} = {}", &dialog.text[token.range.clone()], token.respelling.as_ref()?))
    });
    for (heading, all) in [
        ("expressions", expressions),
        ("spellings", spellings.collect()),
        ("colleagues", dialog.others().collect()),
    ] {
        if !all.is_empty() {
            canvas.line(
                &mut area,
                vec![
                    canvas.faint(format!("{heading:13}")),
                    tinted(all.join(", "), theme.expression),
                ],
            );
        }
    }
    let scope = |name: &str, is_chosen: bool| match is_chosen {
        true => tinted(format!("(•) {name}  "), theme.accent).bold(),
        false => canvas.faint(format!("( ) {name}  ")),
    };
    let scopes = vec![
        canvas.faint("correct      "),
        scope("this tweet", !dialog.is_for_everywhere),
        scope("everywhere", dialog.is_for_everywhere),
    ];
    let row = canvas.line(&mut area, scopes);
    canvas.clicks.push((row, Click::Key(KeyCode::Tab)));
    take_top(&mut area, 1);
    let options = dialog.options();
    for place in dialog.cursor.window(area.height, options.len()) {
        let FixOption { heading, description, .. } = &options[place];
        canvas.row(
            &mut area,
            place,
            place == dialog.cursor.at,
            [canvas.faint(fitted(heading, 11)), plain(description)],
        );
    }
}

/// Returns the rows used. The lines round the cursor's are the ones shown.
fn tokens(canvas: &mut Canvas, area: Rect, dialog: &FixDialog) -> usize {
    let language = &dialog.doc.language;
    let width = usize::from(area.width);
    let mut pieces = Vec::new();
    let mut line = 0usize;
    let mut column = 0;
    for (at, token) in language.tokens.iter().enumerate() {
        let typed = shown(&dialog.text[token.range.clone()]);
        let text = if dialog.marked.contains(&at) { format!("[{typed}]") } else { typed };
        if column > 0 && column + text.width() > width {
            line += 1;
            column = 0;
        }
        let is_in_expression = language.mwe_at(at).is_some_and(|mwe| mwe.tokens.count() > 1);
        let style = if is_in_expression {
            Style::new().fg(canvas.theme.expression).underlined()
        } else {
            Style::new()
        };
        let next = column + text.width() + 1;
        pieces.push((
            line,
            column,
            Span::styled(text, if at == dialog.token { style.reversed() } else { style }),
        ));
        column = next;
    }
    let first = (pieces[dialog.token].0 + 1).saturating_sub(area.height.into());
    for (at, (line, column, span)) in pieces.into_iter().enumerate() {
        if let Some(y) = line.checked_sub(first).filter(|&y| y < area.height.into()) {
            let mut place = Rect {
                x: area.x + column as u16,
                y: area.y + y as u16,
                width: (width - column) as u16,
                height: 1,
            };
            canvas.button(&mut place, clipped(span.into(), width), Some(Click::Phrase(at)), 0);
        }
    }
    (line + 1).min(area.height.into())
}
