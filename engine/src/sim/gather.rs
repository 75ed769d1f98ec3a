//! Copies the agents from the `World` into their characters' tables, where each keeps its slot.

use glam::Vec3;
use hecs::{Entity, World};
use rayon::prelude::*;

use super::crowd::{CharacterAgents, Crowds, UNKNOWN_CHARACTER};
use super::{Agent, CharacterId};
use crate::agents::Instance;
use crate::agents::table::{AgentTable, Changes, PAGE};
use crate::base::parallel::entity_error;
use crate::base::slots::fit_column;
use crate::character::Baked;
use crate::kinematics::{Parent, Placement};
use crate::profile::zone;
use crate::{Layers, Opacity, Result, Tint, Transform};

type Components<'a> = (&'a Agent, Placement<'a>, Appearance<'a>);
type Appearance<'a> = (Option<&'a Tint>, Option<&'a Opacity>);

/// Brings every character's table up to date. An invalid agent is hidden, and one such is reported.
pub(super) fn gather(world: &mut World, crowds: &mut Crowds) -> Result<()> {
    zone!(Animate, "gather");
    let view = world.view_mut::<Components<'_>>();
    let mut outcome = crowds.iter_mut().map(|(id, crowd)| crowd.refresh(id, &view)).fold(Ok(()), Result::and);

    let known: usize = crowds.iter().map(|(_, crowd)| crowd.entity_slots.in_use()).sum();
    let agents = world.query_mut::<(Entity, &mut Agent, Placement<'_>, Appearance<'_>)>().into_iter();
    if agents.len() > known {
        for (entity, agent, placement, appearance) in agents {
            outcome = outcome.and(match crowds.get_mut(agent.character) {
                Some(crowd) if crowd.slot_of(entity, agent).is_some() => Ok(()),
                Some(crowd) => {
                    agent.slot = crowd.entity_slots.take();
                    crowd.admit(entity, (agent, placement, appearance))
                }
                None => Err(entity_error(entity.id(), &UNKNOWN_CHARACTER)),
            });
        }
    }
    outcome
}

impl CharacterAgents {
    /// Rereads every known agent, and frees the slots of those that are gone.
    fn refresh(&mut self, id: CharacterId, view: &hecs::View<'_, Components<'_>>) -> Result<()> {
        self.table.revision += 1;
        let AgentTable { instances, layers, pages, revision, .. } = &mut self.table;
        let baked = self.character.baked();
        let columns = (
            self.entities.par_chunks_mut(PAGE),
            instances.par_chunks_mut(PAGE),
            layers.par_chunks_mut(PAGE),
            pages,
        );
        let pages =
            columns.into_par_iter().enumerate().map(|(page, (entities, instances, layers, changes))| {
                zone!("gather batch");
                let mut freed = Vec::new();
                let mut outcome = Ok(());
                let rows = ((page * PAGE) as u32..).zip(entities).zip(instances).zip(layers);
                for (((slot, owner), instance), layers) in rows {
                    let Some(entity) = *owner else { continue };
                    let found =
                        view.get(entity).filter(|(agent, ..)| agent.character == id && agent.slot == slot);
                    let Some(components) = found else {
                        *owner = None;
                        freed.push(slot);
                        changes.write(*revision, instance, Instance { scale: 0.0, ..*instance });
                        continue;
                    };
                    let row =
                        Row { generation: instance.base, revision: *revision, changes, instance, layers };
                    if let Err(error) = row.write(components, baked) {
                        outcome = outcome.and(Err(entity_error(entity.id(), &error)));
                    }
                }
                (freed, outcome)
            });
        let mut outcome = Ok(());
        for (freed, of_page) in pages.collect::<Vec<_>>() {
            freed.into_iter().for_each(|slot| self.entity_slots.give_back(slot));
            outcome = outcome.and(of_page);
        }
        self.shrink();
        outcome
    }

    /// Cuts off the gaps at the end. Once three quarters of all slots are gaps, it also cuts off agents, which
    /// are then admitted again.
    fn shrink(&mut self) {
        let agents = self.entity_slots.in_use();
        if self.entities.len() > PAGE.max(4 * agents) {
            for slot in agents..self.entities.len() {
                if self.entities[slot].take().is_some() {
                    self.entity_slots.give_back(slot as u32);
                    self.table.write(slot, Instance { scale: 0.0, ..self.table.instances[slot] });
                }
            }
        }
        fit_column(&mut self.entities, self.entity_slots.end());
        self.table.resize(self.entity_slots.end());
    }

    /// Takes in an agent that has just been given its slot.
    fn admit(&mut self, entity: Entity, components: Components<'_>) -> Result<()> {
        let (agent, ..) = components;
        let slot = agent.slot as usize;
        self.entities.resize(self.entity_slots.end(), None);
        self.entities[slot] = Some(entity);
        self.table.resize(self.entities.len());
        let AgentTable { instances, layers, pages, revision, .. } = &mut self.table;
        let row = Row {
            generation: instances[slot].base.wrapping_add(1),
            revision: *revision,
            changes: &mut pages[slot / PAGE],
            instance: &mut instances[slot],
            layers: &mut layers[slot],
        };
        row.write(components, self.character.baked()).map_err(|error| entity_error(entity.id(), &error))
    }
}

/// One agent's entries in a table.
struct Row<'a> {
    generation: u32,
    revision: u64,
    changes: &'a mut Changes,
    instance: &'a mut Instance,
    layers: &'a mut Layers,
}

impl Row<'_> {
    #[inline]
    fn write(self, (agent, (parent, own), (tint, opacity)): Components<'_>, baked: &Baked) -> Result<()> {
        let transform =
            Parent::resolve(parent, own).unwrap_or(Transform { scale: 0.0, ..Transform::IDENTITY });
        let tint = tint.copied().unwrap_or(Tint(Vec3::ONE));
        let opacity = opacity.copied().unwrap_or(Opacity(1.0));
        let outcome = check(agent, &transform, tint, opacity, baked);
        let instance = if outcome.is_ok() {
            self.layers.set(&agent.layers);
            let Transform { position, rotation, scale } = transform;
            Instance::new(position, rotation, scale, tint.0, opacity.0, self.generation)
        } else {
            Instance { scale: 0.0, base: self.generation, ..*self.instance }
        };
        self.changes.write(self.revision, self.instance, instance);
        outcome
    }
}

#[inline]
fn check(agent: &Agent, transform: &Transform, tint: Tint, opacity: Opacity, baked: &Baked) -> Result<()> {
    transform.check()?;
    tint.check()?;
    opacity.check()?;
    baked.check(&agent.layers)
}
