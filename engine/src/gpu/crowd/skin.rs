//! Runs `skin.wgsl` on one pool.

use bytemuck::{Pod, Zeroable};

use super::{MeshBuffers, PosePool};
use crate::character::{Baked, Level};
use crate::gpu::Binding::{Read, Uniform, Write};
use crate::gpu::{Context, Groups, Kernel};
use crate::math::wide::LANES;

pub(super) const SKIN_THREADS: u32 = 64;
/// The agents for which a thread skins its vertex.
const SKIN_AGENTS: u32 = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SkinLevel {
    level: u32,
    first_job: u32,
    vertices: u32,
}

/// The shader, compiled for one character.
pub(crate) struct SkinKernel(Kernel);

impl SkinKernel {
    pub fn new(context: &Context, meshes: &MeshBuffers) -> Self {
        Self(Kernel::new(
            context,
            throng_shaders::SKIN,
            "skin",
            &[Uniform, Read, Read, Read, Read, Write],
            &meshes.constants,
        ))
    }
}

pub(crate) struct SkinPass {
    kernel: Kernel,
    /// By level.
    bind_groups: Vec<wgpu::BindGroup>,
}

impl SkinPass {
    pub fn new(
        context: &Context,
        baked: &Baked,
        SkinKernel(kernel): &SkinKernel,
        meshes: &MeshBuffers,
        pool: &PosePool,
    ) -> Self {
        let bind = |level: usize| {
            let vertices = (baked.levels[level].mesh.blocks() * LANES) as u32;
            let uniform =
                SkinLevel { level: level as u32, first_job: pool.first_skin_job(level) as u32, vertices };
            let uniform = context.buffer_with("skin level", &[uniform], wgpu::BufferUsages::UNIFORM);
            kernel.bind(
                context,
                &[
                    &uniform,
                    &meshes.vertices[level],
                    &meshes.extras,
                    &pool.jobs,
                    &pool.matrices,
                    &pool.skinned,
                ],
            )
        };
        Self { kernel: kernel.clone(), bind_groups: (0..pool.capacity.levels).map(bind).collect() }
    }

    /// The workgroups that skin `agents` agents.
    pub fn groups(level: &Level, agents: u32) -> Groups<'static> {
        let threads = agents.div_ceil(SKIN_AGENTS) * (level.mesh.blocks() * LANES) as u32;
        Groups::Count(threads.div_ceil(SKIN_THREADS))
    }

    pub fn dispatch(
        &self,
        context: &Context,
        pass: &mut wgpu::ComputePass<'_>,
        level: usize,
        groups: Groups<'_>,
    ) {
        self.kernel.dispatch(context, pass, &self.bind_groups[level], groups);
    }
}

#[cfg(test)]
mod tests {
    use throng_shaders::{CULL, SKIN};

    use super::*;
    use crate::gpu::layout_check::{assert_layout, wgsl_constant};

    #[test]
    fn layouts_match_the_shader() {
        assert_layout!(SKIN, SkinLevel { level, first_job, vertices });
        assert_eq!(wgsl_constant(SKIN, "SKIN_THREADS"), SKIN_THREADS);
        for shader in [SKIN, CULL] {
            assert_eq!(wgsl_constant(shader, "SKIN_AGENTS"), SKIN_AGENTS);
        }
    }
}
