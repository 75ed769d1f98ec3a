//! Moving the agents to a device and back.

use std::any::Any;
use std::hash::Hasher;

use super::Simulation;
use crate::Result;
use crate::base::error::ensure;
use crate::particles::runtime::batch::EffectBatch;
use crate::sim::step_queue::{QueuedStep, StepQueue};

/// A simulation's agents and particles on a device. A renderer makes it, and the simulation owns it, so that it
/// outlives any renderer and any failed frame.
pub(crate) trait DeviceCopy: Any + Send + Sync {
    /// Puts the steps of an encoder that the host dropped back into `queue`.
    fn recover_dropped_steps(&mut self, queue: &mut StepQueue);

    /// Takes in the bodies, reports and events that have come back. Nothing waits for those on their way.
    fn take_arrivals(&mut self, simulation: &mut Simulation);

    /// Runs the steps that wait, brings every agent back to the CPU, and stops the commands. It blocks.
    ///
    /// If the device is lost, the agents go on from what the CPU last knew. Any other error changes nothing.
    fn fetch_agents(&mut self, simulation: &mut Simulation) -> Result<()>;

    /// Copies what the submitted steps have computed into the batches. Queued steps go on waiting. It blocks.
    fn fetch_particles(&mut self, batches: &mut [EffectBatch]) -> Result<()>;

    /// Hashes the agents as the submitted steps have left them. It blocks.
    fn hash_agents(&self, hasher: &mut dyn Hasher) -> Result<()>;

    /// The memory that the particles' slots take.
    fn particle_bytes(&self) -> u64;
}

impl Simulation {
    /// Runs `work`, unless no renderer has seen the simulation.
    pub(super) fn with_device<T>(
        &mut self,
        work: impl FnOnce(&mut dyn DeviceCopy, &mut Self) -> T,
    ) -> Option<T> {
        let mut device = self.device.take()?;
        let result = work(&mut *device, self);
        self.device = Some(device);
        Some(result)
    }

    /// Brings every agent back to the CPU. It is refused while steps wait and there is no device to run them.
    pub(super) fn leave_device(&mut self) -> Result<()> {
        if let Some(outcome) = self.with_device(|device, simulation| device.fetch_agents(simulation)) {
            return outcome;
        }
        ensure!(
            self.queue.steps.is_empty(),
            "the crowd cannot leave the gpu path while its steps are waiting for a device; \
             call Renderer::advance or Renderer::prepare first"
        );
        self.stop_commands();
        Ok(())
    }

    /// Has the next step's commands give an empty device every agent.
    pub(crate) fn start_commands(&mut self) {
        self.queue.on_device = true;
        self.queue.first_bodies = self.steering.flock.bodies.clone();
        self.steering.enter_device();
        self.crowds.iter_mut().for_each(|(_, crowd)| crowd.residents.start_commands());
    }

    /// Queues those commands by themselves, for a device that is needed before the next step.
    pub(crate) fn queue_restoring_step(&mut self) {
        let flock = &mut self.steering.flock;
        let tables = self
            .crowds
            .iter_mut()
            .filter_map(|(id, crowd)| Some((id.0 as usize, crowd.residents.take_step()?)));
        let step = QueuedStep {
            number: self.steps,
            seconds: 0.0,
            decides: false,
            flock: (!flock.intents.is_empty()).then(|| flock.take_step(Vec::new(), 0.0)),
            tables: tables.collect(),
        };
        flock.end_step();
        self.queue.push(step, false);
    }

    pub(crate) fn stop_commands(&mut self) {
        self.queue = StepQueue::default();
        self.steering.leave_device();
        self.crowds.iter_mut().for_each(|(_, crowd)| crowd.residents.stop_commands());
    }
}
