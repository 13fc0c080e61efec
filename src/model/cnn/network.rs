//! The network of Pandya and Oussalah, section 5, on candle:
//! convolution → max-pooling → ReLU → dropout → softmax.

use std::sync::Arc;

use anyhow::Result;
use candle_core::{Device, Tensor, Var};
use candle_nn::{Linear, Module};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::batch::Batch;
use super::convolution::Geometry;
use super::pooling_op::convolve_and_pool;
use crate::base::Random;
use crate::corpus::LabelSet;

/// The network's parameters at rest.
#[derive(Clone, Serialize, Deserialize)]
pub struct Weights {
    pub geometry: Geometry,
    pub filters: Vec<f32>,
    pub filter_biases: Vec<f32>,
    /// A row for each class.
    pub softmax: Vec<f32>,
    pub softmax_biases: Vec<f32>,
}

impl Weights {
    pub fn random(
        geometry: &Geometry,
        input_width: usize,
        classes: usize,
        random: &mut Random,
    ) -> Self {
        let mut uniform = |count: usize, fan_in: usize| -> Vec<f32> {
            let bound = (fan_in as f32).powf(-0.5);
            (0..count).map(|_| random.random_range(-bound..bound)).collect()
        };
        let fan_ins = geometry.widths.iter().map(|width| width * input_width);
        Self {
            filters: fan_ins
                .flat_map(|fan_in| uniform(geometry.filters * fan_in, fan_in))
                .collect(),
            filter_biases: vec![0.0; geometry.outputs()],
            softmax: uniform(classes * geometry.outputs(), geometry.outputs()),
            softmax_biases: vec![0.0; classes],
            geometry: geometry.clone(),
        }
    }

    pub fn classes(&self) -> usize {
        self.softmax_biases.len()
    }

    /// Whether the parts agree, as they may not in a file from elsewhere.
    pub fn fits(&self, input_width: usize, classes: usize) -> bool {
        let geometry = &self.geometry;
        self.filters.len() == geometry.rows() * input_width
            && self.filter_biases.len() == geometry.outputs()
            && self.softmax.len() == classes * geometry.outputs()
            && self.classes() == classes
    }

    /// Moves to another label set. Labels that both sets have keep their weights.
    pub fn relabel(&mut self, old: &LabelSet, new: &LabelSet) {
        let moved = |values: &[f32]| -> Vec<f32> {
            let width = values.len() / old.count();
            let row = |name: &String| match old.find(name) {
                Some(label) => values[usize::from(label) * width..][..width].to_vec(),
                None => vec![0.0; width],
            };
            new.names().iter().flat_map(row).collect()
        };
        (self.softmax, self.softmax_biases) = (moved(&self.softmax), moved(&self.softmax_biases));
    }

    /// Makes the logits sum to zero, which changes no probability. A word that lifts every class
    /// alike then has no attribution.
    pub fn centre(&mut self) {
        let classes = self.classes();
        for values in [&mut self.softmax, &mut self.softmax_biases] {
            let width = values.len() / classes;
            for column in 0..width {
                let mean = values[column..].iter().step_by(width).sum::<f32>() / classes as f32;
                values[column..].iter_mut().step_by(width).for_each(|value| *value -= mean);
            }
        }
    }
}

/// The parameters on a device, in candle's graph.
pub struct Network {
    pub geometry: Geometry,
    pub filters: Var,
    filter_biases: Var,
    pub softmax: Var,
    softmax_biases: Var,
}

impl Network {
    pub fn new(weights: &Weights, device: &Device) -> Result<Self> {
        let matrix = |values: &[f32], rows: usize| {
            Var::from_slice(values, (rows, values.len() / rows), device)
        };
        Ok(Self {
            geometry: weights.geometry.clone(),
            filters: matrix(&weights.filters, weights.geometry.rows())?,
            filter_biases: Var::new(&weights.filter_biases[..], device)?,
            softmax: matrix(&weights.softmax, weights.classes())?,
            softmax_biases: Var::new(&weights.softmax_biases[..], device)?,
        })
    }

    pub fn variables(&self) -> Vec<Var> {
        [&self.filters, &self.filter_biases, &self.softmax, &self.softmax_biases]
            .map(Var::clone)
            .into()
    }

    pub fn weights(&self) -> Result<Weights> {
        let values = |variable: &Var| variable.flatten_all()?.to_vec1();
        Ok(Weights {
            geometry: self.geometry.clone(),
            filters: values(&self.filters)?,
            filter_biases: values(&self.filter_biases)?,
            softmax: values(&self.softmax)?,
            softmax_biases: values(&self.softmax_biases)?,
        })
    }

    /// A row of logits for each sentence. `dropout` multiplies the pooled outputs.
    pub fn logits(
        &self,
        batch: &Arc<Batch>,
        inputs: &Tensor,
        tuned: usize,
        dropout: Option<&Tensor>,
    ) -> Result<Tensor> {
        let maxima = convolve_and_pool(&self.geometry, batch, inputs, &self.filters, tuned)?;
        // ReLU never reorders, so it may follow the pooling, where there is far less of it.
        let mut pooled = maxima.broadcast_add(&self.filter_biases)?.relu()?;
        if let Some(mask) = dropout {
            pooled = (pooled * mask)?;
        }
        let softmax = Linear::new(
            self.softmax.as_tensor().clone(),
            Some(self.softmax_biases.as_tensor().clone()),
        );
        Ok(softmax.forward(&pooled)?)
    }
}
