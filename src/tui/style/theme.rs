//! Colours by their role: the themes in `themes/`, and users' own as patches on them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use ratatui::style::Color;
use serde::Deserialize;
use toml::{Table, Value};

use crate::base::io::{lines, storage};
use crate::corpus::{Label, LabelSet};

pub const TERMINAL: &str = "terminal";

const BUILT_IN: [(&str, &str, &str); 5] = [
    ("dark", "", include_str!("../../../themes/dark.toml")),
    ("light", "best on a projector", include_str!("../../../themes/light.toml")),
    (
        "high-contrast",
        "white and bright colours on black",
        include_str!("../../../themes/high-contrast.toml"),
    ),
    (
        "colour-blind-safe",
        "orange and blue for red and green",
        include_str!("../../../themes/colour-blind-safe.toml"),
    ),
    (TERMINAL, "your terminal's own colours", include_str!("../../../themes/terminal.toml")),
];

/// A colour for each role that something on screen can have.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Theme {
    #[serde(skip)]
    pub name: String,
    pub background: Color,
    pub text: Color,
    pub faint: Color,
    pub border: Color,
    pub accent: Color,
    pub selection: Color,
    pub expression: Color,
    pub warning: Color,
    pub negative: Color,
    pub neutral: Color,
    pub positive: Color,
    pub labels: [Color; 6],
    pub right: [Color; 3],
    pub wrong: [Color; 3],
}

/// The user's own themes, by name.
fn own(config: Option<&Path>) -> Vec<(String, PathBuf)> {
    config.and_then(|config| storage::list(&config.join("themes"), "toml").ok()).unwrap_or_default()
}

fn built_in(name: &str) -> Option<Table> {
    let name = name.to_lowercase().replace("color", "colour");
    BUILT_IN.iter().find(|theme| theme.0 == name)?.2.parse().ok()
}

impl Theme {
    pub const DEFAULT: &str = BUILT_IN[0].0;

    /// Lists each theme's name, with a word on it.
    pub fn list(config: Option<&Path>) -> Vec<(String, &'static str)> {
        let own = own(config).into_iter().filter(|(name, _)| built_in(name).is_none());
        let built_in = BUILT_IN.iter().map(|&(name, about, _)| (name.into(), about));
        built_in.chain(own.map(|(name, _)| (name, "your own"))).collect()
    }

    pub fn load(name: &str, config: Option<&Path>) -> Result<Self> {
        let colours = match own(config).into_iter().find(|(own, _)| own == name) {
            Some((_, path)) => patched(name, &path).with_context(|| path.display().to_string())?,
            None => built_in(name).with_context(|| {
                let names: Vec<String> =
                    Self::list(config).into_iter().map(|(name, _)| name).collect();
                format!("there is no theme '{name}'; choose from {}", names.join(", "))
            })?,
        };
        Ok(Self { name: name.into(), ..colours.try_into()? })
    }

    pub fn label(&self, labels: &LabelSet, label: Label) -> Color {
        match labels.sign(label) {
            _ if labels.poles().is_none() => self.labels[usize::from(label) % self.labels.len()],
            -1 => self.negative,
            1 => self.positive,
            _ => self.neutral,
        }
    }
}

/// A file's colours, over those of the theme that it extends.
fn patched(name: &str, path: &Path) -> Result<Table> {
    let mut patch: Table = lines::read_toml(path)?;
    let extended = patch.remove("extends");
    let mut colours = match &extended {
        Some(base) => base.as_str().and_then(built_in),
        None => built_in(name).or_else(|| built_in(Theme::DEFAULT)),
    }
    .with_context(|| {
        format!("extends must be one of {}", BUILT_IN.map(|theme| theme.0).join(", "))
    })?;
    for (role, value) in patch {
        let checked = match (colours.get(&role), value) {
            (None, _) => {
                let roles: Vec<&str> = colours.keys().map(String::as_str).collect();
                bail!("'{role}' is no role of a colour; the roles are {}", roles.join(", "))
            }
            (Some(Value::Array(old)), Value::Array(new)) if old.len() == new.len() => {
                new.iter().map(colour).collect::<Result<_>>().map(Value::Array)
            }
            (Some(Value::Array(old)), _) => Err(anyhow!("give a list of {} colours", old.len())),
            (_, one) => colour(&one),
        };
        colours.insert(role.clone(), checked.context(role)?);
    }
    Ok(colours)
}

fn colour(value: &Value) -> Result<Value> {
    let written = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().into());
    match written.parse::<Color>() {
        Ok(_) => Ok(written.into()),
        Err(_) => bail!(
            "'{written}' is no colour; give a number up to 255, a name such as \"red\", or \"#rrggbb\""
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::style::palette::rgb;

    /// WCAG 2's ratio.
    fn contrast(a: Color, b: Color) -> f64 {
        let light = |colour| {
            let linear = |value: u8| match f64::from(value) / 255.0 {
                low @ ..=0.04045 => low / 12.92,
                high => ((high + 0.055) / 1.055).powf(2.4),
            };
            let [r, g, b] = rgb(colour).unwrap().map(linear);
            0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05
        };
        (light(a) / light(b)).max(light(b) / light(a))
    }

    #[test]
    fn every_text_can_be_read_on_its_background() {
        assert_eq!(contrast(Color::Indexed(16), Color::Indexed(231)).round(), 21.0);
        for (name, least) in
            [("dark", 4.5), ("light", 4.5), ("colour-blind-safe", 4.5), ("high-contrast", 7.0)]
        {
            let Theme {
                text,
                faint,
                accent,
                expression,
                warning,
                negative,
                neutral,
                positive,
                labels,
                background,
                selection,
                right,
                wrong,
                ..
            } = Theme::load(name, None).unwrap();
            for colour in [text, faint, accent, expression, warning, negative, neutral, positive]
                .into_iter()
                .chain(labels)
            {
                assert!(contrast(colour, background) >= least, "{name}: {colour}");
                assert!(contrast(colour, selection) >= 3.0, "{name}: {colour}, selected");
            }
            assert!(
                right.into_iter().chain(wrong).all(|cell| contrast(text, cell) >= 3.0),
                "{name}"
            );
        }
    }

    #[test]
    fn a_patch_changes_what_it_names_and_a_bad_one_says_how_to_mend_it() {
        let config = tempfile::tempdir().unwrap();
        let load = |patch: &str| {
            storage::write(&config.path().join("themes/mine.toml"), patch.as_bytes()).unwrap();
            Theme::load("mine", Some(config.path())).map_err(|error| format!("{error:#}"))
        };
        let theme = load("\u{FEFF}extends = 'light'\r\naccent = '#102030'\r\ntext = 17").unwrap();
        assert_eq!([theme.accent, theme.text], [Color::Rgb(16, 32, 48), Color::Indexed(17)]);
        assert_eq!(theme.background, Theme::load("light", None).unwrap().background);
        for (patch, cause) in [
            ("acent = 'red'", "the roles are accent,"),
            ("accent = 'reddish'", "accent: 'reddish' is no colour"),
            ("accent = 256", "up to 255"),
            ("right = ['red']", "a list of 3"),
            ("extends = 'blue'", "dark, light"),
            ("\naccent = red", "line 2"),
        ] {
            let error = load(patch).err().unwrap();
            assert!(error.contains("mine.toml") && error.contains(cause), "{error}");
        }
    }
}
