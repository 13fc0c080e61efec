//! A preset: every setting of a training run, read from TOML.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::base::io::storage;
use crate::embedding::EmbeddingSettings;
use crate::lexicon::ResourceKind;
use crate::model::cnn::{Geometry, SecondLayer};
use crate::model::ensemble::EnsembleSettings;
use crate::model::svm::SvmSettings;
use crate::model::transformer::TransformerSettings;
use crate::model::{Channel, ModelKind, Start};
use crate::text::TextSettings;

macro_rules! built_in {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../../data/presets/", $name, ".toml")))),*]
    };
}

/// The first has every setting. Any other preset, built in or a user's, lists what it changes in
/// the first, or in the one that it `extends`.
#[rustfmt::skip]
const BUILT_IN: &[(&str, &str)] = built_in![
    "default", "minilm", "roberta", "paper", "nrc", "coooolll", "swisscheese", "starter", "benchmark",
    "word2vec", "sswe", "ssmwe", "ssmwe-sdwe", "ssmwe-hc", "ssmwe-wne", "ssmwe-sdwe-wne",
    "ssmwe-hc-wne", "ssmwe-sdwe-hc-wne", "state", "svm-sswe", "svm-w2v",
    "coooolll-2way", "state-2way", "svm-sswe-2way", "svm-w2v-2way"
];

/// All the settings of a training run, as a preset's file has them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preset {
    pub description: String,
    pub system: ModelKind,
    pub channels: Vec<Channel>,
    /// The added vectors that word2vec and WNE use; empty for those added last.
    pub vectors: String,
    /// What the published system had. A run goes on without them, and says so.
    pub resources: Vec<ResourceKind>,
    /// Whether to learn negative against positive, leaving out all other tweets.
    pub two_way: bool,
    /// Shorter tweets are left out of training, though never out of a score.
    pub min_words: usize,
    /// Training words that come this often join the vocabulary, even with no embedding; 0 for none.
    pub own_words_min_count: u32,
    /// What the hc and extra features are multiplied by, to hold their own beside the embeddings.
    pub feature_scale: i8,
    pub text: TextSettings,
    pub embeddings: EmbeddingSettings,
    pub network: NetworkSettings,
    pub distant: Phase,
    pub supervised: Phase,
    pub teaching: Teaching,
    pub continuing: Continuing,
    pub ensemble: EnsembleSettings,
    pub svm: SvmSettings,
    pub transformer: TransformerSettings,
}

/// A preset's settings for the shape and the training of a CNN.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NetworkSettings {
    pub widths: Vec<usize>,
    pub filters: usize,
    pub wide: bool,
    pub layers: usize,
    pub second: SecondLayer,
    pub l2: f32,
    pub batch_size: usize,
    /// A smaller dataset is repeated until an epoch has this many examples.
    pub least_epoch: usize,
}

/// The settings of one phase of training.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Phase {
    pub epochs: usize,
    pub learning_rate: f32,
    /// The rate for the words' vectors; 0 freezes them.
    pub embedding_rate: f32,
    /// Whether the rates fall linearly to zero.
    pub decay: bool,
    pub dropout: f32,
    /// From 0 (every tweet counts alike) to 1 (every class does).
    pub balance: f32,
    /// Further weights for classes, by label; 1 for any not listed.
    pub class_weights: BTreeMap<String, f32>,
    pub keep_best_epoch: bool,
}

/// What takes the supervised phase's place in a run with a teacher.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Teaching {
    /// The teacher labels a seeded sample where there are more.
    pub most_texts: usize,
    /// Over 1, the teacher's probabilities are softened.
    pub temperature: f32,
    /// The times that an epoch shows each labelled tweet with its own label.
    pub repeats: usize,
    /// The teacher's texts give a word a vector if they have it this often.
    pub min_count: u32,
    pub phase: Phase,
}

/// A preset's settings for fine-tuning a model on corrections.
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
        let second = (self.layers > 1).then(|| self.second.clone());
        Geometry { widths: self.widths.clone(), filters: self.filters, wide: self.wide, second }
    }
}

