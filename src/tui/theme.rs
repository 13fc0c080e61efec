//! Colours by their role, read from `themes/`.

use anyhow::{Context, Result};
use ratatui::style::Color;
use serde::Deserialize;

use crate::corpus::{Label, LabelSet};

const BUILT_IN: [(&str, &str); 2] = [
    ("dark", include_str!("../../themes/dark.toml")),
    ("light", include_str!("../../themes/light.toml")),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Theme {
    #[serde(skip)]
    pub name: &'static str,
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
    labels: [Color; 6],
    pub right: [Color; 3],
    pub wrong: [Color; 3],
}

impl Theme {
    pub const DEFAULT: &str = BUILT_IN[0].0;

    pub fn names() -> [&'static str; BUILT_IN.len()] {
        BUILT_IN.map(|(name, _)| name)
    }

    pub fn load(name: &str) -> Result<Self> {
        let found = BUILT_IN.iter().find(|(other, _)| *other == name);
        let (name, toml) = found.with_context(|| {
            format!("there is no theme '{name}'; choose from {}", Self::names().join(", "))
        })?;
        Ok(Self { name, ..toml::from_str(toml)? })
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
