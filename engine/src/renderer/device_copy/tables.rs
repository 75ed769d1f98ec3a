//! The buffers that hold a simulation's agents on the device.

use crate::CharacterId;
use crate::gpu::Context;
use crate::gpu::residents::{GpuResidents, ResidentKernels, Shared};
use crate::gpu::steering::{GpuFlock, StrikeList};

/// Clones share the buffers and the kernels.
#[derive(Clone, Default)]
pub(crate) struct DeviceTables {
    pub flock: Option<GpuFlock>,
    /// By character.
    pub residents: Vec<Option<GpuResidents>>,
    pub kernels: Option<ResidentKernels>,
    /// Where a frame's events and reports wait to be copied.
    pub event_list: Option<wgpu::Buffer>,
    pub report_list: Option<wgpu::Buffer>,
    /// The clip events that particles wait for, by their names.
    pub cues: Vec<(String, StrikeList)>,
    /// The number of the last step that was recorded.
    pub step: u64,
}

impl DeviceTables {
    pub fn hold_agents(&self) -> bool {
        self.flock.is_some() || self.residents.iter().any(Option::is_some)
    }

    pub fn residents(&self, character: CharacterId) -> Option<&GpuResidents> {
        self.residents.get(character.0 as usize)?.as_ref()
    }

    /// `None` until there has been a resident.
    pub fn shared<'a>(&'a self, context: &'a Context) -> Option<Shared<'a>> {
        let bodies = self.flock.as_ref().map(GpuFlock::bodies);
        Some(Shared { context, kernels: self.kernels.as_ref()?, bodies, events: self.event_list.as_ref() })
    }
}
