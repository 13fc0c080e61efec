//! A file's first rows, in which to choose its text, its label and its id.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};

use super::canvas::{Canvas, take_top};
use super::text::{fitted, plain, tinted, widest};
use crate::tui::app::Click;
use crate::tui::opening::{ColumnDialog, ROLE_KEYS};

const ROLES: [&str; 3] = ["text", "label", "id"];

pub fn draw(canvas: &mut Canvas, area: Rect, dialog: &ColumnDialog) {
    let (theme, preview) = (canvas.theme, &dialog.preview);
    let mut area = canvas.cover(area, "Choose the columns", "");
    canvas.paragraph(&mut area, &dialog.question, theme.text);
    take_top(&mut area, 1);
    let keys = Rect { y: area.bottom().saturating_sub(1), height: 1, ..area };
    let hints = [
        ("←→", "column", KeyCode::Right),
        ("t", ROLES[0], KeyCode::Char(ROLE_KEYS[0])),
        ("l", ROLES[1], KeyCode::Char(ROLE_KEYS[1])),
        ("i", ROLES[2], KeyCode::Char(ROLE_KEYS[2])),
        ("h", if preview.has_header { "no header" } else { "header" }, KeyCode::Char('h')),
        ("Enter", "open", KeyCode::Enter),
        ("Esc", "close", KeyCode::Esc),
    ];
    canvas.hints(keys, hints.map(|(key, what, code)| (key, what.into(), Click::Key(code))));
    area.height = area.height.saturating_sub(2);

    let (count, room) = (preview.rows[0].len(), usize::from(area.width));
    let cells = |column: usize| {
        preview.rows.iter().map(move |row| row.get(column).map_or("", String::as_str))
    };
    let width =
        |column: usize| widest(cells(column)).clamp(8, (room / count).max(24).min(room - 2)) + 2;
    let first = (0..=dialog.column)
        .find(|&first| (first..=dialog.column).map(width).sum::<usize>() <= room)
        .unwrap_or(dialog.column);
    for column in first..count {
        let own = area.width.min(width(column) as u16);
        let mut place = Rect { width: own.saturating_sub(1), ..area };
        (area.x, area.width) = (area.x + own, area.width - own);
        canvas.clicks.push((place, Click::Column(column)));
        let is_selected = column == dialog.column;
        if is_selected {
            canvas.frame.buffer_mut().set_style(place, Style::new().bg(theme.selection));
        }
        let role = preview
            .chosen
            .iter()
            .position(|chosen| *chosen == Some(column))
            .map(|role| ROLES[role].to_uppercase());
        canvas.line(
            &mut place,
            tinted(
                format!("{}{}", if is_selected { "▼ " } else { "" }, role.unwrap_or_default()),
                theme.accent,
            )
            .bold(),
        );
        let room = usize::from(place.width);
        canvas.line(&mut place, plain(fitted(&preview.heading(column), room)).bold().underlined());
        for cell in cells(column).skip(preview.has_header.into()).take(place.height.into()) {
            canvas.line(&mut place, plain(cell));
        }
    }
}
