//! The particles' hits on their way from the kernels to the program.

use std::collections::HashMap;

use hecs::Entity;

use super::steering::queries::follow;
use crate::Result;
use crate::base::error::ensure;
use crate::base::slots::Move;
use crate::particles::Hit;
use crate::particles::effect::rules::MOST_HITS;
use crate::particles::runtime::hit::RawHit;

/// No more steps can wait for a device, so no hit on its way is from a crowd that is much older.
const OLDEST_STEPS: u64 = 8192;

#[derive(Default)]
pub(crate) struct Hits {
    /// Those that the last step delivered.
    pub(super) delivered: Vec<Hit>,
    arrived: Vec<RawHit>,
    /// How many did not fit the device's lists, since a step last said so.
    lost: usize,
    /// For each recent step in which bodies left their slots: where each went.
    departures: Vec<(u64, HashMap<u32, u32>)>,
    /// No hit that is still to come met a crowd older than that of this step.
    crowd_step: u64,
}

impl Hits {
    pub fn receive(&mut self, hits: impl Iterator<Item = RawHit>, lost: usize, crowd_step: u64) {
        self.arrived.extend(hits);
        self.lost += lost;
        self.crowd_step = crowd_step;
    }

    /// Remembers what has become of the bodies in this step, for the hits that come late.
    pub(super) fn note_departures(&mut self, step: u64, departures: impl Iterator<Item = Move>) {
        let moved: HashMap<_, _> = departures.map(|Move { from, to }| (from, to)).collect();
        self.departures.extend((!moved.is_empty()).then_some((step, moved)));
    }

    /// Delivers `own`, which a CPU path has found, and what has come from a device. `entity_of` is given a body's
    /// present slot.
    pub(super) fn deliver(
        &mut self,
        step: u64,
        own: impl Iterator<Item = RawHit>,
        mut entity_of: impl FnMut(u32) -> Option<Entity>,
    ) -> Result<()> {
        for RawHit { hit, body } in self.arrived.drain(..).chain(own) {
            let agent = body.and_then(|(slot, crowd_step)| {
                let mut since = self.departures.iter().filter(|(later, _)| *later > crowd_step);
                entity_of(since.try_fold(slot, |slot, (_, moved)| follow(slot, moved))?)
            });
            self.delivered.push(Hit { agent, ..hit });
        }
        self.delivered.sort_by_key(|hit| (hit.step, hit.entity.map(Entity::id), hit.emitter, hit.particle));
        let oldest = self.crowd_step.max(step.saturating_sub(OLDEST_STEPS));
        self.departures.retain(|(step, _)| *step > oldest);
        let lost = std::mem::take(&mut self.lost);
        ensure!(
            lost == 0,
            "{lost} hits of particles were lost, since the GPU has room for {MOST_HITS} of one emitter in a frame"
        );
        Ok(())
    }
}
