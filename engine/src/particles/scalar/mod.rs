//! The reference kernels, a particle at a time.
//!
//! The wide kernels use them too for what is rare in a step: deaths, events and unusual births.

mod birth;
mod body;
mod collide;
mod contact;
mod flight;
mod formulas;
mod nearby;
mod touch;

use std::ops::Range;

use glam::{Quat, Vec3};

pub(super) use body::{BOUNCE_SPEED, CONTACT_PASSES, REST_SPEED, inertia};
pub(super) use collide::{IMPACT_SPEED, LEAST_GIVE};
pub(super) use contact::{SKIN, corner};
pub(super) use flight::{Glide, LATTICE, SERIES, SERIES_LIMIT, TINY};
pub(super) use formulas::entity_input;
pub(super) use nearby::{Nearby, Way};
pub(super) use touch::{LEAST_TOLERANCE, ROUNDING};

use self::formulas::{Fate, FormulaForce};
use self::nearby::Placed;
use super::Trigger;
use super::clock::{seconds, stamp, ticks_left};
use super::effect::programs::ParticlePrograms;
use super::effect::rules::column;
use super::effect::rules::*;
use super::state::random::ParticleRandom;
use super::state::step::{Event, HitRecord, InstanceStep};
use super::state::store::Batch;
use super::state::vacancies::GroupMasks;
use crate::navigation::HeightMap;

/// What a particle's motion changes.
#[derive(Clone, Copy, Debug)]
struct State {
    position: Vec3,
    velocity: Vec3,
    orientation: Quat,
    momentum: Vec3,
}

/// A contact that is hard enough to count as a collision.
#[derive(Clone, Copy, Debug)]
struct Hit {
    /// The share of the move that came before it.
    share: f32,
    position: Vec3,
    /// After the bounce.
    velocity: Vec3,
    kill: bool,
    /// Its index.
    obstacle: usize,
}

/// What a step did to some slots, besides moving them.
#[derive(Debug, Default)]
pub(super) struct Outcome {
    pub born: u64,
    pub died: u64,
    /// Those of the dead that had a NaN or an infinity.
    pub invalid: u64,
    /// For each [`Trigger`], with the slot in the batch and how many came before.
    pub events: [Vec<(usize, usize, Event)>; 2],
    /// Those that are reported, with the slot in the batch. They do not know their member yet.
    pub hits: Vec<(usize, HitRecord)>,
}

impl Outcome {
    /// Forgets all, and keeps the memory.
    pub fn clear(&mut self) {
        self.born = 0;
        self.died = 0;
        self.invalid = 0;
        self.hits.clear();
        self.events.iter_mut().for_each(Vec::clear);
    }

    fn note(&mut self, trigger: Trigger, slot: usize, event: Event) {
        let events = &mut self.events[trigger as usize];
        events.push((slot, events.len(), event));
    }
}

/// One entity's share of a batch, in one step.
pub(super) struct Span<'a, 'b> {
    /// Placed at the entity.
    pub rules: &'a EmitterRules,
    pub instance: &'a InstanceStep,
    pub programs: &'a ParticlePrograms,
    /// The entity's time and parameters, if there are formulas.
    pub values: &'a [u32],
    /// See [`InstanceStep::turn`].
    pub turn: Option<Quat>,
    /// `None` unless the ground has heights and is one of the obstacles.
    pub heights: Option<&'a HeightMap>,
    pub nearby: Nearby<'a>,
    /// For a whole step and the least mass.
    pub glide: &'a Glide,
    pub batch: &'a mut Batch<'b>,
    pub outcome: &'a mut Outcome,
}

impl Span<'_, '_> {
    /// Takes the particles in `slots` through the step.
    pub fn update(&mut self, slots: Range<usize>) {
        for slot in slots {
            self.update_slot(slot);
        }
    }

    /// Empties `slots`.
    pub fn clear(&mut self, slots: Range<usize>) {
        for death in &mut self.batch.columns[column::DEATH][slots] {
            self.outcome.died += u64::from(ticks_left(std::mem::take(death), self.instance.now) >= 0);
        }
    }

    /// Marks which of `slots`, a whole number of groups, are free after their update.
    pub fn survey(&self, slots: Range<usize>, masks: &mut [GroupMasks]) {
        let end = self.instance.now.wrapping_add(self.rules.ticks);
        let groups = self.batch.columns[column::DEATH][slots].chunks(SLOT_GROUP as usize);
        for (stamps, [idle, freed]) in groups.zip(masks) {
            for (bit, &stamp) in stamps.iter().enumerate() {
                *idle |= u64::from(stamp == 0) << bit;
                *freed |= u64::from(stamp != 0 && ticks_left(stamp, end) < 0) << bit;
            }
        }
    }

    #[inline]
    pub fn update_slot(&mut self, slot: usize) {
        let death = &mut self.batch.columns[column::DEATH][slot];
        let Ok(end) = u32::try_from(ticks_left(*death, self.instance.now)) else {
            // A stamp outlasts its particle by a step, which tells a freed slot from an idle one.
            if *death != 0 {
                *death = 0;
            }
            return;
        };
        let mut state = State {
            position: self.batch.vector(column::POSITION, slot),
            velocity: self.batch.vector(column::VELOCITY, slot),
            orientation: Quat::IDENTITY,
            momentum: Vec3::ZERO,
        };
        if self.rules.has(HAS_BODY) {
            state.orientation = self.batch.orientation(slot);
            state.momentum = self.batch.vector(column::MOMENTUM, slot);
        }
        self.live(slot, state, 0, end);
    }