impl Preset {
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|(name, _)| *name)
    }

    /// A built-in preset by its name, or a TOML file by its path, with `KEY=VALUE` changes.
    pub fn load(name_or_path: &str, changes: &[String]) -> Result<Self> {
        let toml = match built_in(name_or_path) {
            Err(_) if Path::new(name_or_path).is_file() => storage::read(Path::new(name_or_path))?,
            found => found?.into(),
        };
        let parse = || -> Result<Self> {
            let mut settings = resolve(toml::from_slice(&toml)?)?;
            for change in changes {
                overlay(&mut settings, parse_change(change)?);
            }
            let preset: Self = settings.try_into()?;
            preset.check().map(|()| preset)
        };
        parse().with_context(|| format!("the preset {name_or_path}"))
    }

    /// The stages that its classifier's training reports.
    pub fn stages(&self, has_distant_labels: bool) -> usize {
        let of_network = 1 + usize::from(has_distant_labels && self.distant.epochs > 0);
        (self.system.spec().stages)(self, of_network)
    }

    /// Whether the model reads hand-crafted features from sentiment lexicons and word clusters.
    pub fn uses_lexicons(&self) -> bool {
        self.system.spec().takes_lexicons && self.svm.state_features
    }

    /// The Hugging Face encoder that the model starts from, if it starts from one.
    pub fn pretrained_base(&self) -> Option<&str> {
        matches!(self.system.spec().start, Start::Pretrained(_)).then_some(&self.transformer.base)
    }

    /// Refuses settings that would divide by zero or exhaust memory.
    fn check(&self) -> Result<()> {
        let EmbeddingSettings { skipgram, ssmwe, adagram, .. } = &self.embeddings;
        let geometry = self.network.geometry();
        geometry.check()?;
        Geometry { widths: self.ensemble.widths.clone(), ..geometry }
            .check()
            .context("ensemble.widths")?;
        self.svm.check()?;
        let is_repeated = |at: usize| self.channels[..at].contains(&self.channels[at]);
        ensure!(!(0..self.channels.len()).any(is_repeated), "channels lists one of them twice");
        ensure!(
            !self.channels.is_empty() || self.pretrained_base().is_some() || self.uses_lexicons(),
            "channels must list at least one"
        );
        for (name, value, most) in [
            ("feature_scale", self.feature_scale as usize, 4),
            ("network.layers", self.network.layers, 2),
            ("ensemble.trees", self.ensemble.trees, 5000),
            ("ensemble.depth", self.ensemble.depth, 10),
            ("embeddings.skipgram.dimensions", skipgram.dimensions, 1024),
            ("embeddings.skipgram.window", skipgram.window, 50),
            ("embeddings.skipgram.negatives", skipgram.negatives, 100),
            ("embeddings.skipgram.epochs", skipgram.epochs, 1000),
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
            ("teaching.phase.epochs", self.teaching.phase.epochs, 1000),
            ("transformer.epochs", self.transformer.epochs, 1000),
            ("transformer.batch_size", self.transformer.batch_size, 256),
            ("transformer.rehearsals", self.transformer.rehearsals, 100_000),
            ("teaching.most_texts", self.teaching.most_texts, 20_000_000),
            ("teaching.repeats", self.teaching.repeats.max(1), 100),
            ("continuing.phase.epochs", self.continuing.phase.epochs, 1000),
            ("continuing.rehearsals", self.continuing.rehearsals, 100_000),
            ("continuing.repeats", self.continuing.repeats, 1000),
        ] {
            ensure!((1..=most).contains(&value), "{name} must be from 1 to {most}");
        }
        for (name, value, most) in [
            ("skipgram.learning_rate", skipgram.learning_rate, 0.2),
            ("skipgram.subsample", skipgram.subsample, 1.0),
            ("ssmwe.learning_rate", ssmwe.learning_rate, 1.0),
            ("ssmwe.alpha", ssmwe.alpha.abs().max(f32::MIN_POSITIVE), 1.0),
            ("adagram.learning_rate", adagram.learning_rate, 0.2),
            ("adagram.subsample", adagram.subsample, 1.0),
            ("adagram.alpha", adagram.alpha, 1000.0),
        ] {
            ensure!(
                value > 0.0 && value <= most,
                "embeddings.{name} must be over 0 and at most {most}"
            );
        }
        let TransformerSettings { learning_rate, dropout, balance, .. } = self.transformer;
        ensure!(
            learning_rate > 0.0 && (0.0..1.0).contains(&dropout) && (0.0..=2.0).contains(&balance),
            "a transformer needs a learning_rate over 0, a dropout under 1 and a balance from 0 to 2"
        );
        ensure!(
            (0.1..=10.0).contains(&self.teaching.temperature),
            "teaching.temperature must be from 0.1 to 10"
        );
        for phase in [&self.distant, &self.supervised, &self.teaching.phase, &self.continuing.phase]
        {
            ensure!((0.0..1.0).contains(&phase.dropout), "dropout must be at least 0 and under 1");
            ensure!((0.0..=2.0).contains(&phase.balance), "balance must be from 0 to 2");
            ensure!(
                phase.class_weights.values().all(|weight| (0.001..=1e3).contains(weight)),
                "class_weights must be from 0.001 to 1000"
            );
        }
        Ok(())
    }
}

