//! Every agent of a crowd posed and skinned in full on the GPU, with nothing culled or drawn.

use std::ops::Range;

use super::{MeshBuffers, Pool, PosePass, RigBuffers, Room, SkinKernel, SkinPass};
use crate::anim::Palettes;
use crate::anim::edits::Stances;
use crate::anim::pose::staged::PoseStage;
use crate::anim::skin::Skinned;
use crate::error::ensure;
use crate::gpu::{Context, Groups};
use crate::{Character, Result};

/// The most bytes read back through one staging buffer.
const READ_PIECE: usize = 32 << 20;

struct Chunk {
    agents: Range<usize>,
    pool: Pool,
    pose: PosePass,
    skin: Option<SkinPass>,
}

/// The GPU twin of [`pose`](crate::internal::pose) and [`skin`](crate::internal::skin). It runs the
/// shaders that scenes run.
pub struct GpuCrowd {
    character: Character,
    agents: usize,
    chunks: Vec<Chunk>,
    staged: bool,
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
            let rig = RigBuffers::new(context, baked, staged)?;
            let meshes = skinned
                .then(|| MeshBuffers::new(context, character))
                .transpose()?
                .map(|meshes| (SkinKernel::new(context, &meshes), meshes));
            let (stride, blocks) = (baked.palette_matrices() as u32, baked.levels[0].mesh.blocks() as u32);
            let (mut chunks, mut first) = (Vec::new(), 0);
            while first < agents {
                let pool = Pool::new(context, baked, room.capacity(baked, agents - first));
                let slots = 0..pool.capacity.agents as u32;
                let to_pose: Vec<_> = slots.clone().map(|slot| [slot, slot]).collect();
                let to_skin: Vec<_> =
                    slots.filter(|_| skinned).map(|slot| [slot * stride, slot * blocks]).collect();
                pool.upload_jobs(context, 0, &to_pose, &to_skin);
                let pose = PosePass::new(context, baked, &rig, &pool);
                let skin = meshes
                    .as_ref()
                    .map(|(kernel, meshes)| SkinPass::new(context, baked, kernel, meshes, &pool));
                chunks.push(Chunk { agents: first..first + to_pose.len(), pool, pose, skin });
                first += to_pose.len();
            }
            Ok(Self { character: character.clone(), agents, chunks, staged })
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
        layers.iter().try_for_each(|layers| self.character.baked().check(layers))?;
        for chunk in &mut self.chunks {
            chunk.pose.upload(context, agents.slice(chunk.agents.clone()))?;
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
                chunk.pose.dispatch(
                    context,
                    pass,
                    step,
                    0,
                    Groups::Count((chunk.agents.len() as u32).div_ceil(per_group)),
                );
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
        let bytes = self.character.baked().palette_matrices() * size_of::<crate::SkinMatrix>();
        self.read(context, |pool| &pool.matrices, bytes, bytemuck::cast_slice_mut(&mut palettes.blocks))
    }

    /// Waits for the submitted work, and copies the skinned vertices back.
    pub fn read_skinned(&self, context: &Context, skinned: &mut Skinned) -> Result<()> {
        ensure!(
            self.chunks.iter().all(|chunk| chunk.skin.is_some()),
            "this crowd stores no skinned vertices"
        );
        let bytes =
            self.character.baked().levels[0].mesh.blocks() * size_of::<crate::anim::skin::VertexBlock>();
        self.read(context, |pool| &pool.skinned, bytes, bytemuck::cast_slice_mut(&mut skinned.blocks))
    }

    fn read(
        &self,
        context: &Context,
        buffer: fn(&Pool) -> &wgpu::Buffer,
        agent_bytes: usize,
        out: &mut [u8],
    ) -> Result<()> {
        ensure!(out.len() == self.agents * agent_bytes, "the destination was made for another crowd");
        for chunk in &self.chunks {
            let out = &mut out[chunk.agents.start * agent_bytes..chunk.agents.end * agent_bytes];
            for (piece, start) in out.chunks_mut(READ_PIECE).zip((0..).step_by(READ_PIECE)) {
                piece.copy_from_slice(
                    &context.read::<u8>(buffer(&chunk.pool), start..start + piece.len() as u64)?,
                );
            }
        }
        Ok(())
    }
}
