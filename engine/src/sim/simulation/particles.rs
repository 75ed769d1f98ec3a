//! What a host does with particles, and reads of them.

use hecs::{Entity, World};

use super::Simulation;
use crate::base::path::Cpu;
use crate::particles::runtime::surroundings::CrowdEvents;
use crate::particles::state::step::Event;
use crate::particles::{Effect, Hit, Particle, Tally};
use crate::sim::particles::CrowdState;
use crate::steering::chase::MOST_STRIKES;
use crate::{Path, Result, Transform};

impl Simulation {
    /// Plays an effect once at a place, from the next step on. There is no entity, and nothing to clean up.
    ///
    /// # Errors
    /// If the effect's births do not [end](Effect::ends), the place is not valid, or a million are playing already.
    pub fn play(&mut self, effect: &Effect, place: Transform) -> Result<()> {
        self.play_with(effect, place, &[])
    }

    /// The same, with values for some of its parameters.
    ///
    /// # Errors
    /// Also if the effect has no such parameter, or a value is out of its range.
    pub fn play_with(&mut self, effect: &Effect, place: Transform, parameters: &[(&str, f32)]) -> Result<()> {
        self.particles.play(effect, place, parameters, self.settings.seed)
    }

    /// Gives every [`Emitter`](crate::Emitter) that has the effect `old` the effect `new`, and keeps their particles.
    ///
    /// Those go on under the new forces, colliders and look if `new` stores them in the same way. Otherwise they live
    /// out their time as they were, and `new` starts beside them. `docs/particles.md` has the rule.
    ///
    /// # Errors
    /// If the entities do not fit in the new effect's buffers.
    pub fn reload_effect(&mut self, world: &mut World, old: &Effect, new: &Effect) -> Result<()> {
        self.particles.reload(world, old, new, self.settings.seed)
    }

    /// The collisions that the last step delivered, in the order of step, entity, emitter and particle. Each is delivered
    /// once. The CPU paths deliver it in its own step, and the GPU path as late as a [report](Self::report).
    pub fn hits(&self) -> &[Hit] {
        &self.hits.delivered
    }

    /// Moves the particles to another path. Every one flies on. Leaving [`Path::Gpu`] waits for the device, to fetch
    /// them, so the last frame's encoder must have been submitted or dropped.
    ///
    /// # Errors
    /// If the device fails, or they do not fit in memory. They then stay on their path.
    pub fn set_particle_path(&mut self, path: Path) -> Result<()> {
        if let Some(cpu) = Cpu::of(path, self.settings.instruction_set) {
            if let Some(device) = self.device.as_mut().filter(|_| self.settings.particle_path == Path::Gpu) {
                device.fetch_particles(&mut self.particles.batches)?;
            }
            let crowd = self.steering.flock.grid().filter(|_| !self.queue.on_device);
            self.particles.take_over(cpu, (crowd, self.steps))?;
        }
        self.settings.particle_path = path;
        Ok(())
    }

    /// The particles alive, and the births dropped so far. On the GPU path it is a few frames old.
    pub fn particle_tally(&self) -> Tally {
        self.particles.tally()
    }

    /// The same for one emitter of the entity's effect, over all the entities that play that effect. `None` if the
    /// last step did not play such an emitter for the entity.
    pub fn emitter_tally(&self, entity: Entity, emitter: usize) -> Option<Tally> {
        self.particles.tally_of(entity, emitter)
    }

    /// The bytes that are set aside for particles, where their path computes them.
    pub fn particle_bytes(&self) -> u64 {
        match self.device.as_ref().filter(|_| self.settings.particle_path == Path::Gpu) {
            Some(device) => device.particle_bytes(),
            None => self
                .particles
                .batches
                .iter()
                .flat_map(|batch| &batch.pools)
                .map(|pool| pool.store.bytes())
                .sum(),
        }
    }

    /// The living particles of the entity's effect's emitter number `emitter`, as of the last step.
    ///
    /// # Errors
    /// On the GPU path, if a renderer has not read them back (`read_particles`) since that step.
    pub fn particles(&self, entity: Entity, emitter: usize) -> Result<impl Iterator<Item = Particle>> {
        self.particles.of(entity, emitter)
    }

    /// Follows the crowd's step.
    pub(super) fn step_particles(&mut self, world: &World, seconds: f32) -> Result<()> {
        let flock = &self.steering.flock;
        let events = self.crowd_cpu().map(|_| {
            let event = |position, velocity, family| Event { position, tick: 0, velocity, family };
            let strikes =
                flock.strikes.iter().map(|strike| event(strike.position, strike.direction, strike.id));
            let cues = self.residents.cue_names.iter().enumerate().map(|(index, name)| {
                let own = self.residents.cues.iter().filter(|cue| cue.name == index).take(MOST_STRIKES);
                (&**name, own.map(|cue| event(cue.position, cue.facing, cue.id)).collect())
            });
            CrowdEvents { strikes: strikes.collect(), cues: cues.collect() }
        });
        let crowd = CrowdState { step: self.steps, crowds: &self.crowds, flock, events };
        let stepped = self.particles.step(world, &crowd, &self.settings, seconds);

        let found = Vec::from_iter(self.particles.batches.iter_mut().flat_map(|batch| batch.hits.drain(..)));
        let mut hits = std::mem::take(&mut self.hits);
        let step = self.steps;
        let delivered =
            self.with_entities(world, |entity_of| hits.deliver(step, found.into_iter(), entity_of));
        self.hits = hits;
        self.particles.retire();
        stepped.and(delivered)
    }
}
