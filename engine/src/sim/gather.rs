//! Copies the agents from the `World` into their characters' tables, where each keeps its slot.

use std::sync::atomic::AtomicBool;

use glam::Vec3;
use hecs::{Entity, View, World};
use rayon::prelude::*;

use super::crowd::{CharacterAgents, Crowds, UNKNOWN_CHARACTER};
use super::steering::Steering;
use super::{Agent, CharacterId};
use crate::agents::table::{PAGE, Page};
use crate::agents::{Instance, Link};
use crate::base::parallel::entity_error;
use crate::base::slots::fit_column;
use crate::character::Baked;
use crate::kinematics::{Parent, Placement};
use crate::profile::zone;
use crate::steering::Steer;
use crate::{Opacity, Result, Tint, Transform, Variant};

/// Any entity matches, since an agent can hang from one that is no agent.
type Components<'a> = (Option<&'a Agent>, Placement<'a>, Appearance<'a>, Option<&'a Steer>);
pub(super) type Appearance<'a> = (Option<&'a Tint>, Option<&'a Opacity>, Option<&'a Variant>);

/// Brings every character's table up to date. An invalid agent is hidden, and one such is reported.
pub(super) fn gather(world: &mut World, crowds: &mut Crowds, steering: &Steering) -> Result<()> {
    zone!(Animate, "gather");
    let source = GatherInputs { view: world.view_mut(), steering };
    let mut outcome =
        crowds.iter_mut().map(|(id, crowd)| crowd.refresh(id, &source)).fold(Ok(()), Result::and);

    let known: usize = crowds.iter().map(|(_, crowd)| crowd.entity_slots.in_use()).sum();
    let agents = world.query_mut::<(Entity, &mut Agent)>().into_iter();
    if agents.len() == known {
        return outcome;
    }
    let mut admitted = Vec::new();
    for (entity, agent) in agents {
        match crowds.get_mut(agent.character) {
            Some(crowd) if crowd.slot_of(entity, agent).is_some() => {}
            Some(crowd) => {
                agent.slot = crowd.entity_slots.take();
                admitted.push((entity, agent.character, agent.slot as usize));
            }
            None => outcome = outcome.and(Err(entity_error(entity.id(), &UNKNOWN_CHARACTER))),
        }
    }
    crowds.iter_mut().for_each(|(_, crowd)| crowd.fit_columns());
    let source = GatherInputs { view: world.view_mut(), steering };
    for (entity, character, slot) in admitted {
        outcome = outcome.and(crowds.find_mut(character)?.admit(entity, slot, &source));
    }
    outcome
}

/// The tint and the opacity of an agent that may lack either.
#[inline]
pub(super) fn resolve_appearance((tint, opacity, _): Appearance<'_>) -> (Tint, Opacity) {
    (tint.copied().unwrap_or(Tint(Vec3::ONE)), opacity.copied().unwrap_or(Opacity(1.0)))
}

impl CharacterAgents {
    /// Rereads the agents that may have changed, and frees the slots of those that are gone.
    fn refresh(&mut self, id: CharacterId, source: &GatherInputs<'_>) -> Result<()> {
        self.table.revision += 1;
        self.table.set_linked(source.steering.carries_agents());
        let baked = self.character.baked();
        let columns =
            (self.table.par_pages(), self.entities.par_chunks_mut(PAGE), self.unchanged.par_chunks_mut(PAGE));
        let pages = columns.into_par_iter().enumerate().map(|(index, (mut page, entities, unchanged))| {
            zone!("gather batch");
            let mut freed = Vec::new();
            let mut outcome = Ok(());
            for (row, (owner, unchanged)) in entities.iter_mut().zip(unchanged).enumerate() {
                if std::mem::take(AtomicBool::get_mut(unchanged)) {
                    continue;
                }
                let Some(entity) = *owner else { continue };
                let slot = (index * PAGE + row) as u32;
                let generation = page.generation(row);
                match source.view.get(entity) {
                    Some(components @ (Some(agent), ..)) if agent.character == id && agent.slot == slot => {
                        if let Err(error) = source.write(components, baked, &mut page, row, generation) {
                            outcome = outcome.and(Err(entity_error(entity.id(), &error)));
                        }
                    }
                    _ => {
                        *owner = None;
                        freed.push(slot);
                        page.hide(row, generation);
                    }
                }
            }
            (freed, outcome)
        });
        let (freed, outcome) = pages.reduce(
            || (Vec::new(), Ok(())),
            |(mut freed, outcome), (more, later)| {
                freed.extend(more);
                (freed, outcome.and(later))
            },
        );
        freed.into_iter().for_each(|slot| self.entity_slots.give_back(slot));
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
                    let mut page = self.table.page_from(slot);
                    page.hide(0, page.generation(0));
                }
            }
        }
        self.fit_columns();
    }

    fn fit_columns(&mut self) {
        let len = self.entity_slots.end();
        fit_column(&mut self.entities, len);
        fit_column(&mut self.unchanged, len);
        self.table.resize(len);
    }

    /// Takes in an agent that has just been given its slot.
    fn admit(&mut self, entity: Entity, slot: usize, source: &GatherInputs<'_>) -> Result<()> {
        self.entities[slot] = Some(entity);
        let Some(components) = source.view.get(entity) else { return Ok(()) };
        let mut page = self.table.page_from(slot);
        let generation = page.generation(0).wrapping_add(1);
        let written = source.write(components, self.character.baked(), &mut page, 0, generation);
        written.map_err(|error| entity_error(entity.id(), &error))
    }
}

/// What the rows of the tables are made from.
struct GatherInputs<'a> {
    view: View<'a, Components<'static>>,
    steering: &'a Steering,
}

impl GatherInputs<'_> {
    #[inline]
    fn write(
        &self,
        (agent, (parent, own), appearance, steer): Components<'_>,
        baked: &Baked,
        page: &mut Page<'_>,
        row: usize,
        generation: u32,
    ) -> Result<()> {
        let Some(agent) = agent else { return Ok(()) };
        let transform =
            Parent::resolve(parent, own).unwrap_or(Transform { scale: 0.0, ..Transform::IDENTITY });
        let (tint, opacity) = resolve_appearance(appearance);
        let variant = check(agent, &transform, tint, opacity, baked)
            .and_then(|()| baked.variant_index(appearance.2.copied()));
        let variant = variant.inspect_err(|_| page.hide(row, generation))?;
        let Transform { position, rotation, scale } = transform;
        let instance = Instance::new(
            position,
            rotation,
            Instance::pack_scale(scale, variant),
            tint.0,
            opacity.0,
            generation,
        );
        page.write(row, instance, &agent.layers, self.link(steer, parent, &transform).unwrap_or_default());
        Ok(())
    }

    /// `None` unless the GPU steers the agent at `transform`, or the root that it hangs from.
    #[inline]
    fn link(&self, steer: Option<&Steer>, parent: Option<&Parent>, transform: &Transform) -> Option<Link> {
        if !self.steering.carries_agents() {
            return None;
        }
        let Some(parent) = parent else { return self.steering.own_link(steer?, transform) };
        let (_, (_, root), _, steer) = self.view.get(parent.root)?;
        self.steering.child_link(steer?, root?, &parent.placed?)
    }
}

#[inline]
fn check(agent: &Agent, transform: &Transform, tint: Tint, opacity: Opacity, baked: &Baked) -> Result<()> {
    transform.check()?;
    tint.check()?;
    opacity.check()?;
    baked.check(&agent.layers)
}
