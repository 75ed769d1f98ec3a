//! A vertex as the shaders read it.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use crate::character::mesh::Mesh;
use crate::character::surface::PackedFinish;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Vertex {
    pub(super) position: Vec3,
    pub(super) extra: u32,
    pub(super) normal: Vec3,
    pub(super) color: [u8; 4],
    pub(super) weights: [f32; 4],
    pub(super) joints: [u16; 4],
    pub(super) uv: Vec2,
}

impl Vertex {
    pub const ATTRIBUTES: [wgpu::VertexAttribute; 7] = wgpu::vertex_attr_array![0 => Float32x3, 1 => Uint32, 2 => Float32x3, 3 => Unorm8x4, 4 => Float32x4, 5 => Uint16x4, 6 => Float32x2];

    /// Those that a host's shader may rely on, as `AgentBatch` lists them.
    pub const HOST_ATTRIBUTES: [wgpu::VertexAttribute; 7] = {
        let [position, extra, normal, color, weights, joints, uv] = Self::ATTRIBUTES;
        let mut attributes = [position, normal, color, uv, joints, weights, extra];
        let mut location = 0;
        while location < attributes.len() {
            attributes[location].shader_location = location as u32;
            location += 1;
        }
        // The instance has the locations between.
        attributes[6].shader_location = 10;
        attributes
    };
}

/// The rest of a vertex, which only the parts that do more than scatter light read.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Detail {
    finish: PackedFinish,
    tangent: [i16; 4],
    second_uv: Vec2,
}

impl Detail {
    pub const ATTRIBUTES: [wgpu::VertexAttribute; 4] =
        wgpu::vertex_attr_array![11 => Float32x3, 12 => Unorm8x4, 13 => Snorm16x4, 14 => Float32x2];

    pub(super) fn of(mesh: &Mesh, lane: usize) -> Self {
        let tangent = mesh.tangents.get(lane).copied().unwrap_or_default() * f32::from(i16::MAX);
        Self {
            finish: mesh.finishes[lane],
            tangent: tangent.round().to_array().map(|part| part as i16),
            second_uv: mesh.uv_pairs(lane)[1],
        }
    }
}
