//! Classifiers, their training, and the files that hold them.

mod capabilities;
mod cnn;
mod device;
mod ensemble;
mod explain;
mod floats;
mod input;
mod kind;
pub mod out_of_fold;
mod precomputed;
mod store;
mod svm;
mod train;
mod transformer;

use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context, Result};
pub use candle_core::Device;

pub use capabilities::{Classifier, Explainer, Trainable};
pub use cnn::{Cnn, Filter, FilterProfile, ForwardTrace};
pub use device::DeviceKind;
pub use explain::breakdown::LogitBreakdown;
pub use explain::explanation::{
    ExplainedMwe, ExplainedToken, Explanation, InducedSense, Method, SenseUse, TokenUse,
};
pub use input::channels::{Channel, EncoderParts, depth, recipes};
pub use input::encoder::Encoder;
pub use kind::{Cost, KindSpec, ModelKind, ScratchInput, Start};
pub use precomputed::PrecomputedPredictions;
pub use store::learned::LearnedTexts;
pub use store::package::{Card, FORMAT, Manifest, Package, STARTER};
pub use store::parts::Parts;
pub use svm::Lexicons;
pub use train::context::{Example, FineTuneData, SoftLabel, Speed, TrainContext, TrainOutput};
pub use train::preset::Preset;
pub use transformer::{Transformer, pretrained};

use crate::base::io::storage;
use crate::corpus::LabelSet;
use crate::text::{Fixes, Overrides};
use input::encoder::FIXES;

/// A model that is ready to use: its card, and a classifier of any kind.
pub struct Model {
    pub manifest: Manifest,
    /// Every text that it, its embeddings or its ancestors learned from.
    pub learned: LearnedTexts,
    classifier: Box<dyn Classifier>,
    /// Users' corrections, for a classifier that has no encoder to carry them.
    fixes: Option<Fixes>,
    corrected_language: OnceLock<Encoder>,
}

impl Model {
    pub fn package(
        card: Card,
        learned: &LearnedTexts,
        classifier: &dyn Trainable,
    ) -> Result<Package<'static>> {
        let mut parts = Parts::default();
        learned.store(&mut parts)?;
        classifier.store(&mut parts)?;
        Ok(Package::new(card, parts))
    }

    pub fn unpack(package: &Package) -> Result<Self> {
        let Package { manifest, parts } = package;
        manifest.check_format()?;
        let classes = LabelSet::new(manifest.card.labels.names())?.count();
        let classifier = (manifest.card.system.spec().load)(parts, classes)?;
        Ok(Self {
            fixes: if classifier.encoder().is_none() { parts.optional(FIXES)? } else { None },
            corrected_language: OnceLock::new(),
            learned: LearnedTexts::load(parts)?,
            manifest: manifest.clone(),
            classifier,
        })
    }

    /// Opens an exported model.
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = storage::read(path)?;
        let unpacked = Package::unbundle(&bytes).and_then(|package| Self::unpack(&package));
        unpacked.with_context(|| path.display().to_string())
    }

    pub fn labels(&self) -> &LabelSet {
        &self.manifest.card.labels
    }

    pub fn classifier(&self) -> &dyn Classifier {
        &*self.classifier
    }

    pub fn spec(&self) -> &'static KindSpec {
        self.manifest.card.system.spec()
    }

    pub fn cost(&self) -> Cost {
        self.spec().cost
    }

    pub fn precomputed(&self) -> Option<&PrecomputedPredictions> {
        self.classifier.precomputed()
    }

    pub fn trainable(&self) -> Result<&dyn Trainable> {
        self.classifier
            .trainable()
            .context("this model has no weights, so it cannot learn; choose another model")
    }

    /// What tweets are analysed with beside this model. Where it has an encoder that is the one, so the
    /// screen shows what the model saw. Otherwise it is the built-in one, which is loaded only now.
    pub fn language(&self) -> &Encoder {
        match (self.classifier.encoder(), &self.fixes) {
            (Some(own), _) => own,
            (None, None) => Encoder::built_in(),
            (None, Some(fixes)) => self
                .corrected_language
                .get_or_init(|| Encoder::built_in().clone().with_fixes(fixes.clone())),
        }
    }

    /// A text's analysis, with attributions if the model can give any.
    pub fn explain(&self, text: &str, overrides: &Overrides) -> Result<Explanation> {
        let pipeline = &self.language().pipeline;
        match self.classifier.explainer() {
            Some(explainer) => explainer.explain(text, overrides, pipeline),
            None => Ok(Explanation::of_language(
                &pipeline.analyse(text, overrides),
                self.labels().count(),
            )),
        }
    }

    pub fn breakdown(&self, text: &str, overrides: &Overrides) -> Result<LogitBreakdown> {
        match self.classifier.explainer() {
            Some(explainer) => explainer.breakdown(text, overrides),
            None => Ok(LogitBreakdown::default()),
        }
    }
}
