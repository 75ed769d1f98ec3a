//! The CPU side of a frame.

use std::fmt;
use std::hash::Hasher;

use glam::Affine3A;
use hecs::{Entity, World};

use super::graph::{self, Graph};
use super::herd::{self, Herd};
use super::particles::Particles;
use super::steering::Steering;
use super::{Agent, CharacterId, control, goals};
use crate::anim::Palettes;
use crate::anim::pose::probe::Probe;
use crate::anim::pose::{batch_kernel, pose_with};
use crate::batches::blame;
use crate::error::ensure;
use crate::kinematics::{Ik, world_transform};
use crate::particles::{Particle, Tally};
use crate::path::Cpu;
use crate::profile::zone;
use crate::{Character, Error, InstructionSet, JointId, Path, Result, SkinMatrix, Skinning};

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
    pub(super) herds: Vec<Herd>,
    pub(super) staged: bool,
    pub(super) particles: Particles,
    pub(super) steering: Steering,
    graph: Graph,
}

impl Simulation {
    /// A simulation without characters.
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            herds: Vec::new(),
            staged: false,
            particles: Particles::default(),
            steering: Steering::default(),
            graph: Graph::default(),
        }
    }

    /// Its settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Moves the crowd to another path, from the next step on. No agent jumps, provided that a renderer has
    /// read the steered ones back (`read_steering`) before they leave [`Path::Gpu`].
    pub fn set_crowd_path(&mut self, path: Path) {
        self.settings.crowd_path = path;
    }

    /// Moves the particles to another path. Every one flies on.
    ///
    /// # Errors
    /// If they leave [`Path::Gpu`] and a renderer has not read them back (`read_particles`) since its last `prepare`,
    /// or if they do not fit in memory. They then stay on their path.
    pub fn set_particle_path(&mut self, path: Path) -> Result<()> {
        if let Some(cpu) = Cpu::of(path, self.settings.instruction_set) {
            self.particles.take_over(cpu)?;
        }
        self.settings.particle_path = path;
        Ok(())
    }

    /// Makes a character available to [`Agent::new`].
    pub fn add_character(&mut self, character: Character) -> CharacterId {
        self.herds.push(Herd::new(character));
        CharacterId(self.herds.len() as u32 - 1)
    }

    /// Advances by `seconds`, then takes in every change to the world's agents. A step of zero does only the latter.
    ///
    /// # Errors
    /// If `seconds` is negative or not finite, nothing happens. An entity with an invalid component
    /// is named in the error, and the step is complete for all the others.
    pub fn step(&mut self, world: &mut World, seconds: f32) -> Result<()> {
        zone!("step");
        ensure!(seconds.is_finite() && seconds >= 0.0, "a step cannot take {seconds} seconds");
        let moved = crate::curves::advance(world, seconds);
        let cpu = self.crowd_cpu();
        let moved = moved.and(self.steering.step(world, &self.herds, cpu, seconds));
        let controlled = control::advance(world, &self.herds, seconds);
        let mut placed = self.graph.update(world, &self.herds);
        let (any_solved, solved) = goals::solve(world, &self.herds, seconds);
        if any_solved {
            // Chains and springs needed their agents' places, and have now moved what hangs from their joints.
            placed = self.graph.update(world, &self.herds);
        }
        let gathered = herd::gather(world, &mut self.herds).and(goals::gather(world, &mut self.herds));
        #[cfg(feature = "gpu")]
        self.steering.link(world, &mut self.herds, cpu.is_none());
        let emitted = self.particles.step(world, &self.herds, &self.settings, seconds);
        moved.and(controlled).and(solved).and(gathered).and(placed).and(emitted)
    }

    /// The transform from one of an agent's joints to the world, in its final pose. It is worked out on
    /// the spot, on any path, from that joint's ancestors alone.
    ///
    /// # Errors
    /// If the entity is no agent of this simulation, has no [place](world_transform), or has a layer or
    /// goal that is not valid; or if the joint's motion was not baked.
    pub fn joint(&self, world: &World, entity: Entity, joint: JointId) -> Result<Affine3A> {
        self.probe(world, entity, |character, probe, place| Ok(place * probe.bone(character.bone(joint)?)))
    }

    /// The same for all its [joints](Character::joints). One whose motion was not baked is in its mean pose.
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
    /// [watched](crate::steering::Steer::watched) agents, which have kept their velocities meanwhile. That is the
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

    /// How many agents the last step saw.
    pub fn agent_count(&self) -> usize {
        self.herds.iter().map(|herd| herd.agents).sum()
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
        for herd in &mut self.herds {
            let mut palettes = match herd.palettes.take() {
                Some((palettes, _)) => palettes,
                None => Palettes::new(&herd.character, 0)?,
            };
            palettes.resize(herd.roster.layers.len())?;
            pose_with(batch_kernel(self.staged), cpu, &herd.character, herd.roster.stances(), &mut palettes)?;
            herd.palettes = Some((palettes, herd.roster.revision));
        }
        Ok(())
    }

    /// An agent's skinning matrices, in its model's space. `None` if the last step did not see the
    /// entity as an agent, or [`pose`](Self::pose) has not been called since.
    pub fn matrices(&self, world: &World, entity: Entity) -> Option<&[SkinMatrix]> {
        let agent = world.get::<&Agent>(entity).ok()?;
        let herd = self.herds.get(agent.character.0 as usize)?;
        Some(herd.current_palettes()?.agent(herd.place_of(entity, &agent)?))
    }

    /// A hash of the simulated state that the CPU holds. On one path and instruction set it does not
    /// depend on the number of threads. Another release may give another hash.
    pub fn state_hash(&self) -> u64 {
        let mut hasher = twox_hash::XxHash3_64::new();
        for herd in &self.herds {
            hasher.write(bytemuck::cast_slice(&herd.roster.instances));
            for layer in herd.roster.layers.iter().flat_map(|layers| layers.as_slice()) {
                hasher.write(bytemuck::bytes_of(&[
                    u32::from(layer.clip) | u32::from(layer.mask.0) << 16 | (layer.mode as u32) << 24,
                    layer.time.to_bits(),
                    layer.weight.to_bits(),
                ]));
            }
            herd.roster.edits.iter().for_each(|page| hasher.write(bytemuck::cast_slice(&page.edits)));
            hasher.write(herd.current_palettes().map_or(&[], Palettes::as_bytes));
        }
        self.particles.hash(&mut hasher);
        hasher.finish()
    }

    pub(super) fn crowd_cpu(&self) -> Option<Cpu> {
        Cpu::of(self.settings.crowd_path, self.settings.instruction_set)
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
    simulation.herds.iter().zip(0..).map(|(herd, id)| (CharacterId(id), &herd.character))
}

/// Has all a simulation's agents skinned by another method. A renderer then compiles its shaders again.
pub fn set_skinning(simulation: &mut Simulation, skinning: Skinning) {
    simulation.herds.iter_mut().for_each(|herd| herd.set_skinning(skinning));
}

/// Has a simulation, and any renderer of it, pose with the stages apart. Slower, but each has a zone or a pass.
pub fn set_staged(simulation: &mut Simulation, staged: bool) {
    simulation.staged = staged;
}
