//! The network that scores a window, and the gradient of its two hinge losses.

use rand::RngExt;

use super::SsmweSettings;
use super::batch::Batch;
use crate::base::Random;
use crate::base::math::adam::LearningTable;
use crate::base::math::kernel::{LANES, Matrix, add_scaled, prefetch, vectorised};

/// The network gives a window a language-model score and a sentiment score.
pub struct Network<'s> {
    settings: &'s SsmweSettings,
    /// The hidden units, and as many idle ones as make whole vectors. Their weights stay at zero.
    units: usize,
    pub table: LearningTable,
    /// M₁, which has a row for each dimension, with the units of each place in a window side by
    /// side; then b₁, M₂ᴸᴹ and M₂ˢˢ. The output biases cancel in the losses.
    pub weights: Vec<f32>,
}

/// This is the gradient of one batch's loss.
pub struct Gradient {
    pub layers: Vec<f32>,
    /// For each of the batch's distinct words.
    pub rows: Vec<f32>,
}

type Block = [f32; LANES];

impl<'s> Network<'s> {
    pub fn new(words: usize, settings: &'s SsmweSettings, random: &mut Random) -> Self {
        let SsmweSettings { dimensions, window, hidden, .. } = *settings;
        let units = hidden.next_multiple_of(LANES);
        let mut uniform = |rows: usize, used: usize, width: usize, bound: f32| -> Vec<f32> {
            let value = |at: usize| {
                if at % width < used { random.random_range(-bound..bound) } else { 0.0 }
            };
            (0..rows * width).map(value).collect()
        };
        let table = LearningTable::new(uniform(words, dimensions, dimensions, 0.01), dimensions);
        let inputs = window * dimensions;
        let first = uniform(inputs, hidden, units, (inputs as f32).powf(-0.5));
        let second = uniform(2, hidden, units, (hidden as f32).powf(-0.5));
        Self { settings, units, table, weights: [first, vec![0.0; units], second].concat() }
    }

    /// The hidden layer's input is linear in each word, so each distinct word is projected once, and
    /// a window is a sum of projections. A stranger only ever stands in the middle.
    pub fn backward(&self, batch: &Batch) -> (f32, Gradient) {
        let (SsmweSettings { dimensions, window, .. }, units) = (self.settings, self.units);
        batch.words.iter().for_each(|&word| prefetch(self.table.row(word)));
        let mut vectors = Vec::with_capacity(batch.words.len() * dimensions);
        batch.words.iter().for_each(|&word| vectors.extend_from_slice(self.table.row(word)));
        let (met, strangers) = vectors.split_at(batch.first_corruption_only * dimensions);
        let [met, strangers] = [met, strangers].map(|part| Matrix::new(part, *dimensions));
        let (first, top) = self.weights.split_at(dimensions * window * units);
        let whole = Matrix::new(first, window * units);
        let middle = whole.columns(window / 2 * units, units);

        let projected = [met.times(whole), strangers.times(middle)].concat();
        let (mut slopes, mut of_top) = (vec![0.0; projected.len()], vec![0.0; top.len()]);
        let loss = vectorised(
            #[inline(always)]
            || {
                let (slopes, of_top) = (slopes.as_chunks_mut().0, of_top.as_chunks_mut().0);
                self.hinges(batch, (projected.as_chunks().0, slopes), (top.as_chunks().0, of_top))
            },
        );

        let (of_met, of_strangers) = slopes.split_at(batch.first_corruption_only * window * units);
        let (of_met, of_strangers) =
            (Matrix::new(of_met, window * units), Matrix::new(of_strangers, units));
        let (mut layers, more) =
            (met.transposed().times(of_met), strangers.transposed().times(of_strangers));
        for (row, more) in layers.chunks_mut(window * units).zip(more.chunks(units)) {
            add_scaled(&mut row[window / 2 * units..][..units], 1.0, more);
        }
        layers.extend(of_top);
        let rows = [of_met.times(whole.transposed()), of_strangers.times(middle.transposed())];
        (loss, Gradient { layers, rows: rows.concat() })
    }

