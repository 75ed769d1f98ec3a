//! A world whose particles are complete when a step returns, on any path.

use throng::embed::{Gpu, RenderOptions, Renderer, TargetFormat, wgpu};
use throng::hecs::{Entity, World};
use throng::particles::{Particle, Tally};
use throng::test_support::limit_particle_chunks;
use throng::{Emitter, Path, Result, Settings, Simulation};

pub struct Runner {
    pub world: World,
    pub simulation: Simulation,
    /// On the GPU path.
    device: Option<(Gpu, Renderer)>,
}

impl Runner {
    pub fn new(settings: Settings, gpu: Option<&Gpu>) -> Self {
        let format = TargetFormat::new(wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureFormat::Depth32Float);
        let device = (settings.particle_path == Path::Gpu).then(|| {
            let gpu = gpu.expect("the gpu path needs a device");
            (gpu.clone(), Renderer::new(&gpu.device, &gpu.queue, format, RenderOptions::default()).unwrap())
        });
        Self { world: World::new(), simulation: Simulation::new(settings), device }
    }

    /// Makes the device's chunks small, so that few particles cross them.
    pub fn limit_chunks(&mut self, bytes: u64) {
        if let Some((_, renderer)) = &mut self.device {
            limit_particle_chunks(renderer, &mut self.simulation, bytes).unwrap();
        }
    }

    /// Adds an emitter at the origin.
    pub fn spawn(&mut self, emitter: Emitter) -> Entity {
        self.world.spawn((emitter,))
    }

    /// The device also runs a step that reports an invalid entity.
    pub fn step(&mut self, seconds: f32) -> Result<()> {
        let stepped = self.simulation.step(&mut self.world, seconds);
        if let Some((gpu, renderer)) = &mut self.device {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            renderer.advance(&mut self.simulation, &mut encoder)?;
            gpu.queue.submit([encoder.finish()]);
            gpu.wait()?;
        }
        stepped
    }

    /// Reads the particles back, if they are on the device.
    pub fn fetch(&mut self) -> Result<&Simulation> {
        if let Some((_, renderer)) = &mut self.device {
            renderer.read_particles(&mut self.simulation)?;
        }
        Ok(&self.simulation)
    }

    /// By id. A [`fetch`](Self::fetch) must follow the last step.
    pub fn particles(&self, entity: Entity, emitter: usize) -> Result<Vec<Particle>> {
        let mut particles: Vec<_> = self.simulation.particles(entity, emitter)?.collect();
        particles.sort_by_key(|particle| particle.id);
        Ok(particles)
    }

    /// Those of the last step.
    pub fn dispatches(&self) -> u64 {
        self.device.as_ref().map_or(0, |(_, renderer)| renderer.traffic().dispatches)
    }

    pub fn tally(&self, entity: Entity, emitter: usize) -> Tally {
        self.simulation.emitter_tally(entity, emitter).unwrap_or_default()
    }
}