fn built_in(name: &str) -> Result<&'static str> {
    BUILT_IN.iter().find(|preset| preset.0 == name).map(|preset| preset.1).with_context(|| {
        let names: Vec<&str> = Preset::built_in_names().collect();
        format!("there is no preset '{name}'; name a TOML file, or one of {}", names.join(", "))
    })
}

/// Lays a preset's own lines over those of the presets that it extends.
fn resolve(mut own: Table) -> Result<Table> {
    let mut settings = match own.remove("extends") {
        Some(name) => resolve(built_in(name.as_str().unwrap_or_default())?.parse()?)?,
        None => BUILT_IN[0].1.parse()?,
    };
    overlay(&mut settings, own);
    Ok(settings)
}

/// `KEY=VALUE`, where the words of a value need no quotation marks.
fn parse_change(change: &str) -> Result<Table> {
    let soft_labels = || {
        format!("cannot read '{change}'; write it as in supervised.epochs=3 or channels=[sswe,hc]")
    };
    let (key, value) = change.split_once('=').with_context(soft_labels)?;
    let list = value.strip_prefix('[').and_then(|list| list.strip_suffix(']'));
    let words = list.map_or(value.into(), |list| {
        Value::from(list.split(',').map(str::trim).collect::<Vec<_>>())
    });
    change.parse().or_else(|_| format!("{key}={words}").parse()).ok().with_context(soft_labels)
}

fn overlay(settings: &mut Table, changes: Table) {
    for (key, change) in changes {
        match (settings.get_mut(&key), change) {
            (Some(Value::Table(section)), Value::Table(changes)) => overlay(section, changes),
            (_, change) => drop(settings.insert(key, change)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_of_presets_is_built_in_and_loads() {
        let files = storage::list(Path::new("data/presets"), "toml").unwrap();
        assert_eq!(files.len(), BUILT_IN.len());
        for (name, _) in files {
            assert!(Preset::load(&name, &[]).unwrap().description.len() < 130, "{name}");
        }
    }

    #[test]
    fn a_change_lies_over_a_preset_and_all_that_it_extends() {
        let changes =
            ["channels=[sswe, hc]", "vectors=glove", "network.widths=[2]"].map(String::from);
        let preset = Preset::load("ssmwe", &changes).unwrap();
        assert_eq!(
            (preset.channels, preset.vectors),
            (vec![Channel::Sswe, Channel::Hc], "glove".into())
        );
        assert_eq!(
            (preset.network.widths, preset.network.filters, preset.min_words),
            (vec![2], 128, 6)
        );
    }
}
