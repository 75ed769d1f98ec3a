//! The order of one step.

use hecs::World;

use super::Simulation;
use crate::base::error::ensure;
use crate::math::random;
use crate::profile::zone;
use crate::resident::ResidentEvent;
use crate::sim::residents::{self, ANIMATOR_SEEDS};
use crate::sim::steering::Steering;
use crate::sim::step_queue::QueuedStep;
use crate::sim::{control, gather, ik_goals};
use crate::{Path, Result};

impl Simulation {
    /// Takes in every change to the world's agents and to the residents, and advances by `seconds`.
    ///
    /// # Errors
    /// Nothing happens if `seconds` is negative, not finite or too long to steer, or if too many steps are
    /// waiting for a renderer. An entity with an invalid component is named in the error, and the step is
    /// complete for all the others. So it is when the error counts events that did not fit on the device.
    pub fn step(&mut self, world: &mut World, seconds: f32) -> Result<()> {
        zone!(Animate, "step");
        self.residents.events.clear();
        if let Some(device) = &mut self.device {
            device.recover_dropped_steps(&mut self.queue);
        }
        self.check_step(world, seconds)?;
        self.settle_path(world)?;
        self.steps += 1;
        self.residents.events.append(&mut self.residents.arrived);
        if self.queue.steps.is_empty() {
            self.steering.flock.compact_table();
            self.crowds.iter_mut().for_each(|(_, crowd)| crowd.residents.compact_program());
        }

        let cpu = self.crowd_cpu();
        let mut outcome = residents::check_neighbours(world).and(crate::curves::advance(world, seconds));
        let tables =
            self.residents.apply_changes(&mut self.crowds, &mut self.steering.flock, self.settings.seed);
        outcome = outcome.and(self.steering.gather(world, &self.crowds, self.steps));
        let (flock, scattered) = self.steering.advance(world, cpu, seconds);
        self.steering.flock.end_step();
        outcome = outcome.and(scattered);
        if cpu.is_some() {
            outcome = outcome.and(self.advance_residents(seconds));
        }
        ResidentEvent::sort(&mut self.residents.events);
        outcome = outcome.and(self.advance_entities(world, seconds));
        outcome = outcome.and(self.particles.step(world, &self.crowds, &self.settings, seconds));
        let step = QueuedStep { number: self.steps, seconds, decides: true, flock, tables };
        self.queue.push(step, self.settings.particle_path == Path::Gpu && !self.particles.batches.is_empty());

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
        self.with_device(|device, simulation| device.take_arrivals(simulation));
        if on_gpu && !self.queue.on_device {
            self.steering.hand_over_phases(world);
            self.start_commands();
        }
        self.crowd_path = self.settings.crowd_path;
        Ok(())
    }

    fn advance_residents(&mut self, seconds: f32) -> Result<()> {
        let bodies = &mut self.steering.flock.bodies;
        let events = &mut self.residents.events;
        let outcomes = self
            .crowds
            .iter_mut()
            .map(|(_, crowd)| crowd.residents.advance(self.steps, seconds, bodies, events));
        outcomes.fold(Ok(()), Result::and)
    }

    /// Runs the entities' controllers and their scene graph, and gathers their agents.
    fn advance_entities(&mut self, world: &mut World, seconds: f32) -> Result<()> {
        let key = random::key(self.settings.seed, !ANIMATOR_SEEDS);
        let controlled = control::advance(world, &self.crowds, key, seconds);
        let mut placed = self.graph.update(world, &self.crowds);
        let (any_solved, solved) = ik_goals::solve(world, &self.crowds, seconds);
        if any_solved {
            // Chains and springs needed their agents' places, and have now moved what hangs from their joints.
            placed = self.graph.update(world, &self.crowds);
        }
        let gathered = gather::gather(world, &mut self.crowds).and(ik_goals::gather(world, &mut self.crowds));
        self.steering.link(world, &mut self.crowds, self.queue.on_device);
        controlled.and(solved).and(gathered).and(placed)
    }
}
