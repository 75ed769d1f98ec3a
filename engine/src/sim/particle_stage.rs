//! The particles' part of a rendered frame.

use super::Simulation;
use super::stage::Frame;
use crate::Result;
use crate::gpu::Context;
use crate::gpu::particles::DeviceParticles;
use crate::particles::troupe::Holder;
use crate::render::Camera;
use crate::render::particles::{Painter, Source};

pub(super) struct ParticleStage {
    pub device: DeviceParticles,
    pub painter: Painter,
    /// `None` while only the device knows.
    alive: Option<u64>,
}

impl ParticleStage {
    pub fn new(context: &Context) -> Self {
        Self { device: DeviceParticles::new(context), painter: Painter::default(), alive: Some(0) }
    }

    pub fn prepare(
        &mut self,
        frame: &Frame<'_>,
        camera: &Camera,
        simulation: &mut Simulation,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<()> {
        let particles = &mut simulation.particles;
        self.device.record(frame.context, encoder, &mut particles.troupes)?;
        let on_device = particles.troupes.iter().any(|troupe| troupe.holder == Holder::Device);
        self.alive = (!on_device).then(|| particles.tally().alive);
        let sources = particles.troupes.iter().flat_map(|troupe| {
            let pools = self.device.pools(troupe).iter().zip(troupe.effect.emitters()).enumerate();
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

    pub fn alive(&mut self) -> u64 {
        self.alive.unwrap_or_else(|| self.device.alive())
    }

    /// After a failure, which may have left invalid buffers for drawing. The particles' own are kept.
    pub fn forget(&mut self) {
        self.painter = Painter::default();
    }
}
