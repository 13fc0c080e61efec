//! Classifiers, their training, and the files that hold them.

mod answers;
mod calibration;
mod channels;
mod cnn;
mod column;
mod course;
mod device;
mod encoder;
mod ensemble;
mod explaining;
mod explanation;
mod floats;
mod learned;
mod losses;
mod neighbours;
mod optimiser;
mod package;
mod parts;
mod preset;
pub mod probe;
mod reasons;
mod rehearsal;
mod relatives;
mod svm;
mod transformer;

use std::path::Path;

use anyhow::{Context, Result, bail};
pub use candle_core::Device;
use serde::{Deserialize, Serialize};

pub use answers::Answers;
pub use channels::{Channel, Ingredients, depth, recipes};
pub use cnn::{Anatomy, Cnn, Filter, Taste};
pub use course::{Advice, Course, Lesson, Revision, Speed, Taught};
pub use device::DeviceKind;
pub use encoder::Encoder;
pub use explanation::{
    ExplainedMwe, ExplainedToken, Explanation, InducedSense, Method, SenseUse, TokenUse,
};
pub use learned::LearnedTexts;
pub use package::{Card, FORMAT, Manifest, Package, STARTER};
pub use parts::Parts;
pub use preset::Preset;
pub use reasons::Reasons;
pub use relatives::is_lemma;
pub use svm::Lexicons;
pub use transformer::{Transformer, pretrained};

use crate::base::storage;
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

    fn reasons(&self, text: &str, overrides: &Overrides) -> Result<Reasons>;

    /// If it is a file of predictions.
    fn answers(&self) -> Option<&Answers> {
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
    fn sharpen(&mut self, factor: f32);

    fn store(&self, parts: &mut Parts) -> Result<()>;

    /// A copy that has learned more of the same task.
    fn revise(&self, revision: &Revision, course: &Course) -> Result<Taught>;

    /// A copy that has learned the course's labels instead of the `old` ones.
    fn transfer(&self, old: &LabelSet, lessons: &[Lesson], course: &Course) -> Result<Taught>;
}

/// The kinds of classifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum System {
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
    distant: &[Lesson],
    lessons: &[Lesson],
    course: &Course,
) -> Result<Taught> {
    Ok(match course.preset.system {
        System::Cnn => Cnn::train(encoder, distant, lessons, course)?.into(),
        System::Svm => Svm::train(encoder, lexicons, distant, lessons, course)?.into(),
        System::Ensemble => Ensemble::train(&encoder, distant, lessons, course)?.into(),
        System::Predictions | System::Transformer => {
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
            System::Cnn => Box::new(Cnn::load(parts, "", classes)?),
            System::Svm => Box::new(Svm::load(parts, classes)?),
            System::Ensemble => Box::new(Ensemble::load(parts, classes)?),
            System::Transformer => Box::new(Transformer::load(parts, classes)?),
            System::Predictions => Box::new(answers::Recorded::load(parts, classes)?),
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
