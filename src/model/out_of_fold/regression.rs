//! Multinomial logistic regression by stochastic gradient descent, for every fold at once: a
//! feature's weights for all folds and classes lie side by side, and cost one vector operation.

use anyhow::Result;
use rand::SeedableRng;
use rand::seq::SliceRandom;

use crate::base::Random;
use crate::base::math::kernel::{LANES, softmax, vectorised};
use crate::base::progress::Progress;
use crate::corpus::Label;

const EPOCHS: usize = 6;
/// It falls to nothing. Its sum over the epochs bounds what one row can do, as an L2 penalty would.
const RATE: f32 = 0.15;
/// The share of labels that are taken to have been given at random.
const NOISE: f32 = 0.1;
const MAX_WEIGHTS: usize = 16 << 20;

type Lanes = [f32; LANES];

/// One tweet as the features of a logistic regression.
pub struct Row {
    pub sparse: Vec<(u32, f32)>,
    pub dense: Vec<f32>,
    /// Added to the logits.
    pub offsets: Vec<f32>,
    pub label: Option<Label>,
    /// Rows of one group share a fold.
    pub group: u64,
}

fn folds(classes: usize) -> usize {
    (5 * classes).next_multiple_of(LANES) / classes
}

pub fn max_features(classes: usize) -> usize {
    MAX_WEIGHTS / (folds(classes) * classes)
}

impl Row {
    /// The sparse features, a constant, and the dense ones.
    #[inline(always)]
    fn each_feature(&self, sparse: usize, mut visit: impl FnMut(usize, f32)) {
        self.sparse.iter().for_each(|&(feature, value)| visit(feature as usize, value));
        visit(sparse, 0.5);
        self.dense.iter().zip(sparse + 1..).for_each(|(&value, feature)| visit(feature, value));
    }

    /// Leaves each fold's probabilities in `outputs`.
    #[inline(always)]
    fn forward(&self, weights: &[Vec<Lanes>], sparse: usize, outputs: &mut [Lanes]) {
        for (output, weights) in outputs.iter_mut().zip(weights) {
            let mut sum = [0.0; LANES];
            self.each_feature(
                sparse,
                #[inline(always)]
                |feature, value| {
                    sum = std::array::from_fn(|lane| sum[lane] + value * weights[feature][lane]);
                },
            );
            *output = sum;
        }
        for logits in outputs.as_flattened_mut().chunks_exact_mut(self.offsets.len()) {
            logits.iter_mut().zip(&self.offsets).for_each(|(logit, offset)| *logit += offset);
            softmax(logits);
        }
    }
}

/// Each row's probabilities, from the model of the fold that learned nothing from it.
pub fn out_of_fold(
    rows: &[Row],
    sparse: usize,
    classes: usize,
    progress: &Progress,
) -> Result<Vec<f32>> {
    let (folds, features) =
        (folds(classes), sparse + 1 + rows.first().map_or(0, |row| row.dense.len()));
    let own = |row: &Row| {
        let start = (row.group % folds as u64) as usize * classes;
        start..start + classes
    };
    let blocks = (folds * classes).div_ceil(LANES);
    let (mut weights, mut outputs) =
        (vec![vec![[0.0; LANES]; features]; blocks], vec![[0.0; LANES]; blocks]);
    let (mut order, mut random) = (Vec::from_iter(rows), Random::seed_from_u64(1));
    let has_head_start = rows.iter().flat_map(|row| &row.offsets).any(|&offset| offset != 0.0);
    let first_rate = if has_head_start { RATE / 2.0 } else { RATE };
    for epoch in 0..EPOCHS {
        progress.check()?;
        order.shuffle(&mut random);
        vectorised(
            #[inline(always)]
            || {
                for (step, row) in order.iter().enumerate() {
                    let Some(label) = row.label else { continue };
                    let rate = first_rate
                        * (1.0 - (epoch as f32 + step as f32 / rows.len() as f32) / EPOCHS as f32);
                    row.forward(&weights, sparse, &mut outputs);
                    let steps = outputs.as_flattened_mut();
                    for probs in steps.chunks_exact_mut(classes) {
                        let given = &mut probs[usize::from(label)];
                        // The chance that the label is no accident.
                        let trust = *given / (*given + NOISE / classes as f32);
                        *given -= 1.0;
                        probs.iter_mut().for_each(|step| *step *= -rate * trust);
                    }
                    steps[own(row)].fill(0.0);
                    steps[folds * classes..].fill(0.0);
                    for (&steps, weights) in outputs.iter().zip(&mut weights) {
                        row.each_feature(
                            sparse,
                            #[inline(always)]
                            |feature, value| {
                                let old = weights[feature];
                                weights[feature] =
                                    std::array::from_fn(|lane| old[lane] + value * steps[lane]);
                            },
                        );
                    }
                }
            },
        );
    }
    let mut probabilities = Vec::with_capacity(rows.len() * classes);
    vectorised(
        #[inline(always)]
        || {
            for row in rows {
                row.forward(&weights, sparse, &mut outputs);
                probabilities.extend_from_slice(&outputs.as_flattened()[own(row)]);
            }
        },
    );
    Ok(probabilities)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rows_own_label_has_no_part_in_its_probabilities() {
        let predict = |first: Label| {
            let row = |at: u32| Row {
                sparse: vec![(at % 3, 1.0), (3 + at, 1.0)],
                dense: vec![0.1],
                offsets: vec![0.0; 3],
                label: Some(if at == 0 { first } else { (at % 3) as Label }),
                group: at.into(),
            };
            out_of_fold(&(0..90).map(row).collect::<Vec<_>>(), 93, 3, &Progress::default()).unwrap()
        };
        let [right, wrong] = [0, 2].map(predict);
        assert_eq!(right[..3], wrong[..3]);
        assert!(right[0] > 0.6 && right[3..] != wrong[3..]);
    }
}
