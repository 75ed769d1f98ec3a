//! The order of one step.

use hecs::World;

use super::queue::{QueuedStep, StepQueue};
use super::residents::{self, ANIMATOR_SEEDS};
use super::steering::Steering;
use super::{Simulation, control, goals, herd};
use crate::error::ensure;
use crate::math::random;
use crate::profile::zone;
use crate::resident::ResidentEvent;
use crate::{Path, Result};

impl Simulation {
    /// Takes in every change to the world's agents and to the residents, and advances by `seconds`.
    ///
    /// # Errors
    /// Nothing happens if `seconds` is negative, not finite or too long to steer, or if too many steps are
    /// waiting for a renderer. An entity with an invalid component is named in the error, and the step is
    /// complete for all the others. So it is when the error counts events that did not fit on the device.
    pub fn step(&mut self, world: &mut World, seconds: f32) -> Result<()> {
        zone!("step");
        self.residents.events.clear();
        #[cfg(feature = "gpu")]
        self.recover_dropped_steps();
        self.check_step(world, seconds)?;
        self.settle_path(world)?;
        self.steps += 1;
        self.residents.events.append(&mut self.residents.arrived);
        if self.queue.steps.is_empty() {
            self.steering.flock.compact_table();
            self.herds.iter_mut().for_each(|(_, herd)| herd.residents.compact_program());
        }

        let cpu = self.crowd_cpu();
        let mut outcome = residents::check_neighbours(world).and(crate::curves::advance(world, seconds));
        let tables =
            self.residents.apply_changes(&mut self.herds, &mut self.steering.flock, self.settings.seed);
        outcome = outcome.and(self.steering.gather(world, &self.herds, self.steps));
        let (flock, scattered) = self.steering.advance(world, cpu, seconds);
        self.steering.flock.end_step();
        outcome = outcome.and(scattered);
        if cpu.is_some() {
            outcome = outcome.and(self.advance_residents(seconds));
        }
        ResidentEvent::sort(&mut self.residents.events);
        outcome = outcome.and(self.advance_entities(world, seconds));
        outcome = outcome.and(self.particles.step(world, &self.herds, &self.settings, seconds));
        let step = QueuedStep { number: self.steps, seconds, decides: true, flock, tables };
        self.queue.push(step, self.settings.particle_path == Path::Gpu && !self.particles.troupes.is_empty());

        let lost = std::mem::take(&mut self.residents.lost_events);
        ensure!(
            lost == 0,
            "{lost} events of residents were lost, since more were passed between two frames than the GPU had \
             room for; call Renderer::advance more often"
        );
        outcome
    }

    fn check_step(&mut self, world: &mut World, seconds: f32) -> Result<()> {
        ensure!(seconds.is_finite() && seconds >= 0.0, "a step cannot take {seconds} seconds");
        let joining = self.residents.take_changes();
        Steering::check_step(world, joining || !self.steering.flock.intents.is_empty(), seconds)?;
        if self.settings.crowd_path == Path::Gpu || self.settings.particle_path == Path::Gpu {
            self.queue.check_room()?;
        }
        Ok(())
    }

    /// Moves the agents to where this step's path needs them, and takes in what a device has sent.
    fn settle_path(&mut self, world: &mut World) -> Result<()> {
        let on_gpu = self.settings.crowd_path == Path::Gpu;
        if self.queue.on_device && !on_gpu {
            self.leave_device()?;
        }
        #[cfg(feature = "gpu")]
        self.take_arrivals();
        if on_gpu && !self.queue.on_device {
            self.steering.hand_over_phases(world);
            self.start_commands();
        }
        self.crowd_path = self.settings.crowd_path;
        Ok(())
    }

    fn advance_residents(&mut self, seconds: f32) -> Result<()> {
        let (bodies, events) = (&mut self.steering.flock.bodies, &mut self.residents.events);
        let outcomes = self
            .herds
            .iter_mut()
            .map(|(_, herd)| herd.residents.advance(self.steps, seconds, bodies, events));
        outcomes.fold(Ok(()), Result::and)
    }

    /// Runs the entities' controllers and their scene graph, and gathers their agents.
    fn advance_entities(&mut self, world: &mut World, seconds: f32) -> Result<()> {
        let key = random::key(self.settings.seed, !ANIMATOR_SEEDS);
        let controlled = control::advance(world, &self.herds, key, seconds);
        let mut placed = self.graph.update(world, &self.herds);
        let (any_solved, solved) = goals::solve(world, &self.herds, seconds);
        if any_solved {
            // Chains and springs needed their agents' places, and have now moved what hangs from their joints.
            placed = self.graph.update(world, &self.herds);
        }
        let gathered = herd::gather(world, &mut self.herds).and(goals::gather(world, &mut self.herds));
        #[cfg(feature = "gpu")]
        self.steering.link(world, &mut self.herds, self.queue.on_device);
        controlled.and(solved).and(gathered).and(placed)
    }

    /// Has the next step's commands give an empty device every agent.
    pub(super) fn start_commands(&mut self) {
        self.queue.on_device = true;
        self.queue.first_bodies = self.steering.flock.bodies.clone();
        self.steering.flock.resend_all();
        self.herds.iter_mut().for_each(|(_, herd)| herd.residents.start_commands());
    }

    /// Queues those commands by themselves, for a device that is needed before the next step.
    #[cfg(feature = "gpu")]
    pub(super) fn queue_restoring_step(&mut self) {
        let flock = &mut self.steering.flock;
        let tables =
            self.herds.iter_mut().filter_map(|(id, herd)| Some((id.0 as usize, herd.residents.take_step()?)));
        let step = QueuedStep {
            number: self.steps,
            seconds: 0.0,
            decides: false,
            flock: (!flock.intents.is_empty()).then(|| flock.take_step()),
            tables: tables.collect(),
        };
        flock.end_step();
        self.queue.push(step, false);
    }

    pub(super) fn stop_commands(&mut self) {
        self.queue = StepQueue::default();
        self.herds.iter_mut().for_each(|(_, herd)| herd.residents.stop_commands());
    }

    /// Refuses to leave the GPU path while there are steps and no device has been seen.
    pub(super) fn check_nothing_waits(&self) -> Result<()> {
        ensure!(
            self.queue.steps.is_empty(),
            "the crowd cannot leave the gpu path while its steps are waiting for a device; \
             call Renderer::advance or Renderer::prepare first"
        );
        Ok(())
    }

    #[cfg(not(feature = "gpu"))]
    fn leave_device(&mut self) -> Result<()> {
        self.check_nothing_waits()?;
        self.stop_commands();
        Ok(())
    }
}
