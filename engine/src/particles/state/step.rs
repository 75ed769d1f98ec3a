//! What the CPU decides about one step, for the kernels of any path to carry out.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};
use hecs::Entity;

use super::walls::WallGrid;
use crate::navigation::HeightMap;
use crate::particles::Effect;
use crate::particles::effect::rules::{EmitterRules, Frame, HAS_ATTACHED};
use crate::particles::effect::schedule::Run;

/// The entity's particles are left alone in this step.
pub(crate) const MODE_SKIP: u32 = 0;
pub(crate) const MODE_RUN: u32 = 1;
/// The entity's particles vanish.
pub(crate) const MODE_CLEAR: u32 = 2;

/// One emitter of one entity, in one step.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct InstanceStep {
    /// At the start of the step.
    pub before: Frame,
    /// At its end.
    pub after: Frame,
    /// Keys the random numbers.
    pub key: u32,
    /// The entity's own clock at the start of the step.
    pub now: u32,
    pub mode: u32,
    pub births: u32,
    /// In a ring, the slot of the first birth.
    pub head: u32,
    pub first_id: u32,
    pub first_run: u32,
    pub run_count: u32,
    /// A sub-emitter's events, or places on a surface.
    pub first_event: u32,
    pub event_count: u32,
    /// In a ring, so many slots before `head` are known to hold particles that outlive the step.
    pub young: u32,
    /// One if it takes the crowd's events that the device has listed.
    pub takes_strikes: u32,
}

impl InstanceStep {
    /// The entity's turn in this step, if it has obstacles that follow it and it turns or moves.
    #[inline]
    pub fn turn(&self, rules: &EmitterRules) -> Option<Quat> {
        let before = &self.before;
        let after = &self.after;
        let moves = || (before.position, before.rotation) != (after.position, after.rotation);
        (rules.has(HAS_ATTACHED) && moves()).then(|| after.rotation * before.rotation.conjugate())
    }
}

/// A death or collision that has children. A place on a surface uses it too, with the normal for
/// the velocity.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Event {
    pub position: Vec3,
    pub tick: u32,
    pub velocity: Vec3,
    /// What the children's ids are made from.
    pub family: u32,
}

/// A collision that goes back to the program.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct HitRecord {
    pub position: Vec3,
    /// At the start of the move.
    pub velocity: Vec3,
    pub id: u32,
    /// The slot of a body in the flock, or `NO_AGENT`.
    pub agent: u32,
    pub member: u32,
    /// As in the step's rules.
    pub serial: u32,
}

/// One emitter of all the entities that play an effect, in one step.
#[derive(Clone, Debug, Default)]
pub(crate) struct EmitterStep {
    pub rules: EmitterRules,
    pub instances: Vec<InstanceStep>,
    pub runs: Vec<Run>,
    pub sites: Vec<Event>,
    /// For each instance, as many as the rules' `value_words`.
    pub values: Vec<u32>,
}

impl EmitterStep {
    #[inline]
    pub fn values_of(&self, member: usize) -> &[u32] {
        let words = self.rules.value_words as usize;
        &self.values[member * words..][..words]
    }
}

/// One step of all the entities that play an effect.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    /// One for each of the effect's emitters.
    pub orders: Vec<EmitterStep>,
    pub heights: Option<HeightMap>,
    pub walls: Option<Arc<WallGrid>>,
    pub origin: StepOrigin,
}

/// What a step and its hits belong to.
#[derive(Clone, Debug)]
pub(crate) struct StepOrigin {
    pub effect: Effect,
    /// Of the simulation's step. `None` while it warms up, which meets no agent and reports nothing.
    pub number: Option<u64>,
    /// For each instance, if the effect reports hits.
    pub owners: Vec<Option<Entity>>,
}
