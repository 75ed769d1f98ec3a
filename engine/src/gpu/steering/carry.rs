//! Runs `carry.wgsl` on one chunk of a crowd.

use std::ops::Range;

use wgpu::BufferUsages;

use super::{GpuFlock, groups};
use crate::agents::Link;
use crate::agents::table::{AgentTable, runs};
use crate::gpu::Binding::{Read, Uniform, Write};
use crate::gpu::crowd::AgentSource;
use crate::gpu::{Context, Groups, Kernel};

pub(crate) struct CarryPass {
    sizes: wgpu::Buffer,
    links: wgpu::Buffer,
    /// The table's revision at the last upload.
    uploaded: Option<u64>,
    /// For this frame: the buffers may be new ones in any.
    bound: Option<(Kernel, wgpu::BindGroup, usize)>,
}

impl CarryPass {
    pub(super) fn kernel(context: &Context) -> Kernel {
        Kernel::new(
            context,
            throng_shaders::STEER_CARRY,
            "carry",
            &[Uniform, Read, Read, Read, Read, Write, Write],
            &[],
        )
    }

    pub fn new(context: &Context, agents: usize) -> Self {
        let sizes = context.buffer("carry sizes", 16, BufferUsages::UNIFORM);
        Self {
            sizes,
            links: context.storage("links", agents * size_of::<Link>()),
            uploaded: None,
            bound: None,
        }
    }

    /// Sends the links of `agents` that changed. The other passes have had their uploads.
    pub fn upload(
        &mut self,
        context: &Context,
        flock: &GpuFlock,
        table: &AgentTable,
        agents: Range<usize>,
        source: AgentSource<'_>,
    ) {
        let links = &table.links[agents.clone()];
        for run in
            runs(table.page_changes(agents).map(|changes| Some(changes.linked) > self.uploaded), links.len())
        {
            context.upload(&self.links, (run.start * size_of::<Link>()) as u64, &links[run]);
        }
        self.uploaded = Some(table.revision);
        context.upload(&self.sizes, 0, &[links.len() as u32, source.layers.plane as u32]);
        let buffers = [
            &self.sizes,
            &self.links,
            &flock.buffers.intents,
            &flock.table.buffer,
            &flock.buffers.bodies,
            &source.places.places,
            &source.layers.layers,
        ];
        self.bound =
            Some((flock.carry_kernel.clone(), flock.carry_kernel.bind(context, &buffers), links.len()));
    }

    pub fn dispatch(&self, context: &Context, pass: &mut wgpu::ComputePass<'_>) {
        if let Some((kernel, bound, agents)) = &self.bound {
            kernel.dispatch(context, pass, bound, Groups::Count(groups(*agents) as u32));
        }
    }
}

#[cfg(test)]
mod tests {
    use throng_shaders::STEER_CARRY;

    use super::*;
    use crate::gpu::layout_check::{wgsl_constant, wgsl_struct};

    #[test]
    fn a_link_matches_the_shaders() {
        assert_eq!(wgsl_struct(STEER_CARRY, "Link").0, size_of::<Link>());
        assert_eq!(wgsl_constant(STEER_CARRY, "WALKS"), Link::WALKS);
    }
}
