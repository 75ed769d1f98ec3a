//! A workload's data, on the CPU or on the GPU.

use throng::Result;
use throng::internal::Cpu;

use crate::device::Device;
use crate::resources::Resources;
use crate::workload::Case;

/// `C` is what a workload keeps on the CPU paths, and `G` what it keeps on the GPU.
pub(super) enum PathState<C, G> {
    Cpu {
        cpu: Cpu,
        data: C,
    },
    Gpu {
        /// Dropped before the device, which then waits until its buffers are freed.
        data: G,
        device: Box<Device>,
    },
}

impl<C, G> PathState<C, G> {
    /// Makes the data of the case's path.
    pub fn new(
        case: &Case,
        resources: &Resources,
        on_cpu: impl FnOnce() -> Result<C>,
        on_gpu: impl FnOnce(&mut Device) -> Result<G>,
    ) -> Result<Self> {
        if let Some(cpu) = case.cpu() {
            return Ok(Self::Cpu { cpu, data: on_cpu()? });
        }
        let mut device = Box::new(resources.device()?);
        Ok(Self::Gpu { data: on_gpu(&mut device)?, device })
    }
}
