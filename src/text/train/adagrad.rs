//! Weights while they are being learned, by AdaGrad.

use foldhash::HashMap;
use rand::SeedableRng;
use rand::seq::SliceRandom;

use crate::base::Random;
use crate::base::math::kernel::softmax;
use crate::text::taggers::table::Table;

/// Weights are kept from −8 to 8, in steps of this.
const STEP: f32 = 1.0 / 16.0;

/// This holds a sparse linear model of `N` outputs while AdaGrad trains it.
pub struct AdaGrad<const N: usize> {
    /// The weights, and the sums of their squared gradients.
    rows: HashMap<u64, [[f32; N]; 2]>,
    rate: f32,
    /// Added to each sum of squares. It keeps a rare feature's first steps short.
    damping: f32,
}

impl<const N: usize> AdaGrad<N> {
    pub fn new(rate: f32, damping: f32) -> Self {
        Self { rows: HashMap::default(), rate, damping }
    }

    pub fn sum(&self, keys: &[u64]) -> [f32; N] {
        let rows = keys.iter().filter_map(|key| self.rows.get(key));
        rows.fold([0.0; N], |sum, [row, _]| std::array::from_fn(|at| sum[at] + row[at]))
    }

    /// Moves each key's weights against the gradient.
    pub fn step(&mut self, keys: impl IntoIterator<Item = u64>, neg_gradient: [f32; N]) {
        if neg_gradient.iter().all(|part| part.abs() < 0.005) {
            return;
        }
        for key in keys {
            let [weights, squares] = self.rows.entry(key).or_insert([[0.0; N]; 2]);
            for at in 0..N {
                squares[at] += neg_gradient[at] * neg_gradient[at];
                weights[at] += self.rate * neg_gradient[at] / (squares[at] + self.damping).sqrt();
            }
        }
    }

    /// The `most` rows that have mattered most.
    pub fn finish(&self, most: usize) -> Table<N> {
        let importance = |[weights, squares]: &[[f32; N]; 2]| -> f32 {
            weights.iter().zip(squares).map(|(weight, square)| weight.abs() * square.sqrt()).sum()
        };
        let is_nonzero =
            |weights: &[f32; N]| weights.iter().any(|weight| weight.abs() > STEP / 2.0);
        let nonzero = self.rows.iter().filter(|(_, row)| is_nonzero(&row[0]));
        let mut rows: Vec<(f32, u64, [f32; N])> =
            nonzero.map(|(&key, row)| (importance(row), key, row[0])).collect();
        rows.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        Table::new(
            &rows.iter().take(most).map(|&(_, key, row)| (key, row)).collect::<Vec<_>>(),
            STEP,
        )
    }
}

/// Turns scores into minus the gradient of the cross-entropy, when the answer is `right`.
pub fn neg_gradients(scores: &mut [f32], right: usize) {
    softmax(scores);
    scores.iter_mut().enumerate().for_each(|(at, score)| *score = f32::from(at == right) - *score);
}

/// The numbers below `count`, once for each epoch, each time in a new order.
pub fn shuffled_epochs(count: usize, epochs: u64) -> impl Iterator<Item = usize> {
    (0..epochs).flat_map(move |epoch| {
        let mut order: Vec<usize> = (0..count).collect();
        order.shuffle(&mut Random::seed_from_u64(epoch));
        order
    })
}
