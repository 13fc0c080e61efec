//! The logistic function and its logarithm, from a table.

use std::sync::LazyLock;

use crate::base::math::kernel::whole;

const STEPS: f32 = 256.0;
const LAST: usize = 12 * STEPS as usize;

/// This table gives the choice at a fork, since `exp` and `ln` would take longer than the dot
/// product before them. For each size of activation it has the less likely side's probability, and
/// the likelier's cost.
pub struct SigmoidTable([[f32; 4096]; 2]);

impl SigmoidTable {
    #[inline]
    pub fn get() -> &'static Self {
        static TABLE: LazyLock<SigmoidTable> = LazyLock::new(|| {
            let odds_against = std::array::from_fn(|step| (-(step as f32) / STEPS).exp());
            SigmoidTable([
                odds_against.map(|odds| odds / (1.0 + odds)),
                odds_against.map(f32::ln_1p),
            ])
        });
        &TABLE
    }

    #[inline(always)]
    fn place(activation: f32) -> usize {
        whole(activation.abs() * STEPS + 0.5, LAST as u32) as usize % 4096
    }

    /// The probability of side 0.
    #[inline(always)]
    pub fn prob(&self, activation: f32) -> f32 {
        0.5 + (0.5 - self.0[0][Self::place(activation)]).copysign(activation)
    }

    /// −log probability of a side.
    #[inline(always)]
    pub fn cost(&self, activation: f32, side: usize) -> f32 {
        let against = if side == 0 { -activation } else { activation };
        self.0[1][Self::place(activation)] + if against > 0.0 { against } else { 0.0 }
    }

    /// The cost of side 1 for each activation, in whole `steps` of a nat. Looking up has a loop to
    /// itself, so that the others can be vectorised.
    #[inline(always)]
    pub fn whole_costs(&self, activations: &[f32], steps: f32, most: u32, costs: &mut [u32]) {
        for (cost, &activation) in costs.iter_mut().zip(activations) {
            *cost = Self::place(activation) as u32;
        }
        for cost in costs.iter_mut() {
            *cost = self.0[1][*cost as usize % 4096].to_bits();
        }
        for (cost, &activation) in costs.iter_mut().zip(activations) {
            *cost = whole((f32::from_bits(*cost) + activation.max(0.0)) * steps, most);
        }
    }
}
