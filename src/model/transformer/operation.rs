//! Carries a kernel and its gradient into candle's graph. Candle's own fused operations cut the graph.

use candle_core::{CpuStorage, CustomOp1, CustomOp3, Layout, Result, Shape, Tensor};

use crate::model::floats::{as_floats, with_floats};
use crate::model::train::optimiser::Arithmetic;

/// A function of `N` tensors, of which the first has a row for each token, as has the result.
pub trait Operation<const N: usize>: Send + Sync + 'static {
    fn forward(&self, inputs: [&[f32]; N], width: usize) -> Vec<f32>;

    /// The gradient of each input.
    fn backward(&self, inputs: [&[f32]; N], width: usize, gradient: &[f32]) -> [Vec<f32>; N];

    /// The same function in candle's differentiable arithmetic.
    fn with_tensors(&self, inputs: [&Tensor; N]) -> Result<Tensor>;
}

impl Arithmetic {
    pub(super) fn unary(self, operation: impl Operation<1>, rows: &Tensor) -> Result<Tensor> {
        match self {
            Self::Kernels => rows.apply_op1(Fused(operation)),
            Self::Tensors => operation.with_tensors([rows]),
        }
    }

    pub(super) fn weighted(
        self,
        operation: impl Operation<3>,
        rows: &Tensor,
        [weights, biases]: [&Tensor; 2],
    ) -> Result<Tensor> {
        match self {
            Self::Kernels => rows.apply_op3(weights, biases, Fused(operation)),
            Self::Tensors => operation.with_tensors([rows, weights, biases]),
        }
    }
}

struct Fused<O>(O);

fn result(values: Vec<f32>, rows: &Layout) -> Result<(CpuStorage, Shape)> {
    let shape = (rows.dim(0)?, values.len() / rows.dim(0)?);
    Ok((CpuStorage::F32(values), shape.into()))
}

fn shaped_as(values: Vec<f32>, like: &Tensor) -> Result<Option<Tensor>> {
    Tensor::from_vec(values, like.shape(), like.device()).map(Some)
}

impl<O: Operation<1>> CustomOp1 for Fused<O> {
    fn name(&self) -> &'static str {
        std::any::type_name::<O>()
    }

    fn cpu_fwd(&self, rows: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        result(self.0.forward([as_floats(rows, layout)?], layout.dim(1)?), layout)
    }

    fn bwd(&self, rows: &Tensor, _: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        let (width, gradient) = (rows.dim(1)?, gradient.contiguous()?);
        let [of_rows] = with_floats(rows, |rows| {
            with_floats(&gradient, |gradient| self.0.backward([rows], width, gradient))
        })??;
        shaped_as(of_rows, rows)
    }
}

impl<O: Operation<3>> CustomOp3 for Fused<O> {
    fn name(&self) -> &'static str {
        std::any::type_name::<O>()
    }

    fn cpu_fwd(
        &self,
        rows: &CpuStorage,
        layout: &Layout,
        weights: &CpuStorage,
        weights_layout: &Layout,
        biases: &CpuStorage,
        biases_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let inputs = [
            as_floats(rows, layout)?,
            as_floats(weights, weights_layout)?,
            as_floats(biases, biases_layout)?,
        ];
        result(self.0.forward(inputs, layout.dim(1)?), layout)
    }

    fn bwd(
        &self,
        rows: &Tensor,
        weights: &Tensor,
        biases: &Tensor,
        _: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        let (width, offsets, gradient) = (rows.dim(1)?, biases.to_vec1()?, gradient.contiguous()?);
        let [of_rows, of_weights, of_biases] = with_floats(rows, |rows| {
            with_floats(weights, |weights| {
                with_floats(&gradient, |all| self.0.backward([rows, weights, &offsets], width, all))
            })
        })???;
        Ok((
            shaped_as(of_rows, rows)?,
            shaped_as(of_weights, weights)?,
            shaped_as(of_biases, biases)?,
        ))
    }
}
