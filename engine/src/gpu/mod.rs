//! The device, its buffers and timestamps, and the GPU twin of each kernel.

mod adapter;
mod context;
pub(crate) mod crowd;
mod identity;
mod kernel;
#[cfg(test)]
pub(crate) mod layout_check;
mod loss;
mod mailbox;
pub(crate) mod particles;
pub(crate) mod residents;
pub(crate) mod steering;
mod transfer;
pub(crate) mod work;

pub(crate) use adapter::ATOMICS_64;
pub use adapter::{Gpu, GpuOptions, adapters, device_descriptor, test_gpu};
pub use context::{Context, Traffic};
pub(crate) use identity::same_device;
pub use kernel::{Binding, Groups, Kernel};
pub(crate) use kernel::{bind_group, bind_group_layout, resource_layout};
pub(crate) use loss::is_lost;
pub use loss::{hide_poll_panics, poll};
pub(crate) use mailbox::Mailbox;
