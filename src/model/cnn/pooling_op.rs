//! Convolution and max-pooling as one differentiable candle operation: our kernels on the CPU, and
//! plain tensor arithmetic elsewhere. Neither uses candle's `conv1d`, whose gradients are wrong.

use std::sync::{Arc, OnceLock};

use candle_core::{CpuStorage, CustomOp2, D, Layout, Result, Shape, Storage, Tensor, bail};
use rayon::prelude::*;

use super::batch::Batch;
use super::convolution::{self, Geometry, Pooled, Projected, Trace};
use crate::base::kernel::Matrix;
use crate::text::{FEATURE_COUNT, FEATURE_STEP};

/// Each filter's largest response to each sentence.
///
/// `inputs` has a row for each of the batch's inputs, then a one-hot row for each feature. Only its
/// first `tuned` columns are sure to get a gradient.
pub fn convolve_and_pool(
    geometry: &Geometry,
    batch: &Arc<Batch>,
    inputs: &Tensor,
    filters: &Tensor,
    tuned: usize,
) -> Result<Tensor> {
    if !inputs.device().is_cpu() {
        return with_tensors(geometry, batch, inputs, filters);
    }
    let (geometry, batch) = (geometry.clone(), batch.clone());
    inputs.apply_op2(filters, Kernels { geometry, batch, tuned, winners: OnceLock::new() })
}

pub fn with_tensors(
    geometry: &Geometry,
    batch: &Batch,
    inputs: &Tensor,
    filters: &Tensor,
) -> Result<Tensor> {
    let device = inputs.device();
    let (count, width) = (batch.sentences.len(), inputs.dim(1)?);
    let longest = batch.sentences.iter().map(Vec::len).max().unwrap_or(0);
    let margin = geometry.widths.iter().max().map_or(0, |widest| widest - 1);
    let length = margin + longest.max(1) + margin;

    // Row 0 is the zero vector of padding and of unknown words.
    let mut rows = vec![0; count * length];
    let mut features = vec![0.0; count * length * FEATURE_COUNT];
    for (sentence, start) in batch.sentences.iter().zip((margin..).step_by(length)) {
        for (column, at) in sentence.iter().zip(start..) {
            rows[at] = column.input.map_or(0, |input| input + 1);
            let values = column.features.map(|steps| f32::from(steps) * FEATURE_STEP);
            features[at * FEATURE_COUNT..][..FEATURE_COUNT].copy_from_slice(&values);
        }
    }
    let features = Tensor::from_vec(features, (count * length, FEATURE_COUNT), device)?;
    let embedded = inputs.pad_with_zeros(0, 1, 0)?.index_select(&Tensor::new(rows, device)?, 0)?;
    let matrix = (embedded + features.pad_with_zeros(1, width - FEATURE_COUNT, 0)?)?;
    let projected = matrix.matmul(&filters.t()?)?.reshape((count, length, geometry.rows()))?;

    let windows = length - margin;
    let mut maxima = Vec::new();
    for bank in geometry.banks() {
        let penalty = |sentence: &Vec<_>| {
            let real = geometry.windows(bank.width, sentence.len());
            (0..windows).map(move |window| if real.contains(&window) { 0f32 } else { -1e30 })
        };
        let penalties = batch.sentences.iter().flat_map(penalty).collect();
        let mut responses = Tensor::from_vec(penalties, (count, windows, 1), device)?;
        for tap in 0..bank.width {
            let taps =
                projected.narrow(2, bank.first_row + tap * geometry.filters, geometry.filters)?;
            responses = responses.broadcast_add(&taps.narrow(1, margin - tap, windows)?)?;
        }
        // `max` would give the whole gradient to every one of a tie.
        maxima.push(responses.gather(&responses.argmax_keepdim(1)?, 1)?.squeeze(1)?);
    }
    Tensor::cat(&maxima, D::Minus1)
}

struct Kernels {
    geometry: Geometry,
    batch: Arc<Batch>,
    tuned: usize,
    /// Left by the forward pass for the backward one.
    winners: OnceLock<Vec<Vec<u32>>>,
}

