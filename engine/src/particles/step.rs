//! What the CPU decides about one step, for the kernels of any path to carry out.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

use super::rules::{HAS_ATTACHED, Rules};

/// Where an entity is.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Frame {
    pub position: Vec3,
    pub scale: f32,
    pub rotation: Quat,
}

impl Frame {
    #[inline]
    pub fn point(&self, local: Vec3) -> Vec3 {
        self.position + self.rotation * local * self.scale
    }

    #[inline]
    pub fn lerp(&self, to: &Self, share: f32) -> Self {
        if self == to {
            return *self;
        }
        Self {
            position: self.position + (to.position - self.position) * share,
            scale: self.scale + (to.scale - self.scale) * share,
            rotation: self.rotation.lerp(to.rotation, share),
        }
    }
}

/// The entity's particles are left alone in this step.
pub(crate) const MODE_SKIP: u32 = 0;
pub(crate) const MODE_RUN: u32 = 1;
/// The entity's particles vanish.
pub(crate) const MODE_CLEAR: u32 = 2;

/// One emitter of one entity, in one step.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Instance {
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
    pub unused: u32,
}

impl Instance {
    /// The entity's turn in this step, if it has obstacles that follow it and it turns or moves.
    #[inline]
    pub fn turn(&self, rules: &Rules) -> Option<Quat> {
        let (before, after) = (&self.before, &self.after);
        let moves = || (before.position, before.rotation) != (after.position, after.rotation);
        (rules.has(HAS_ATTACHED) && moves()).then(|| after.rotation * before.rotation.conjugate())
    }
}

/// Evenly spaced births, or with no period a burst. Ticks count from the start of the step, as a
/// whole part and a 32-bit fraction.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Run {
    /// How many of the instance's births in this step come before it.
    pub first: u32,
    pub tick: u32,
    pub tick_fraction: u32,
    pub period: u32,
    pub period_fraction: u32,
}

impl Run {
    /// The tick of the instance's birth number `birth`, which must be in this run.
    #[inline]
    pub fn tick_of(&self, birth: u32) -> u32 {
        let index = birth - self.first;
        let fractions = u64::from(self.tick_fraction) + u64::from(index) * u64::from(self.period_fraction);
        self.tick + index * self.period + (fractions >> 32) as u32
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

/// One emitter of all the entities that play an effect, in one step.
#[derive(Clone, Debug, Default)]
pub(crate) struct Orders {
    pub rules: Rules,
    pub instances: Vec<Instance>,
    pub runs: Vec<Run>,
    pub sites: Vec<Event>,
}

/// One step of all the entities that play an effect.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    /// One for each of the effect's emitters.
    pub orders: Vec<Orders>,
}
