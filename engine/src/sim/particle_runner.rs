//! Particles on any path with nothing drawn, for benchmarks, tools and tests.

use hecs::{Entity, World};

use super::device::ParticleCopy;
use super::{Emitter, Settings, Simulation};
use crate::error::ensure;
use crate::gpu::{Context, Gpu, Traffic};
use crate::particles::{Particle, Tally};
use crate::profile::PassTime;
use crate::profile::zone;
use crate::{Path, Result};

/// A world and its simulation, whose steps are complete when they return.
pub struct ParticleRunner {
    /// Where the emitters are.
    pub world: World,
    /// On the GPU path it knows the particles only as of the last [`fetch`](Self::fetch).
    pub simulation: Simulation,
    device: Option<(Gpu, Context)>,
    traffic: Traffic,
}

impl ParticleRunner {
    /// `gpu` is used only if the settings' particle path is [`Path::Gpu`].
    pub fn new(settings: Settings, gpu: Option<&Gpu>) -> Result<Self> {
        let on_device = settings.particle_path == Path::Gpu;
        ensure!(gpu.is_some() || !on_device, "the gpu path needs a device");
        let mut simulation = Simulation::new(settings);
        let mut device = None;
        if let Some(gpu) = gpu.filter(|_| on_device) {
            let context = Context::new(&gpu.device, &gpu.queue)?;
            ParticleCopy::on(&mut simulation.particle_copy, &context, &mut [])?;
            device = Some((gpu.clone(), context));
        }
        Ok(Self { world: World::new(), simulation, device, traffic: Traffic::default() })
    }

    /// Makes the device's chunks small, so that a test can cross them with few particles.
    pub fn limit_chunks(&mut self, bytes: u64) {
        if let Some(copy) = &mut self.simulation.particle_copy {
            copy.particles.chunk_bytes = bytes;
        }
    }

    /// Adds an emitter at the origin.
    pub fn spawn(&mut self, emitter: Emitter) -> Entity {
        self.world.spawn((emitter,))
    }

    /// Advances by `seconds`, and waits for the device.
    pub fn step(&mut self, seconds: f32) -> Result<()> {
        let stepped = self.simulation.step(&mut self.world, seconds);
        if let Some(((gpu, context), copy)) = self.device.as_mut().zip(self.simulation.particle_copy.as_mut())
        {
            zone!("submit");
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            copy.particles.record(context, &mut encoder, &mut self.simulation.particles.troupes)?;
            context.resolve_times(&mut encoder);
            gpu.queue.submit([encoder.finish()]);
            self.traffic = context.end_frame()?;
            zone!("wait for GPU");
            gpu.wait()?;
        }
        stepped
    }

    /// Reads the particles back, if they are on the device. The simulation's particles, tally and
    /// hash are then current.
    pub fn fetch(&mut self) -> Result<&Simulation> {
        if let Some(((_, context), copy)) = self.device.as_mut().zip(self.simulation.particle_copy.as_mut()) {
            copy.particles.download(context, &mut self.simulation.particles.troupes)?;
        }
        Ok(&self.simulation)
    }

    /// The particles of one emitter of the entity's effect by id. A [`fetch`](Self::fetch) must follow the last step.
    pub fn particles(&self, entity: Entity, emitter: usize) -> Result<Vec<Particle>> {
        let mut particles: Vec<_> = self.simulation.particles(entity, emitter)?.collect();
        particles.sort_by_key(|particle| particle.id);
        Ok(particles)
    }

    /// Of one emitter of the entity's effect, over all the entities that play that effect.
    pub fn tally(&self, entity: Entity, emitter: usize) -> Tally {
        self.simulation.particles.tally_of(entity, emitter).unwrap_or_default()
    }

    /// The memory that is set aside for slots, where the path computes.
    pub fn stored_bytes(&self) -> u64 {
        match &self.simulation.particle_copy {
            Some(copy) => copy.particles.bytes(),
            None => {
                let pools = self.simulation.particles.troupes.iter().flat_map(|troupe| &troupe.pools);
                pools.map(|pool| pool.store.bytes()).sum()
            }
        }
    }

    /// The device's times for the oldest step not yet taken.
    pub fn take_pass_times(&mut self) -> Vec<PassTime> {
        self.device.as_mut().and_then(|(_, context)| context.take_times()).unwrap_or_default()
    }

    /// What the last step asked of the device.
    pub fn traffic(&self) -> Traffic {
        self.traffic
    }
}
