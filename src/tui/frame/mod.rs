//! Draws a whole frame: the header, the screen, any dialog and the footer.
//! Drawing only reads state, and costs what is visible.

mod filter_bar;
mod footer;
mod header;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;

use super::context::Context;
use super::context::loading::LOAD;
use super::context::snapshot::{SNAPSHOT, ViewSnapshot};
use super::dialogs::DialogStack;
use super::input::action::Action;
use super::input::{Click, keymap};
use super::screens::{FilterBar, Screen, Screens};
use super::style::palette;
use super::tour::Tour;
use super::widgets::canvas::{Canvas, take_top};

const MIN_WIDTH: u16 = 50;
const MIN_HEIGHT: u16 = 16;

/// All that a frame is drawn from.
pub struct Scene<'a> {
    pub context: &'a Context,
    /// The screen that is showing.
    pub screen: &'a dyn Screen,
    pub screens: &'a Screens,
    pub dialogs: &'a DialogStack,
    pub tour: Option<&'a Tour>,
}

impl Scene<'_> {
    /// Draws the frame, and returns what can be clicked in it.
    pub fn draw(&self, frame: &mut Frame) -> Vec<(Rect, Click)> {
        let appearance = &self.context.appearance;
        let previewed = self.dialogs.previewed_theme();
        let theme = previewed.unwrap_or(&appearance.theme);
        let area = frame.area();
        frame.buffer_mut().set_style(area, Style::new().fg(theme.text).bg(theme.background));
        let mut canvas = Canvas {
            frame,
            theme,
            is_ascii: appearance.is_ascii,
            fades: previewed.is_none(),
            clicks: Vec::new(),
        };
        if area.width < MIN_WIDTH || area.height < MIN_HEIGHT {
            canvas.message(area, &format!("Make the window at least {MIN_WIDTH}×{MIN_HEIGHT}."));
        } else {
            self.draw_parts(&mut canvas, area);
        }
        palette::finish(canvas.frame.buffer_mut(), appearance.colours, appearance.is_ascii);
        canvas.clicks
    }

    fn draw_parts(&self, canvas: &mut Canvas, area: Rect) {
        let context = self.context;
        let footer_height = footer::height(context, area.width).min(area.height + 1 - MIN_HEIGHT);
        let [top, body, bottom] = area.layout(&Layout::vertical([
            Constraint::Length(u16::from(!context.appearance.is_presenting)),
            Constraint::Fill(1),
            Constraint::Length(footer_height),
        ]));
        header::draw(canvas, top, context, self.screen);
        footer::draw(canvas, bottom, self);
        let banner_height = self.tour.map_or(0, |tour| tour.height(body.width));
        let [above, banner] = body
            .layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(banner_height)]));
        // In a small window the banner lies over the screen.
        let body = if above.height >= MIN_HEIGHT - 2 { above } else { body };
        match &context.snapshot {
            Some(snapshot) => self.draw_screen(canvas, body, snapshot),
            None => canvas.message(body, &nothing_open(context)),
        }
        self.dialogs.draw(canvas, body, context);
        if let Some(tour) = self.tour {
            tour.draw(canvas, banner);
        }
    }

    fn draw_screen(&self, canvas: &mut Canvas, mut area: Rect, snapshot: &ViewSnapshot) {
        let filter = &self.context.filter;
        let shows_filter = match self.screen.filter_bar(self.context) {
            FilterBar::Always => true,
            FilterBar::WhenSet => filter.is_typing || !filter.input.value().is_empty(),
            FilterBar::Never => false,
        };
        if shows_filter {
            filter_bar::draw(canvas, take_top(&mut area, 1), self.context, snapshot);
        }
        self.screen.draw(canvas, area, self.context, snapshot);
    }
}

fn nothing_open(context: &Context) -> String {
    let workspace = context.workspace.name();
    if context.runtime.tasks.is_running()
        || [LOAD, SNAPSHOT].iter().any(|query| context.runtime.queries.is_running(*query))
    {
        "Opening…".into()
    } else if context.datasets.is_empty() {
        format!(
            "The workspace {workspace} has no tweets yet. Press {} to open a file or a folder, or {} for public data.",
            keymap::key(Action::OpenFile),
            keymap::key(Action::PickDataset)
        )
    } else {
        format!("Press {} to choose a dataset from {workspace}.", keymap::key(Action::PickDataset))
    }
}
