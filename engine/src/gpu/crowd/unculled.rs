//! Every agent of a crowd posed and skinned in full on the GPU, with nothing culled or drawn.

use std::sync::Arc;

use rayon::prelude::*;

use super::layers::suits_by_agent;
use super::matrices::base_of;
use super::{GpuChunk, JobCounts, Jobs, LayerUpload, MeshBuffers, PoolLimits, RigBuffers, SkinKernel};
use crate::base::error::ensure;
use crate::gpu::Context;
use crate::pose::Palettes;
use crate::pose::inputs::PoseInputs;
use crate::pose::staged::PoseStage;
use crate::skin::{Skinned, VertexFormat};
use crate::{Character, Result};

/// Bytes that one thread copies out of a read-back.
const COPY_BATCH: usize = 1 << 18;

/// A chunk in which every agent has a job, and the pose slot of its own index.
struct FullChunk {
    gpu: GpuChunk,
    layers: LayerUpload,
    jobs: JobCounts,
}

impl FullChunk {
    fn list_pose_jobs(&mut self, context: &Context, by_agent: impl Fn(usize) -> bool) {
        let (by_agent, by_joint): (Vec<u32>, Vec<u32>) =
            (0..self.gpu.agents().len() as u32).partition(|agent| by_agent(*agent as usize));
        self.gpu.pool.upload_pose_jobs(context, &by_agent, &by_joint);
        self.jobs.by_agent = by_agent.len() as u32;
        self.jobs.by_joint = by_joint.len() as u32;
    }

    fn list_skin_jobs(&mut self, context: &Context) {
        let baked = self.gpu.character.baked();
        let blocks = baked.levels[0].mesh.blocks();
        let job = |slot| [base_of(slot, baked.palette_matrices()) as u32, (slot * blocks) as u32];
        let jobs = Vec::from_iter((0..self.gpu.agents().len()).map(job));
        self.gpu.pool.upload_skin_jobs(context, 0, &jobs);
        self.jobs.skinned[0] = jobs.len() as u32;
    }
}

/// The GPU twin of [`pose`](crate::internal::pose) and [`skin`](crate::internal::skin). It runs the
/// shaders that scenes run.
pub struct GpuCrowd {
    character: Character,
    agents: usize,
    chunks: Vec<FullChunk>,
    skinned: Option<VertexFormat>,
    staged: bool,
    poses_by_agent: bool,
}

impl GpuCrowd {
    /// Room for the matrices of `agents` agents and, if `skinned` gives a format, for their vertices.
    pub fn new(
        context: &Context,
        character: &Character,
        agents: usize,
        skinned: Option<VertexFormat>,
    ) -> Result<Self> {
        Self::with(context, character, agents, skinned, false)
    }

    /// Room for the matrices of `agents` agents, and for their local poses between the stages.
    pub fn staged(context: &Context, character: &Character, agents: usize) -> Result<Self> {
        Self::with(context, character, agents, None, true)
    }

    fn with(
        context: &Context,
        character: &Character,
        agents: usize,
        skinned: Option<VertexFormat>,
        staged: bool,
    ) -> Result<Self> {
        let baked = character.baked();
        let limits = PoolLimits {
            binding: context.binding_bytes() as usize,
            matrix_budget: None,
            skinned: skinned.is_some(),
            staged,
        };
        Context::guard(&context.device, || {
            let rig = Arc::new(RigBuffers::new(context, baked, staged)?);
            let meshes = skinned
                .map(|format| MeshBuffers::new(context, character, format))
                .transpose()?
                .map(|meshes| (SkinKernel::new(context, &meshes), meshes));
            let skin = meshes.as_ref().map(|(kernel, meshes)| (kernel, meshes));
            let poses_by_agent = rig.poses_by_agent();
            let mut chunks = Vec::new();
            let mut first = 0;
            while first < agents {
                let capacity = limits.capacity(baked, skinned.unwrap_or(VertexFormat::Full), agents - first);
                let mut chunk = FullChunk {
                    gpu: GpuChunk::new(context, character, first, capacity, Some(&rig), skin),
                    layers: LayerUpload::new(context, capacity.agents),
                    jobs: JobCounts::default(),
                };
                chunk.list_pose_jobs(context, |_| poses_by_agent);
                if skinned.is_some() {
                    chunk.list_skin_jobs(context);
                }
                chunks.push(chunk);
                first += capacity.agents;
            }
            Ok(Self { character: character.clone(), agents, chunks, skinned, staged, poses_by_agent })
        })
    }

    /// How many bindings the matrices are split over.
    pub fn chunks(&self) -> usize {
        self.chunks.len()
    }

    /// Sends each agent's layers and edits.
    pub fn upload<'a>(&mut self, context: &Context, agents: impl Into<PoseInputs<'a>>) -> Result<()> {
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
            let agents = agents.slice(chunk.gpu.agents());
            chunk.layers.upload(context, agents)?;
            chunk.gpu.bind(context, &chunk.layers.buffers);
            if self.poses_by_agent && (chunk.layers.buffers.general || chunk.jobs.by_joint > 0) {
                chunk.list_pose_jobs(context, |agent| suits_by_agent(agents.get(agent)));
            }
        }
        Ok(())
    }

    /// Records the pass `pose`, or one for each stage.
    pub fn pose(&self, context: &Context, encoder: &mut wgpu::CommandEncoder) {
        for pass in RigBuffers::passes(self.staged).enumerate() {
            GpuChunk::record_pose(context, encoder, pass, self.jobs());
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
        GpuChunk::record_pose(context, encoder, (stage as usize, stage.name()), self.jobs());
        Ok(())
    }

    fn jobs(&self) -> impl Iterator<Item = (&GpuChunk, Jobs<'_>)> {
        self.chunks.iter().map(|chunk| (&chunk.gpu, Jobs::Listed(chunk.jobs)))
    }

    /// Records the pass `skin`, which is empty unless the crowd was made `skinned`.
    pub fn skin(&self, context: &Context, encoder: &mut wgpu::CommandEncoder) {
        GpuChunk::record_skin(context, encoder, self.jobs());
    }

    /// Waits for the submitted work, and copies the matrices back.
    pub fn read_palettes(&self, context: &Context, palettes: &mut Palettes) -> Result<()> {
        ensure!(
            palettes.agents() == self.agents && palettes.stride == self.character.baked().palette_stride(),
            "the destination was made for another crowd"
        );
        self.chunks.iter().try_for_each(|chunk| chunk.gpu.read_matrices(context, palettes))
    }

    /// Waits for the submitted work, and copies the skinned vertices back.
    pub fn read_skinned(&self, context: &Context, skinned: &mut Skinned) -> Result<()> {
        ensure!(self.skinned == Some(skinned.format), "this crowd stores no skinned vertices of that format");
        let bytes = self.character.baked().levels[0].mesh.blocks() * skinned.format.block_bytes();
        let out: &mut [u8] = bytemuck::cast_slice_mut(skinned.rows_mut());
        ensure!(out.len() == self.agents * bytes, "the destination was made for another crowd");
        self.chunks.iter().try_for_each(|chunk| {
            let agents = chunk.gpu.agents();
            let out = &mut out[agents.start * bytes..agents.end * bytes];
            context.read_pieces(&chunk.gpu.pool.skinned, out.len(), 4, |start, piece| {
                let out = out[start..][..piece.len()].par_chunks_mut(COPY_BATCH);
                out.zip(piece.par_chunks(COPY_BATCH)).for_each(|(out, piece)| out.copy_from_slice(piece));
            })
        })
    }
}
