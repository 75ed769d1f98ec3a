//! What the CPU knows of the steered entities' bodies while a device moves them.
//!
//! That is the device's last report, with what the game has changed since. The bodies are kept as of the report's
//! time and carried forward by their velocities when they are read, so a step need not touch them.

use std::sync::Arc;

use hecs::{Entity, World};
use rayon::prelude::*;

use super::Steering;
use super::slot::SteerSlot;
use crate::animation::Locomotion;
use crate::steering::Steer;
use crate::steering::records::{Body, Intent};
use crate::steering::walk::apply_intent;

/// Bodies that one thread copies out of a report.
const COPY_BATCH: usize = 1 << 14;

/// When a report of bodies is of. It has one for each slot that there was then.
#[derive(Debug)]
pub(crate) struct BodyRequest {
    step: u64,
    clock: f64,
}

impl Steering {
    /// A request as of `step`, which is the last, and the flock's slot for each of its bodies. That list is
    /// replaced only when an entity has come or gone.
    pub fn request(&self, step: u64) -> (BodyRequest, &Arc<[u32]>) {
        let bodies = self.body_list.get_or_init(|| self.steered.iter().map(|slot| slot.body).collect());
        (BodyRequest { step, clock: self.clock }, bodies)
    }

    /// What the game has changed since the request goes on top.
    pub fn take_report(&mut self, request: &BodyRequest, bodies: &[Body]) {
        self.changes.retain(|(step, index)| *step > request.step && *index < self.steered.len());
        let changed: Vec<_> = self.changes.iter().map(|(_, index)| (*index, self.estimate(*index))).collect();
        let count = self.known.len().min(bodies.len());
        let batches =
            self.known[..count].par_chunks_mut(COPY_BATCH).zip(bodies[..count].par_chunks(COPY_BATCH));
        batches.for_each(|(known, reported)| known.copy_from_slice(reported));
        self.reported_at = request.clock;
        self.new_report = Some(request.step);
        for (index, mut body) in changed {
            let slot = &self.steered[index];
            if let Some(mut reported) = bodies.get(index).copied().filter(|_| slot.joined_in <= request.step)
            {
                let Some(intent) = self.flock.intents.get(slot.body as usize) else { continue };
                let moved_since = (reported.stamps ^ intent.stamps) & Intent::MOVED != 0;
                reported.coast(self.delay());
                apply_intent(&mut reported, intent);
                // One that the game has moved since has been coasting from there, which is the better guess.
                if moved_since {
                    reported.position = body.position;
                }
                body = reported;
            }
            self.set_estimate(index, body);
        }
    }

    /// Takes the bodies of a device. Any that it lacks start again from their intents.
    pub fn take_all(&mut self, bodies: &[Body]) {
        let all = bodies.iter().copied().chain(std::iter::repeat(Body::default()));
        self.flock.bodies.iter_mut().zip(all).for_each(|(body, taken)| *body = taken);
        self.flock.apply_intents();
        self.new_report = Some(u64::MAX);
        self.know_flock();
    }

    /// Gives the bodies the phases of their entities' gaits, which a device is about to take over.
    pub(in crate::sim) fn hand_over_phases(&mut self, world: &mut World) {
        for (entity, steer, locomotion) in world.query_mut::<(Entity, &Steer, &Locomotion)>() {
            let slot = self.steered.get(steer.slot as usize).filter(|slot| slot.entity == Some(entity));
            if let Some(slot) = slot.filter(|slot| !self.is_reported(slot)) {
                self.flock.bodies[slot.body as usize].phases = locomotion.phases.into();
            }
        }
    }

    /// From now on a device moves the bodies. The next step sends it every intent.
    pub(in crate::sim) fn enter_device(&mut self) {
        self.on_device = true;
        self.flock.resend_all();
        self.know_flock();
    }

    /// The flock goes on from what is known.
    pub(in crate::sim) fn leave_device(&mut self) {
        for index in (0..self.known.len()).filter(|index| self.steered[*index].entity.is_some()) {
            self.flock.bodies[self.steered[index].body as usize] = self.estimate(index);
        }
        // What is known of a slot without a valid intent may be another body.
        self.flock.apply_intents();
        self.flock.navigator.restart();
        self.queries.ask_again();
        self.on_device = false;
        self.known = Vec::new();
        self.changes = Vec::new();
    }

    /// Has the known body of a slot take in the intent that it is given in `step`.
    pub(super) fn note_change(&mut self, index: usize, intent: &Intent, step: u64) {
        let mut body = self.estimate(index);
        if self.steered[index].joined_in == step {
            // A report has some other body for a slot that was empty, so none of its stamps may count as seen.
            body.stamps = !intent.stamps;
        }
        apply_intent(&mut body, intent);
        self.set_estimate(index, body);
        self.changes.push((step, index));
    }

    /// Whether a report of the slot's body has come since the last step.
    #[inline]
    pub(super) fn is_reported(&self, slot: &SteerSlot) -> bool {
        self.new_report.is_some_and(|step| slot.joined_in <= step)
    }

    fn know_flock(&mut self) {
        let known = self.steered.iter().map(|slot| {
            let mut body = Body::default();
            if slot.entity.is_some() {
                body = self.flock.bodies[slot.body as usize];
                apply_intent(&mut body, &self.flock.intents[slot.body as usize]);
            }
            body
        });
        self.known = known.collect();
        self.changes.clear();
        self.reported_at = self.clock;
    }

    /// A known body as of now.
    fn estimate(&self, index: usize) -> Body {
        let mut body = self.known[index];
        body.coast(self.delay());
        body
    }

    fn set_estimate(&mut self, index: usize, mut body: Body) {
        body.coast(-self.delay());
        self.known[index] = body;
    }
}
