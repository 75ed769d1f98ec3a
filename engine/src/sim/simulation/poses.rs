//! Reading agents' joints and skinning matrices on the CPU.

use glam::Affine3A;
use hecs::{Entity, World};

use super::Simulation;
use crate::base::parallel::entity_error;
use crate::kinematics::{Ik, world_transform};
use crate::pose::probe::Probe;
use crate::pose::{Palettes, batch_kernel, pose_with};
use crate::sim::crowd::CharacterAgents;
use crate::sim::{Agent, scene_graph};
use crate::{Character, Error, JointId, Resident, Result, SkinMatrix};

impl Simulation {
    /// The transform from one of an agent's joints to the world, in its final pose. It is worked out on
    /// the spot, on any path, from that joint's ancestors alone.
    ///
    /// # Errors
    /// If the entity is no agent of this simulation, has no [place](world_transform), or has a layer or
    /// goal that is not valid.
    pub fn joint(&self, world: &World, entity: Entity, joint: JointId) -> Result<Affine3A> {
        self.probe(world, entity, |character, probe, place| Ok(place * probe.bone(character.bone(joint)?)))
    }

    /// The same for all its [joints](Character::joints).
    ///
    /// # Errors
    /// As [`joint`](Self::joint).
    pub fn joints(&self, world: &World, entity: Entity) -> Result<Vec<Affine3A>> {
        self.probe(world, entity, |character, probe, place| {
            Ok(character.baked().bones.iter().map(|bone| place * probe.bone(bone)).collect())
        })
    }

    fn probe<T>(
        &self,
        world: &World,
        entity: Entity,
        read: impl FnOnce(&Character, &mut Probe<'_>, Affine3A) -> Result<T>,
    ) -> Result<T> {
        let place = world_transform(world, entity)
            .ok_or_else(|| entity_error(entity.id(), &"it has no place in the world"))?;
        let agent = world.get::<&Agent>(entity).ok();
        let ik = world.get::<&Ik>(entity).ok();
        scene_graph::probe(&self.crowds, agent.as_deref(), ik.as_deref(), &place, |character, probe| {
            read(character, probe, place.to_affine())
        })
        .map_err(|error| entity_error(entity.id(), &error))
    }

    /// Poses every agent in full detail, as of the last step, for [`matrices`](Self::matrices).
    ///
    /// # Errors
    /// If the crowd's path is [`Path::Gpu`](crate::Path::Gpu), or the matrices do not fit in memory.
    pub fn pose(&mut self) -> Result<()> {
        let cpu = self.crowd_cpu().ok_or_else(|| {
            Error::Invalid(
                "on the gpu path matrices stay on the device; use a renderer, or a CPU path".into(),
            )
        })?;
        for (_, crowd) in self.crowds.iter_mut() {
            for kind in [CharacterAgents::ENTITIES, CharacterAgents::RESIDENTS] {
                let agents = crowd.tables()[kind].layers.len();
                let mut palettes = match crowd.palettes[kind].take() {
                    Some((palettes, _)) if palettes.agents() / 4 <= agents => palettes,
                    _ => Palettes::new(&crowd.character, 0)?,
                };
                let table = crowd.tables()[kind];
                palettes.resize(agents)?;
                pose_with(
                    batch_kernel(self.staged),
                    cpu,
                    &crowd.character,
                    table.pose_inputs(),
                    &mut palettes,
                )?;
                crowd.palettes[kind] = Some((palettes, table.revision));
            }
        }
        Ok(())
    }

    /// The skinning matrices of an agent or a resident, in its model's space. `None` if the last step did not
    /// see the entity as either, or [`pose`](Self::pose) has not been called since.
    pub fn matrices(&self, world: &World, entity: Entity) -> Option<&[SkinMatrix]> {
        if let Ok(resident) = world.get::<&Resident>(entity) {
            let crowd = self.crowd_of(&resident)?;
            let slot = crowd.residents.ids.slot_of(resident.address.id) as usize;
            crowd.residents.states.get(slot)?.as_ref()?;
            return Some(crowd.current_palettes(CharacterAgents::RESIDENTS)?.agent(slot));
        }
        let agent = world.get::<&Agent>(entity).ok()?;
        let crowd = self.crowds.get(agent.character)?;
        Some(crowd.current_palettes(CharacterAgents::ENTITIES)?.agent(crowd.slot_of(entity, &agent)?))
    }
}
