//! A simulation's agents and particles on a device.

mod agents;
mod arrivals;
mod plan;
mod tables;

use std::any::Any;
use std::hash::Hasher;

use self::agents::DeviceAgents;
pub(super) use self::tables::DeviceTables;
use crate::gpu::particles::DeviceParticles;
use crate::gpu::{Context, is_lost, same_device};
use crate::particles::runtime::batch::EffectBatch;
use crate::sim::simulation::device::DeviceCopy;
use crate::sim::step_queue::StepQueue;
use crate::{Result, Simulation};

pub(super) struct DeviceState {
    /// The serial of the last context that was found to be of this device.
    context: u64,
    device: wgpu::Device,
    queue: wgpu::Queue,
    pub agents: DeviceAgents,
    pub particles: DeviceParticles,
}

impl DeviceState {
    fn new(context: &Context) -> Self {
        Self {
            context: context.serial,
            device: context.device.clone(),
            queue: context.queue.clone(),
            agents: DeviceAgents::default(),
            particles: DeviceParticles::new(context),
        }
    }

    /// `None` until a renderer has seen the simulation.
    pub fn of(simulation: &Simulation) -> Option<&Self> {
        (simulation.device.as_deref()? as &dyn Any).downcast_ref()
    }

    /// Takes the state out of the simulation, and has it be on this context's device. The caller puts it back.
    ///
    /// What is on another device is fetched first, which blocks. If that device is lost, this fails once, and
    /// the next call goes on from what the CPU last knew.
    pub fn take(simulation: &mut Simulation, context: &Context) -> Result<Box<Self>> {
        let held = simulation.device.take().and_then(|copy| (copy as Box<dyn Any>).downcast::<Self>().ok());
        let mut state = held.unwrap_or_else(|| Box::new(Self::new(context)));
        state.recover_dropped_steps(&mut simulation.queue);
        if state.context != context.serial && !same_device(&state.device, &context.device) {
            state.take_arrivals(simulation);
            // Steps that start from an empty device can run on the new one.
            let agents = if state.agents.is_empty() { Ok(()) } else { state.fetch_agents(simulation) };
            if let Err(error) = agents.and_then(|()| state.fetch_particles(&mut simulation.particles.batches))
            {
                if !is_lost(&state.device) {
                    simulation.device = Some(state);
                }
                return Err(error);
            }
            *state = Self::new(context);
        }
        state.context = context.serial;
        if simulation.crowd_cpu().is_none() && !simulation.queue.on_device {
            simulation.start_commands();
            simulation.queue_restoring_step();
        }
        Ok(state)
    }

    /// Records the particles' steps that wait, or copies what a CPU path has computed.
    pub fn record_particles(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        simulation: &mut Simulation,
    ) -> Result<()> {
        let crowd = self.agents.crowd(&simulation.steering.flock, &simulation.queue, simulation.steps);
        self.particles.record(context, encoder, &mut simulation.particles.batches, crowd)
    }

    /// Runs those steps, and copies the particles back. It blocks.
    pub fn download_particles(&mut self, context: &mut Context, simulation: &mut Simulation) -> Result<()> {
        let crowd = self.agents.crowd(&simulation.steering.flock, &simulation.queue, simulation.steps);
        self.particles.download(context, &mut simulation.particles.batches, crowd)
    }

    /// For work outside a frame. It fails if the device is lost.
    fn own_context(&self) -> Result<Context> {
        Context::new(&self.device, &self.queue)
    }
}

impl DeviceCopy for DeviceState {
    fn recover_dropped_steps(&mut self, queue: &mut StepQueue) {
        self.agents.recover_dropped_steps(queue);
    }

    fn take_arrivals(&mut self, simulation: &mut Simulation) {
        self.agents.arrivals.deliver(simulation);
        self.particles.take_counts(&mut simulation.particles.batches);
        self.particles.hits.deliver(&mut simulation.hits);
    }

    fn fetch_agents(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.take_arrivals(simulation);
        let mut outcome = Ok(());
        if !self.agents.is_empty() || !simulation.queue.steps.is_empty() {
            outcome = self.own_context().and_then(|context| self.agents.fetch(&context, simulation));
        }
        if outcome.is_ok() || is_lost(&self.device) {
            self.agents.forget(simulation);
        }
        outcome
    }

    fn fetch_particles(&mut self, batches: &mut [EffectBatch]) -> Result<()> {
        self.particles.copy_back(&self.own_context()?, batches)
    }

    fn hash_agents(&self, mut hasher: &mut dyn Hasher) -> Result<()> {
        let tables = &self.agents.tables;
        if !tables.hold_agents() {
            return Ok(());
        }
        let context = self.own_context()?;
        if let Some(flock) = &tables.flock {
            hasher.write(bytemuck::cast_slice(&flock.read(&context)?));
        }
        tables.residents.iter().flatten().try_for_each(|residents| residents.hash(&context, &mut hasher))
    }

    fn particle_bytes(&self) -> u64 {
        self.particles.bytes()
    }
}
