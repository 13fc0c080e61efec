//! Lends a CPU tensor's values to our own kernels, without copying them.

use candle_core::{CpuStorage, Layout, Result, Storage, Tensor, bail};

pub fn as_floats<'s>(storage: &'s CpuStorage, layout: &Layout) -> Result<&'s [f32]> {
    match layout.contiguous_offsets() {
        Some((start, end)) => Ok(&storage.as_slice()?[start..end]),
        None => bail!("the CPU kernels need contiguous tensors"),
    }
}

pub fn with_floats<T>(tensor: &Tensor, borrow: impl FnOnce(&[f32]) -> T) -> Result<T> {
    let (storage, layout) = tensor.storage_and_layout();
    match &*storage {
        Storage::Cpu(storage) => Ok(borrow(as_floats(storage, layout)?)),
        _ => bail!("the CPU kernels need CPU tensors"),
    }
}
