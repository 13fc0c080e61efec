//! Themes, the presentation layout, the clipboard, and starting the demo afresh.

use anyhow::Result;

use super::app::{App, Overlay};
use super::keymap::{self, Action};
use super::menus::{Choice, item, run};
use super::theme::Theme;
use crate::base::display::inert;

impl App {
    fn load_theme(&self, name: &str) -> Result<Theme> {
        Theme::load(name, self.config.as_deref())?.within(self.colours)
    }

    pub fn pick_theme(&mut self) {
        let themes = Theme::list(self.config.as_deref()).into_iter();
        let items = themes.map(|(name, about)| item(&name, about, Choice::Theme(name.clone())));
        self.offer("Themes", items.collect(), &self.theme.name.clone());
    }

    pub fn use_theme(&mut self, name: &str) {
        match self.load_theme(name) {
            Ok(theme) => self.theme = theme,
            Err(error) => self.fail(&error),
        }
        self.remember();
    }

    /// Tries on the theme that the picker's cursor is on.
    pub fn preview_theme(&mut self) {
        let Some(Overlay::Picker(picker)) = &self.overlay else { return self.tried_theme = None };
        self.tried_theme = match picker.selected().map(|item| &item.choice) {
            Some(Choice::Theme(name)) => self.load_theme(name).ok(),
            _ => None,
        };
    }

    pub fn toggle_presentation(&mut self) {
        self.is_presenting ^= true;
        if self.is_presenting {
            self.tell(format!(
                "Presenting, until you press {} again.",
                keymap::key(Action::Present)
            ));
        }
    }

    pub fn copy_tweet(&mut self) {
        let (Some(row), Some(snapshot)) = (self.needs_row(), &self.snapshot) else { return };
        self.clipboard = Some(inert(snapshot.eval.dataset.data.text(row)).into());
        self.tell("Sent the tweet to your terminal's clipboard.");
    }

    pub fn offer_reset(&mut self) {
        if !self.workspace.is_demo() {
            return self.tell("This workspace is not the demo.");
        }
        let items = [
            item("keep it", "", Choice::Nothing),
            item(
                "reset it",
                "your edits and models are moved aside",
                run(|app| app.wants_reset = true),
            ),
        ];
        self.offer("Start the demo afresh", items.into(), "");
    }
}
