//! The position, scale and rotation of an emitter's entity.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

/// Where an entity is.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Frame {
    pub position: Vec3,
    pub scale: f32,
    pub rotation: Quat,
}

impl Frame {
    #[inline]
    pub fn point(&self, local: Vec3) -> Vec3 {
        self.position + self.rotation * local * self.scale
    }

    #[inline]
    pub fn lerp(&self, to: &Self, share: f32) -> Self {
        if self == to {
            return *self;
        }
        Self {
            position: self.position + (to.position - self.position) * share,
            scale: self.scale + (to.scale - self.scale) * share,
            rotation: self.rotation.lerp(to.rotation, share),
        }
    }
}
