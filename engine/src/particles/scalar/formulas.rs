//! Works out an emitter's formulas for one particle.

use glam::Vec3;

use super::{Glide, Span, State, flight};
use crate::particles::Trigger;
use crate::particles::clock::{seconds, stamp};
use crate::particles::effect::programs::Compiled;
use crate::particles::effect::rules::column;
use crate::particles::effect::rules::*;
use crate::particles::formula::Input;
use crate::particles::state::random::ParticleRandom;
use crate::particles::state::step::{Event, InstanceStep};

/// The particle that a formula is about, at one instant of a step.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    rules: &'a EmitterRules,
    instance: &'a InstanceStep,
    values: &'a [u32],
    id: u32,
    /// The tick of the step, and that of its death.
    tick: u32,
    end: u32,
    /// The seconds that it has moved since that tick.
    moved: f32,
}

/// The formulas among an emitter's forces, for one particle.
pub(super) type FormulaForce<'a> = Option<(&'a Compiled, Subject<'a>)>;

/// What the formulas of a step's end make of a particle.
pub(super) enum Fate {
    Lives,
    Killed,
    Invalid,
}

/// What an entity gives to formulas. It is zero for what differs between particles.
pub(in crate::particles) fn entity_input(instance: &InstanceStep, values: &[u32], input: Input) -> f32 {
    match input {
        Input::Origin(axis) => instance.after.position[axis],
        Input::Time => f32::from_bits(values[0]),
        Input::Parameter(index) => f32::from_bits(values[1 + index]),
        _ => 0.0,
    }
}

impl Subject<'_> {
    #[inline]
    fn read(&self, position: Vec3, velocity: Vec3, input: Input) -> f32 {
        let random = || ParticleRandom::new(self.instance.key, self.id);
        match input {
            Input::Position(axis) => position[axis],
            Input::Velocity(axis) => velocity[axis],
            Input::Age => seconds(random().life(self.rules) + self.tick - self.end) + self.moved,
            Input::Lifetime => seconds(random().life(self.rules)),
            Input::Id => (self.id & ID_MASK) as f32,
            Input::Time => entity_input(self.instance, self.values, input) + seconds(self.tick) + self.moved,
            Input::Random(stream) => random().unit(stream),
            _ => entity_input(self.instance, self.values, input),
        }
    }

    /// What a formula adds at its birth.
    pub fn start(&self, compiled: &Compiled, position: Vec3) -> Vec3 {
        Vec3::from_array(compiled.program.evaluate(|input| self.read(position, Vec3::ZERO, input)))
    }

    /// The acceleration over its next move, after which it is that much older.
    pub fn accelerate(&mut self, compiled: &Compiled, glide: &Glide, state: &State) -> Vec3 {
        let built_in = std::cell::LazyCell::new(|| {
            flight::acceleration(self.rules, glide, state, None) - state.velocity * glide.rate
        });
        let acceleration = compiled.program.evaluate(|input| match input {
            Input::BuiltIn(axis) => built_in[axis],
            Input::HalfStep => glide.dt * 0.5,
            _ => self.read(state.position, state.velocity, input),
        });
        self.moved += glide.dt;
        Vec3::from_array(acceleration)
    }
}

impl State {
    #[inline]
    pub(super) fn is_finite(&self) -> bool {
        (self.position + self.velocity).element_sum().is_finite()
    }
}

impl<'a> Span<'a, '_> {
    /// The particle in `slot` at the step's `tick`. It dies of age at the tick `end`.
    #[inline]
    pub(super) fn subject(&self, slot: usize, tick: u32, end: u32) -> Subject<'a> {
        let Self { rules, instance, values, .. } = *self;
        Subject { rules, instance, values, id: self.id(slot), tick, end, moved: 0.0 }
    }

    /// Fills the columns of the look of a particle that has reached the end of the step.
    pub(super) fn end_step(&mut self, ending: &Compiled, slot: usize, state: &State, end: u32) -> Fate {
        let subject = self.subject(slot, self.rules.ticks, end);
        let [kill, look @ ..]: [f32; 1 + column::MOST_OF_LOOK] =
            ending.program.evaluate(|input| subject.read(state.position, state.velocity, input));
        let columns = &mut self.batch.columns[self.rules.look_column()..self.rules.visible_columns()];
        columns.iter_mut().zip(look).for_each(|(column, value)| column[slot] = value.to_bits());
        if kill != 0.0 {
            Fate::Killed
        } else if look.iter().all(|value| value.is_finite()) {
            Fate::Lives
        } else {
            Fate::Invalid
        }
    }

    /// Ends a life in the last tick of the step, where the batch has the particle.
    pub fn kill(&mut self, slot: usize) {
        let tick = self.cut_short(slot);
        if self.rules.has(HAS_DEATH_EVENTS) {
            let position = self.batch.vector(column::POSITION, slot);
            let velocity = self.batch.vector(column::VELOCITY, slot);
            self.outcome.note(
                Trigger::Death,
                slot,
                Event { position, tick, velocity, family: self.id(slot) },
            );
        }
    }

    /// The same for one with a NaN or an infinity, which is counted and has no children.
    #[cold]
    pub fn discard(&mut self, slot: usize) {
        self.cut_short(slot);
        self.outcome.invalid += 1;
        // The GPU does not read the tick of death of a young particle, and tells by this that it is dead.
        self.batch.set(column::POSITION, slot, [f32::NAN]);
    }

    fn cut_short(&mut self, slot: usize) -> u32 {
        let tick = self.rules.ticks - 1;
        self.batch.columns[column::DEATH][slot] = stamp(self.instance.now.wrapping_add(tick));
        self.outcome.died += 1;
        tick
    }
}
