//! Sentences that go through the network together, with each distinct input vector listed once.

use candle_core::{Device, Result, Tensor};
use foldhash::HashMap;

use crate::model::input::token_input::TokenInput;
use crate::text::{FEATURE_COUNT, Features};

/// The sentences of one step, and the distinct inputs among them.
pub struct Batch {
    /// Their columns' inputs count places in `inputs`.
    pub sentences: Vec<Vec<TokenInput>>,
    pub inputs: Vec<u32>,
}

impl Batch {
    pub fn new<'s>(sentences: impl Iterator<Item = &'s [TokenInput]>) -> Self {
        let mut places: HashMap<u32, u32> = HashMap::default();
        let mut inputs = Vec::new();
        let mut place = |input: u32| {
            *places.entry(input).or_insert_with(|| {
                inputs.push(input);
                inputs.len() as u32 - 1
            })
        };
        let mut renumber = |column: &TokenInput| {
            TokenInput::new(column.slots().map(|input| input.map(&mut place)), column.features)
        };
        let sentences =
            sentences.map(|sentence| sentence.iter().map(&mut renumber).collect()).collect();
        Self { sentences, inputs }
    }

    /// Sentences of these lengths, in which each column is the next input and has no features.
    pub fn of_lengths(lengths: impl Iterator<Item = usize>) -> Self {
        let mut inputs = 0..;
        let column = |input: u32| TokenInput::new([Some(input), None], Features::default());
        let sentences = lengths.map(|length| inputs.by_ref().take(length).map(column).collect());
        Self { sentences: sentences.collect(), inputs: (0..inputs.start).collect() }
    }
}

/// The inputs' vectors and then a one-hot row for each feature, as the network takes them.
pub fn input_tensor(mut vectors: Vec<f32>, width: usize, device: &Device) -> Result<Tensor> {
    for hot in width - FEATURE_COUNT..width {
        vectors.extend((0..width).map(|column| f32::from(column == hot)));
    }
    Tensor::from_vec(vectors, ((), width), device)
}
