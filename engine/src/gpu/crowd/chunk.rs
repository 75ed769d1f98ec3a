//! Poses and skins a stretch of a crowd on the device. Scenes and benchmarks both run their kernels through it.

use std::ops::Range;
use std::sync::Arc;

use super::pose::BY_AGENT_THREADS;
use super::{
    Commands, LayerBuffers, MeshBuffers, PoseGroups, PosePass, PosePool, RigBuffers, SkinKernel, SkinPass,
};
use crate::character::MAX_LEVELS;
use crate::gpu::{Context, Groups};
use crate::pose::Palettes;
use crate::profile::Stage;
use crate::visibility::rules::Capacity;
use crate::{Character, Result};

/// How many agents the CPU has put into a pool's lists of jobs.
#[derive(Clone, Copy, Default)]
pub(crate) struct JobCounts {
    /// To pose at the first level, with each of the two kernels.
    pub by_agent: u32,
    pub by_joint: u32,
    /// To skin, by level.
    pub skinned: [u32; MAX_LEVELS],
}

/// Who has listed the agents that a chunk poses and skins.
#[derive(Clone, Copy)]
pub(crate) enum Jobs<'a> {
    Listed(JobCounts),
    /// Only the device knows how many.
    Culled(&'a Commands),
}

/// As many of a character's agents as one pool holds.
pub(crate) struct GpuChunk {
    /// The slot of its first agent in the character's table.
    pub first: usize,
    pub character: Character,
    pub pool: PosePool,
    pose: Option<PosePass>,
    skin: Option<SkinPass>,
}

impl GpuChunk {
    /// It poses if it has a `rig`, and skins if it has the kernel for that.
    pub fn new(
        context: &Context,
        character: &Character,
        first: usize,
        capacity: Capacity,
        rig: Option<&Arc<RigBuffers>>,
        skin: Option<(&SkinKernel, &MeshBuffers)>,
    ) -> Self {
        let baked = character.baked();
        let pool = PosePool::new(context, baked, capacity);
        Self {
            first,
            character: character.clone(),
            pose: rig.map(|rig| PosePass::new(context, baked, rig, &pool)),
            skin: skin.map(|(kernel, meshes)| SkinPass::new(context, baked, kernel, meshes, &pool)),
            pool,
        }
    }

    /// The slots of the agents that it has room for.
    pub fn agents(&self) -> Range<usize> {
        self.first..self.first + self.pool.capacity.agents
    }

    /// Has it pose from these layers from now on.
    pub fn bind(&mut self, context: &Context, layers: &LayerBuffers) {
        self.pose.iter_mut().for_each(|pose| pose.bind(context, layers));
    }

    /// Waits for the device, and copies its matrices to its own stretch of `palettes`. Each agent must have the
    /// pose slot of its own index in the chunk.
    pub fn read_matrices(&self, context: &Context, palettes: &mut Palettes) -> Result<()> {
        let stride = self.character.baked().palette_matrices();
        let [first, end] = [self.first, self.agents().end].map(|agent| agent.min(palettes.agents()) * stride);
        self.pool.read_matrices(
            context,
            stride,
            &mut bytemuck::cast_slice_mut(&mut palettes.blocks)[first..end],
        )
    }

    /// Records the pass that is number `step` among [`RigBuffers::passes`].
    pub fn record_pose<'a>(
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        (step, name): (usize, &'static str),
        chunks: impl Iterator<Item = (&'a Self, Jobs<'a>)>,
    ) {
        context.compute_pass(encoder, Stage::Pose, name, |pass| {
            for (chunk, jobs) in chunks {
                let Some(pose) = &chunk.pose else { continue };
                match jobs {
                    Jobs::Listed(counts) => pose.dispatch(context, pass, step, 0, chunk.pose_groups(counts)),
                    Jobs::Culled(commands) => {
                        for level in 0..chunk.pool.capacity.levels {
                            pose.dispatch(context, pass, step, level, commands.pose_groups(level));
                        }
                    }
                }
            }
        });
    }

    /// Records the pass `skin`.
    pub fn record_skin<'a>(
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        chunks: impl Iterator<Item = (&'a Self, Jobs<'a>)>,
    ) {
        context.compute_pass(encoder, Stage::Skin, "skin", |pass| {
            for (chunk, jobs) in chunks {
                let Some(skin) = &chunk.skin else { continue };
                let levels = &chunk.character.baked().levels[..chunk.pool.capacity.levels];
                for (index, level) in levels.iter().enumerate() {
                    let groups = match jobs {
                        Jobs::Listed(counts) => SkinPass::groups(level, counts.skinned[index]),
                        Jobs::Culled(commands) => commands.skin_groups(index),
                    };
                    skin.dispatch(context, pass, index, groups);
                }
            }
        });
    }

    fn pose_groups(&self, counts: JobCounts) -> PoseGroups<'static> {
        let per_group = PosePass::agents_per_group(&self.character.baked().levels[0]);
        PoseGroups {
            by_agent: Groups::Count(counts.by_agent.div_ceil(BY_AGENT_THREADS)),
            by_joint: Groups::Count(counts.by_joint.div_ceil(per_group)),
        }
    }
}
