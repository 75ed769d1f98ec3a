//! A mesh laid out for skinning: one vertex in each lane.
//!
//! Vertices that use the same joints form a group, padded to whole blocks of eight by repeating its
//! last vertex. A group's matrices are then the same in every lane, and nothing is gathered.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec4};

use super::surface::{PackedFinish, Surface};
use crate::math::wide::{LANES, Row, column};

/// Consecutive blocks whose vertices use the same skinning matrices.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Group {
    /// In [`Mesh::matrices`].
    pub matrices: Range<usize>,
    /// In [`Mesh::rows`].
    pub rows: Range<usize>,
    /// In [`Mesh::runs`].
    pub runs: Range<usize>,
}

/// Triangles that one draw call covers.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Part {
    pub indices: Range<u32>,
    pub surface: Surface,
}

/// Changes to one block's positions and normals.
pub(crate) type Offsets = [Row; 6];

/// A morph target.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Morph {
    /// Its weight is this component of the translation of this skinning matrix.
    pub matrix: usize,
    pub axis: usize,
    /// The blocks in which it changes many lanes, rising.
    pub blocks: Vec<(usize, Offsets)>,
    /// The other lanes that it changes, rising.
    pub lanes: Vec<(u32, [f32; 6])>,
}

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Mesh {
    pub groups: Vec<Group>,
    /// Indices into an agent's skinning matrices.
    pub matrices: Vec<u16>,
    /// Block by block: position, normal, then a weight for each of the group's matrices.
    #[serde(with = "crate::base::pod_list")]
    pub rows: Vec<Row>,
    /// How many blocks in a row differ only in their normals, as the vertices at a sharp corner do.
    pub runs: Vec<u8>,
    /// Linear colour, and the share of the agent's tint. One for each lane of each block.
    #[serde(with = "crate::base::pod_list")]
    pub colors: Vec<Vec4>,
    #[serde(with = "crate::base::pod_list")]
    pub uvs: Vec<Vec2>,
    #[serde(with = "crate::base::pod_list")]
    pub finishes: Vec<PackedFinish>,
    /// Empty unless a part has a map that reads them, as are the tangents.
    #[serde(with = "crate::base::pod_list")]
    pub second_uvs: Vec<Vec2>,
    #[serde(with = "crate::base::pod_list")]
    pub tangents: Vec<Vec4>,
    /// Empty unless a part has [`Surface::vertex_opacity`].
    pub opacities: Vec<f32>,
    /// Of the character's variety. Empty if all are the first.
    pub sections: Vec<u8>,
    #[serde(with = "crate::base::pod_list")]
    pub indices: Vec<u32>,
    pub parts: Vec<Part>,
    pub morphs: Vec<Morph>,
    /// Vertices before padding.
    pub vertices: usize,
}

impl Mesh {
    /// Rows of a block before its weights.
    pub const WEIGHTS: usize = 6;

    pub fn section(&self, lane: usize) -> u8 {
        self.sections.get(lane).copied().unwrap_or(0)
    }

    /// Both pairs of a lane's coordinates.
    pub fn uv_pairs(&self, lane: usize) -> [Vec2; 2] {
        [self.uvs[lane], self.second_uvs.get(lane).copied().unwrap_or_default()]
    }

    pub fn indices_of(&self, part: &Part) -> &[u32] {
        &self.indices[part.indices.start as usize..part.indices.end as usize]
    }

    pub fn blocks(&self) -> usize {
        self.colors.len() / LANES
    }

    /// Each group's matrices, all its rows, and its runs.
    #[inline(always)]
    pub fn group_rows(&self) -> impl Iterator<Item = (&[u16], &[Row], &[u8])> {
        self.groups.iter().map(|Group { matrices, rows, runs }| {
            (&self.matrices[matrices.clone()], &self.rows[rows.clone()], &self.runs[runs.clone()])
        })
    }

    /// Each group's matrices, and its rows block by block.
    #[inline(always)]
    pub fn groups(&self) -> impl Iterator<Item = (&[u16], std::slice::ChunksExact<'_, Row>)> {
        self.group_rows()
            .map(|(matrices, rows, _)| (matrices, rows.chunks_exact(Self::WEIGHTS + matrices.len())))
    }

    /// The position and normal in one lane of a block.
    #[inline(always)]
    pub fn vertex(block: &[Row], lane: usize) -> (Vec3, Vec3) {
        (column(block, lane).into(), column(&block[3..], lane).into())
    }

    pub fn bytes(&self) -> usize {
        self.morphs
            .iter()
            .map(|morph| size_of_val(&*morph.blocks) + size_of_val(&*morph.lanes))
            .sum::<usize>()
            + size_of_val(&*self.rows)
            + self.runs.len()
            + self.sections.len()
            + size_of_val(&*self.colors)
            + size_of_val(&*self.uvs)
            + size_of_val(&*self.finishes)
            + size_of_val(&*self.second_uvs)
            + size_of_val(&*self.tangents)
            + size_of_val(&*self.opacities)
            + size_of_val(&*self.indices)
    }
}
