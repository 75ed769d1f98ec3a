//! One entity's playing of an effect.

use hecs::Entity;

use crate::math::random::hash;
use crate::particles::clock::TICKS_PER_SECOND;
use crate::particles::effect::rules::{Frame, GOLDEN, HAS_FORMULAS, HAS_SLOT_SEARCH, HAS_VARYING_FORCES};
use crate::particles::effect::varying::EntityInputs;
use crate::particles::effect::{Baked, Effect};

/// It outlasts its entity until its particles have died.
#[derive(Debug)]
pub(crate) struct EffectInstance {
    /// `None` for a one-shot.
    pub owner: Option<Entity>,
    key: u32,
    /// Its own clock, which wraps.
    pub now: u32,
    /// The ticks for which it has been playing.
    pub played: u64,
    /// The ticks for which it has not, since it last was.
    idle: u64,
    /// The ticks for which it has been playing since it last was not.
    unbroken: u64,
    /// After a reload, the old effect's particles are dead once it has played for so long.
    least_played: u64,
    /// The ticks since it started, whether it has been playing or not.
    elapsed: u64,
    /// One for each of the effect's.
    pub parameters: Vec<f32>,
    pub before: Frame,
    pub after: Frame,
    pub playing: bool,
    /// Whether its entity has asked for the coming step. If not, the entity is gone.
    pub wanted: bool,
    /// Whether its particles live on without the entity.
    pub linger: bool,
    /// Whether it is still to run ahead to a steady state.
    pub warm: bool,
}

impl EffectInstance {
    pub fn new(owner: Option<Entity>, key: u32, frame: Frame) -> Self {
        Self {
            owner,
            key,
            now: 0,
            played: 0,
            idle: 0,
            unbroken: 0,
            least_played: 0,
            elapsed: 0,
            parameters: Vec::new(),
            before: frame,
            after: frame,
            playing: true,
            wanted: false,
            linger: true,
            warm: false,
        }
    }

    pub fn key_of(&self, emitter: usize) -> u32 {
        hash(self.key.wrapping_add(GOLDEN.wrapping_mul(emitter as u32)))
    }

    /// How many of the latest births in a ring are sure to outlive a step of `ticks`.
    pub fn young(&self, baked: &Baked, ticks: u32) -> u32 {
        if baked.rules.has(HAS_SLOT_SEARCH) || baked.rules.kills() || baked.of_particles.reads_age() {
            return 0;
        }
        let oldest = u64::from(baked.rules.least_life.saturating_sub(ticks)).min(self.unbroken);
        baked.schedule.fewest_before(self.played, oldest as u32) as u32
    }

    /// What its formulas read, so many ticks into the coming step.
    pub fn inputs(&self, ticks: u32) -> EntityInputs<'_> {
        let time = (self.elapsed + u64::from(ticks)) as f64 / f64::from(TICKS_PER_SECOND);
        EntityInputs { time: time as f32, parameters: &self.parameters }
    }

    /// Appends its values for one emitter's step of `ticks`, which starts at the batch's tick `time`.
    pub fn write_values(&self, baked: &Baked, time: u64, ticks: u32, values: &mut Vec<u32>) {
        if baked.rules.has(HAS_FORMULAS) {
            values.push(self.inputs(0).time.to_bits());
            values.extend(self.parameters.iter().map(|value| value.to_bits()));
        }
        if baked.rules.has(HAS_VARYING_FORCES) {
            let forces = baked.of_entities.forces(self.inputs(ticks / 2));
            baked.rules.with_forces(forces).for_step(time, ticks, 1).write_forces(values);
        }
    }

    /// Moves its clocks on by a step, at whose end it is at `frame`.
    pub fn advance(&mut self, ticks: u32, frame: Frame) {
        self.before = frame;
        self.now = self.now.wrapping_add(ticks);
        self.elapsed += u64::from(ticks);
        if self.playing {
            self.played += u64::from(ticks);
            self.unbroken += u64::from(ticks);
            self.idle = 0;
        } else {
            self.idle += u64::from(ticks);
            self.unbroken = 0;
        }
    }

    /// Goes on under another effect. The parameters that both have keep their values.
    pub fn reload(&mut self, old: &Effect, new: &Effect) {
        let parameters = new.parameters().iter().map(|parameter| {
            let known = old.parameters().iter().position(|other| other.name == parameter.name);
            known
                .map_or(parameter.default, |index| self.parameters[index].clamp(parameter.min, parameter.max))
        });
        self.parameters = parameters.collect();
        // Nothing could stop a one-shot whose births no longer end.
        self.playing &= self.owner.is_some() || new.ends();
        // The old effect may have killed some of the young.
        self.unbroken = 0;
        self.least_played = self.played + new.span();
    }

    /// Whether the effect's births are over, and its particles dead.
    pub fn has_played_out(&self, effect: &Effect) -> bool {
        effect.length().is_some_and(|length| self.played > length.max(self.least_played))
    }

    pub fn is_done(&self, effect: &Effect) -> bool {
        !self.wanted && (!self.linger || self.idle > effect.span() || self.has_played_out(effect))
    }
}
