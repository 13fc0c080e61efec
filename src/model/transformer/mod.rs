//! Transformer classifiers: someone else's from Hugging Face, or fine-tuned here.

mod attention;
mod layers;
mod network;
mod occlusion;
mod operation;
pub mod pretrained;
#[cfg(test)]
mod tests;
mod tokenizer;
mod tuning;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use candle_core::{DType, Device, Tensor};

pub use tuning::TransformerSettings;

use super::train::context::{Example, FineTuneData, TrainContext, TrainOutput};
use super::train::optimiser::Arithmetic;
use super::{Classifier, Cost, Explainer, Explanation, KindSpec, Parts, Start, Trainable};
use crate::corpus::LabelSet;
use crate::text::{Overrides, Pipeline};
use network::{CLASSES, Network};
use pretrained::Pretrained;
use tokenizer::{Recipe, SubwordTokenizer};

pub const SPEC: KindSpec = KindSpec {
    start: Start::Pretrained(Transformer::train),
    cost: Cost { is_slow: true, texts_per_pass: 128 },
    has_open_vocabulary: true,
    ..KindSpec::new(|parts, classes| Ok(Box::new(Transformer::load(parts, classes)?)))
};

/// Apart from the rest, so that the models tuned from one base share it.
const PIECES: &str = "pieces";

/// A classifier of the BERT family.
pub struct Transformer {
    network: Network,
    on_gpu: OnceLock<Network>,
    tokenizer: Arc<SubwordTokenizer>,
    classes: usize,
}

fn encode(tensors: &BTreeMap<String, Tensor>) -> Result<Vec<u8>> {
    Ok(safetensors::serialize(tensors.iter(), None)?)
}

fn decode(bytes: &[u8]) -> Result<BTreeMap<String, Tensor>> {
    Ok(candle_core::safetensors::load_buffer(bytes, &Device::Cpu)?.into_iter().collect())
}

impl Transformer {
    fn new(network: Network, recipe: Recipe, classes: usize) -> Result<Self> {
        network.check(classes)?;
        Ok(Self {
            tokenizer: SubwordTokenizer::new(recipe, network.longest()?)?.into(),
            on_gpu: OnceLock::new(),
            network,
            classes,
        })
    }

    fn with(&self, network: Network, classes: usize) -> Self {
        Self { network, on_gpu: OnceLock::new(), tokenizer: self.tokenizer.clone(), classes }
    }

    /// A Hugging Face classifier, and its names for its labels.
    pub fn open(folder: &Path) -> Result<(Self, Vec<String>)> {
        let Pretrained { network, recipe, labels } = Pretrained::read(folder, true)?;
        Ok((Self::new(network, recipe, labels.len())?, labels))
    }

    /// Fine-tunes the Hugging Face encoder in `folder`.
    pub fn train(
        folder: &Path,
        examples: &[Example],
        train_context: &TrainContext,
    ) -> Result<TrainOutput> {
        let (base, classes) =
            (&train_context.preset.transformer.base, train_context.labels.count());
        let open = || {
            let Pretrained { network, recipe, .. } = Pretrained::read(folder, false)?;
            let recipe = Recipe { masks_mentions_and_links: true, ..recipe };
            Self::new(with_blank_classes(network, classes)?, recipe, classes)
        };
        Ok(open().with_context(|| base.clone())?.tuned(examples, train_context)?.into())
    }

    pub fn load(parts: &Parts, classes: usize) -> Result<Self> {
        let tensors = |name: &str| {
            decode(parts.bytes(name)?).with_context(|| format!("its {name} part is damaged"))
        };
        let network = Network {
            design: parts.get("design")?,
            pieces: tensors(PIECES)?.remove(PIECES).context("it has no pieces")?,
            weights: tensors("layers")?,
            arithmetic: Arithmetic::Kernels,
        };
        Self::new(network, parts.get("tokenizer")?, classes)
    }
}

fn with_blank_classes(mut network: Network, classes: usize) -> Result<Network> {
    for (part, shape) in
        [("weight", &[classes, network.pieces.dims2()?.1][..]), ("bias", &[classes])]
    {
        let zeros = Tensor::zeros(shape, DType::F32, &Device::Cpu)?;
        network.weights.insert(format!("{CLASSES}.{part}"), zeros);
    }
    Ok(network)
}

impl Classifier for Transformer {
    fn predict(&self, texts: &[&str], device: &Device) -> Result<Vec<f32>> {
        if !device.is_cpu() && self.on_gpu.get().is_none() {
            self.on_gpu.set(self.network.on(device)?).ok();
        }
        let network = self.on_gpu.get().filter(|_| !device.is_cpu()).unwrap_or(&self.network);
        network.probabilities(&self.tokenizer.cut(texts)?)
    }

    fn explainer(&self) -> Option<&dyn Explainer> {
        Some(self)
    }

    fn trainable(&self) -> Option<&dyn Trainable> {
        Some(self)
    }
}

impl Explainer for Transformer {
    fn explain(
        &self,
        text: &str,
        overrides: &Overrides,
        pipeline: &Pipeline,
    ) -> Result<Explanation> {
        self.occlude(text, overrides, pipeline)
    }
}

impl Trainable for Transformer {
    fn fine_tune(&self, data: &FineTuneData, train_context: &TrainContext) -> Result<TrainOutput> {
        Ok(self.fine_tuned(data, train_context)?.into())
    }

    fn transfer(
        &self,
        _: &LabelSet,
        examples: &[Example],
        train_context: &TrainContext,
    ) -> Result<TrainOutput> {
        let classes = train_context.labels.count();
        let start = self.with(with_blank_classes(self.network.clone(), classes)?, classes);
        Ok(start.tuned(examples, train_context)?.into())
    }

    fn scale_logits(&mut self, factor: f32) {
        self.on_gpu.take();
        for (_, weights) in
            self.network.weights.iter_mut().filter(|(name, _)| name.starts_with(CLASSES))
        {
            *weights = weights.affine(factor.into(), 0.0).unwrap_or_else(|_| weights.clone());
        }
    }

    fn store(&self, parts: &mut Parts) -> Result<()> {
        let pieces = BTreeMap::from([(PIECES.into(), self.network.pieces.clone())]);
        parts.0.insert(PIECES.into(), encode(&pieces)?.into());
        parts.0.insert("layers".into(), encode(&self.network.weights)?.into());
        parts.put("design", &self.network.design)?;
        parts.put("tokenizer", &self.tokenizer.recipe)
    }
}
