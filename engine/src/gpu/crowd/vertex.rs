//! A vertex as the shaders read it.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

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
