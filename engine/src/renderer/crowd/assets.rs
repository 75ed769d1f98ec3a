//! A character's meshes, rig, tables and pipelines on the device.

use std::sync::Arc;

use crate::draw::agents::AgentDraws;
use crate::draw::far::FarTable;
use crate::draw::style::MeshShading;
use crate::draw::variants::VariantTable;
use crate::gpu::crowd::{MeshBuffers, RigBuffers, SkinKernel};
use crate::renderer::SkinIn;
use crate::renderer::frame::Frame;
use crate::sim::crowd::CharacterAgents;
use crate::skin::VertexFormat;
use crate::visibility::impostor_poses::impostor_poses;
use crate::visibility::pose_rows::PoseRows;
use crate::{Character, Result};

/// What all the chunks of one character share.
pub(super) struct Assets {
    pub character: Character,
    pub meshes: MeshBuffers,
    /// Of its skinned vertices, where those are stored.
    pub vertex_format: VertexFormat,
    pub draws: AgentDraws,
    pub variants: VariantTable,
    pub rig: Option<Arc<RigBuffers>>,
    pub skin: Option<SkinKernel>,
    pub rows: PoseRows,
    pub impostor_poses: wgpu::Buffer,
    /// `None` if its far agents are impostors.
    pub far: Option<FarTable>,
    /// Of each level.
    pub triangles: Vec<u64>,
}

impl Assets {
    pub fn new(frame: &Frame<'_>, character: &Character, far: bool, shading: MeshShading) -> Result<Self> {
        let context = frame.context;
        let baked = character.baked();
        let skin_in = frame.options.skin_in;
        let vertex_format = VertexFormat::for_drawing(baked);
        let meshes = MeshBuffers::new(context, character, vertex_format)?;
        let rows = PoseRows::new(character)?;
        // Without levels of detail there is no impostor and no far agent.
        let skinned = frame.options.lod.then(|| rows.skin(character)).transpose()?;
        let poses = skinned.as_ref().map(|skinned| impostor_poses(character, skinned)).unwrap_or_default();
        Ok(Self {
            character: character.clone(),
            draws: AgentDraws::new(context, baked, &meshes, skin_in != SkinIn::Vertex, shading),
            variants: VariantTable::new(context, &baked.variety),
            rig: frame
                .cpu
                .is_none()
                .then(|| RigBuffers::new(context, baked, frame.staged))
                .transpose()?
                .map(Arc::new),
            skin: (skin_in == SkinIn::Compute).then(|| SkinKernel::new(context, &meshes)),
            far: skinned.filter(|_| far).and_then(|skinned| FarTable::new(context, character, &skinned)),
            impostor_poses: context.buffer_with("impostor poses", &poses, wgpu::BufferUsages::STORAGE),
            rows,
            triangles: character.levels().iter().map(|level| level.triangles as u64).collect(),
            meshes,
            vertex_format,
        })
    }

    pub fn prepare(&mut self, frame: &Frame<'_>, crowd: &CharacterAgents) {
        let faded = crowd.tables().iter().flat_map(|table| &table.pages).any(|page| page.faded > 0);
        self.variants.update(frame.context, &self.character.baked().variety);
        self.draws.prepare(frame.context, frame.format, frame.view, faded);
    }
}
