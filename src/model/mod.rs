//! Classifiers, their training, and the files that hold them.

mod cnn;
mod device;
mod ensemble;
mod explain;
mod floats;
mod input;
pub mod out_of_fold;
mod precomputed;
mod store;
mod svm;
mod train;
mod transformer;

use std::path::Path;

use anyhow::{Context, Result, bail};
pub use candle_core::Device;
use serde::{Deserialize, Serialize};

pub use cnn::{Cnn, Filter, FilterProfile, ForwardTrace};
pub use device::DeviceKind;
pub use explain::breakdown::LogitBreakdown;
pub use explain::explanation::{
    ExplainedMwe, ExplainedToken, Explanation, InducedSense, Method, SenseUse, TokenUse,
};
pub use input::channels::{Channel, EncoderParts, depth, recipes};
pub use input::encoder::Encoder;
pub use input::wne::is_lemma;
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
use crate::text::Overrides;
use ensemble::Ensemble;
use svm::Svm;

/// What every screen and command needs of a model.
pub trait Classifier: Send + Sync {
    fn encoder(&self) -> &Encoder;

    /// The probability of each label for each text, one text after another.
    fn predict(&self, texts: &[&str], device: &Device) -> Result<Vec<f32>>;

    fn explain(&self, text: &str, overrides: &Overrides) -> Result<Explanation>;

    fn reasons(&self, text: &str, overrides: &Overrides) -> Result<LogitBreakdown>;

    /// If it is a file of predictions.
    fn answers(&self) -> Option<&PrecomputedPredictions> {
        None
    }

    /// If it is a CNN of one layer, which the Lab can take apart.
    fn plain_cnn(&self) -> Option<&Cnn> {
        None
    }

    /// Whether it reads word pieces of its own, so that no word is unknown to it, and its encoder
    /// only describes the text.
    fn reads_pieces(&self) -> bool {
        false
    }

    /// Multiplies its logits.
    fn scale_logits(&mut self, factor: f32);

    fn store(&self, parts: &mut Parts) -> Result<()>;

    /// A copy that has learned more of the same task.
    fn fine_tune(
        &self,
        revision: &FineTuneData,
        train_context: &TrainContext,
    ) -> Result<TrainOutput>;

    /// A copy that has learned the course's labels instead of the `old` ones.
    fn transfer(
        &self,
        old: &LabelSet,
        examples: &[Example],
        train_context: &TrainContext,
    ) -> Result<TrainOutput>;
}

/// The kinds of classifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ModelKind {
    Cnn,
    Svm,
    /// CNNs joined by a random forest.
    Ensemble,
    Transformer,
    /// Another model's, read from a file.
    Predictions,
}

/// Trains the preset's system from scratch. `distant` is labelled in [`LabelSet::two_way`].
pub fn train(
    encoder: Encoder,
    lexicons: Lexicons,
    distant: &[Example],
    examples: &[Example],
    train_context: &TrainContext,
) -> Result<TrainOutput> {
    Ok(match train_context.preset.system {
        ModelKind::Cnn => Cnn::train(encoder, distant, examples, train_context)?.into(),
        ModelKind::Svm => Svm::train(encoder, lexicons, distant, examples, train_context)?.into(),
        ModelKind::Ensemble => Ensemble::train(&encoder, distant, examples, train_context)?.into(),
        ModelKind::Predictions | ModelKind::Transformer => {
            bail!("a preset's system must be cnn, svm, ensemble or transformer")
        }
    })
}

pub struct Model {
    pub manifest: Manifest,
    /// Every text that it, its embeddings or its ancestors learned from.
    pub learned: LearnedTexts,
    classifier: Box<dyn Classifier>,
}

impl Model {
    pub fn package(
        card: Card,
        learned: &LearnedTexts,
        classifier: &dyn Classifier,
    ) -> Result<Package<'static>> {
        let mut parts = Parts::default();
        learned.store(&mut parts)?;
        classifier.store(&mut parts)?;
        Ok(Package::new(card, parts))
    }

    pub fn unpack(package: &Package) -> Result<Self> {
        let Package { manifest, parts } = package;
        let classes = LabelSet::new(manifest.card.labels.names())?.count();
        let classifier: Box<dyn Classifier> = match manifest.card.system {
            ModelKind::Cnn => Box::new(Cnn::load(parts, "", classes)?),
            ModelKind::Svm => Box::new(Svm::load(parts, classes)?),
            ModelKind::Ensemble => Box::new(Ensemble::load(parts, classes)?),
            ModelKind::Transformer => Box::new(Transformer::load(parts, classes)?),
            ModelKind::Predictions => {
                Box::new(precomputed::PrecomputedModel::load(parts, classes)?)
            }
        };
        Ok(Self { learned: LearnedTexts::load(parts)?, classifier, manifest: manifest.clone() })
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
}
