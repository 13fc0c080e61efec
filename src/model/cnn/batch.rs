//! Sentences that go through the network together, with each distinct input vector listed once.

use foldhash::HashMap;

use super::convolution::Column;

pub struct Batch {
    /// Their columns' inputs count places in `inputs`.
    pub sentences: Vec<Vec<Column>>,
    pub inputs: Vec<u32>,
}

impl Batch {
    pub fn new<'s>(sentences: impl Iterator<Item = &'s [Column]>) -> Self {
        let mut places: HashMap<u32, u32> = HashMap::default();
        let mut inputs = Vec::new();
        let mut place = |input: u32| {
            *places.entry(input).or_insert_with(|| {
                inputs.push(input);
                inputs.len() as u32 - 1
            })
        };
        let mut renumber =
            |column: &Column| Column { input: column.input.map(&mut place), ..*column };
        let sentences =
            sentences.map(|sentence| sentence.iter().map(&mut renumber).collect()).collect();
        Self { sentences, inputs }
    }
}
