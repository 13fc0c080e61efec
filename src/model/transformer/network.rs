//! The one encoder that both predicts and learns. BERT, DistilBERT, RoBERTa and XLM-R differ only
//! in what [`super::pretrained`] folds away, and in their head.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use candle_core::{D, DType, Device, Tensor};
use rand::Rng;
use serde::{Deserialize, Serialize};

use super::attention::Attention;
use super::layers::{Gelu, Linear, Norm};
use crate::base::Random;
use crate::model::train::optimiser::Arithmetic;

pub const POSITIONS: &str = "positions";
pub const CLASSES: &str = "classes";

/// How a sentence's tokens become one vector for the classes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Head {
    /// The first token, through a layer with this activation.
    Tanh,
    Relu,
    Mean,
}

/// The shape of a transformer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Design {
    pub layers: usize,
    pub heads: usize,
    pub epsilon: f32,
    pub head: Head,
}

/// A transformer's weights on one device.
#[derive(Clone)]
pub struct Network {
    pub design: Design,
    /// A row for each of the tokenizer's pieces. They are never tuned.
    pub pieces: Tensor,
    /// The positions' vectors, and each layer's `NAME.weight` and `NAME.bias`.
    pub weights: BTreeMap<String, Tensor>,
    pub arithmetic: Arithmetic,
}

/// Masks are drawn from our own generator, since candle's cannot be seeded on the CPU.
pub struct Dropout {
    pub share: f32,
    pub random: Random,
}

impl Dropout {
    fn apply(&mut self, rows: Tensor) -> candle_core::Result<Tensor> {
        let mut draws = vec![0; rows.elem_count()];
        self.random.fill_bytes(&mut draws);
        let least = (self.share * 256.0) as u8;
        let factor = 256.0 / (256.0 - f32::from(least));
        let mask = draws.into_iter().map(|draw| f32::from(draw >= least) * factor).collect();
        &rows * Tensor::from_vec(mask, rows.shape(), rows.device())?
    }
}

impl Network {
    pub fn weight(&self, name: &str) -> Result<&Tensor> {
        self.weights.get(name).with_context(|| format!("its weights lack {name}"))
    }

    fn layer(&self, name: &str) -> Result<[&Tensor; 2]> {
        Ok([self.weight(&format!("{name}.weight"))?, self.weight(&format!("{name}.bias"))?])
    }

    /// The most tokens that a sentence may have.
    pub fn longest(&self) -> Result<usize> {
        Ok(self.weight(POSITIONS)?.dim(0)?)
    }

    pub fn on(&self, device: &Device) -> Result<Self> {
        let moved = |(name, weights): (&String, &Tensor)| {
            anyhow::Ok((name.clone(), weights.to_device(device)?.detach()))
        };
        let weights = self.weights.iter().map(moved).collect::<Result<_>>()?;
        let (design, pieces) = (self.design.clone(), self.pieces.to_device(device)?);
        Ok(Self { design, pieces, weights, arithmetic: Arithmetic::on(device) })
    }

    /// The kernels trust these shapes.
    pub fn check(&self, classes: usize) -> Result<()> {
        let (Design { layers, heads, head, .. }, width) = (&self.design, self.pieces.dims2()?.1);
        let has = |name: &str, shape: &[usize]| {
            let [weights, biases] = self.layer(name)?;
            let fits = weights.dims() == shape && biases.dims() == &shape[..1] && shape[0] > 0;
            ensure!(fits, "the shape of its layer {name} does not fit the rest");
            Ok(())
        };
        has("norm", &[width])?;
        has(CLASSES, &[classes, width])?;
        (*head != Head::Mean).then(|| has("pool", &[width, width])).transpose()?;
        for layer in 0..*layers {
            let inner = self.layer(&format!("{layer}.expand"))?[1].elem_count();
            has(&format!("{layer}.attend"), &[3 * width, width])?;
            has(&format!("{layer}.merge"), &[width, width])?;
            has(&format!("{layer}.merged"), &[width])?;
            has(&format!("{layer}.expand"), &[inner, width])?;
            has(&format!("{layer}.shrink"), &[width, inner])?;
            has(&format!("{layer}.shrunk"), &[width])?;
        }
        let (positions, mut all) = (self.weight(POSITIONS)?.dims2()?, self.weights.values());
        let is_even =
            *layers > 0 && width.is_multiple_of(*heads) && positions.0 > 2 && positions.1 == width;
        ensure!(
            is_even
                && self.pieces.dtype() == DType::F32
                && all.all(|one| one.dtype() == DType::F32),
            "its weights do not fit its configuration"
        );
        Ok(())
    }

