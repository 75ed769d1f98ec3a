//! Agents' places and looks on the device, and their upload from the CPU.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use wgpu::BufferUsages;

use crate::crowd::Instance;
use crate::crowd::roster::{PAGE, Roster, runs};
use crate::gpu::Context;
use crate::profile::zone;

/// What changes as an agent walks.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Motion {
    position: [f32; 3],
    rotation: [i16; 4],
}

/// What seldom changes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Look {
    scale: f32,
    tint: [u8; 4],
    generation: u32,
}

/// What culling reads of some agents.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PlaceBuffers {
    pub motions: wgpu::Buffer,
    pub looks: wgpu::Buffer,
}

impl PlaceBuffers {
    pub fn new(context: &Context, agents: usize) -> Self {
        let storage = |label, bytes: usize| context.buffer(label, bytes as u64, BufferUsages::STORAGE);
        Self {
            motions: storage("motions", agents * size_of::<Motion>()),
            looks: storage("looks", agents * size_of::<Look>()),
        }
    }
}

/// Keeps [`PlaceBuffers`] equal to a stretch of a roster.
pub(crate) struct PlaceUpload {
    pub buffers: PlaceBuffers,
    /// The roster's revision at the last upload.
    uploaded: u64,
    motions: Vec<Motion>,
    looks: Vec<Look>,
}

impl PlaceUpload {
    pub fn new(context: &Context, agents: usize) -> Self {
        Self {
            buffers: PlaceBuffers::new(context, agents),
            uploaded: 0,
            motions: Vec::new(),
            looks: Vec::new(),
        }
    }

    /// Sends the pages of `agents` that changed since the last upload.
    pub fn upload(&mut self, context: &Context, roster: &Roster, agents: Range<usize>) {
        zone!("upload agents");
        let pages = || roster.page_changes(agents.clone());
        let agents = &roster.instances[agents.clone()];

        let motion = |agent: &Instance| Motion { position: agent.position, rotation: agent.rotation };
        for run in runs(pages().map(|changes| changes.moved > self.uploaded), agents.len()) {
            send(context, &self.buffers.motions, run.start, &agents[run], motion, &mut self.motions);
        }
        let look = |agent: &Instance| Look { scale: agent.scale, tint: agent.tint, generation: agent.base };
        for run in runs(pages().map(|changes| changes.restyled > self.uploaded), agents.len()) {
            send(context, &self.buffers.looks, run.start, &agents[run], look, &mut self.looks);
        }
        self.uploaded = roster.revision;
    }
}

fn send<T: Pod + Send>(
    context: &Context,
    buffer: &wgpu::Buffer,
    first: usize,
    agents: &[Instance],
    pack: impl Fn(&Instance) -> T + Send + Sync,
    packed: &mut Vec<T>,
) {
    agents.par_iter().with_min_len(PAGE).map(pack).collect_into_vec(packed);
    context.upload(buffer, (first * size_of::<T>()) as u64, packed);
}

#[cfg(test)]
mod tests {
    use throng_shaders::CULL;

    use super::*;
    use crate::gpu::layout_check::{assert_layout, wgsl_struct};

    #[test]
    fn layouts_match_the_shader() {
        assert_layout!(CULL, Look { scale, tint, generation });
        assert_eq!(wgsl_struct(CULL, "Motion").0, size_of::<Motion>());
    }
}
