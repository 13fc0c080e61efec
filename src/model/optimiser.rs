//! The loss, and Adam over candle variables: fused on the CPU, in tensor arithmetic elsewhere.

use std::cell::RefCell;

use anyhow::{Context, Result, ensure};
use candle_core::backprop::GradStore;
use candle_core::{CpuStorage, D, InplaceOp2, Layout, Tensor, Var, bail};

use super::floats::as_floats;
use crate::base::adam::{Adam, BETA_1, BETA_2, EPSILON};

/// Where the arithmetic is done.
#[derive(Clone, Copy, PartialEq)]
pub enum Arithmetic {
    /// Our own, for the CPU.
    Kernels,
    /// Candle's, for any device.
    Tensors,
}

impl Arithmetic {
    pub fn on(device: &candle_core::Device) -> Self {
        if device.is_cpu() { Self::Kernels } else { Self::Tensors }
    }
}

pub fn cross_entropy(logits: &Tensor, targets: &Tensor) -> Result<Tensor> {
    let log_probabilities = candle_nn::ops::log_softmax(logits, D::Minus1)?;
    Ok(((log_probabilities * targets)?.sum_all()? / -(logits.dim(0)? as f64))?)
}

struct Slot {
    weights: Var,
    adam: RefCell<Adam>,
    /// Adam's moments, where they are kept on the weights' device.
    moments: Option<[Tensor; 2]>,
}

pub struct Optimiser(Vec<Slot>);

impl Optimiser {
    pub fn new(variables: Vec<Var>, arithmetic: Arithmetic) -> Result<Self> {
        let memory = variables.iter().map(|weights| Adam::new(weights.elem_count())).collect();
        Self::resume(variables, memory, arithmetic)
    }

    pub fn resume(variables: Vec<Var>, memory: Vec<Adam>, arithmetic: Arithmetic) -> Result<Self> {
        ensure!(variables.len() == memory.len(), "the checkpoint is of another network");
        let slot = |(weights, adam): (Var, Adam)| {
            let moved =
                |moment: &[f32]| Tensor::from_slice(moment, weights.shape(), weights.device());
            let moments = match arithmetic {
                Arithmetic::Kernels => None,
                Arithmetic::Tensors => Some([moved(&adam.mean)?, moved(&adam.variance)?]),
            };
            anyhow::Ok(Slot { weights, adam: adam.into(), moments })
        };
        variables.into_iter().zip(memory).map(slot).collect::<Result<_>>().map(Self)
    }

    /// What [`Self::resume`] needs.
    pub fn memory(&mut self) -> Result<Vec<&Adam>> {
        let mut memory = Vec::new();
        for Slot { adam, moments, .. } in &mut self.0 {
            let adam = adam.get_mut();
            if let Some([mean, variance]) = moments {
                adam.mean = mean.flatten_all()?.to_vec1()?;
                adam.variance = variance.flatten_all()?.to_vec1()?;
            }
            memory.push(&*adam);
        }
        Ok(memory)
    }

    pub fn step(&mut self, gradients: &GradStore, rate: f32) -> Result<()> {
        for Slot { weights, adam, moments } in &mut self.0 {
            let gradient = gradients.get(weights).context("a weight has no gradient")?;
            let Some([mean, variance]) = moments else {
                weights.inplace_op2(&gradient.contiguous()?, &FusedStep { adam, rate })?;
                continue;
            };
            let blend = |old: &Tensor, new: &Tensor, kept: f32| {
                (old * f64::from(kept))? + (new * f64::from(1.0 - kept))?
            };
            *mean = blend(mean, gradient, BETA_1)?.detach();
            *variance = blend(variance, &gradient.sqr()?, BETA_2)?.detach();
            let direction = (&*mean / (variance.sqrt()? + f64::from(EPSILON))?)?;
            let change = (direction * f64::from(adam.get_mut().corrected(rate)))?;
            weights.set(&weights.detach().sub(&change)?)?;
        }
        Ok(())
    }
}

struct FusedStep<'a> {
    adam: &'a RefCell<Adam>,
    rate: f32,
}

impl InplaceOp2 for FusedStep<'_> {
    fn name(&self) -> &'static str {
        "adam"
    }

    fn cpu_fwd(
        &self,
        weights: &mut CpuStorage,
        _: &Layout,
        gradient: &CpuStorage,
        layout: &Layout,
    ) -> candle_core::Result<()> {
        let CpuStorage::F32(weights) = weights else { bail!("weights must be f32") };
        self.adam.borrow_mut().step(weights, as_floats(gradient, layout)?, self.rate);
        Ok(())
    }
}