struct ProjectedBatch {
    values: Vec<f32>,
    inputs: usize,
    width: usize,
}

impl Projected for ProjectedBatch {
    fn input(&self, input: u32) -> &[f32] {
        &self.values[input as usize * self.width..][..self.width]
    }

    fn feature(&self, feature: usize) -> &[f32] {
        self.input((self.inputs + feature) as u32)
    }
}

pub fn as_floats<'s>(storage: &'s CpuStorage, layout: &Layout) -> Result<&'s [f32]> {
    match layout.contiguous_offsets() {
        Some((start, end)) => Ok(&storage.as_slice()?[start..end]),
        None => bail!("the CPU kernels need contiguous tensors"),
    }
}

/// Lends a CPU tensor's values without copying them.
fn with_floats<T>(tensor: &Tensor, borrow: impl FnOnce(&[f32]) -> T) -> Result<T> {
    let (storage, layout) = tensor.storage_and_layout();
    match &*storage {
        Storage::Cpu(storage) => Ok(borrow(as_floats(storage, layout)?)),
        _ => bail!("the CPU kernels need CPU tensors"),
    }
}

impl CustomOp2 for Kernels {
    fn name(&self) -> &'static str {
        "convolve-and-pool"
    }

    fn cpu_fwd(
        &self,
        inputs: &CpuStorage,
        input_layout: &Layout,
        filters: &CpuStorage,
        filter_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let width = input_layout.dim(1)?;
        let inputs = Matrix::new(as_floats(inputs, input_layout)?, width);
        let filters = Matrix::new(as_floats(filters, filter_layout)?, width);
        let projected = ProjectedBatch {
            values: inputs.par_times(filters.transposed()),
            inputs: self.batch.inputs.len(),
            width: self.geometry.rows(),
        };
        let sentences = self.batch.sentences.par_iter().with_min_len(4);
        let (maxima, winners): (Vec<Vec<f32>>, _) = sentences
            .map_init(Pooled::default, |pooled, sentence| {
                convolution::pool(&self.geometry, &projected, sentence, pooled);
                (pooled.maxima.clone(), pooled.winners.clone())
            })
            .unzip();
        self.winners.get_or_init(|| winners);
        Ok((CpuStorage::F32(maxima.concat()), (maxima.len(), self.geometry.outputs()).into()))
    }

    fn bwd(
        &self,
        inputs: &Tensor,
        filters: &Tensor,
        _: &Tensor,
        slopes: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>)> {
        let Some(winners) = self.winners.get() else { bail!("no forward pass came first") };
        let geometry = &self.geometry;
        let width = inputs.dim(1)?;
        let slopes = slopes.to_vec2::<f32>()?;
        let traces: Vec<Trace> = (self.batch.sentences.iter().zip(winners).zip(&slopes))
            .map(|((sentence, winners), slopes)| Trace { sentence, winners, slopes })
            .collect();

        let of_inputs = || {
            let mut gradient = vec![0.0; inputs.elem_count()];
            with_floats(filters, |filters| {
                convolution::input_gradient(
                    geometry,
                    &traces,
                    filters,
                    width,
                    self.tuned,
                    &mut gradient,
                );
            })?;
            Tensor::from_vec(gradient, inputs.shape(), inputs.device())
        };
        let of_filters = || {
            let mut gradient = vec![0.0; filters.elem_count()];
            let taps: Vec<_> = geometry
                .banks()
                .flat_map(|bank| (0..bank.width).map(move |tap| (bank, tap)))
                .collect();
            with_floats(inputs, |inputs| {
                gradient.par_chunks_mut(geometry.filters * width).zip(taps).for_each(
                    |(gradient, (bank, tap))| {
                        convolution::tap_gradient(&traces, inputs, width, bank, tap, gradient);
                    },
                );
            })?;
            Tensor::from_vec(gradient, filters.shape(), filters.device())
        };
        let (of_inputs, of_filters) =
            rayon::join(|| (self.tuned > 0).then(of_inputs).transpose(), of_filters);
        Ok((of_inputs?, Some(of_filters?)))
    }
}
