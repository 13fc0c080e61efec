//! A model's record, and its form on disk.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::{Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;

use crate::base::built_in::built_in;
use crate::base::display::counted;
use crate::base::io::storage::{Format, content_hash};
use crate::corpus::LabelSet;
use crate::model::input::encoder::FIXES;
use crate::model::{Channel, ModelKind, Parts, Start};
use crate::text::{FIRST_PACK_HASH, Fixes, LanguagePack, PIPELINE_VERSION};

/// The name of the built-in model.
pub const STARTER: &str = "starter";

pub const FORMAT: Format = Format { kind: "model", version: 3 };
/// The format that the first release wrote.
const OLDEST_FORMAT: u32 = 3;

/// What a model is, and where it came from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Card {
    pub labels: LabelSet,
    pub system: ModelKind,
    pub channels: Vec<Channel>,
    /// Whether it leaves the neutral tweets out of its training data.
    #[serde(default)]
    pub two_way: bool,
    pub pipeline_version: u32,
    /// The hash of the language pack that it was made with. With none, that is the first release's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language_pack: Option<String>,
    pub seed: u64,
    pub preset: String,
    /// The preset's settings in TOML, as a record only.
    pub settings: String,
    /// The model that it continued from.
    pub parent: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub teacher: Option<String>,
    /// The Hugging Face classifier that it is, or descends from. What that learned from is unknown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    pub trained_on: Vec<String>,
    /// The added lexicons, lists and vectors that went into it.
    pub resources: Vec<String>,
    pub corrections: usize,
    /// The annotated test tweets that it learned from, at the user's wish.
    pub test_edits: usize,
    pub created: jiff::Timestamp,
    /// The datasets that a file of predictions is for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub answers_for: Vec<String>,
}

impl Card {
    /// For a model that was trained elsewhere.
    pub fn imported(labels: LabelSet, system: ModelKind) -> Self {
        Self {
            labels,
            system,
            channels: Vec::new(),
            two_way: false,
            pipeline_version: PIPELINE_VERSION,
            language_pack: Some(LanguagePack::built_in().hash().into()),
            seed: 0,
            preset: String::new(),
            settings: String::new(),
            parent: None,
            teacher: None,
            source: None,
            trained_on: Vec::new(),
            resources: Vec::new(),
            corrections: 0,
            test_edits: 0,
            created: jiff::Timestamp::now(),
            answers_for: Vec::new(),
        }
    }

    /// Whether it learned from the analyses of another language pack than the one that it now reads with.
    /// A transformer and a file of predictions use no pack.
    pub fn has_other_pack(&self) -> bool {
        let own = self.language_pack.as_deref().unwrap_or(FIRST_PACK_HASH);
        matches!(self.system.spec().start, Start::Embeddings(_))
            && own != LanguagePack::built_in().hash()
    }

    /// One line on how the model was made.
    pub fn origin(&self) -> String {
        let start = match &self.parent {
            _ if self.system == ModelKind::Predictions => {
                format!("predictions for {}", self.answers_for.join(", "))
            }
            Some(parent) => format!("continued from {parent}"),
            None if let Some(source) = &self.source => format!("added from {source}"),
            None => format!("{} preset", self.preset),
        };
        let mut clauses = vec![start];
        if let Some(teacher) = &self.teacher {
            clauses.push(format!("taught by {teacher}"));
        }
        if self.corrections > 0 {
            clauses.push(counted(self.corrections, "correction"));
        }
        if self.has_other_pack() {
            clauses.push("reads with a different language pack than it was trained with".into());
        }
        clauses.join(", ")
    }
}

/// A model's card, and the content hash of each of its parts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    /// The format of the record that it was read from, if any. Writing a record adds its own.
    #[serde(default, skip_serializing)]
    format: Option<u32>,
    pub card: Card,
    pub parts: BTreeMap<String, String>,
}

impl Manifest {
    /// Fails for a model from before the first release. Such a model can still be listed and removed.
    pub fn check_format(&self) -> Result<()> {
        if let Some(format @ ..OLDEST_FORMAT) = self.format {
            bail!(
                "this model is in format {format}, from before misread's first release, and cannot be opened; train it again"
            );
        }
        Ok(())
    }

    /// The same for models that predict alike, whatever they are called.
    pub fn identity(&self) -> String {
        let Card { labels, system, .. } = &self.card;
        content_hash(serde_json::json!([labels, system, self.parts]).to_string().as_bytes())
    }
}

/// A model's one-file form.
#[derive(Serialize, Deserialize)]
struct Bundle<'a> {
    manifest: &'a str,
    #[serde(borrow)]
    parts: BTreeMap<&'a str, &'a Bytes>,
}

/// A model, encoded.
pub struct Package<'a> {
    pub manifest: Manifest,
    pub parts: Parts<'a>,
}

impl<'a> Package<'a> {
    pub fn new(card: Card, parts: Parts<'a>) -> Self {
        let hashes =
            parts.0.iter().map(|(name, bytes)| (name.clone(), content_hash(bytes))).collect();
        Self { manifest: Manifest { format: None, card, parts: hashes }, parts }
    }

    pub fn starter() -> Result<&'static Package<'static>> {
        static PACKAGE: LazyLock<Result<Package>> =
            LazyLock::new(|| built_in!("starter.model").and_then(Package::unbundle));
        PACKAGE.as_ref().map_err(|error| anyhow!("the built-in model: {error}"))
    }

    pub fn unbundle(bytes: &'a [u8]) -> Result<Self> {
        let bundle: Bundle = FORMAT.decode(bytes)?;
        let manifest: Manifest = FORMAT.parse_json(bundle.manifest.as_bytes())?;
        manifest.check_format()?;
        let parts = bundle.parts.into_iter().map(|(name, bytes)| (name.into(), bytes[..].into()));
        // Hashes name files, so they are worked out here and never taken on trust.
        Ok(Self::new(manifest.card, Parts(parts.collect())))
    }

    /// The same model, reading tweets with these corrections as well as its own.
    pub fn with_fixes(&self, fixes: &Fixes) -> Result<Package<'_>> {
        let own = self.parts.optional(FIXES)?;
        let borrowed = self.parts.0.iter().map(|(name, bytes)| (name.clone(), bytes[..].into()));
        let (mut parts, mut manifest) = (Parts(borrowed.collect()), self.manifest.clone());
        if !fixes.is_empty() {
            parts.put(FIXES, &fixes.over(&own.unwrap_or_default()))?;
            manifest.parts.insert(FIXES.into(), content_hash(&parts.0[FIXES]));
        }
        Ok(Package { manifest, parts })
    }

    pub fn bundle(&self) -> Result<Vec<u8>> {
        let parts =
            self.parts.0.iter().map(|(name, bytes)| (name.as_str(), Bytes::new(bytes))).collect();
        FORMAT.encode(&Bundle { manifest: &FORMAT.to_json(&self.manifest)?, parts })
    }
}
