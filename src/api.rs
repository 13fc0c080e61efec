//! The library's public face.

use std::path::Path;

use anyhow::Result;

use crate::base::math::kernel::argmax;
use crate::model::{self, Device, Package};

/// A trained classifier. Threads may share one.
pub struct Model(model::Model);

/// A model's answer for one text.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The likeliest label.
    pub label: String,
    /// Of each of [`Model::labels`], in their order.
    pub probabilities: Vec<f32>,
}

impl Model {
    /// The built-in sentiment model.
    pub fn starter() -> Result<Self> {
        model::Model::unpack(Package::starter()?).map(Self)
    }

    /// A file that `misread model export` wrote.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        model::Model::open(path.as_ref()).map(Self)
    }

    /// The labels that it chooses among.
    pub fn labels(&self) -> &[String] {
        self.0.labels().names()
    }

    /// An answer for each text, worked out on all the CPU's cores. Some thousands of texts at a time
    /// are quickest.
    pub fn predict<S: AsRef<str>>(&self, texts: &[S]) -> Result<Vec<Prediction>> {
        let texts: Vec<&str> = texts.iter().map(AsRef::as_ref).collect();
        let answer = |probs: &[f32]| Prediction {
            label: self.labels()[argmax(probs)].clone(),
            probabilities: probs.into(),
        };
        let all = self.0.classifier().predict(&texts, &Device::Cpu)?;
        Ok(all.chunks(self.labels().len()).map(answer).collect())
    }
}
