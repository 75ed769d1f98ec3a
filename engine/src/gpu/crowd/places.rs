//! Agents' places and looks on the device, and their upload from the CPU.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use crate::agents::Instance;
use crate::agents::table::{AgentTable, runs};
use crate::gpu::Context;
use crate::profile::zone;

/// What changes as an agent walks.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PackedPlace {
    position: [f32; 3],
    rotation: [i16; 4],
}

/// What seldom changes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PackedLook {
    scale: f32,
    tint: [u8; 4],
    generation: u32,
}

/// What culling reads of some agents.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PlaceBuffers {
    pub places: wgpu::Buffer,
    pub looks: wgpu::Buffer,
}

impl PlaceBuffers {
    pub fn new(context: &Context, agents: usize) -> Self {
        let storage = |label, bytes: usize| context.buffer(label, bytes as u64, BufferUsages::STORAGE);
        Self {
            places: storage("places", agents * size_of::<PackedPlace>()),
            looks: storage("looks", agents * size_of::<PackedLook>()),
        }
    }
}

/// Keeps [`PlaceBuffers`] equal to a stretch of a table.
pub(crate) struct PlaceUpload {
    pub buffers: PlaceBuffers,
    /// The table's revision at the last upload.
    uploaded: u64,
}

impl PlaceUpload {
    pub fn new(context: &Context, agents: usize) -> Self {
        Self { buffers: PlaceBuffers::new(context, agents), uploaded: 0 }
    }

    /// Sends the pages of `agents` that changed since the last upload.
    pub fn upload(&mut self, context: &Context, table: &AgentTable, agents: Range<usize>) {
        zone!(Upload, "upload agents");
        let pages = || table.page_changes(agents.clone());
        let agents = &table.instances[agents.clone()];

        let motion = |agent: &Instance| PackedPlace { position: agent.position, rotation: agent.rotation };
        for run in runs(pages().map(|changes| changes.moved > self.uploaded), agents.len()) {
            send(context, &self.buffers.places, run.start, &agents[run], motion);
        }
        let look =
            |agent: &Instance| PackedLook { scale: agent.scale, tint: agent.tint, generation: agent.base };
        for run in runs(pages().map(|changes| changes.restyled > self.uploaded), agents.len()) {
            send(context, &self.buffers.looks, run.start, &agents[run], look);
        }
        self.uploaded = table.revision;
    }
}

fn send<T: Pod>(
    context: &Context,
    buffer: &wgpu::Buffer,
    first: usize,
    agents: &[Instance],
    pack: impl Fn(&Instance) -> T + Sync,
) {
    let offset = (first * size_of::<T>()) as u64;
    context.upload_each(buffer, offset, agents.len(), |index| pack(&agents[index]));
}

#[cfg(test)]
mod tests {
    use throng_shaders::CULL;

    use super::*;
    use crate::gpu::layout_check::{assert_layout, wgsl_struct};

    #[test]
    fn layouts_match_the_shader() {
        assert_layout!(CULL, PackedLook { scale, tint, generation });
        assert_eq!(wgsl_struct(CULL, "PackedPlace").0, size_of::<PackedPlace>());
    }
}
