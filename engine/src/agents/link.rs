//! How an agent follows a body that the GPU steers.

use glam::Vec3;

use super::Instance;
use crate::Transform;

/// Which steered body on the GPU carries an agent, and where the agent is against that.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Link {
    /// One more than the body's slot, or zero for none; plus [`WALKS`](Self::WALKS).
    pub carrier: u32,
    pub position: [f32; 3],
    pub rotation: [i16; 4],
}

impl Link {
    /// The body's gaits are the agent's.
    pub const WALKS: u32 = 1 << 31;

    /// Of an agent that is at `relative` against the body in the flock's slot `body`.
    #[inline]
    pub fn new(body: u32, walks: bool, relative: &Transform) -> Self {
        Self {
            carrier: (body + 1) | if walks { Self::WALKS } else { 0 },
            position: relative.position.into(),
            rotation: Instance::pack_rotation(relative.rotation),
        }
    }

    /// Of the steered agent itself, at its own `height`.
    #[inline]
    pub fn own(body: u32, walks: bool, height: f32) -> Self {
        Self::new(body, walks, &Transform::at(Vec3::Y * height))
    }
}
