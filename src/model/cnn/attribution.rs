//! What each column of a sentence adds to each logit.
//!
//! Once ReLU and pooling have made their choices, a logit is a sum over the tokens in the winning
//! windows, plus biases. So these parts are exact, and equal gradient × input.

use std::sync::Arc;

use anyhow::{Context, Result};
use candle_core::{Device, IndexOp, Var};

use super::Cnn;
use super::batch::{Batch, input_tensor};
use super::convolution::{Pooled, Projected};
use super::network::Network;
use super::weights::Weights;
use crate::model::column::Column;
use crate::model::explaining::Verdict;

impl Cnn {
    pub fn verdict(&self, sentence: &[Column]) -> Result<Verdict> {
        if self.weights.deep.is_some() {
            return self.verdict_by_gradient(sentence);
        }
        let Weights { geometry, softmax, .. } = &self.weights;
        self.projections.prepare(sentence.iter(), &self.encoder, &self.weights);
        let (mut pooled, mut logits) = (Pooled::default(), vec![0.0; self.weights.classes()]);
        self.logits(sentence, &mut pooled, &mut logits);
        let mut attributions = vec![vec![0.0; logits.len()]; sentence.len()];
        let fired = |output: usize| pooled.maxima[output] > 0.0;
        geometry.visit_winners(&pooled.winners, sentence.len(), fired, |output, row, position| {
            let terms = self.projections.terms(&sentence[position]);
            let response: f32 = terms.map(|(value, projection)| value * projection[row]).sum();
            for (class, attribution) in attributions[position].iter_mut().enumerate() {
                *attribution += response * softmax.weights[class * geometry.outputs() + output];
            }
        });
        Ok(Verdict { logits, attributions, reads_every_word: false })
    }

    pub(super) fn verdict_by_gradient(&self, sentence: &[Column]) -> Result<Verdict> {
        let width = self.encoder.width();
        let inputs =
            Var::from_tensor(&input_tensor(self.encoder.matrix(sentence), width, &Device::Cpu)?)?;
        let batch = Arc::new(Batch::of_lengths([sentence.len()].into_iter()));
        let network = Network::new(&self.weights, &Device::Cpu)?;
        let logits = network.logits(&batch, &inputs, width, None)?.squeeze(0)?;
        let mut attributions = vec![Vec::new(); sentence.len()];
        for class in 0..self.weights.classes() {
            let gradients = logits.i(class)?.backward()?;
            let gradient = gradients.get(&inputs).context("the inputs have no gradient")?;
            let parts = (gradient * inputs.as_tensor())?.sum(1)?.to_vec1::<f32>()?;
            attributions.iter_mut().zip(parts).for_each(|(column, part)| column.push(part));
        }
        Ok(Verdict { logits: logits.to_vec1()?, attributions, reads_every_word: false })
    }
}
