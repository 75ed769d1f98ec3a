//! The entities whose effects are over. They hold no slots, and a step only sees that they have not changed.

use hecs::{Entity, World};

use crate::particles::{Effect, Tally};
use crate::sim::Emitter;

#[derive(Debug)]
pub(super) struct Finished {
    pub entity: Entity,
    pub effect: Effect,
    pub restarts: u32,
    /// For each of the effect's emitters, as they were at the end.
    pub tallies: Box<[Tally]>,
}

#[derive(Debug, Default)]
pub(super) struct FinishedEmitters {
    /// By the entity's id.
    all: Vec<Option<Finished>>,
    count: usize,
}

impl FinishedEmitters {
    pub fn add(&mut self, finished: Finished) {
        let id = finished.entity.id() as usize;
        self.all.resize_with(self.all.len().max(id + 1), || None);
        self.count += usize::from(self.all[id].replace(finished).is_none());
    }

    pub fn of(&self, entity: Entity) -> Option<&Finished> {
        self.all.get(entity.id() as usize)?.as_ref().filter(|finished| finished.entity == entity)
    }

    /// Whether the entity is finished. One that has been restarted or given another effect no longer is.
    #[inline]
    pub fn holds(&mut self, entity: Entity, emitter: &Emitter) -> bool {
        let Some(known) = self.all.get_mut(entity.id() as usize) else { return false };
        let has_changed = |finished: &mut Finished| {
            finished.entity != entity
                || finished.restarts != emitter.restarts
                || finished.effect != emitter.effect
        };
        self.count -= usize::from(known.take_if(has_changed).is_some());
        known.is_some()
    }

    /// Follows a look at all emitters, which has `seen` so many that are finished.
    pub fn forget_gone(&mut self, world: &World, seen: usize) {
        if seen < self.count {
            for known in &mut self.all {
                known.take_if(|finished| !world.satisfies::<&Emitter>(finished.entity));
            }
            self.count = seen;
        }
    }
}
