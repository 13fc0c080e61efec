//! A table of vectors in int8, with a scale for each row.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::base::math::kernel::{LANES, dot, dot_i8, prefetch, vectorised};

/// This is a matrix with one vector in each row, quantised to int8.
#[derive(Clone, Serialize, Deserialize)]
pub struct Vectors {
    width: usize,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
    scales: Vec<f32>,
}

impl Vectors {
    pub fn quantise(values: &[f32], width: usize) -> Self {
        let mut table = Self { width, bytes: Vec::with_capacity(values.len()), scales: Vec::new() };
        for row in values.chunks(width) {
            let largest =
                row.iter().fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
            table
                .bytes
                .extend(row.iter().map(|value| (value / largest * 127.0).round() as i8 as u8));
            table.scales.push(largest / 127.0);
        }
        table
    }

    /// Quantises after scaling the whole table so that its average row has length 1.
    pub fn quantise_to_unit_scale(mut values: Vec<f32>, width: usize) -> Self {
        let total: f32 = values.chunks(width).map(|row| dot(row, row).sqrt()).sum();
        let factor = (values.len() / width) as f32 / total.max(f32::MIN_POSITIVE);
        values.iter_mut().for_each(|value| *value *= factor);
        Self::quantise(&values, width)
    }

    /// Adds a row that is the mean of some others, or zeros.
    pub fn push_mean_of(&mut self, rows: &[usize]) {
        let mut mean = vec![0.0; self.width];
        for &row in rows {
            mean.iter_mut()
                .zip(self.row(row))
                .for_each(|(sum, value)| *sum += value / rows.len() as f32);
        }
        let added = Self::quantise(&mean, self.width);
        self.bytes.extend(added.bytes);
        self.scales.extend(added.scales);
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn rows(&self) -> usize {
        self.scales.len()
    }

    /// Whether the parts agree, as they may not in a file from elsewhere.
    pub fn is_whole(&self) -> bool {
        self.width > 0 && Some(self.bytes.len()) == self.width.checked_mul(self.rows())
    }

    fn steps(&self, row: usize) -> &[i8] {
        bytemuck::cast_slice(&self.bytes[row * self.width..][..self.width])
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = f32> {
        self.scaled(row, self.scales[row])
    }

    /// The row at length 1.
    pub fn direction(&self, row: usize) -> impl Iterator<Item = f32> {
        self.scaled(row, 1.0 / self.step_length(row))
    }

    fn scaled(&self, row: usize, scale: f32) -> impl Iterator<Item = f32> {
        self.steps(row).iter().map(move |&step| f32::from(step) * scale)
    }

    fn step_length(&self, row: usize) -> f32 {
        (dot_i8(self.steps(row), self.steps(row)).max(1) as f32).sqrt()
    }

    pub fn values(&self) -> Vec<f32> {
        (0..self.rows()).flat_map(|row| self.row(row)).collect()
    }

    pub fn prefetch(&self, row: usize) {
        prefetch(self.steps(row));
        prefetch(&self.steps(row)[self.width - 1]);
        prefetch(&self.scales[row]);
    }

    /// Some rows' steps, whose products are exact in single precision, and the rows' scales.
    pub fn gather(&self, rows: impl ExactSizeIterator<Item = usize>) -> (Vec<f32>, Vec<f32>) {
        let mut steps = vec![0.0; rows.len() * self.width + LANES];
        let mut scales = Vec::with_capacity(rows.len());
        vectorised(
            #[inline(always)]
            || {
                for row in rows {
                    // Whole blocks, running on into the next row's place, spare a slow ragged end.
                    let (from, to) = (row * self.width, scales.len() * self.width);
                    let length = self.width.next_multiple_of(LANES).min(self.bytes.len() - from);
                    let (blocks, rest) = self.bytes[from..][..length].as_chunks::<LANES>();
                    let (whole, ragged) = steps[to..][..length].as_chunks_mut::<LANES>();
                    for (to, from) in whole.iter_mut().zip(blocks) {
                        *to = std::array::from_fn(|at| f32::from(from[at] as i8));
                    }
                    ragged.iter_mut().zip(rest).for_each(|(to, &from)| *to = f32::from(from as i8));
                    scales.push(self.scales[row]);
                }
            },
        );
        steps.truncate(scales.len() * self.width);
        (steps, scales)
    }

    pub fn cosine(&self, a: usize, b: usize) -> f32 {
        dot_i8(self.steps(a), self.steps(b)) as f32 / (self.step_length(a) * self.step_length(b))
    }
}

/// These vectors are found by their word.
#[derive(Serialize, Deserialize)]
#[serde(from = "StoredWords")]
pub struct WordVectors {
    keys: Vec<String>,
    vectors: Vectors,
    #[serde(skip)]
    rows: HashMap<String, usize>,
}

#[derive(Deserialize)]
struct StoredWords(Vec<String>, Vectors);

impl From<StoredWords> for WordVectors {
    fn from(StoredWords(keys, vectors): StoredWords) -> Self {
        Self::new(keys, vectors)
    }
}

impl WordVectors {
    pub fn new(keys: Vec<String>, vectors: Vectors) -> Self {
        Self { rows: keys.iter().cloned().zip(0..vectors.rows()).collect(), keys, vectors }
    }

    pub fn keys(&self) -> &[String] {
        &self.keys
    }

    pub fn vectors(&self) -> &Vectors {
        &self.vectors
    }

    pub fn get(&self, key: &str) -> Option<impl Iterator<Item = f32> + use<'_>> {
        self.rows.get(key).map(|&row| self.vectors.row(row))
    }

    /// The mean vector of those of `keys` that have one, or zeros.
    pub fn mean<S: AsRef<str>>(&self, keys: impl Iterator<Item = S>) -> Vec<f32> {
        let (mut sum, mut count) = (vec![0.0; self.vectors.width()], 0.0f32);
        for row in keys.filter_map(|key| self.get(key.as_ref())) {
            sum.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
            count += 1.0;
        }
        sum.iter_mut().for_each(|value| *value /= count.max(1.0));
        sum
    }

    /// A word's own vector, or else the mean of those of an expression's words.
    pub fn of(&self, key: &str) -> Vec<f32> {
        self.get(key).map_or_else(|| self.mean(key.split('_')), Iterator::collect)
    }

    /// Those of the words that are `wanted`.
    pub fn narrowed(&self, wanted: impl Fn(&str) -> bool) -> Self {
        let keys: Vec<String> = self.keys.iter().filter(|key| wanted(key)).cloned().collect();
        let values: Vec<f32> = keys.iter().flat_map(|key| self.of(key)).collect();
        Self::new(keys, Vectors::quantise(&values, self.vectors.width()))
    }
}
