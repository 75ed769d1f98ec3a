//! The simulation: its settings, its characters, and what a host reads from it.

pub(crate) mod device;
mod particles;
mod poses;
mod queries;
mod residents;
mod step;

use std::fmt;
use std::hash::Hasher;

use hecs::Entity;

use self::device::DeviceCopy;
use super::crowd::{CharacterAgents, Crowds};
use super::hits::Hits;
use super::lights::PlacedLight;
use super::particles::Particles;
use super::residents::Residents;
use super::scene_graph::SceneGraph;
use super::steering::Steering;
use super::step_queue::StepQueue;
use super::{CharacterId, Settings};
use crate::base::error::ensure;
use crate::base::path::Cpu;
use crate::navigation::Ground;
use crate::pose::Palettes;
use crate::{Character, Path, Result, Skinning};

/// Animates the agents and emitters of a hecs [`World`](hecs::World) that the host owns.
///
/// Call [`step`](Self::step) once a tick. To draw, hand it to a renderer, which poses only the
/// agents that show. To have every agent's matrices on the CPU, call [`pose`](Self::pose).
pub struct Simulation {
    pub(crate) settings: Settings,
    /// The crowd's path in the last step.
    pub(crate) crowd_path: Path,
    pub(crate) steps: u64,
    pub(crate) crowds: Crowds,
    pub(crate) residents: Residents,
    pub(crate) staged: bool,
    pub(crate) particles: Particles,
    /// Those of the components, as of the last step.
    pub(crate) lights: Vec<PlacedLight>,
    pub(crate) hits: Hits,
    pub(crate) steering: Steering,
    /// Who had each slot of the flock when an answer last needed to know.
    entities_by_body: Vec<Option<Entity>>,
    graph: SceneGraph,
    pub(crate) queue: StepQueue,
    /// What a renderer has put on its device.
    pub(crate) device: Option<Box<dyn DeviceCopy>>,
}

impl Simulation {
    /// A simulation without characters.
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            crowd_path: settings.crowd_path,
            steps: 0,
            crowds: Crowds::default(),
            residents: Residents::default(),
            staged: false,
            particles: Particles::default(),
            lights: Vec::new(),
            hits: Hits::default(),
            steering: Steering::default(),
            entities_by_body: Vec::new(),
            graph: SceneGraph::default(),
            queue: StepQueue::default(),
            device: None,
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

    /// The world that its steered agents walk in.
    pub fn ground(&self) -> &Ground {
        &self.steering.flock.navigator.ground
    }

    /// The same, to change. The next step takes that in.
    pub fn ground_mut(&mut self) -> &mut Ground {
        &mut self.steering.flock.navigator.ground
    }

    /// Makes a character available to [`Agent::new`](crate::Agent::new).
    pub fn add_character(&mut self, character: Character) -> CharacterId {
        self.crowds.add(character, false)
    }

    /// The same for a static model, such as a house or a tree. Its agents are instanced, culled and cast shadows like any
    /// others, but are in no count. Steering does not see them, so give the [ground](Self::ground_mut) their walls.
    pub fn add_scenery(&mut self, model: Character) -> CharacterId {
        self.crowds.add(model, true)
    }

    /// Its characters, in the order added.
    pub fn characters(&self) -> impl Iterator<Item = (CharacterId, &Character)> {
        self.crowds.iter().map(|(id, crowd)| (id, &crowd.character))
    }

    /// Has the agents of all its characters skinned by another method. A renderer then compiles its shaders again.
    pub fn set_skinning(&mut self, skinning: Skinning) {
        self.crowds.iter_mut().for_each(|(_, crowd)| crowd.set_skinning(skinning));
    }

    /// Has it, and any renderer of it, run `sample`, `blend` and `fk` apart. That is slower, but each then has a
    /// zone or a GPU pass of its own.
    pub fn set_staged(&mut self, staged: bool) {
        self.staged = staged;
    }

