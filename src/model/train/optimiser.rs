//! The loss, and Adam over candle variables: fused on the CPU, in tensor arithmetic elsewhere.

use std::cell::RefCell;

use anyhow::{Context, Result, ensure};
use candle_core::backprop::GradStore;
use candle_core::{CpuStorage, D, InplaceOp2, Layout, Tensor, Var, bail};

use crate::base::math::adam::{Adam, BETA_1, BETA_2, EPSILON};
use crate::model::floats::as_floats;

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

    /// Cuts sentences into passes through a network. Padded to its longest, a pass has few enough
    /// tokens for the processor's caches, or else enough to keep a GPU busy.
    pub fn passes<T>(self, sentences: &[Vec<T>]) -> Vec<&[Vec<T>]> {
        let most = if self == Self::Kernels { 4096 } else { 65_536 };
        let (mut passes, mut rest) = (Vec::new(), sentences);
        while !rest.is_empty() {
            let mut longest = 0;
            let fits = |(sentence, count): &(&Vec<T>, usize)| {
                longest = sentence.len().max(longest);
                *count == 1 || count * (longest + 4) <= most
            };
            let count = rest.iter().zip(1..).take_while(fits).count();
            passes.extend(rest.split_off(..count));
        }
        passes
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

/// Adam, over all of a network's variables.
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
            match moments {
                None => weights.inplace_op2(&gradient.contiguous()?, &FusedStep { adam, rate })?,
                Some(moments) => {
                    let change = tensor_step(moments, gradient, adam.get_mut().corrected(rate))?;
                    weights.set(&weights.detach().sub(&change)?)?;
                }
            }
        }
        Ok(())
    }
}

/// Updates Adam's moments, and returns what to take from the weights.
pub fn tensor_step(
    [mean, variance]: &mut [Tensor; 2],
    gradient: &Tensor,
    rate: f32,
) -> Result<Tensor> {
    let blend = |old: &Tensor, new: &Tensor, kept: f32| {
        (old * f64::from(kept))? + (new * f64::from(1.0 - kept))?
    };
    *mean = blend(mean, gradient, BETA_1)?.detach();
    *variance = blend(variance, &gradient.sqr()?, BETA_2)?.detach();
    Ok(((&*mean / (variance.sqrt()? + f64::from(EPSILON))?)? * f64::from(rate))?)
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
