//! The list of themes, which tries on the one that its cursor is on.

use crossterm::event::Event;
use ratatui::layout::Rect;

use super::picker::{Picker, item, run};
use super::{Dialog, Flow};
use crate::tui::context::Context;
use crate::tui::input::Click;
use crate::tui::style::Appearance;
use crate::tui::style::theme::Theme;
use crate::tui::widgets::canvas::Canvas;

/// A picker of themes, with the selected one loaded.
pub struct ThemePicker {
    picker: Picker,
    preview: Option<Theme>,
}

impl ThemePicker {
    pub fn new(appearance: &Appearance) -> Self {
        let offer = |(name, about): (String, &str)| {
            item(name.clone(), about, run(move |context| use_theme(context, &name)))
        };
        let items = Theme::list(appearance.config.as_deref()).into_iter().map(offer).collect();
        let picker = Picker::new("Themes", items).starting_at(&appearance.theme.name);
        let mut dialog = Self { picker, preview: None };
        dialog.load_preview(appearance);
        dialog
    }

    fn load_preview(&mut self, appearance: &Appearance) {
        self.preview =
            self.picker.selected_name().and_then(|name| appearance.load_theme(name).ok());
    }
}

fn use_theme(context: &mut Context, name: &str) {
    match context.appearance.load_theme(name) {
        Ok(theme) => context.appearance.theme = theme,
        Err(error) => context.fail(&error),
    }
    context.remember();
}

impl Dialog for ThemePicker {
    fn handle(&mut self, context: &mut Context, event: &Event) -> Flow {
        let flow = self.picker.handle(context, event);
        self.load_preview(&context.appearance);
        flow
    }

    fn click(&mut self, context: &mut Context, click: Click) -> Flow {
        self.picker.click(context, click)
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect, context: &Context) {
        self.picker.draw(canvas, area, context);
    }

    fn previewed_theme(&self) -> Option<&Theme> {
        self.preview.as_ref()
    }
}