    /// Frees a character's memory, on the device too from the next frame on.
    ///
    /// # Errors
    /// If it is not this simulation's, the last step saw an agent of it, a resident of it has been added since, or
    /// events of its residents are waiting for a renderer.
    pub fn remove_character(&mut self, character: CharacterId) -> Result<()> {
        let crowd = self.crowds.find_mut(character)?;
        let agents = crowd.entity_slots.in_use() + crowd.residents.ids.slots.in_use();
        ensure!(agents == 0, "the character still has {agents} agents; despawn them and take a step first");
        let mut waiting = self.queue.steps.iter().flat_map(|step| &step.tables);
        ensure!(
            waiting.all(|(index, step)| *index != character.0 as usize || step.listeners == 0),
            "the character's last events are waiting for the GPU; call Renderer::advance or Renderer::prepare first"
        );
        self.crowds.remove(character);
        Ok(())
    }

    /// How many steps it has taken. The first is number one.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// On the GPU path, the seconds of simulated time since the device's last report of the
    /// entities with a [`Steer`](crate::steering::Steer), which have kept their velocities meanwhile. That is the
    /// host's frames in flight and one more. On the CPU paths it is zero.
    pub fn steering_delay(&self) -> f32 {
        self.steering.delay()
    }

    /// How many lights the last step saw: those of its components, and the most that its particles can be.
    pub fn light_count(&self) -> usize {
        self.lights.len() + self.particle_lights().map(|(count, _)| count).sum::<usize>()
    }

    /// For each emitter that gives light, the most lights over all its entities, and their range.
    pub(crate) fn particle_lights(&self) -> impl Iterator<Item = (usize, f32)> {
        self.particles.batches.iter().flat_map(|batch| {
            let lights = batch.effect.emitters().iter().filter_map(|emitter| emitter.look.light);
            lights.map(|light| (batch.instances.len() * light.count as usize, light.range))
        })
    }

    /// How many agents and residents the last step saw, without scenery.
    pub fn agent_count(&self) -> usize {
        self.crowds.agents()
    }

    /// A hash of the simulated state. On one CPU path and instruction set it does not depend on the number of
    /// threads. Another release may give another hash.
    ///
    /// On the GPU path it waits for the device, and covers the agents there as the submitted steps have left them.
    pub fn state_hash(&self) -> u64 {
        let mut hasher = twox_hash::XxHash3_64::new();
        for (_, crowd) in self.crowds.iter() {
            for (kind, table) in crowd.tables().into_iter().enumerate() {
                table.hash(&mut hasher);
                hasher.write(crowd.current_palettes(kind).map_or(&[], Palettes::as_bytes));
            }
        }
        if let Some(Err(error)) = self.device.as_ref().map(|device| device.hash_agents(&mut hasher)) {
            // A lost device must not pass for one that has nothing.
            hasher.write(error.to_string().as_bytes());
        }
        self.particles.hash(&mut hasher);
        hasher.finish()
    }

    pub(crate) fn crowd_cpu(&self) -> Option<Cpu> {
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

/// The size of the lists that the last step went through on the CPU: the slots of ordinary agents and of
/// steered entities, the changes to residents, and off the GPU path the slots of residents.
pub fn agents_visited(simulation: &Simulation) -> usize {
    let advanced =
        |crowd: &CharacterAgents| if simulation.queue.on_device { 0 } else { crowd.residents.states.len() };
    let of_crowds: usize =
        simulation.crowds.iter().map(|(_, crowd)| crowd.entities.len() + advanced(crowd)).sum();
    of_crowds + simulation.steering.steered.len() + simulation.residents.changed
}

/// The layers of a character's residents by slot, after a step on a CPU path.
pub fn resident_layers(simulation: &Simulation, character: CharacterId) -> &[crate::Layers] {
    simulation.crowds.get(character).map_or(&[], |crowd| &crowd.residents.agents.layers)
}

/// Their matrices, if [`Simulation::pose`] has been called since the last step.
pub fn resident_palettes(simulation: &Simulation, character: CharacterId) -> Option<&Palettes> {
    simulation.crowds.get(character)?.current_palettes(CharacterAgents::RESIDENTS)
}
