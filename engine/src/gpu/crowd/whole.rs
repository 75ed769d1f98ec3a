//! Every agent of a crowd posed and skinned in full on the GPU, with nothing culled or drawn.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::layers::suits_by_agent;
use super::matrices::base_of;
use super::pose::BY_AGENT_THREADS;
use super::{LayerUpload, MeshBuffers, Pool, PoseGroups, PosePass, RigBuffers, Room, SkinKernel, SkinPass};
use crate::anim::Palettes;
use crate::anim::edits::Stances;
use crate::anim::pose::staged::PoseStage;
use crate::anim::skin::Skinned;
use crate::error::ensure;
use crate::gpu::{Context, Groups};
use crate::{Character, Result};

/// Bytes that one thread copies out of a read-back.
const COPY_BATCH: usize = 1 << 18;

struct Chunk {
    agents: Range<usize>,
    pool: Pool,
    layers: LayerUpload,
    pose: PosePass,
    /// How many of its agents the jobs give to the kernel with a thread for each joint.
    by_joint: usize,
    skin: Option<SkinPass>,
}

impl Chunk {
    fn list_jobs(&mut self, context: &Context, by_agent: impl Fn(usize) -> bool) {
        let (by_agent, by_joint): (Vec<u32>, Vec<u32>) =
            (0..self.agents.len() as u32).partition(|agent| by_agent(*agent as usize));
        self.pool.upload_pose_jobs(context, &by_agent, &by_joint);
        self.by_joint = by_joint.len();
    }
}

/// The GPU twin of [`pose`](crate::internal::pose) and [`skin`](crate::internal::skin). It runs the
/// shaders that scenes run.
pub struct GpuCrowd {
    character: Character,
    agents: usize,
    chunks: Vec<Chunk>,
    staged: bool,
    poses_by_agent: bool,
}

impl GpuCrowd {
    /// Room for the matrices of `agents` agents and, if `skinned`, for their vertices.
    pub fn new(context: &Context, character: &Character, agents: usize, skinned: bool) -> Result<Self> {
        Self::with(context, character, agents, skinned, false)
    }

    /// Room for the matrices of `agents` agents, and for their local poses between the stages.
    pub fn staged(context: &Context, character: &Character, agents: usize) -> Result<Self> {
        Self::with(context, character, agents, false, true)
    }

    fn with(
        context: &Context,
        character: &Character,
        agents: usize,
        skinned: bool,
        staged: bool,
    ) -> Result<Self> {
        let baked = character.baked();
        let room = Room { binding: context.binding_bytes() as usize, matrix_budget: None, skinned, staged };
        Context::guard(&context.device, || {
            let rig = Arc::new(RigBuffers::new(context, baked, staged)?);
            let meshes = skinned
                .then(|| MeshBuffers::new(context, character))
                .transpose()?
                .map(|meshes| (SkinKernel::new(context, &meshes), meshes));
            let blocks = baked.levels[0].mesh.blocks();
            let poses_by_agent = rig.poses_by_agent();
            let mut chunks = Vec::new();
            let mut first = 0;
            while first < agents {
                let pool = Pool::new(context, baked, room.capacity(baked, agents - first));
                let count = pool.capacity.agents;
                let skin = meshes.as_ref().map(|(kernel, meshes)| {
                    let job = |slot| [base_of(slot, baked.palette_matrices()) as u32, (slot * blocks) as u32];
                    pool.upload_skin_jobs(context, 0, &Vec::from_iter((0..count).map(job)));
                    SkinPass::new(context, baked, kernel, meshes, &pool)
                });
                let mut chunk = Chunk {
                    agents: first..first + count,
                    layers: LayerUpload::new(context, count),
                    pose: PosePass::new(context, baked, &rig, &pool),
                    by_joint: 0,
                    skin,
                    pool,
                };
                chunk.list_jobs(context, |_| poses_by_agent);
                chunks.push(chunk);
                first += count;
            }
            Ok(Self { character: character.clone(), agents, chunks, staged, poses_by_agent })
        })
    }

    /// How many bindings the matrices are split over.
    pub fn chunks(&self) -> usize {
        self.chunks.len()
    }

