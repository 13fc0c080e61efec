//! Temperature scaling: one factor on the logits, which changes no prediction.

use super::context::texts;
use crate::base::math::kernel::softmax;
use crate::model::{TrainContext, Trainable};

/// Fewer development tweets would fit the factor to noise.
const MIN_TWEETS: usize = 50;

/// Makes some probabilities those of their logits times `factor`.
pub fn scale_logits(probabilities: &mut [f32], factor: f32) {
    probabilities.iter_mut().for_each(|prob| *prob = factor * prob.max(1e-30).ln());
    softmax(probabilities);
}

impl TrainContext<'_> {
    /// Calibrates a finished classifier on the development set, if there is one, and scores it there.
    pub fn finish(&self, classifier: &mut dyn Trainable) -> anyhow::Result<Option<f64>> {
        if self.development.is_empty() {
            return Ok(None);
        }
        let probabilities = classifier.predict(&texts(self.development), self.device)?;
        let surprise = |factor: f32| {
            let rows = probabilities.chunks(self.labels.count()).zip(self.development);
            let each = rows.map(|(row, example)| {
                let mut row = row.to_vec();
                scale_logits(&mut row, factor);
                -row[usize::from(example.label)].max(1e-9).ln()
            });
            (each.sum::<f32>(), factor)
        };
        if self.development.len() >= MIN_TWEETS {
            let best = (-50..=40)
                .map(|step| surprise(1.04f32.powi(step)))
                .min_by(|a, b| a.0.total_cmp(&b.0));
            classifier.scale_logits(best.map_or(1.0, |(_, factor)| factor));
        }
        Ok(Some(self.judge_probabilities(&probabilities)))
    }
}
