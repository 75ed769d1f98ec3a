//! The particles' part of a rendered frame.

use super::Simulation;
use super::device::ParticleCopy;
use super::stage::Frame;
use crate::Result;
use crate::gpu::particles::SharedCensus;
use crate::particles::troupe::Holder;
use crate::render::Camera;
use crate::render::particles::{Painter, Source};

#[derive(Default)]
pub(super) struct ParticleStage {
    pub painter: Painter,
    /// What the CPU has counted.
    alive: u64,
    /// Counts in its place while only the device knows.
    census: Option<SharedCensus>,
}

impl ParticleStage {
    pub fn prepare(
        &mut self,
        frame: &Frame<'_>,
        camera: &Camera,
        simulation: &mut Simulation,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<()> {
        let particles = &mut simulation.particles;
        let device = ParticleCopy::on(&mut simulation.particle_copy, frame.context, &mut particles.troupes)?;
        device.record(frame.context, encoder, &mut particles.troupes)?;
        let on_device = particles.troupes.iter().any(|troupe| troupe.holder == Holder::Device);
        self.alive = particles.tally().alive;
        self.census = on_device.then(|| device.census.clone());
        let sources = particles.troupes.iter().flat_map(|troupe| {
            let pools = device.pools(troupe).iter().zip(troupe.effect.emitters()).enumerate();
            pools.map(|(index, (pool, emitter))| Source {
                name: (troupe.serial, index),
                pool,
                look: &emitter.look,
            })
        });
        let sources: Vec<_> = sources
            .filter(|source| frame.options.draw_particles && source.pool.used_chunks().next().is_some())
            .collect();
        self.painter.prepare(frame.context, encoder, frame.format, frame.view, camera, &sources);
        Ok(())
    }

    pub fn alive(&self) -> u64 {
        self.census.as_ref().map_or(self.alive, SharedCensus::alive)
    }

    /// After a failure, which may have left invalid buffers for drawing. The particles' own are kept.
    pub fn forget(&mut self) {
        self.painter = Painter::default();
    }
}