    /// Sends each agent's layers and edits.
    pub fn upload<'a>(&mut self, context: &Context, agents: impl Into<Stances<'a>>) -> Result<()> {
        let agents = agents.into();
        let layers = agents.layers;
        ensure!(
            layers.len() == self.agents,
            "{} agents' layers for a crowd of {}",
            layers.len(),
            self.agents
        );
        layers.par_iter().with_min_len(4096).try_for_each(|layers| self.character.baked().check(layers))?;
        for chunk in &mut self.chunks {
            let agents = agents.slice(chunk.agents.clone());
            chunk.layers.upload(context, agents)?;
            chunk.pose.bind(context, &chunk.layers.buffers);
            if self.poses_by_agent && (chunk.layers.buffers.general || chunk.by_joint > 0) {
                chunk.list_jobs(context, |agent| suits_by_agent(agents.get(agent)));
            }
        }
        Ok(())
    }

    /// Records the pass `pose`, or one for each stage.
    pub fn pose(&self, context: &Context, encoder: &mut wgpu::CommandEncoder) {
        for (step, name) in RigBuffers::passes(self.staged).enumerate() {
            self.pose_pass(context, encoder, step, name);
        }
    }

    /// Records one stage of a crowd that was made [`staged`](Self::staged).
    pub fn pose_stage(
        &self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        stage: PoseStage,
    ) -> Result<()> {
        ensure!(self.staged, "this crowd poses in one pass");
        self.pose_pass(context, encoder, stage as usize, stage.name());
        Ok(())
    }

    fn pose_pass(&self, context: &Context, encoder: &mut wgpu::CommandEncoder, step: usize, name: &str) {
        let per_group = PosePass::agents_per_group(&self.character.baked().levels[0]);
        context.compute_pass(encoder, name, |pass| {
            for chunk in &self.chunks {
                let by_joint = chunk.by_joint as u32;
                let by_agent = chunk.agents.len() as u32 - by_joint;
                let groups = PoseGroups {
                    by_agent: Groups::Count(by_agent.div_ceil(BY_AGENT_THREADS)),
                    by_joint: Groups::Count(by_joint.div_ceil(per_group)),
                };
                chunk.pose.dispatch(context, pass, step, 0, groups);
            }
        });
    }

    /// Records the pass `skin`, which is empty unless the crowd was made `skinned`.
    pub fn skin(&self, context: &Context, encoder: &mut wgpu::CommandEncoder) {
        context.compute_pass(encoder, "skin", |pass| {
            for (chunk, skin) in self.chunks.iter().filter_map(|chunk| Some((chunk, chunk.skin.as_ref()?))) {
                skin.dispatch(
                    context,
                    pass,
                    0,
                    SkinPass::groups(&self.character.baked().levels[0], chunk.agents.len() as u32),
                );
            }
        });
    }

    /// Waits for the submitted work, and copies the matrices back.
    pub fn read_palettes(&self, context: &Context, palettes: &mut Palettes) -> Result<()> {
        let stride = self.character.baked().palette_matrices();
        let out = bytemuck::cast_slice_mut(&mut palettes.blocks);
        ensure!(out.len() == self.agents * stride, "the destination was made for another crowd");
        self.chunks.iter().try_for_each(|Chunk { agents, pool, .. }| {
            pool.read_matrices(context, stride, &mut out[agents.start * stride..agents.end * stride])
        })
    }

    /// Waits for the submitted work, and copies the skinned vertices back.
    pub fn read_skinned(&self, context: &Context, skinned: &mut Skinned) -> Result<()> {
        ensure!(
            self.chunks.iter().all(|chunk| chunk.skin.is_some()),
            "this crowd stores no skinned vertices"
        );
        let bytes =
            self.character.baked().levels[0].mesh.blocks() * size_of::<crate::anim::skin::VertexBlock>();
        let out: &mut [u8] = bytemuck::cast_slice_mut(&mut skinned.blocks);
        ensure!(out.len() == self.agents * bytes, "the destination was made for another crowd");
        self.chunks.iter().try_for_each(|Chunk { agents, pool, .. }| {
            let out = &mut out[agents.start * bytes..agents.end * bytes];
            context.read_pieces(&pool.skinned, out.len(), 4, |start, piece| {
                let out = out[start..][..piece.len()].par_chunks_mut(COPY_BATCH);
                out.zip(piece.par_chunks(COPY_BATCH)).for_each(|(out, piece)| out.copy_from_slice(piece));
            })
        })
    }
}