    /// Moves a particle from the tick `start` of the step to the step's end, or to its own at `end`.
    #[inline(always)]
    fn live(&mut self, slot: usize, mut state: State, start: u32, mut end: u32) {
        let rules = self.rules;
        if end < rules.ticks && !rules.has(HAS_DEATH_EVENTS | NOTES_HITS) {
            self.outcome.died += 1;
            return;
        }
        let length = end.min(rules.ticks) - start;
        let formula =
            self.programs.acceleration.as_ref().map(|compiled| (compiled, self.subject(slot, start, end)));
        let velocity = state.velocity;
        let hit = self.advance(slot, &mut state, length, formula);
        if rules.has(HAS_FORMULAS) && !state.is_finite() {
            return self.discard(slot);
        }
        if let Some((hit, agent)) = hit {
            if rules.has(HAS_REPORTS) {
                let position = hit.position;
                let record = HitRecord {
                    position,
                    velocity,
                    id: self.id(slot),
                    agent,
                    member: 0,
                    serial: rules.serial,
                };
                self.outcome.hits.push((slot, record));
            }
            let tick = start + ((hit.share * length as f32) as u32).min(length.saturating_sub(1));
            if rules.has(HAS_HIT_EVENTS) {
                let hits = &mut self.batch.columns[rules.visible_columns()][slot];
                let earlier = std::mem::replace(hits, hits.wrapping_add(1));
                let family = self.id(slot).wrapping_add(earlier.wrapping_mul(GOLDEN));
                let event = Event { position: hit.position, tick, velocity: hit.velocity, family };
                self.outcome.note(Trigger::Collision, slot, event);
            }
            if hit.kill {
                state.position = hit.position;
                state.velocity = hit.velocity;
                end = tick;
                self.batch.columns[column::DEATH][slot] = stamp(self.instance.now.wrapping_add(end));
            }
        }
        if end < rules.ticks {
            self.outcome.died += 1;
            if rules.has(HAS_DEATH_EVENTS) {
                let State { position, velocity, .. } = state;
                let event = Event { position, tick: end, velocity, family: self.id(slot) };
                self.outcome.note(Trigger::Death, slot, event);
            }
            return;
        }
        self.batch.set(column::POSITION, slot, state.position.to_array());
        self.batch.set(column::VELOCITY, slot, state.velocity.to_array());
        if rules.has(HAS_BODY) {
            self.batch.set(column::ORIENTATION, slot, state.orientation.to_array());
            self.batch.set(column::MOMENTUM, slot, state.momentum.to_array());
        }
        match self.programs.ending.as_ref().map(|ending| self.end_step(ending, slot, &state, end)) {
            Some(Fate::Killed) => self.kill(slot),
            Some(Fate::Invalid) => self.discard(slot),
            Some(Fate::Lives) | None => {}
        }
    }

    /// Returns the collision, and the slot of the agent if it was with one.
    #[inline(always)]
    fn advance(
        &self,
        slot: usize,
        state: &mut State,
        length: u32,
        formula: FormulaForce<'_>,
    ) -> Option<(Hit, u32)> {
        let rules = self.rules;
        let random = || ParticleRandom::new(self.instance.key, self.id(slot));
        let mass =
            if rules.has(HAS_MASS_RANGE) { random().within(STREAM_MASS, rules.mass) } else { rules.mass.x };
        let drift = self.drift(state.position, length);
        let before = *state;
        if rules.has(HAS_BODY) {
            let half_box = rules.half_box * random().within(STREAM_SIZE, rules.size);
            // On a copy, so that a point's state can stay in registers.
            let mut body = before;
            let to = before.position + before.velocity * seconds(length);
            let fall = rules.gravity.length() * seconds(length).powi(2);
            let placed =
                self.obstacles_near(Way { from: before.position, to, margin: half_box.length() + fall });
            let obstacles = placed.as_ref().map_or(rules.obstacles(), |placed| placed.all(rules));
            let hit = body::advance(rules, obstacles, &mut body, (mass, half_box), length, drift, formula);
            *state = body;
            return hit.map(|hit| (hit, placed.map_or(NO_AGENT, |placed| placed.agent_of(&hit, rules))));
        }
        let usual = length == rules.ticks && !rules.has(HAS_MASS_RANGE);
        let glide = if usual { *self.glide } else { Glide::new(rules, mass, seconds(length)) };
        let added = formula.map(|(compiled, mut subject)| subject.accelerate(compiled, &glide, &before));
        flight::fly(rules, &glide, state, added);
        if rules.has(HAS_FORMULAS) && !state.is_finite() {
            return None;
        }
        match self.obstacles_near(Way { from: before.position, to: state.position, margin: 0.0 }) {
            None => {
                collide::sweep(rules.obstacles(), &before, state, &glide, drift).map(|hit| (hit, NO_AGENT))
            }
            Some(placed) => collide::sweep(placed.all(rules), &before, state, &glide, drift)
                .map(|hit| (hit, placed.agent_of(&hit, rules))),
        }
    }

    /// `None` if the obstacles are as in the rules.
    #[inline(always)]
    fn obstacles_near(&self, way: Way) -> Option<Placed> {
        if self.heights.is_none() && self.nearby.is_empty() {
            None
        } else {
            self.nearby.place(self.rules, self.heights, way)
        }
    }

    /// How far the obstacles that follow the entity move in `length` ticks, near `position`.
    #[inline(always)]
    fn drift(&self, position: Vec3, length: u32) -> Vec3 {
        let Some(turn) = self.turn else { return Vec3::ZERO };
        let before = self.instance.before.position;
        let after = self.instance.after.position;
        let offset = position - before;
        (turn * offset - offset + (after - before)) * (length as f32 / self.rules.ticks as f32)
    }

    #[inline]
    fn id(&self, slot: usize) -> u32 {
        self.batch.columns[column::ID][slot]
    }
}
