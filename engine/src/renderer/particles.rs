//! The particles' part of a rendered frame.

use super::device_copy::DeviceState;
use super::frame::Frame;
use crate::draw::particles::{EmitterLights, ParticleDraws, Source};
use crate::gpu::particles::SharedCounts;
use crate::particles::ParticleLight;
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
        let Frame { context, view, options, .. } = *frame;
        let placed = if options.lights { &simulation.lights[..] } else { &[] };
        view.resources.lights.begin(context, encoder, placed);
        let mut next_light = placed.len() as u32;
        let mut sources = Vec::new();
        for batch in &particles.batches {
            for (index, (pool, emitter)) in
                device.pools(batch).iter().zip(batch.effect.emitters()).enumerate()
            {
                let lights = emitter.look.light.filter(|_| options.lights).map(|light| {
                    let total = batch.instances.len() as u32 * light.count;
                    next_light += total;
                    let ParticleLight { count, intensity, range } = light;
                    EmitterLights { first: next_light - total, total, count, intensity, range }
                });
                let is_drawn = options.draw_particles;
                if (is_drawn || lights.is_some()) && pool.used_chunks().next().is_some() {
                    sources.push(Source {
                        name: (batch.revision, index),
                        pool,
                        look: &emitter.look,
                        is_drawn,
                        lights,
                    });
                }
            }
        }
        self.draws.prepare(context, encoder, frame.format, view, frame.camera, (&sources, frame.smoke));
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