    /// A row for each sentence of pieces.
    pub fn logits(&self, sentences: &[&[u32]], mut dropout: Option<Dropout>) -> Result<Tensor> {
        let (Design { layers, heads, epsilon, head }, arithmetic) = (&self.design, self.arithmetic);
        let device = self.weight(POSITIONS)?.device();
        let linear = |name: &str, rows: &Tensor| {
            anyhow::Ok(arithmetic.weighted(Linear, rows, self.layer(name)?)?)
        };
        let norm = |name: &str, rows: Tensor| {
            anyhow::Ok(arithmetic.weighted(Norm { epsilon: *epsilon }, &rows, self.layer(name)?)?)
        };
        let mut thinned = |rows: Tensor| match &mut dropout {
            Some(dropout) => dropout.apply(rows),
            None => Ok(rows),
        };

        let mut end = 0;
        let stretch = |sentence: &&[u32]| (end..end + sentence.len(), end += sentence.len()).0;
        let attention =
            Attention { heads: *heads, sentences: sentences.iter().map(stretch).collect() };
        let places = sentences.iter().flat_map(|sentence| 0..sentence.len() as u32);
        let pieces = self.pieces.index_select(&Tensor::new(sentences.concat(), device)?, 0)?;
        let places =
            self.weight(POSITIONS)?.index_select(&Tensor::from_iter(places, device)?, 0)?;
        let mut rows = thinned(norm("norm", (pieces + places)?)?)?;
        for layer in 0..*layers {
            let name = |part: &str| format!("{layer}.{part}");
            let mut mixed =
                arithmetic.unary(attention.clone(), &linear(&name("attend"), &rows)?)?;
            if layer + 1 == *layers && *head != Head::Mean {
                let firsts = attention.sentences.iter().map(|sentence| sentence.start as u32);
                let firsts = Tensor::from_iter(firsts, device)?;
                (rows, mixed) = (rows.index_select(&firsts, 0)?, mixed.index_select(&firsts, 0)?);
            }
            rows = norm(&name("merged"), (thinned(linear(&name("merge"), &mixed)?)? + rows)?)?;
            let inner = arithmetic.unary(Gelu, &linear(&name("expand"), &rows)?)?;
            rows = norm(&name("shrunk"), (thinned(linear(&name("shrink"), &inner)?)? + rows)?)?;
        }
        let pooled = match head {
            Head::Tanh => linear("pool", &rows)?.tanh()?,
            Head::Relu => linear("pool", &rows)?.relu()?,
            Head::Mean => means(&attention.sentences, end, device)?.matmul(&rows)?,
        };
        linear(CLASSES, &thinned(pooled)?)
    }

    /// Of any number of sentences.
    pub fn all_logits(&self, sentences: &[Vec<u32>]) -> Result<Tensor> {
        let logits = self.arithmetic.passes(sentences).into_iter().map(|pass| {
            Ok(self.logits(&pass.iter().map(Vec::as_slice).collect::<Vec<_>>(), None)?.detach())
        });
        Ok(Tensor::cat(&logits.collect::<Result<Vec<_>>>()?, 0)?)
    }

    pub fn probabilities(&self, sentences: &[Vec<u32>]) -> Result<Vec<f32>> {
        if sentences.is_empty() {
            return Ok(Vec::new());
        }
        let logits = self.all_logits(sentences)?;
        Ok(candle_nn::ops::softmax(&logits, D::Minus1)?.flatten_all()?.to_vec1()?)
    }
}

/// The matrix that averages each sentence's rows.
fn means(sentences: &[Range<usize>], rows: usize, device: &Device) -> Result<Tensor> {
    let mut shares = vec![0.0; sentences.len() * rows];
    for (shares, sentence) in shares.chunks_mut(rows).zip(sentences) {
        shares[sentence.clone()].fill((sentence.len() as f32).recip());
    }
    Ok(Tensor::from_vec(shares, (sentences.len(), rows), device)?)
}
