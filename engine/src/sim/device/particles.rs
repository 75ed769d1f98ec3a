//! The device's side of a simulation's particles. The simulation owns it, so it outlasts any renderer.

use crate::Result;
use crate::gpu::particles::DeviceParticles;
use crate::gpu::{Context, same_device};
use crate::particles::troupe::Troupe;

#[derive(Debug)]
pub(in crate::sim) struct ParticleCopy {
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// The serial of the context that used it last.
    context: u64,
    pub particles: DeviceParticles,
}

impl ParticleCopy {
    /// The particles on this context's device. Those on another device are fetched first, which blocks.
    pub fn on<'a>(
        copy: &'a mut Option<Self>,
        context: &Context,
        troupes: &mut [Troupe],
    ) -> Result<&'a mut DeviceParticles> {
        if let Some(old) = copy.as_mut().filter(|old| old.context != context.serial)
            && !same_device(&old.device, &context.device)
        {
            old.fetch(troupes)?;
            *copy = None;
        }
        let copy = copy.get_or_insert_with(|| Self {
            device: context.device.clone(),
            queue: context.queue.clone(),
            context: context.serial,
            particles: DeviceParticles::new(context),
        });
        copy.context = context.serial;
        Ok(&mut copy.particles)
    }

    /// Copies what the submitted steps have computed into the troupes. Queued steps go on waiting. It blocks.
    pub fn fetch(&mut self, troupes: &mut [Troupe]) -> Result<()> {
        self.particles.copy_back(&Context::new(&self.device, &self.queue)?, troupes)
    }
}
