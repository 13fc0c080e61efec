//! The frame being drawn, with the few shapes that every screen is made of.

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Padding};
use tui_input::Input;

use super::text::{clipped, plain, tinted, wrapped};
use crate::tui::input::Click;
use crate::tui::style::theme::Theme;

/// A frame with its theme, which collects what can be clicked as it is drawn on.
pub struct Canvas<'a, 'f> {
    pub frame: &'a mut Frame<'f>,
    pub theme: &'a Theme,
    pub is_ascii: bool,
    /// Whether what lies behind a dialog fades. A theme that is being tried on must not.
    pub fades: bool,
    pub clicks: Vec<(Rect, Click)>,
}

impl Canvas<'_, '_> {
    pub fn faint(&self, text: impl AsRef<str>) -> Span<'static> {
        tinted(text, self.theme.faint)
    }

    /// Draws a border with a title and, if there is room, a note. Returns the inside.
    pub fn pane(&mut self, area: Rect, title: &str, note: &str) -> Rect {
        self.framed(area, [title, note], self.theme.border)
    }

    /// Draws a pane that stands out from all else, dialogs included.
    pub fn banner(&mut self, area: Rect, title: &str, note: &str) -> Rect {
        self.frame.render_widget(Clear, area);
        self.frame.buffer_mut().set_style(area, (self.theme.text, self.theme.background));
        self.framed(area, [title, note], self.theme.accent)
    }

    fn framed(&mut self, area: Rect, [title, note]: [&str; 2], border: Color) -> Rect {
        let room = usize::from(area.width.saturating_sub(2));
        let title =
            clipped(Line::from(plain(format!(" {title} ")).fg(self.theme.text).bold()), room);
        let note = Line::from(self.faint(format!(" {note} "))).right_aligned();
        let has_room = note.width() > 2 && title.width() + note.width() < room;
        let block = Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(border)
            .padding(Padding::horizontal(1))
            .title(title);
        let block = if has_room { block.title(note) } else { block };
        self.frame.render_widget(&block, area);
        block.inner(area)
    }

    /// Draws a pane over all of `area`. Nothing under it can be clicked.
    pub fn cover(&mut self, area: Rect, title: &str, note: &str) -> Rect {
        self.frame.render_widget(Clear, area);
        self.frame.buffer_mut().set_style(area, (self.theme.text, self.theme.background));
        self.clicks.clear();
        self.pane(area, title, note)
    }

    /// Draws a pane over the middle of `area`, whose inside is at most this size. Nothing under it
    /// can be clicked.
    pub fn dialog(&mut self, area: Rect, size: (usize, usize), title: &str, note: &str) -> Rect {
        let length = |inside: usize| Constraint::Length(inside.try_into().unwrap_or(u16::MAX));
        let area = area.centered(length(size.0 + 4), length(size.1 + 2));
        let everything = self.frame.area();
        self.clicks.clear();
        if self.fades {
            let faded = Style::new().fg(self.theme.border).bg(self.theme.background);
            self.frame.buffer_mut().set_style(everything, faded.not_bold().not_reversed());
        }
        // A wide character just to the left would otherwise cover the border.
        let margin =
            Rect { x: area.x.saturating_sub(1), width: area.width.saturating_add(2), ..area }
                .intersection(everything);
        self.frame.render_widget(Clear, margin);
        self.frame
            .buffer_mut()
            .set_style(margin, Style::new().fg(self.theme.text).bg(self.theme.background));
        self.pane(area, title, note)
    }

    /// Draws a line at the top of `area` and takes that row off it. Returns the row.
    pub fn line(&mut self, area: &mut Rect, line: impl Into<Line<'static>>) -> Rect {
        let row = Rect { height: area.height.min(1), ..*area };
        self.frame.render_widget(clipped(line.into(), area.width.into()), row);
        area.y += row.height;
        area.height -= row.height;
        row
    }

    /// Draws a row of a list, which the selection marks with more than colour.
    pub fn row(
        &mut self,
        area: &mut Rect,
        place: usize,
        is_selected: bool,
        spans: impl IntoIterator<Item = Span<'static>>,
    ) {
        let marker = tinted(if is_selected { "▶ " } else { "  " }, self.theme.accent);
        let style = if is_selected { Style::new().bg(self.theme.selection) } else { Style::new() };
        let row = self.line(area, Line::from_iter([marker].into_iter().chain(spans)).style(style));
        self.clicks.push((row, Click::Row(place)));
    }

    pub fn paragraph(&mut self, area: &mut Rect, text: &str, style: impl Into<Style>) {
        let style = style.into();
        for line in wrapped(text, area.width.into()) {
            self.line(area, Line::styled(line, style));
        }
    }

    /// Draws a few words in the middle of an otherwise empty area.
    pub fn message(&mut self, area: Rect, text: &str) {
        let lines = wrapped(text, area.width.min(72).into());
        let mut area = area
            .centered_vertically(Constraint::Length(lines.len().try_into().unwrap_or(u16::MAX)));
        for line in lines {
            self.line(&mut area, Line::from(self.faint(line)).centered());
        }
    }

    /// Draws a prompt and the text being typed after it, with the terminal's own cursor.
    pub fn input(&mut self, area: &mut Rect, prompt: Span<'static>, input: &Input) -> Rect {
        let before: String = input.value().chars().take(input.cursor()).collect();
        let room = usize::from(area.width).saturating_sub(prompt.width() + 2);
        let hidden = before.chars().count().saturating_sub(room);
        let visible = |text: &str| plain(text.chars().skip(hidden).collect::<String>());
        let column =
            (prompt.width() + visible(&before).width()).min(area.width.saturating_sub(1).into());
        self.frame.set_cursor_position((area.x + column as u16, area.y));
        self.line(area, vec![prompt, visible(input.value())])
    }

    /// Draws `key what` pairs for as long as they fit. Each can be clicked.
    pub fn hints(
        &mut self,
        mut area: Rect,
        hints: impl IntoIterator<Item = (&'static str, String, Click)>,
    ) {
        for (key, what, click) in hints {
            let hint = Line::from(vec![
                tinted(key, self.theme.accent).bold(),
                plain(" "),
                self.faint(what),
            ]);
            if self.button(&mut area, hint, Some(click), 2).is_none() {
                return;
            }
        }
    }

    /// Draws a line at the left of `area` and takes it off, with a gap. `None` if it does not fit.
    pub fn button(
        &mut self,
        area: &mut Rect,
        line: Line<'static>,
        click: Option<Click>,
        gap: u16,
    ) -> Option<Rect> {
        let width = u16::try_from(line.width()).ok().filter(|width| *width <= area.width)?;
        let place = Rect { width, height: area.height.min(1), ..*area };
        self.frame.render_widget(line, place);
        self.clicks.extend(click.map(|click| (place, click)));
        let taken = area.width.min(width + gap);
        area.x += taken;
        area.width -= taken;
        Some(place)
    }
}

/// Takes the rightmost `width` columns off `area`.
pub fn take_right(area: &mut Rect, width: usize) -> Rect {
    let width = area.width.min(width.try_into().unwrap_or(u16::MAX));
    area.width -= width;
    Rect { x: area.right(), width, ..*area }
}

/// Takes the top `height` rows off `area`.
pub fn take_top(area: &mut Rect, height: usize) -> Rect {
    let top = Rect { height: area.height.min(height.try_into().unwrap_or(u16::MAX)), ..*area };
    area.y = top.bottom();
    area.height -= top.height;
    top
}
