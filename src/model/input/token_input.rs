//! One column of a sentence matrix, small enough to keep a million tweets in memory.

use crate::text::{FEATURE_COUNT, FEATURE_STEP, Features};

const NO_INPUT: u32 = u32::MAX;

/// What a model is given for one token: the numbers of its vectors, and its features.
#[derive(Clone, Copy, Debug)]
pub struct TokenInput {
    /// A word in one of its senses, and a synset. An unknown word has neither.
    inputs: [u32; 2],
    pub features: Features,
}

impl TokenInput {
    pub fn new(inputs: [Option<u32>; 2], features: Features) -> Self {
        Self { inputs: inputs.map(|input| input.unwrap_or(NO_INPUT)), features }
    }

    pub fn slots(&self) -> [Option<u32>; 2] {
        self.inputs.map(|input| (input != NO_INPUT).then_some(input))
    }

    #[inline(always)]
    pub fn inputs(&self) -> impl Iterator<Item = u32> {
        self.inputs.iter().copied().filter(|&input| input != NO_INPUT)
    }

    /// The features that are set, as (number, value).
    #[inline(always)]
    pub fn set_features(&self) -> impl Iterator<Item = (usize, f32)> {
        let mut unvisited = (0..FEATURE_COUNT)
            .fold(0u32, |set, feature| set | u32::from(self.features[feature] != 0) << feature);
        std::iter::from_fn(move || {
            let feature = unvisited.trailing_zeros() as usize;
            unvisited &= unvisited.wrapping_sub(1);
            Some((feature, f32::from(*self.features.get(feature)?) * FEATURE_STEP))
        })
    }
}
