//! The CPU side of a frame.

use std::fmt;
use std::hash::Hasher;

use glam::Affine3A;
use hecs::{Entity, World};

use super::graph::{self, Graph};
use super::herd::{Herd, Herds};
use super::particles::Particles;
use super::queue::StepQueue;
use super::residents::Residents;
use super::steering::Steering;
use super::{Agent, CharacterId};
use crate::anim::Palettes;
use crate::anim::pose::probe::Probe;
use crate::anim::pose::{batch_kernel, pose_with};
use crate::batches::blame;
use crate::error::ensure;
use crate::kinematics::{Ik, world_transform};
use crate::particles::{Particle, Tally};
use crate::path::Cpu;
use crate::{Character, Error, InstructionSet, JointId, Path, Resident, Result, SkinMatrix, Skinning};

/// Where a simulation computes. Its CPU work runs on the rayon pool that it is called in.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// For steering, culling and posing. [`Path::Simd`] by default.
    pub crowd_path: Path,
    /// For particles. [`Path::Simd`] by default.
    pub particle_path: Path,
    /// For [`Path::Simd`].
    pub instruction_set: InstructionSet,
    /// Of every random number.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            crowd_path: Path::Simd,
            particle_path: Path::Simd,
            instruction_set: InstructionSet::default(),
            seed: 1,
        }
    }
}

/// Animates the agents and emitters of a hecs [`World`] that the host owns.
///
/// Call [`step`](Self::step) once a tick. To draw, hand it to a renderer, which poses only the
/// agents that show. To have every agent's matrices on the CPU, call [`pose`](Self::pose).
pub struct Simulation {
    pub(super) settings: Settings,
    /// The crowd's path in the last step.
    pub(super) crowd_path: Path,
    pub(super) steps: u64,
    pub(super) herds: Herds,
    pub(super) residents: Residents,
    pub(super) staged: bool,
    pub(super) particles: Particles,
    pub(super) steering: Steering,
    pub(super) graph: Graph,
    pub(super) queue: StepQueue,
    #[cfg(feature = "gpu")]
    pub(super) device: Option<super::device::DeviceCopy>,
    #[cfg(feature = "gpu")]
    pub(super) particle_copy: Option<super::device::ParticleCopy>,
}

