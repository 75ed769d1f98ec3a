//! Gives a steered entity what its body has done in a step.

use std::sync::atomic::Ordering;

use glam::Vec3Swizzles;
use hecs::Entity;

use super::Steering;
use super::slot::Parts;
use crate::Transform;
use crate::animation::Locomotion;
use crate::steering::records::Body;
use crate::steering::{Goal, Steer};

impl Steering {
    /// Whether nothing that the entity's intent is made from has changed. If so, [`gather`](Self::gather) will
    /// not read it in this step.
    #[inline]
    pub(in crate::sim) fn confirm(&self, entity: Entity, parts: Parts<'_>) -> bool {
        let index = parts.0.slot as usize;
        let current =
            self.steered.get(index).is_some_and(|slot| slot.entity == Some(entity) && slot.is_current(parts));
        if current {
            self.unchanged[index].store(true, Ordering::Relaxed);
        }
        current
    }

    /// Moves the entity to where its body is at the end of a step of `seconds`. Its intent is current.
    ///
    /// `delay` is the [age](Self::delay) of the device's last report at the start of that step.
    #[inline(always)]
    pub(in crate::sim) fn follow(
        &self,
        steer: &mut Steer,
        transform: &mut Transform,
        legs: Option<&mut Locomotion>,
        delay: f32,
        seconds: f32,
    ) {
        let index = steer.slot as usize;
        let slot = &self.steered[index];
        let body = slot.has_joined().then(|| {
            if !self.on_device {
                return self.flock.bodies[slot.body as usize];
            }
            let mut body = self.known[index];
            body.coast(delay + seconds);
            body.stand(self.flock.navigator.ground.heights());
            body
        });
        steer.arrived[1] = steer.arrived[0];
        if let Some(body) = &body {
            body.place(transform);
            steer.velocity = body.velocity;
            steer.arrived[0] = body.is(Body::ARRIVED) && !matches!(steer.goal, Goal::None);
            steer.unreachable = body.is(Body::UNREACHABLE);
        }
        steer.known = (transform.position.xz(), transform.rotation);
        if let Some(legs) = legs {
            legs.speed = body.map_or(legs.speed, |body| body.pace);
            legs.on_device = self.on_device;
            legs.report = body.filter(|_| self.is_reported(slot)).map(|body| (body.phases.into(), delay));
        }
    }
}
