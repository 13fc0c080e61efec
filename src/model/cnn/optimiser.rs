//! Adam over candle variables: fused on the CPU, candle's own elsewhere.

use std::cell::RefCell;

use anyhow::{Context, Result};
use candle_core::backprop::GradStore;
use candle_core::{CpuStorage, InplaceOp2, Layout, Var, bail};
use candle_nn::{AdamW, Optimizer, ParamsAdamW};

use super::pooling_op::as_floats;
use crate::base::adam::Adam;

pub enum Optimiser {
    Fused(Vec<(Var, RefCell<Adam>)>),
    Tensors(AdamW),
}

impl Optimiser {
    pub fn new(variables: Vec<Var>) -> Result<Self> {
        if variables.iter().all(|variable| variable.device().is_cpu()) {
            let with_moments =
                |variable: Var| (variable.clone(), Adam::new(variable.elem_count()).into());
            return Ok(Self::Fused(variables.into_iter().map(with_moments).collect()));
        }
        Self::with_tensors(variables)
    }

    pub fn with_tensors(variables: Vec<Var>) -> Result<Self> {
        Ok(Self::Tensors(AdamW::new(
            variables,
            ParamsAdamW { weight_decay: 0.0, ..Default::default() },
        )?))
    }

    pub fn step(&mut self, gradients: &GradStore, rate: f32) -> Result<()> {
        match self {
            Self::Fused(variables) => {
                for (variable, adam) in variables {
                    let gradient = gradients.get(variable).context("a weight has no gradient")?;
                    variable.inplace_op2(&gradient.contiguous()?, &FusedStep { adam, rate })?;
                }
            }
            Self::Tensors(adam) => {
                adam.set_learning_rate(rate.into());
                adam.step(gradients)?;
            }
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
