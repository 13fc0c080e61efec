//! The network on candle: convolution → max-pooling → ReLU → dropout → softmax (Pandya and Oussalah,
//! section 5). With two layers, the convolution comes twice and a hidden layer precedes the softmax.

use std::sync::Arc;

use anyhow::Result;
use candle_core::{D, Device, Tensor, Var};
use candle_nn::{Linear, Module};
use rayon::prelude::*;

use super::batch::Batch;
use super::geometry::Geometry;
use super::inputs::Inputs;
use super::pooling_op::convolve_and_pool;
use super::weights::{Layer, Weights};
use crate::model::Encoder;
use crate::model::input::token_input::TokenInput;
use crate::model::train::optimiser::Arithmetic;
use crate::text::FEATURE_COUNT;

/// A layer's weights as variables that training can change.
pub struct LiveLayer {
    pub weights: Var,
    biases: Var,
}

impl LiveLayer {
    fn new(layer: &Layer, rows: usize, device: &Device) -> Result<Self> {
        Ok(Self {
            weights: Var::from_slice(&layer.weights, (rows, layer.weights.len() / rows), device)?,
            biases: Var::new(&layer.biases[..], device)?,
        })
    }

    fn at_rest(&self) -> Result<Layer> {
        Ok(Layer {
            weights: self.weights.flatten_all()?.to_vec1()?,
            biases: self.biases.to_vec1()?,
        })
    }

    fn linear(&self, inputs: &Tensor) -> Result<Tensor> {
        let linear =
            Linear::new(self.weights.as_tensor().clone(), Some(self.biases.as_tensor().clone()));
        Ok(linear.forward(inputs)?)
    }
}

/// The parameters on a device, in candle's graph.
pub struct Network {
    pub geometry: Geometry,
    first: LiveLayer,
    deep: Option<[LiveLayer; 2]>,
    pub softmax: LiveLayer,
    pub arithmetic: Arithmetic,
}

impl Network {
    pub fn new(weights: &Weights, device: &Device) -> Result<Self> {
        let geometry = weights.geometry.clone();
        let deep = weights.deep.as_ref().zip(geometry.second.as_ref());
        let deep = deep.map(|([convolution, hidden], second)| {
            anyhow::Ok([
                LiveLayer::new(convolution, second.geometry().rows(), device)?,
                LiveLayer::new(hidden, second.filters, device)?,
            ])
        });
        Ok(Self {
            first: LiveLayer::new(&weights.first, geometry.rows(), device)?,
            deep: deep.transpose()?,
            softmax: LiveLayer::new(&weights.softmax, weights.classes(), device)?,
            arithmetic: Arithmetic::on(device),
            geometry,
        })
    }

    pub fn device(&self) -> &Device {
        self.first.weights.device()
    }

    pub fn variables(&self) -> Vec<Var> {
        let layers = [&self.first, &self.softmax].into_iter().chain(self.deep.iter().flatten());
        layers.flat_map(|layer| [layer.weights.clone(), layer.biases.clone()]).collect()
    }

    pub fn weights(&self) -> Result<Weights> {
        let deep = self.deep.as_ref().map(|[a, b]| anyhow::Ok([a.at_rest()?, b.at_rest()?]));
        Ok(Weights {
            geometry: self.geometry.clone(),
            first: self.first.at_rest()?,
            deep: deep.transpose()?,
            softmax: self.softmax.at_rest()?,
        })
    }

    /// A row of logits for each sentence. `dropout` multiplies the last pooled outputs.
    pub fn logits(
        &self,
        batch: &Arc<Batch>,
        inputs: &Tensor,
        tuned: usize,
        dropout: Option<&Tensor>,
    ) -> Result<Tensor> {
        // ReLU never reorders, so it may follow the pooling, where there is far less of it.
        let layer = |layer: &LiveLayer,
                     geometry: &Geometry,
                     batch: &Arc<Batch>,
                     inputs: &Tensor,
                     tuned: usize| {
            let maxima =
                convolve_and_pool(self.arithmetic, geometry, batch, inputs, &layer.weights, tuned)?;
            maxima.broadcast_add(&layer.biases)?.relu()
        };
        let mut top = layer(&self.first, &self.geometry, batch, inputs, tuned)?;
        if let Some(([convolution, _], second)) =
            self.deep.as_ref().zip(self.geometry.second.as_ref())
        {
            let lengths =
                batch.sentences.iter().map(|sentence| self.geometry.pool_count(sentence.len()));
            let pools = Arc::new(Batch::of_lengths(lengths));
            let inputs =
                top.pad_with_zeros(1, 0, FEATURE_COUNT)?.pad_with_zeros(0, 0, FEATURE_COUNT)?;
            top = layer(
                convolution,
                &second.geometry(),
                &pools,
                &inputs.contiguous()?,
                self.geometry.outputs(),
            )?;
        }
        if let Some(mask) = dropout {
            top = (top * mask)?;
        }
        if let Some([_, hidden]) = &self.deep {
            top = hidden.linear(&top)?.relu()?;
        }
        self.softmax.linear(&top)
    }

    pub fn probabilities(
        &self,
        encoder: &Encoder,
        inputs: &Inputs,
        sentences: &[Vec<TokenInput>],
    ) -> Result<Vec<f32>> {
        let pass = |sentences: &[Vec<TokenInput>]| -> Result<Vec<f32>> {
            let batch = Arc::new(Batch::new(sentences.iter().map(Vec::as_slice)));
            let logits = self.logits(&batch, &inputs.of(&batch, encoder)?, 0, None)?;
            Ok(candle_nn::ops::softmax(&logits, D::Minus1)?.flatten_all()?.to_vec1()?)
        };
        let passes = self.arithmetic.passes(sentences);
        let passes: Result<Vec<Vec<f32>>> = match self.arithmetic {
            Arithmetic::Kernels => passes.into_par_iter().map(pass).collect(),
            Arithmetic::Tensors => passes.into_iter().map(pass).collect(),
        };
        Ok(passes?.concat())
    }
}
