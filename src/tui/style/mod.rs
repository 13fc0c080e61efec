//! How the app looks: its theme, and what the terminal can show of it.

pub mod palette;
pub mod theme;

use std::path::PathBuf;

use anyhow::Result;

use crate::launch::{Colours, Looks};
use theme::Theme;

/// The user's choices about how the app looks.
pub struct Appearance {
    pub theme: Theme,
    pub colours: Colours,
    pub is_ascii: bool,
    /// Whether the screens are laid out for a projector.
    pub is_presenting: bool,
    /// The folder of the user's own themes and keys.
    pub config: Option<PathBuf>,
}

impl Appearance {
    /// Takes the theme from the command line, or else the one last used if it still exists.
    pub fn new(looks: Looks, last_theme: Option<String>, config: Option<PathBuf>) -> Result<Self> {
        let colours = looks.colours.unwrap_or(Colours::All);
        let exists =
            |name: &String| Theme::list(config.as_deref()).iter().any(|(other, _)| other == name);
        let name = looks.theme.or(last_theme.filter(exists));
        let theme = Theme::load(name.as_deref().unwrap_or(Theme::DEFAULT), config.as_deref())?;
        Ok(Self {
            theme: theme.within(colours)?,
            colours,
            is_ascii: looks.ascii,
            is_presenting: false,
            config,
        })
    }

    /// Loads a theme, fitted to the terminal's colours.
    pub fn load_theme(&self, name: &str) -> Result<Theme> {
        Theme::load(name, self.config.as_deref())?.within(self.colours)
    }
}
