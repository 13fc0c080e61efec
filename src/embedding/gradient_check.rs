//! Finite differences, for the tests of each method's gradient.

/// The slope of `function` along one of `weights`.
pub fn numeric_slope(function: impl Fn(&[f32]) -> f32, weights: &[f32], at: usize, by: f32) -> f32 {
    let nudged = |by: f32| {
        let mut weights = weights.to_vec();
        weights[at] += by;
        function(&weights)
    };
    (nudged(by) - nudged(-by)) / (2.0 * by)
}
