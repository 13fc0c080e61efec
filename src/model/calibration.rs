//! Temperature scaling: one factor on the logits, which changes no prediction.

use super::{Classifier, Course, course::texts};
use crate::base::kernel::softmax;

/// Fewer development tweets would fit the factor to noise.
const LEAST_TWEETS: usize = 50;

/// Makes some probabilities those of their logits times `factor`.
pub fn sharpen(probabilities: &mut [f32], factor: f32) {
    probabilities.iter_mut().for_each(|chance| *chance = factor * chance.max(1e-30).ln());
    softmax(probabilities);
}

impl Course<'_> {
    /// Calibrates a finished classifier on the development set, if there is one, and scores it there.
    pub fn finish(&self, classifier: &mut dyn Classifier) -> anyhow::Result<Option<f64>> {
        if self.development.is_empty() {
            return Ok(None);
        }
        let probabilities = classifier.predict(&texts(self.development), self.device)?;
        let surprise = |factor: f32| {
            let rows = probabilities.chunks(self.labels.count()).zip(self.development);
            let each = rows.map(|(row, lesson)| {
                let mut row = row.to_vec();
                sharpen(&mut row, factor);
                -row[usize::from(lesson.label)].max(1e-9).ln()
            });
            (each.sum::<f32>(), factor)
        };
        if self.development.len() >= LEAST_TWEETS {
            let best = (-50..=40)
                .map(|step| surprise(1.04f32.powi(step)))
                .min_by(|a, b| a.0.total_cmp(&b.0));
            classifier.sharpen(best.map_or(1.0, |(_, factor)| factor));
        }
        Ok(Some(self.judge_probabilities(&probabilities)))
    }
}
