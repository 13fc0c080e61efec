//! A preset: every setting of a training run, read from TOML.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::cnn::Geometry;
use crate::base::storage;
use crate::embedding::EmbeddingSettings;
use crate::text::TextSettings;

/// The first has every setting. Any other preset, built in or a user's, lists what it changes.
const BUILT_IN: [(&str, &str); 3] = [
    ("default", include_str!("../../data/presets/default.toml")),
    ("paper", include_str!("../../data/presets/paper.toml")),
    ("benchmark", include_str!("../../data/presets/benchmark.toml")),
];

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preset {
    pub description: String,
    /// Shorter tweets are left out of training, though never out of a score.
    pub min_words: usize,
    pub text: TextSettings,
    pub embeddings: EmbeddingSettings,
    pub network: NetworkSettings,
    pub distant: Phase,
    pub supervised: Phase,
    pub continuing: Continuing,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NetworkSettings {
    pub widths: Vec<usize>,
    pub filters: usize,
    pub wide: bool,
    pub l2: f32,
    pub batch_size: usize,
    /// A smaller dataset is repeated until an epoch has this many examples.
    pub least_epoch: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Phase {
    pub epochs: usize,
    pub learning_rate: f32,
    /// The rate for SSMWE; 0 freezes it.
    pub embedding_rate: f32,
    /// Whether the rates fall linearly to zero.
    pub decay: bool,
    pub dropout: f32,
    /// From 0 (every tweet counts alike) to 1 (every class does).
    pub balance: f32,
    pub keep_best_epoch: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Continuing {
    /// Tweets in each epoch on which the old model's answers are the target.
    pub rehearsals: usize,
    pub rehearsal_weight: f32,
    /// The most times that an epoch shows each correction.
    pub repeats: usize,
    pub phase: Phase,
}

impl NetworkSettings {
    pub fn geometry(&self) -> Geometry {
        Geometry { widths: self.widths.clone(), filters: self.filters, wide: self.wide }
    }
}

impl Preset {
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|(name, _)| *name)
    }

    /// A built-in preset by its name, or a TOML file by its path.
    pub fn load(name_or_path: &str) -> Result<Self> {
        let toml = match BUILT_IN.iter().find(|(name, _)| *name == name_or_path) {
            Some((_, toml)) => toml.as_bytes().to_vec(),
            None if Path::new(name_or_path).is_file() => storage::read(Path::new(name_or_path))?,
            None => bail!(
                "there is no preset '{name_or_path}'; choose from {}, or name a TOML file",
                Self::built_in_names().collect::<Vec<_>>().join(", ")
            ),
        };
        Self::parse(&toml).with_context(|| format!("the preset {name_or_path}"))
    }

    pub fn parse(toml: &[u8]) -> Result<Self> {
        let mut settings: Table = BUILT_IN[0].1.parse()?;
        overlay(&mut settings, toml::from_slice(toml)?);
        let preset: Self = settings.try_into()?;
        preset.check()?;
        Ok(preset)
    }

    /// Refuses settings that would divide by zero or exhaust memory.
    pub fn check(&self) -> Result<()> {
        let EmbeddingSettings { ssmwe, adagram, .. } = &self.embeddings;
        check_geometry(&self.network.geometry())?;
        for (name, value, most) in [
            ("network.batch_size", self.network.batch_size, 4096),
            ("network.least_epoch", self.network.least_epoch, 1_000_000),
            ("embeddings.ssmwe.dimensions", ssmwe.dimensions, 1024),
            ("embeddings.ssmwe.window", ssmwe.window, 15),
            ("embeddings.ssmwe.hidden", ssmwe.hidden, 1024),
            ("embeddings.ssmwe.epochs", ssmwe.epochs, 1000),
            ("embeddings.adagram.dimensions", adagram.dimensions, 1024),
            ("embeddings.adagram.window", adagram.window, 50),
            ("embeddings.adagram.max_senses", adagram.max_senses, 16),
            ("embeddings.adagram.uses_per_sense", adagram.uses_per_sense as usize, 1_000_000),
            ("embeddings.adagram.epochs", adagram.epochs, 1000),
            ("distant.epochs", self.distant.epochs.max(1), 1000),
            ("supervised.epochs", self.supervised.epochs, 1000),
            ("continuing.phase.epochs", self.continuing.phase.epochs, 1000),
            ("continuing.rehearsals", self.continuing.rehearsals, 100_000),
            ("continuing.repeats", self.continuing.repeats, 1000),
        ] {
            ensure!((1..=most).contains(&value), "{name} must be from 1 to {most}");
        }
        ensure!(
            adagram.alpha > 0.0 && adagram.alpha < 1e3,
            "embeddings.adagram.alpha must be from 0 to 1000"
        );
        for phase in [&self.distant, &self.supervised, &self.continuing.phase] {
            ensure!((0.0..1.0).contains(&phase.dropout), "dropout must be at least 0 and under 1");
        }
        Ok(())
    }
}

pub fn check_geometry(geometry: &Geometry) -> Result<()> {
    let Geometry { widths, filters, .. } = geometry;
    ensure!((1..=2048).contains(filters), "network.filters must be from 1 to 2048");
    ensure!(
        (1..=8).contains(&widths.len()) && widths.iter().all(|width| (1..=16).contains(width)),
        "network.widths must list 1 to 8 widths, each from 1 to 16"
    );
    Ok(())
}

fn overlay(settings: &mut Table, changes: Table) {
    for (key, change) in changes {
        match (settings.get_mut(&key), change) {
            (Some(Value::Table(section)), Value::Table(changes)) => overlay(section, changes),
            (_, change) => drop(settings.insert(key, change)),
        }
    }
}
