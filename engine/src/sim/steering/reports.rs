//! Brings the bodies of the steered entities back from the device.

use super::Steering;
use crate::steering::records::{Body, Intent};
use crate::steering::walk::apply_intent;

/// Which slots a report of bodies is for, and as of when.
#[derive(Debug)]
pub(crate) struct BodyRequest {
    steered: Vec<u32>,
    step: u64,
    clock: f64,
}

impl Steering {
    /// A request as of `step`, which is the last, and the slots of its bodies.
    pub(crate) fn request(&self, step: u64) -> (BodyRequest, Vec<u32>) {
        let steered = self.steered.iter().zip(0..).filter(|(slot, _)| slot.orders.is_some());
        let (steered, bodies) = steered.map(|(slot, index)| (index, slot.body)).unzip();
        (BodyRequest { steered, step, clock: self.clock }, bodies)
    }

    /// What the game has changed since the request goes on top, and the rest is carried forward to now.
    pub(crate) fn take_report(&mut self, request: &BodyRequest, bodies: &[Body]) {
        self.reported_at = request.clock;
        self.any_reported = true;
        for (index, body) in request.steered.iter().zip(bodies) {
            let slot = self.steered.get_mut(*index as usize);
            let Some(slot) = slot.filter(|slot| slot.entity.is_some() && slot.since <= request.step) else {
                continue;
            };
            let mut body = *body;
            body.coast((self.clock - request.clock) as f32);
            let known = &mut self.flock.bodies[slot.body as usize];
            let intent = &self.flock.intents[slot.body as usize];
            let moved_since = (body.stamps ^ intent.stamps) & (Intent::JOINED | Intent::MOVED) != 0;
            apply_intent(&mut body, intent);
            // One that the game has moved since has been coasting from there, which is the better guess.
            if moved_since {
                body.position = known.position;
            }
            *known = body;
            slot.reported = true;
        }
    }

    /// Takes the bodies of a device. Any that it lacks start again from their intents.
    pub(crate) fn take_all(&mut self, bodies: &[Body]) {
        let known = bodies.iter().copied().chain(std::iter::repeat(Body::default()));
        self.flock.bodies.iter_mut().zip(known).for_each(|(body, known)| *body = known);
        self.reported_at = self.clock;
        self.any_reported = true;
        self.steered.iter_mut().for_each(|slot| slot.reported = slot.entity.is_some());
    }
}
