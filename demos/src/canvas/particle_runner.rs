//! Runs particles on any path with nothing drawn, for benchmarks, tools and tests.

use throng::embed::{Gpu, RenderOptions, Renderer, TargetFormat, Traffic, wgpu};
use throng::hecs::{Entity, World};
use throng::particles::{Effect, Particle};
use throng::profile::{PassTime, zone};
use throng::{Agent, Emitter, Error, Path, Playback, Result, Settings, Simulation};

use crate::content::effects::wants_surface;
use crate::content::model::Model;

/// A world and its simulation, whose steps are complete when they return.
pub struct ParticleRunner {
    /// Where the emitters are.
    pub world: World,
    /// On the GPU path it knows the particles only as of the last [`fetch`](Self::fetch).
    pub simulation: Simulation,
    device: Option<(Gpu, Renderer)>,
}

impl ParticleRunner {
    /// `gpu` is used only if the settings' particle path is [`Path::Gpu`].
    pub fn new(settings: Settings, gpu: Option<&Gpu>) -> Result<Self> {
        let mut device = None;
        if settings.particle_path == Path::Gpu {
            let gpu = gpu.ok_or_else(|| Error::Invalid("the gpu path needs a device".into()))?;
            let format =
                TargetFormat::new(wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureFormat::Depth32Float);
            device = Some((
                gpu.clone(),
                Renderer::new(&gpu.device, &gpu.queue, format, RenderOptions::default())?,
            ));
        }
        Ok(Self { world: World::new(), simulation: Simulation::new(settings), device })
    }

    /// Plays `effect` at the origin. One that wants a surface gets the built-in character, running on the spot.
    pub fn play(&mut self, effect: Effect) -> Result<Entity> {
        if !wants_surface(&effect) {
            return Ok(self.world.spawn((Emitter::new(effect),)));
        }
        let character = Model::open(None)?.bake(&Default::default())?;
        let playback = Playback::new(character.clip("run")?);
        let agent = Agent::new(self.simulation.add_character(character));
        Ok(self.world.spawn((agent, playback, Emitter::new(effect))))
    }

    /// Advances by `seconds`, and waits for the device.
    pub fn step(&mut self, seconds: f32) -> Result<()> {
        self.simulation.step(&mut self.world, seconds)?;
        let Some((gpu, renderer)) = &mut self.device else { return Ok(()) };
        zone!(Wait, "submit");
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        renderer.advance(&mut self.simulation, &mut encoder)?;
        gpu.queue.submit([encoder.finish()]);
        zone!(Wait, "wait for GPU");
        gpu.wait()
    }

    /// Reads the particles back, if they are on the device. The simulation's particles, tallies and hash are then
    /// current.
    pub fn fetch(&mut self) -> Result<&Simulation> {
        if let Some((_, renderer)) = &mut self.device {
            renderer.read_particles(&mut self.simulation)?;
        }
        Ok(&self.simulation)
    }

    /// The particles of one emitter of the entity's effect, by id. A [`fetch`](Self::fetch) must follow the last step.
    pub fn particles(&self, entity: Entity, emitter: usize) -> Result<Vec<Particle>> {
        let mut particles: Vec<_> = self.simulation.particles(entity, emitter)?.collect();
        particles.sort_by_key(|particle| particle.id);
        Ok(particles)
    }

    /// The device's times for the latest step whose times have come, which is the one before the last.
    pub fn take_pass_times(&mut self) -> Vec<PassTime> {
        let Some((_, renderer)) = &mut self.device else { return Vec::new() };
        std::iter::from_fn(|| renderer.take_pass_times()).last().unwrap_or_default()
    }

    /// What the last step asked of the device.
    pub fn traffic(&self) -> Traffic {
        self.device.as_ref().map(|(_, renderer)| renderer.traffic()).unwrap_or_default()
    }
}
