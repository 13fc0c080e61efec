//! What each column of a sentence adds to each logit.
//!
//! Once ReLU and pooling have made their choices, a logit is a sum over the tokens in the winning
//! windows, plus biases. So these parts are exact, and equal gradient × input.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result};
use candle_core::{Device, IndexOp, Var};

use super::Cnn;
use super::batch::{Batch, input_tensor};
use super::convolution::{Pooled, Projected};
use super::network::Network;
use super::weights::Weights;
use crate::base::math::kernel::add_scaled;
use crate::model::explain::alignment::Attributions;
use crate::model::input::token_input::TokenInput;
use crate::model::{LogitBreakdown, Method};
use crate::text::Unit;

type Matrix = Vec<Vec<f32>>;

impl Cnn {
    pub fn verdict(&self, sentence: &[TokenInput]) -> Result<Attributions> {
        if self.weights.deep.is_some() {
            return self.verdict_by_gradient(sentence);
        }
        let mut attributions = vec![vec![0.0; self.weights.classes()]; sentence.len()];
        let logits = self.visit_responses(sentence, |_, position, parts| {
            add_scaled(&mut attributions[position], 1.0, parts)
        });
        Ok(Attributions { logits, attributions, reads_every_word: false, method: Method::Exact })
    }

    /// For a network of one layer. Calls `visit(filter, position, parts)` for each token under each
    /// filter that fired, and returns the logits.
    fn visit_responses(
        &self,
        sentence: &[TokenInput],
        mut visit: impl FnMut(usize, usize, &[f32]),
    ) -> Vec<f32> {
        let Weights { geometry, softmax, .. } = &self.weights;
        self.projections.prepare(sentence.iter(), &self.encoder, &self.weights);
        let (mut pooled, mut logits) = (Pooled::default(), vec![0.0; self.weights.classes()]);
        self.logits(sentence, &mut pooled, &mut logits);
        let mut parts = logits.clone();
        let fired = |output: usize| pooled.maxima[output] > 0.0;
        geometry.visit_winners(&pooled.winners, sentence.len(), fired, |output, row, position| {
            let terms = self.projections.terms(&sentence[position]);
            let response: f32 = terms.map(|(value, projection)| value * projection[row]).sum();
            for (class, part) in parts.iter_mut().enumerate() {
                *part = response * softmax.weights[class * geometry.outputs() + output];
            }
            visit(output, position, &parts);
        });
        logits
    }

    /// The logits, and for each class the sentence matrix times its gradient.
    fn gradient_times_input(&self, sentence: &[TokenInput]) -> Result<(Vec<f32>, Vec<Matrix>)> {
        let width = self.encoder.width();
        let inputs =
            Var::from_tensor(&input_tensor(self.encoder.matrix(sentence), width, &Device::Cpu)?)?;
        let batch = Arc::new(Batch::of_lengths([sentence.len()].into_iter()));
        let network = Network::new(&self.weights, &Device::Cpu)?;
        let logits = network.logits(&batch, &inputs, width, None)?.squeeze(0)?;
        let of_class = |class: usize| {
            let gradients = logits.i(class)?.backward()?;
            let gradient = gradients.get(&inputs).context("the inputs have no gradient")?;
            let mut rows = (gradient * inputs.as_tensor())?.to_vec2::<f32>()?;
            rows.truncate(sentence.len());
            Ok(rows)
        };
        Ok((logits.to_vec1()?, (0..self.weights.classes()).map(of_class).collect::<Result<_>>()?))
    }

    pub(super) fn verdict_by_gradient(&self, sentence: &[TokenInput]) -> Result<Attributions> {
        let (logits, classes) = self.gradient_times_input(sentence)?;
        let column = |at: usize| classes.iter().map(|rows| rows[at].iter().sum()).collect();
        let attributions = (0..sentence.len()).map(column).collect();
        Ok(Attributions { logits, attributions, reads_every_word: false, method: Method::Exact })
    }

    /// A second layer mixes the first's windows, so such a network has no n-grams of its own.
    pub fn share_out(&self, units: &[Unit], sentence: &[TokenInput]) -> Result<LogitBreakdown> {
        let (mut reasons, (_, classes)) =
            (LogitBreakdown::default(), self.gradient_times_input(sentence)?);
        for (name, stretch) in self.encoder.channels() {
            let total =
                |rows: &Vec<Vec<f32>>| rows.iter().flat_map(|row| &row[stretch.clone()]).sum();
            reasons.add_channel(name, &classes.iter().map(total).collect::<Vec<f32>>());
        }
        if self.weights.deep.is_none() {
            let mut windows: BTreeMap<usize, (Range<usize>, Vec<f32>)> = BTreeMap::new();
            self.visit_responses(sentence, |filter, position, parts| {
                let (window, sum) = windows
                    .entry(filter)
                    .or_insert((position..position + 1, vec![0.0; parts.len()]));
                window.start = window.start.min(position);
                add_scaled(sum, 1.0, parts);
            });
            windows
                .into_values()
                .for_each(|(window, parts)| reasons.add_ngram(&units[window], &parts));
        }
        Ok(reasons)
    }
}
