//! Where a network gets its inputs' vectors, and how it tunes the words' part of them.

use anyhow::Result;
use candle_core::{Device, Tensor};
use foldhash::HashMap;

use super::batch::{Batch, input_tensor};
use crate::base::math::adam::{Adam, LearningTable};
use crate::model::Encoder;
use crate::model::train::optimiser::{Arithmetic, tensor_step};
use crate::text::FEATURE_COUNT;

/// Where a batch's word vectors come from.
pub enum Inputs {
    /// Made for each batch from the encoder's int8 tables, or from the words being tuned.
    Gathered(Option<LearningTable>),
    /// All on the network's device, so that a batch sends only its inputs' numbers.
    Resident { fixed: Tensor, tuned: Option<ResidentWords> },
}

/// The word vectors that are being tuned, kept on the device with Adam's state.
pub struct ResidentWords {
    /// A row for each word, and one of zeros for the inputs that are no word's.
    values: Tensor,
    moments: [Tensor; 2],
    adam: Adam,
}

impl Inputs {
    pub fn new(
        encoder: &Encoder,
        is_tuned: bool,
        arithmetic: Arithmetic,
        device: &Device,
    ) -> Result<Self> {
        let (words, width) = (&encoder.words, encoder.width());
        if arithmetic == Arithmetic::Kernels {
            return Ok(Self::Gathered(
                is_tuned.then(|| LearningTable::new(words.values(), words.width())),
            ));
        }
        let all: Vec<u32> = (0..encoder.input_count() as u32).collect();
        let mut fixed = encoder.vectors(&all, None);
        let tuned = is_tuned.then(|| {
            fixed.chunks_mut(width).for_each(|row| row[..words.width()].fill(0.0));
            let values = Tensor::from_vec(words.values(), ((), words.width()), device)?
                .pad_with_zeros(0, 0, 1)?;
            let moments = [values.zeros_like()?, values.zeros_like()?];
            anyhow::Ok(ResidentWords { values, moments, adam: Adam::new(0) })
        });
        Ok(Self::Resident { tuned: tuned.transpose()?, fixed: input_tensor(fixed, width, device)? })
    }

    pub fn is_tuned(&self) -> bool {
        matches!(self, Self::Gathered(Some(_)) | Self::Resident { tuned: Some(_), .. })
    }

    /// As [`input_tensor`] lays them out.
    pub fn of(&self, batch: &Batch, encoder: &Encoder) -> Result<Tensor> {
        let (fixed, tuned) = match self {
            Self::Resident { fixed, tuned } => (fixed, tuned),
            Self::Gathered(tuned) => {
                let vectors = encoder.vectors(&batch.inputs, tuned.as_ref());
                return Ok(input_tensor(vectors, encoder.width(), &Device::Cpu)?);
            }
        };
        let features = (encoder.input_count() as u32..).take(FEATURE_COUNT);
        let numbers =
            Tensor::from_iter(batch.inputs.iter().copied().chain(features), fixed.device())?;
        let rows = fixed.index_select(&numbers, 0)?;
        let Some(ResidentWords { values, .. }) = tuned else { return Ok(rows) };
        let none = encoder.words.rows();
        let words = batch.inputs.iter().map(|&input| encoder.word_of(input).unwrap_or(none));
        let words = Tensor::from_iter(
            words.chain([none; FEATURE_COUNT]).map(|word| word as u32),
            fixed.device(),
        )?;
        let rest = encoder.width() - encoder.words.width();
        Ok((rows + values.index_select(&words, 0)?.pad_with_zeros(1, 0, rest)?)?)
    }

    /// One step of Adam on the batch's words, given the gradient of its rows.
    pub fn tune(
        &mut self,
        batch: &Batch,
        encoder: &Encoder,
        gradient: &Tensor,
        rate: f32,
    ) -> Result<()> {
        let words = batch.inputs.iter().enumerate();
        let words = words.filter_map(|(row, &input)| Some((row, encoder.word_of(input)?)));
        match self {
            Self::Gathered(Some(table)) => {
                let gradient = gradient.flatten_all()?.to_vec1::<f32>()?;
                words.for_each(|(row, word)| {
                    table.add_gradient(word, &gradient[row * encoder.width()..])
                });
                table.step(rate);
                Ok(())
            }
            Self::Resident { tuned: Some(table), .. } => table.step(words, gradient, rate),
            _ => Ok(()),
        }
    }

    /// The words' vectors as they now are, if they are tuned.
    pub fn words(&self) -> Result<Option<Vec<f32>>> {
        Ok(match self {
            Self::Gathered(Some(table)) => Some(table.values.clone()),
            Self::Resident { tuned: Some(ResidentWords { values, .. }), .. } => {
                Some(values.narrow(0, 0, values.dim(0)? - 1)?.flatten_all()?.to_vec1()?)
            }
            _ => None,
        })
    }
}

impl ResidentWords {
    /// `words` pairs rows of the gradient with their words, several of which may be one's senses.
    fn step(
        &mut self,
        words: impl Iterator<Item = (usize, usize)>,
        gradient: &Tensor,
        rate: f32,
    ) -> Result<()> {
        let (mut distinct, mut known) = (Vec::new(), HashMap::default());
        let place = |(row, word): (usize, usize)| {
            let place = *known.entry(word).or_insert_with(|| {
                distinct.push(word as u32);
                distinct.len() as u32 - 1
            });
            (row as u32, place)
        };
        let (rows, places): (Vec<u32>, Vec<u32>) = words.map(place).unzip();
        let rate = self.adam.corrected(rate);
        if rows.is_empty() {
            return Ok(());
        }
        let (device, width) = (gradient.device(), self.values.dim(1)?);
        let [rows, places, distinct] = [
            Tensor::new(rows, device)?,
            Tensor::new(places, device)?,
            Tensor::new(distinct, device)?,
        ];
        let own = gradient.narrow(1, 0, width)?.contiguous()?.index_select(&rows, 0)?;
        let sums = Tensor::zeros((distinct.dim(0)?, width), own.dtype(), device)?
            .index_add(&places, &own, 0)?;
        let mut moments = [
            self.moments[0].index_select(&distinct, 0)?,
            self.moments[1].index_select(&distinct, 0)?,
        ];
        let change = tensor_step(&mut moments, &sums, rate)?;
        let values = (self.values.index_select(&distinct, 0)? - change)?;
        let targets = distinct.unsqueeze(1)?.broadcast_as(sums.shape())?.contiguous()?;
        for (table, rows) in [&self.values]
            .into_iter()
            .chain(&self.moments)
            .zip([&values].into_iter().chain(&moments))
        {
            table.scatter_set(&targets, rows, 0)?;
        }
        Ok(())
    }
}
