//! The skinned vertices of a crowd.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::format::{self, VertexFormat};
use crate::Result;
use crate::character::Character;
use crate::math::wide::{LANES, Row};
use crate::pose::palettes;

/// Streamed stores are fastest from the start of a cache line.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([Row; 2]);

/// The skinned vertices of many agents of one character in full detail, agent by agent.
#[derive(Clone, Debug)]
pub struct Skinned {
    lines: Vec<CacheLine>,
    pub(super) agents: usize,
    pub(super) character: Character,
    pub(crate) format: VertexFormat,
}

impl Skinned {
    /// Room for `agents` agents in the [full](VertexFormat::Full) format.
    pub fn new(character: &Character, agents: usize) -> Result<Self> {
        Self::with_format(character, agents, VertexFormat::Full)
    }

    /// The same in any format.
    pub fn with_format(character: &Character, agents: usize, format: VertexFormat) -> Result<Self> {
        let mut skinned = Self { lines: Vec::new(), agents, character: character.clone(), format };
        let lines_each = skinned.rows_each().div_ceil(2);
        palettes::resize(&mut skinned.lines, agents, lines_each)?;
        Ok(skinned)
    }

    fn rows_each(&self) -> usize {
        self.character.baked().levels[0].mesh.blocks() * self.format.rows()
    }

    fn rows(&self) -> &[Row] {
        &bytemuck::cast_slice(&self.lines)[..self.agents * self.rows_each()]
    }

    pub(crate) fn rows_mut(&mut self) -> &mut [Row] {
        let rows = self.agents * self.rows_each();
        &mut bytemuck::cast_slice_mut(&mut self.lines)[..rows]
    }

    /// An agent's positions and normals for one raw mesh, in that mesh's order.
    pub fn vertices(&self, agent: usize, mesh: usize) -> impl Iterator<Item = (Vec3, Vec3)> {
        let rows = &self.rows()[agent * self.rows_each()..];
        let block_rows = self.format.rows();
        self.character.baked().vertex_lanes[mesh].iter().map(move |&lane| {
            format::load(&rows[lane as usize / LANES * block_rows..][..block_rows], lane as usize)
        })
    }

    /// The positions and normals of agent `first` and all after it, in the order stored, padding included.
    pub fn stored_vertices(&self, first: usize) -> impl Iterator<Item = (Vec3, Vec3)> {
        let blocks = self.rows()[first * self.rows_each()..].chunks_exact(self.format.rows());
        blocks.flat_map(|block| (0..LANES).map(|lane| format::load(block, lane)))
    }

    /// All of the memory, padding included.
    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self.rows())
    }
}
