//! The particles' part of a rendered frame.

use super::device_copy::DeviceState;
use super::frame::Frame;
use crate::draw::particles::{ParticleDraws, Source};
use crate::gpu::particles::SharedCounts;
use crate::particles::runtime::batch::Holder;
use crate::{Result, Simulation};

#[derive(Default)]
pub(super) struct ParticleRenderer {
    pub draws: ParticleDraws,
    /// What the CPU has counted.
    alive: u64,
    /// Counts in its place while only the device knows.
    counts: Option<SharedCounts>,
}

impl ParticleRenderer {
    pub fn prepare(
        &mut self,
        frame: &Frame<'_>,
        state: &mut DeviceState,
        simulation: &mut Simulation,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<()> {
        state.record_particles(frame.context, encoder, simulation)?;
        let particles = &simulation.particles;
        let device = &state.particles;
        let on_device = particles.batches.iter().any(|batch| batch.holder == Holder::Device);
        self.alive = particles.tally().alive;
        self.counts = on_device.then(|| device.counts.clone());
        let sources = particles.batches.iter().flat_map(|batch| {
            let pools = device.pools(batch).iter().zip(batch.effect.emitters()).enumerate();
            pools.map(|(index, (pool, emitter))| Source {
                name: (batch.revision, index),
                pool,
                look: &emitter.look,
            })
        });
        let sources: Vec<_> = sources
            .filter(|source| frame.options.draw_particles && source.pool.used_chunks().next().is_some())
            .collect();
        self.draws.prepare(frame.context, encoder, frame.format, frame.view, frame.camera, &sources);
        Ok(())
    }

    pub fn alive(&self) -> u64 {
        self.counts.as_ref().map_or(self.alive, SharedCounts::alive)
    }

    /// After a failure, which may have left invalid buffers for drawing. The particles' own are kept.
    pub fn forget(&mut self) {
        self.draws = ParticleDraws::default();
    }
}

/// How many sets of shaders have been compiled for the steps of a simulation's particles.
#[cfg(feature = "test-support")]
pub fn compiled_particle_programs(simulation: &Simulation) -> usize {
    DeviceState::of(simulation).map_or(0, |state| state.particles.compiled())
}
