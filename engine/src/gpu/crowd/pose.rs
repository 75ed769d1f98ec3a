//! Runs the pose kernels on one pool.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::rig::POSE_THREADS;
use super::{LayerBuffers, PosePool, RigBuffers};
use crate::character::{Baked, Level, SkinMatrix};
use crate::gpu::{Context, Groups};

/// The agents in a workgroup of `pose_by_agent`.
pub(super) const BY_AGENT_THREADS: u32 = 64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PoseLevel {
    level: u32,
    first_job: u32,
    last_job: u32,
    agents_per_group: u32,
    joints: u32,
    first_binding: u32,
    matrices: u32,
    stride: u32,
    plane: u32,
    entries_per_clip: u32,
    timelines: u32,
    keys: u32,
    cells: u32,
    masks: u32,
    mask_count: u32,
    padding: u32,
}

/// The workgroups of each kernel, for one level.
#[derive(Clone, Copy)]
pub(crate) struct PoseGroups<'a> {
    pub by_agent: Groups<'a>,
    pub by_joint: Groups<'a>,
}

pub(crate) struct PosePass {
    rig: Arc<RigBuffers>,
    levels: Vec<PoseLevel>,
    jobs: wgpu::Buffer,
    matrices: wgpu::Buffer,
    spill: wgpu::Buffer,
    /// The agents that it reads, and a bind group over them for each level.
    bound: Option<(LayerBuffers, Vec<wgpu::BindGroup>)>,
}

impl PosePass {
    /// It can run after [`bind`](Self::bind).
    pub fn new(context: &Context, baked: &Baked, rig: &Arc<RigBuffers>, pool: &PosePool) -> Self {
        let [timelines, keys, cells, masks] = rig.table_starts;
        let uniform = |(index, level): (usize, &Level)| {
            let earlier: usize = baked.levels[..index].iter().map(|level| level.bindings.len()).sum();
            PoseLevel {
                level: index as u32,
                first_job: pool.first_pose_job(index) as u32,
                last_job: pool.first_pose_job(index + 1) as u32 - 1,
                agents_per_group: Self::agents_per_group(level),
                joints: level.joints as u32,
                first_binding: (baked.joints.len() + earlier) as u32,
                matrices: level.matrices as u32,
                stride: baked.palette_matrices() as u32,
                plane: 0,
                entries_per_clip: RigBuffers::entries_per_clip(&baked.clips) as u32,
                timelines,
                keys,
                cells,
                masks,
                mask_count: baked.mask_names.len() as u32 + 1,
                padding: 0,
            }
        };
        let spilled = pool.capacity.slots * rig.spilled * size_of::<SkinMatrix>();
        Self {
            rig: Arc::clone(rig),
            levels: baked.levels[..pool.capacity.levels].iter().enumerate().map(uniform).collect(),
            jobs: pool.jobs.clone(),
            matrices: pool.matrices.clone(),
            spill: context.buffer("spilled joints", spilled as u64, BufferUsages::STORAGE),
            bound: None,
        }
    }

    /// Has it read these agents from now on.
    pub fn bind(&mut self, context: &Context, agents: &LayerBuffers) {
        if self.bound.as_ref().is_some_and(|(bound, _)| bound == agents) {
            return;
        }
        let [joints, tables, values] = &self.rig.buffers;
        let groups = self.levels.iter().zip(&self.rig.traversals).map(|(level, traversal)| {
            let level = PoseLevel { plane: agents.plane as u32, ..*level };
            let uniform = context.buffer_with("pose level", &[level], BufferUsages::UNIFORM);
            let buffers = [
                &uniform,
                joints,
                tables,
                values,
                &agents.layers,
                &agents.edits,
                &self.jobs,
                &self.matrices,
                &self.spill,
                traversal,
            ];
            self.rig.bind(context, &buffers)
        });
        self.bound = Some((agents.clone(), groups.collect()));
    }

    /// The agents in a workgroup of `pose_by_joint`.
    pub fn agents_per_group(level: &Level) -> u32 {
        (POSE_THREADS / level.joints.max(level.matrices).clamp(1, POSE_THREADS)) as u32
    }

    /// `step` counts among [`RigBuffers::passes`].
    pub fn dispatch(
        &self,
        context: &Context,
        pass: &mut wgpu::ComputePass<'_>,
        step: usize,
        level: usize,
        groups: PoseGroups<'_>,
    ) {
        let Some((agents, bind_groups)) = &self.bound else { return };
        if let Some(kernel) = &self.rig.by_agent {
            kernel.dispatch(context, pass, &bind_groups[level], groups.by_agent);
        }
        if agents.general || self.rig.by_agent.is_none() {
            let kernel = self.rig.by_joint(context, step, agents.general);
            kernel.dispatch(context, pass, &bind_groups[level], groups.by_joint);
        }
    }
}

#[cfg(test)]
mod tests {
    use throng_shaders::POSE;

    use super::*;
    use crate::gpu::layout_check::{assert_layout, wgsl_constant};

    #[test]
    fn layouts_match_the_shader() {
        assert_eq!(wgsl_constant(POSE, "BY_AGENT_THREADS"), BY_AGENT_THREADS);
        assert_layout!(
            POSE,
            PoseLevel {
                level,
                first_job,
                last_job,
                agents_per_group,
                joints,
                first_binding,
                matrices,
                stride,
                plane,
                entries_per_clip,
                timelines,
                keys,
                cells,
                masks,
                mask_count,
                padding
            }
        );
    }
}
