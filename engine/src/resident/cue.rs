//! The clip events at which particles have their births. `residents/events.wgsl` is the twin.

use glam::Vec3;

use super::state::STRIKING_WEIGHT;
use crate::Transform;
use crate::animation::Events;
use crate::math::random::hash;

/// The effects of one simulation can wait for events of so many different names.
pub(crate) const MOST_CUE_NAMES: usize = 4;

/// A resident that passed such an event.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cue {
    /// The index of the event's name.
    pub name: usize,
    pub position: Vec3,
    pub facing: Vec3,
    /// A random number of its own.
    pub id: u32,
}

/// What one table's residents are listened to for, in one step.
#[derive(Clone, Copy)]
pub(crate) struct CueWatch<'a> {
    pub names: &'a [String],
    pub seed: u32,
}

impl CueWatch<'_> {
    /// Differs from step to step, and from character to character.
    pub fn seed(step: u64, character: usize) -> u32 {
        hash(hash(character as u32).wrapping_add(step as u32))
    }

    /// One for each name among the events that the resident in `slot` has `passed`.
    pub(super) fn cues(
        self,
        slot: usize,
        transform: Transform,
        passed: &Events,
    ) -> impl Iterator<Item = Cue> {
        let is_passed = |name: &str| {
            passed.as_slice().iter().any(|event| event.weight >= STRIKING_WEIGHT && *event.name == *name)
        };
        (0..self.names.len()).filter(move |name| is_passed(&self.names[*name])).map(move |name| Cue {
            name,
            position: transform.position,
            facing: transform.rotation * Vec3::Z,
            id: hash(hash(slot as u32).wrapping_add(self.seed)),
        })
    }
}
