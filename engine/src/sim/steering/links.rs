//! Tells the GPU which agents its steered bodies carry.

use glam::Vec3;

use super::Steering;
use super::slot::SteerSlot;
use crate::Transform;
use crate::agents::Link;
use crate::steering::Steer;
use crate::steering::records::{facing_of, heading};

impl Steering {
    /// The frame of the body of a steered agent with this transform. It is level, and at the height of the ground.
    fn body_frame(&self, transform: &Transform) -> Transform {
        let position = transform.position - Vec3::Y * self.own_height(transform);
        Transform { position, rotation: heading(facing_of(transform)), scale: 1.0 }
    }

    /// How far a steered agent is above its body.
    #[inline]
    fn own_height(&self, transform: &Transform) -> f32 {
        if self.flock.navigator.ground.heights().is_some() { 0.0 } else { transform.position.y }
    }

    /// Whether the device moves some entities' bodies, so that their agents need links.
    #[inline]
    pub(in crate::sim) fn carries_agents(&self) -> bool {
        self.on_device && !self.steered.is_empty()
    }

    /// Of a steered agent at `transform`. `None` while it has no body.
    #[inline]
    pub(in crate::sim) fn own_link(&self, steer: &Steer, transform: &Transform) -> Option<Link> {
        Some(self.joined(steer)?.link(self.own_height(transform)))
    }

    /// Of an agent at `transform` that hangs from a steered entity at `root`. `None` while that has no body.
    pub(in crate::sim) fn child_link(
        &self,
        steer: &Steer,
        root: &Transform,
        transform: &Transform,
    ) -> Option<Link> {
        Some(Link::new(self.joined(steer)?.body, false, &(self.body_frame(root).inverse()? * *transform)))
    }

    #[inline]
    fn joined(&self, steer: &Steer) -> Option<&SteerSlot> {
        self.steered.get(steer.slot as usize).filter(|slot| slot.has_joined())
    }
}
