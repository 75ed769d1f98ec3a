//! A joint as the pose shaders read it.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

use crate::character::SkinMatrix;

/// A binding is stored as one too, with only `offset` and `parent`: bindings are scarce, and it is a still joint.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct JointRecord {
    pub offset: SkinMatrix,
    pub rotation: Quat,
    pub translation: Vec3,
    pub parent: u32,
    pub scale: Vec3,
    pub has_offset: u32,
    pub tracks: [u32; 4],
}
