//! Brings the bodies of the steered entities back from the device.

use super::Steering;
use crate::steering::records::{Body, Intent};
use crate::steering::walk::obey;

/// Which seats a report of bodies is for, and as of when.
#[derive(Debug)]
pub(in crate::sim) struct BodyRequest {
    seats: Vec<u32>,
    step: u64,
    clock: f64,
}

impl Steering {
    /// A request as of `step`, which is the last, and the slots of its bodies.
    pub(in crate::sim) fn request(&self, step: u64) -> (BodyRequest, Vec<u32>) {
        let steered = self.seats.iter().zip(0..).filter(|(seat, _)| seat.orders.is_some());
        let (seats, bodies) = steered.map(|(seat, index)| (index, seat.body)).unzip();
        (BodyRequest { seats, step, clock: self.clock }, bodies)
    }

    /// What the game has changed since the request goes on top, and the rest is carried forward to now.
    pub(in crate::sim) fn take_report(&mut self, request: &BodyRequest, bodies: &[Body]) {
        self.reported_at = request.clock;
        self.any_reported = true;
        for (index, body) in request.seats.iter().zip(bodies) {
            let seat = self.seats.get_mut(*index as usize);
            let Some(seat) = seat.filter(|seat| seat.entity.is_some() && seat.since <= request.step) else {
                continue;
            };
            let mut body = *body;
            body.coast((self.clock - request.clock) as f32);
            let known = &mut self.flock.bodies[seat.body as usize];
            let intent = &self.flock.intents[seat.body as usize];
            let moved_since = (body.stamps ^ intent.stamps) & (Intent::JOINED | Intent::MOVED) != 0;
            obey(&mut body, intent);
            // One that the game has moved since has been coasting from there, which is the better guess.
            if moved_since {
                body.position = known.position;
            }
            *known = body;
            seat.reported = true;
        }
    }

    /// Takes the bodies of a device. Any that it lacks start again from their intents.
    pub(in crate::sim) fn take_all(&mut self, bodies: &[Body]) {
        let known = bodies.iter().copied().chain(std::iter::repeat(Body::default()));
        self.flock.bodies.iter_mut().zip(known).for_each(|(body, known)| *body = known);
        self.reported_at = self.clock;
        self.any_reported = true;
        self.seats.iter_mut().for_each(|seat| seat.reported = seat.entity.is_some());
    }
}
