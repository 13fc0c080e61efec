//! Where a network runs.

use std::fmt;

use anyhow::{Context, Result, ensure};
use candle_core::Device;

/// The processors that a network can run on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
pub enum DeviceKind {
    #[default]
    Cpu,
    Cuda,
}

impl DeviceKind {
    pub fn of(device: &Device) -> Self {
        if device.is_cpu() { Self::Cpu } else { Self::Cuda }
    }

    pub fn open(self) -> Result<Device> {
        if self == Self::Cpu {
            return Ok(Device::Cpu);
        }
        ensure!(
            cfg!(feature = "cuda"),
            "this misread was built without CUDA; install NVIDIA's CUDA toolkit and rebuild it with \
             `cargo build --release --features cuda`, or use --device cpu"
        );
        Device::new_cuda(0).context("cannot start the GPU; check its driver, or use --device cpu")
    }
}

impl fmt::Display for DeviceKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{self:?}").to_uppercase())
    }
}
