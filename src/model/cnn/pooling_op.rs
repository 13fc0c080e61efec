//! Convolution and max-pooling as one differentiable candle operation: our kernels on the CPU, and
//! plain tensor arithmetic elsewhere. Neither uses candle's `conv1d`, whose gradients are wrong.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use candle_core::{CpuStorage, CustomOp2, D, Layout, Result, Shape, Tensor, bail};
use rayon::prelude::*;

use super::batch::Batch;
use super::convolution::{self, Pooled, Projected, Trace};
use super::geometry::Geometry;
use crate::base::math::kernel::Matrix;
use crate::model::floats::{as_floats, with_floats};
use crate::model::train::optimiser::Arithmetic;
use crate::text::FEATURE_COUNT;

/// Each filter's largest response in each pool of each sentence.
///
/// `inputs` has a row for each of the batch's inputs, then a one-hot row for each feature. Only its
/// first `tuned` columns are sure to get a gradient.
pub fn convolve_and_pool(
    arithmetic: Arithmetic,
    geometry: &Geometry,
    batch: &Arc<Batch>,
    inputs: &Tensor,
    filters: &Tensor,
    tuned: usize,
) -> Result<Tensor> {
    if let Arithmetic::Tensors = arithmetic {
        return with_tensors(geometry, batch, inputs, filters);
    }
    let (geometry, batch) = (geometry.clone(), batch.clone());
    inputs.apply_op2(filters, Kernels { geometry, batch, tuned, winners: OnceLock::new() })
}

fn with_tensors(
    geometry: &Geometry,
    batch: &Batch,
    inputs: &Tensor,
    filters: &Tensor,
) -> Result<Tensor> {
    let (device, width) = (inputs.device(), inputs.dim(1)?);
    // The sentences lie end to end, with gaps as wide as any window hangs over.
    let gap = geometry.widest();
    let length = gap + batch.sentences.iter().map(|sentence| sentence.len() + gap).sum::<usize>();
    // Row 0 is the zero vector of gaps and of unknown words.
    let (mut slots, mut starts) = ([vec![0; length], vec![0; length]], vec![gap]);
    let mut features = vec![0.0f32; length * FEATURE_COUNT];
    for (sentence, place) in batch.sentences.iter().zip(0..) {
        for (column, at) in sentence.iter().zip(starts[place]..) {
            slots.iter_mut().zip(column.inputs()).for_each(|(rows, input)| rows[at] = input + 1);
            column
                .set_features()
                .for_each(|(feature, value)| features[at * FEATURE_COUNT + feature] = value);
        }
        starts.push(starts[place] + sentence.len() + gap);
    }
    let table = inputs.pad_with_zeros(0, 1, 0)?;
    let features = Tensor::from_vec(features, (length, FEATURE_COUNT), device)?;
    let mut matrix = features.pad_with_zeros(1, width - FEATURE_COUNT, 0)?;
    for rows in slots {
        matrix = (matrix + table.index_select(&Tensor::new(rows, device)?, 0)?)?;
    }
    let projected = matrix.matmul(&filters.t()?)?;

    let mut maxima = Vec::new();
    for bank in geometry.banks() {
        let tap = |tap: usize| {
            let taps =
                projected.narrow(1, bank.first_row + tap * geometry.filters, geometry.filters)?;
            taps.narrow(0, gap - tap, length - gap)
        };
        let responses = (1..bank.width).try_fold(tap(0)?, |sum, next| sum + tap(next)?)?;
        let pools = batch.sentences.iter().zip(&starts).flat_map(|(sentence, start)| {
            let pools = geometry.pools(bank.width, sentence.len());
            pools.map(move |pool| pool.start + start - gap..pool.end + start - gap)
        });
        let pools: Vec<Range<usize>> = pools.collect();
        let size = pools.iter().map(Range::len).max().unwrap_or(1);
        let padded = pools.iter().flat_map(|pool| pool.clone().cycle().take(size));
        let windows = Tensor::from_iter(padded.map(|window| window as u32), device)?;
        let pooled =
            responses.contiguous()?.index_select(&windows, 0)?.reshape((pools.len(), size, ()))?;
        // `max` would give the whole gradient to every one of a tie.
        maxima.push(pooled.gather(&pooled.argmax_keepdim(1)?, 1)?.squeeze(1)?);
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
        let (maxima, outputs) = (maxima.concat(), self.geometry.outputs());
        let shape = (maxima.len() / outputs, outputs);
        Ok((CpuStorage::F32(maxima), shape.into()))
    }

    fn bwd(
        &self,
        inputs: &Tensor,
        filters: &Tensor,
        _: &Tensor,
        slopes: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>)> {
        let Some(winners) = self.winners.get() else { bail!("no forward pass came first") };
        let slopes = slopes.flatten_all()?.to_vec1::<f32>()?;
        let mut rest = &slopes[..];
        let traces = self.batch.sentences.iter().zip(winners).map(|(sentence, winners)| Trace {
            sentence,
            winners,
            slopes: rest.split_off(..winners.len()).unwrap_or_default(),
        });
        let (traces, width): (Vec<Trace>, usize) = (traces.collect(), inputs.dim(1)?);
        let (of_inputs, of_filters) = with_floats(inputs, |inputs| {
            with_floats(filters, |filters| match self.geometry.second {
                Some(_) => self.through_projections(&traces, inputs, filters, width),
                None => self.through_winners(&traces, inputs, filters, width),
            })
        })??;
        let like = |tensor: &Tensor, values: Vec<f32>| {
            Tensor::from_vec(values, tensor.shape(), tensor.device())
        };
        Ok((
            of_inputs.map(|values| like(inputs, values)).transpose()?,
            Some(like(filters, of_filters)?),
        ))
    }
}

/// The gradient of the inputs, if any are tuned, and that of the filters.
type Gradients = (Option<Vec<f32>>, Vec<f32>);

impl Kernels {
    fn through_winners(
        &self,
        traces: &[Trace],
        inputs: &[f32],
        filters: &[f32],
        width: usize,
    ) -> Gradients {
        let geometry = &self.geometry;
        let of_inputs = || {
            let mut gradient = vec![0.0; inputs.len()];
            convolution::input_gradient(
                geometry,
                traces,
                filters,
                width,
                self.tuned,
                &mut gradient,
            );
            gradient
        };
        let of_filters = || {
            let mut gradient = vec![0.0; filters.len()];
            let taps =
                geometry.banks().flat_map(|bank| (0..bank.width).map(move |tap| (bank, tap)));
            let parts =
                gradient.par_chunks_mut(geometry.filters * width).zip(taps.collect::<Vec<_>>());
            parts.for_each(|(part, (bank, tap))| {
                convolution::tap_gradient(traces, inputs, width, bank, tap, part)
            });
            gradient
        };
        rayon::join(|| (self.tuned > 0).then(of_inputs), of_filters)
    }

    fn through_projections(
        &self,
        traces: &[Trace],
        inputs: &[f32],
        filters: &[f32],
        width: usize,
    ) -> Gradients {
        let gradient =
            convolution::projection_gradient(&self.geometry, traces, self.batch.inputs.len());
        let gradient = Matrix::new(&gradient, self.geometry.rows());
        rayon::join(
            || (self.tuned > 0).then(|| gradient.times(Matrix::new(filters, width))),
            || gradient.transposed().times(Matrix::new(inputs, width)),
        )
    }
}
