//! Asking where the steered agents are.

use hecs::{Entity, World};

use super::Simulation;
use crate::steering::{Answer, Query, QueryId, Steer};
use crate::{Resident, Result};

impl Simulation {
    /// Has the next step answer a query, for the agents as that step finds them.
    ///
    /// # Errors
    /// If a value of the query is not valid, or the step's queries would have room for over a million agents.
    pub fn ask(&mut self, query: Query) -> Result<QueryId> {
        self.steering.queries.ask(query)
    }

    /// The answers that the last step delivered, in the order asked. Each is delivered once. The CPU paths deliver it in
    /// the step that answers it, and the GPU path as late as a [report](Self::report).
    pub fn answers(&self) -> &[Answer] {
        &self.steering.queries.answers
    }

    pub(super) fn deliver_answers(&mut self, world: &World) {
        let mut queries = std::mem::take(&mut self.steering.queries);
        self.with_entities(world, |entity_of| queries.deliver(entity_of));
        self.steering.queries = queries;
    }

    /// Gives `work` a function from a slot of the flock to the entity that has it.
    pub(super) fn with_entities<T>(
        &mut self,
        world: &World,
        work: impl FnOnce(&mut dyn FnMut(u32) -> Option<Entity>) -> T,
    ) -> T {
        let mut entities = std::mem::take(&mut self.entities_by_body);
        let mut is_current = false;
        let result = work(&mut |body| {
            let known = entities.get(body as usize).copied().flatten();
            let known = known.filter(|entity| self.body_of(world, *entity) == Some(body));
            if known.is_some() || std::mem::replace(&mut is_current, true) {
                return known;
            }
            entities = self.list_entities(world);
            entities.get(body as usize).copied().flatten()
        });
        if entities.len() / 4 <= self.steering.flock.intents.len() {
            self.entities_by_body = entities;
        }
        result
    }

    /// The slot in the flock of an entity's agent.
    fn body_of(&self, world: &World, entity: Entity) -> Option<u32> {
        if let Ok(resident) = world.get::<&Resident>(entity) {
            return self.body_of_resident(&resident);
        }
        let slot = self.steering.steered.get(world.get::<&Steer>(entity).ok()?.slot as usize)?;
        (slot.entity == Some(entity)).then_some(slot.body)
    }

    fn body_of_resident(&self, resident: &Resident) -> Option<u32> {
        self.crowd_of(resident)?.residents.body_of(resident.address.id)
    }

    /// For each slot of the flock. Nothing tells the engine which entity has a resident, so this looks at them all.
    fn list_entities(&self, world: &World) -> Vec<Option<Entity>> {
        let mut entities = vec![None; self.steering.flock.intents.len()];
        for slot in self.steering.steered.iter().filter(|slot| slot.entity.is_some()) {
            entities[slot.body as usize] = slot.entity;
        }
        for (entity, resident) in &mut world.query::<(Entity, &Resident)>() {
            if let Some(body) = self.body_of_resident(resident) {
                entities[body as usize] = Some(entity);
            }
        }
        entities
    }
}