    /// The summed loss. Each pair is some values, and where their slopes are added.
    #[inline(always)]
    fn hinges(
        &self,
        batch: &Batch,
        (projected, slopes): (&[Block], &mut [Block]),
        (top, of_top): (&[Block], &mut [Block]),
    ) -> f32 {
        let (SsmweSettings { window, alpha, .. }, blocks) = (self.settings, self.units / LANES);
        let start = |word: usize, place: usize| match word < batch.first_corruption_only {
            true => (word * window + place) * blocks,
            false => (batch.first_corruption_only * (window - 1) + word) * blocks,
        };
        let mut inputs = vec![[[0.0; LANES]; 3]; blocks];
        let mut loss = 0.0;
        let windows = batch.windows.chunks(*window).zip(&batch.corruptions).zip(&batch.polarities);
        for ((words, &impostor), &polarity) in windows {
            let around = || (0..window / 2).chain(window / 2 + 1..*window);
            let (own, other) = (start(words[window / 2], window / 2), start(impostor, window / 2));
            let (mut language, mut sentiment) = ([0.0; LANES], [0.0; LANES]);
            for (block, [real, corrupted, gap]) in inputs.iter_mut().enumerate() {
                let mut context = top[block];
                for place in around() {
                    add(&mut context, 1.0, projected[start(words[place], place) + block]);
                }
                *real = each(context, projected[own + block], |a, b| a + b);
                *corrupted = each(context, projected[other + block], |a, b| a + b);
                *gap = each(*corrupted, *real, |a, b| a.clamp(-1.0, 1.0) - b.clamp(-1.0, 1.0));
                add(&mut language, 1.0, each(*gap, top[blocks + block], |a, b| a * b));
                add(&mut sentiment, 1.0, each(*gap, top[2 * blocks + block], |a, b| a * b));
            }
            let language = (1.0 + total(language)).max(0.0);
            let sentiment = polarity.abs() * (1.0 + polarity * total(sentiment)).max(0.0);
            loss += alpha * language + (1.0 - alpha) * sentiment;

            let language = alpha * f32::from(language > 0.0);
            let sentiment = (1.0 - alpha) * polarity * f32::from(sentiment > 0.0);
            for (block, &[real, corrupted, gap]) in inputs.iter().enumerate() {
                let slope = each(top[blocks + block], top[2 * blocks + block], |a, b| {
                    language * a + sentiment * b
                });
                let unclipped =
                    |slope: f32, input: f32| if input.abs() < 1.0 { slope } else { 0.0 };
                let (real, corrupted) =
                    (each(slope, real, unclipped), each(slope, corrupted, unclipped));
                let context = each(corrupted, real, |a, b| a - b);
                add(&mut slopes[own + block], -1.0, real);
                add(&mut slopes[other + block], 1.0, corrupted);
                for place in around() {
                    add(&mut slopes[start(words[place], place) + block], 1.0, context);
                }
                add(&mut of_top[block], 1.0, context);
                add(&mut of_top[blocks + block], language, gap);
                add(&mut of_top[2 * blocks + block], sentiment, gap);
            }
        }
        loss
    }
}

#[inline(always)]
fn each(mut a: Block, b: Block, combine: impl Fn(f32, f32) -> f32) -> Block {
    for lane in 0..LANES {
        a[lane] = combine(a[lane], b[lane]);
    }
    a
}

#[inline(always)]
fn add(sum: &mut Block, weight: f32, block: Block) {
    *sum = each(*sum, block, |sum, value| sum + weight * value);
}

#[inline(always)]
fn total(block: Block) -> f32 {
    wide::f32x16::from(block).reduce_add()
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::super::tests::SETTINGS;
    use super::*;
    use crate::embedding::gradient_check::numeric_slope;

    #[test]
    fn gradients_match_finite_differences() {
        let mut random = Random::seed_from_u64(4);
        let batch = Batch {
            windows: vec![0, 1, 2, 1, 2, 3, 3, 3, 0],
            corruptions: vec![4, 0, 1],
            polarities: vec![1.0, -1.0, 0.0],
            ..Batch::default()
        };
        let batch = batch.renumbered(&mut [None; 5]);
        let layers = Network::new(5, &SETTINGS, &mut random).weights.len();
        let weights: Vec<f32> = (0..layers + 20).map(|_| random.random_range(-0.7..0.7)).collect();
        let run = |weights: &[f32]| {
            let table = LearningTable::new(weights[layers..].to_vec(), 4);
            let weights = weights[..layers].to_vec();
            let mut network = Network { settings: &SETTINGS, units: LANES, table, weights };
            let (loss, gradient) = network.backward(&batch);
            network.table.add_gradients(&batch.words, &gradient.rows);
            (loss, [gradient.layers, network.table.dense_gradient()].concat())
        };
        for (at, analytic) in run(&weights).1.iter().enumerate() {
            let numeric = numeric_slope(|weights| run(weights).0, &weights, at, 1e-3);
            assert!((analytic - numeric).abs() < 2e-3, "weight {at}: {analytic} against {numeric}");
        }
    }

    #[test]
    fn idle_units_have_no_gradient() {
        let network = Network::new(3, &SETTINGS, &mut Random::seed_from_u64(1));
        let mut batch = Batch { corruptions: vec![2, 0], ..Batch::default() };
        batch.add(&[0, 1], 1, SETTINGS.window, 2);
        let (_, gradient) = network.backward(&batch.renumbered(&mut [None; 3]));
        assert!(gradient.layers.iter().any(|slope| *slope != 0.0));
        for units in gradient.layers.chunks(LANES) {
            assert!(units[SETTINGS.hidden..].iter().all(|slope| *slope == 0.0));
        }
    }
}
