//! The device, its buffers and timestamps, and the GPU twin of each kernel.

pub(crate) mod adapter;
mod context;
pub(crate) mod crowd;
pub(crate) mod growth;
mod heights;
mod identity;
mod kernel;
#[cfg(test)]
pub(crate) mod layout_check;
mod loss;
mod memory;
mod moves;
pub(crate) mod navigation;
pub(crate) mod particles;
mod readback;
pub(crate) mod residents;
pub(crate) mod steering;
mod submission;
mod times;
mod transfer;
mod uniforms;
mod waiting;
pub(crate) mod work;

pub(crate) use adapter::ATOMICS_64;
pub use adapter::{Gpu, GpuOptions, adapters, device_descriptor};
pub(crate) use context::is_lost;
pub use context::{Context, Traffic};
pub(crate) use identity::same_device;
pub use kernel::{Binding, Groups, Kernel};
pub(crate) use kernel::{bind_group, bind_group_layout, compute_pipeline, pipeline_layout, resource_layout};
pub use loss::hide_poll_panics;
pub(crate) use readback::Readback;
pub(crate) use submission::Submission;