impl Simulation {
    /// A simulation without characters.
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            crowd_path: settings.crowd_path,
            steps: 0,
            herds: Herds::default(),
            residents: Residents::default(),
            staged: false,
            particles: Particles::default(),
            steering: Steering::default(),
            graph: Graph::default(),
            queue: StepQueue::default(),
            #[cfg(feature = "gpu")]
            device: None,
            #[cfg(feature = "gpu")]
            particle_copy: None,
        }
    }

    /// Its settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Moves the crowd to another path, from the next step on. Every agent goes on as it was: a step that
    /// leaves [`Path::Gpu`] waits for the device, and reads them all back.
    pub fn set_crowd_path(&mut self, path: Path) {
        self.settings.crowd_path = path;
        if self.steps == 0 && !self.queue.on_device {
            self.crowd_path = path;
        }
    }

    /// Moves the particles to another path. Every one flies on. Leaving [`Path::Gpu`] waits for the device, to fetch
    /// them, so the last frame's encoder must have been submitted or dropped.
    ///
    /// # Errors
    /// If the device fails, or they do not fit in memory. They then stay on their path.
    pub fn set_particle_path(&mut self, path: Path) -> Result<()> {
        if let Some(cpu) = Cpu::of(path, self.settings.instruction_set) {
            #[cfg(feature = "gpu")]
            if let Some(copy) =
                self.particle_copy.as_mut().filter(|_| self.settings.particle_path == Path::Gpu)
            {
                copy.fetch(&mut self.particles.troupes)?;
            }
            self.particles.take_over(cpu)?;
        }
        self.settings.particle_path = path;
        Ok(())
    }

    /// Makes a character available to [`Agent::new`].
    pub fn add_character(&mut self, character: Character) -> CharacterId {
        self.herds.add(character)
    }

    /// Frees a character's memory, on the device too from the next frame on.
    ///
    /// # Errors
    /// If it is not this simulation's, the last step saw an agent of it, a resident of it has been added since, or
    /// events of its residents are waiting for a renderer.
    pub fn remove_character(&mut self, character: CharacterId) -> Result<()> {
        let herd = self.herds.find_mut(character)?;
        let agents = herd.agents + herd.residents.slots.in_use();
        ensure!(agents == 0, "the character still has {agents} agents; despawn them and take a step first");
        let mut waiting = self.queue.steps.iter().flat_map(|step| &step.tables);
        ensure!(
            waiting.all(|(index, step)| *index != character.0 as usize || step.listeners == 0),
            "the character's last events are waiting for the GPU; call Renderer::advance or Renderer::prepare first"
        );
        self.herds.remove(character);
        Ok(())
    }

    /// How many steps it has taken. The first is number one.
    pub fn steps(&self) -> u64 {
        self.steps
    }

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
            .ok_or_else(|| blame(entity.id(), &"it has no place in the world"))?;
        let (agent, ik) = (world.get::<&Agent>(entity).ok(), world.get::<&Ik>(entity).ok());
        graph::probe(&self.herds, agent.as_deref(), ik.as_deref(), &place, |character, probe| {
            read(character, probe, place.to_affine())
        })
        .map_err(|error| blame(entity.id(), &error))
    }

    /// On the GPU path, the seconds of simulated time since the device's last report of the
    /// entities with a [`Steer`](crate::steering::Steer), which have kept their velocities meanwhile. That is the
    /// host's frames in flight and one more. On the CPU paths it is zero.
    pub fn steering_delay(&self) -> f32 {
        self.steering.delay()
    }

    /// The particles alive, and the births dropped so far. On the GPU path it is a few frames old.
    pub fn particle_tally(&self) -> Tally {
        self.particles.tally()
    }

    /// The living particles of the entity's effect's emitter number `emitter`, as of the last step.
    ///
    /// # Errors
    /// On the GPU path, if a renderer has not read them back (`read_particles`) since that step.
    pub fn particles(&self, entity: Entity, emitter: usize) -> Result<impl Iterator<Item = Particle>> {
        self.particles.of(entity, emitter)
    }

    /// How many agents and residents the last step saw.
    pub fn agent_count(&self) -> usize {
        self.herds.agents()
    }

    /// Poses every agent in full detail, as of the last step, for [`matrices`](Self::matrices).
    ///
    /// # Errors
    /// If the crowd's path is [`Path::Gpu`], or the matrices do not fit in memory.
    pub fn pose(&mut self) -> Result<()> {
        let cpu = self.crowd_cpu().ok_or_else(|| {
            Error::Invalid(
                "on the gpu path matrices stay on the device; use a renderer, or a CPU path".into(),
            )
        })?;
        for (_, herd) in self.herds.iter_mut() {
            for kind in [Herd::ENTITIES, Herd::RESIDENTS] {
                let agents = herd.rosters()[kind].layers.len();
                let mut palettes = match herd.palettes[kind].take() {
                    Some((palettes, _)) if palettes.agents() / 4 <= agents => palettes,
                    _ => Palettes::new(&herd.character, 0)?,
                };
                let roster = herd.rosters()[kind];
                palettes.resize(agents)?;
                pose_with(batch_kernel(self.staged), cpu, &herd.character, roster.stances(), &mut palettes)?;
                herd.palettes[kind] = Some((palettes, roster.revision));
            }
        }
        Ok(())
    }

    /// The skinning matrices of an agent or a resident, in its model's space. `None` if the last step did not
    /// see the entity as either, or [`pose`](Self::pose) has not been called since.
    pub fn matrices(&self, world: &World, entity: Entity) -> Option<&[SkinMatrix]> {
        if let Ok(resident) = world.get::<&Resident>(entity) {
            let (herd, slot) = (self.herd_of(&resident)?, resident.address.slot as usize);
            herd.residents.states.get(slot)?.as_ref()?;
            return Some(herd.current_palettes(Herd::RESIDENTS)?.agent(slot));
        }
        let agent = world.get::<&Agent>(entity).ok()?;
        let herd = self.herds.get(agent.character)?;
        Some(herd.current_palettes(Herd::ENTITIES)?.agent(herd.place_of(entity, &agent)?))
    }

    /// A hash of the simulated state. On one CPU path and instruction set it does not depend on the number of
    /// threads. Another release may give another hash.
    ///
    /// On the GPU path it waits for the device, and covers the agents there as the submitted steps have left them.
    pub fn state_hash(&self) -> u64 {
        let mut hasher = twox_hash::XxHash3_64::new();
        for (_, herd) in self.herds.iter() {
            for (kind, roster) in herd.rosters().into_iter().enumerate() {
                roster.hash(&mut hasher);
                hasher.write(herd.current_palettes(kind).map_or(&[], Palettes::as_bytes));
            }
        }
        #[cfg(feature = "gpu")]
        if let Err(error) = self.hash_device(&mut hasher) {
            // A lost device must not pass for one that has nothing.
            hasher.write(error.to_string().as_bytes());
        }
        self.particles.hash(&mut hasher);
        hasher.finish()
    }

    pub(super) fn crowd_cpu(&self) -> Option<Cpu> {
        Cpu::of(self.crowd_path, self.settings.instruction_set)
    }
}

impl Default for Simulation {
    fn default() -> Self {
        Self::new(Settings::default())
    }
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Simulation")
            .field("settings", &self.settings)
            .field("agents", &self.agent_count())
            .finish_non_exhaustive()
    }
}

/// A simulation's characters, in the order added.
pub fn characters(simulation: &Simulation) -> impl Iterator<Item = (CharacterId, &Character)> {
    simulation.herds.iter().map(|(id, herd)| (id, &herd.character))
}

/// The size of the lists that the last step went through on the CPU: the places of ordinary agents, the seats of
/// steered entities, the changes to residents, and off the GPU path the slots of residents.
pub fn agents_visited(simulation: &Simulation) -> usize {
    let advanced = |herd: &Herd| if simulation.queue.on_device { 0 } else { herd.residents.states.len() };
    let of_herds: usize = simulation.herds.iter().map(|(_, herd)| herd.entities.len() + advanced(herd)).sum();
    of_herds + simulation.steering.seats.len() + simulation.residents.changed
}

/// The layers of a character's residents by slot, after a step on a CPU path.
pub fn resident_layers(simulation: &Simulation, character: CharacterId) -> &[crate::Layers] {
    simulation.herds.get(character).map_or(&[], |herd| &herd.residents.roster.layers)
}

/// Their matrices, if [`Simulation::pose`] has been called since the last step.
pub fn resident_palettes(simulation: &Simulation, character: CharacterId) -> Option<&Palettes> {
    simulation.herds.get(character)?.current_palettes(Herd::RESIDENTS)
}

/// Has all a simulation's agents skinned by another method. A renderer then compiles its shaders again.
pub fn set_skinning(simulation: &mut Simulation, skinning: Skinning) {
    simulation.herds.iter_mut().for_each(|(_, herd)| herd.set_skinning(skinning));
}

/// Has a simulation, and any renderer of it, pose with the stages apart. Slower, but each has a zone or a pass.
pub fn set_staged(simulation: &mut Simulation, staged: bool) {
    simulation.staged = staged;
}
