//! The order of one step.

use hecs::World;

use super::Simulation;
use crate::base::error::ensure;
use crate::base::path::Cpu;
use crate::math::random;
use crate::profile::zone;
use crate::resident::ResidentEvent;
use crate::resident::cue::CueWatch;
use crate::sim::residents::{self, ANIMATOR_SEEDS, Residents};
use crate::sim::scan::Scan;
use crate::sim::steering::Steering;
use crate::sim::step_queue::QueuedStep;
use crate::sim::{control, gather, ik_goals, lights};
use crate::steering::flock::FlockStep;
use crate::{Path, Result};

impl Simulation {
    /// Takes in every change to the world's agents and to the residents, and advances by `seconds`.
    ///
    /// # Errors
    /// Nothing happens if `seconds` is negative, not finite or too long to steer, or if too many steps are
    /// waiting for a renderer. An entity with an invalid component is named in the error, and the step is
    /// complete for all the others. So it is when the error counts events or hits that did not fit on the device.
    pub fn step(&mut self, world: &mut World, seconds: f32) -> Result<()> {
        zone!(Animate, "step");
        self.residents.events.clear();
        self.steering.queries.answers.clear();
        self.hits.delivered.clear();
        if let Some(device) = &mut self.device {
            device.recover_dropped_steps(&mut self.queue);
        }
        self.check_step(world, seconds)?;
        self.settle_path(world)?;
        self.steps += 1;
        self.residents.events.append(&mut self.residents.arrived);
        self.close_gaps();
        self.crowds.set_heights(self.steering.flock.navigator.ground.heights());
        if self.queue.steps.is_empty() {
            self.steering.flock.compact_table();
            self.crowds.iter_mut().for_each(|(_, crowd)| crowd.residents.compact_program());
        }

        let cpu = self.crowd_cpu();
        let mut outcome = residents::check_neighbours(world).and(crate::curves::advance(world, seconds));
        let tables =
            self.residents.apply_changes(&mut self.crowds, &mut self.steering.flock, self.settings.seed);
        outcome = outcome.and(self.residents.watch_for_cues(world, &self.crowds));
        let (flock, moved) = self.steer_and_control(world, cpu, seconds);
        self.deliver_answers(world);
        ResidentEvent::sort(&mut self.residents.events);
        outcome = outcome.and(moved).and(self.place_entities(world, seconds));
        outcome = outcome.and(lights::gather(world, &mut self.lights));
        outcome = outcome.and(self.step_particles(world, seconds));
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

    /// Has memory follow the crowd down: where most slots of a table are gaps, its last agents move into them.
    fn close_gaps(&mut self) {
        for (_, crowd) in self.crowds.iter_mut() {
            crowd.residents.close_gaps();
            crowd.residents.compact_goals();
        }
        if let Some(end) = self.steering.flock.dense_end() {
            self.steering.move_bodies_below(end);
            for (_, crowd) in self.crowds.iter_mut() {
                crowd.residents.move_bodies_below(end, &mut self.steering.flock);
            }
        }
    }

    /// Moves the bodies and runs all controllers. Without `cpu` it returns the flock's step, which waits for a renderer.
    fn steer_and_control(
        &mut self,
        world: &mut World,
        cpu: Option<Cpu>,
        seconds: f32,
    ) -> (Option<FlockStep>, Result<()>) {
        let delay = self.steering.delay();
        control::begin_step(world);
        let mut controlled = Ok(());
        let mut changed = Vec::new();
        if cpu.is_none() {
            (changed, controlled) = self.scan(seconds, delay).update_unchanged(world);
        }
        let steered = self.steering.gather(world, &self.crowds, self.steps);
        let flock = self.steering.advance(cpu, self.steps, seconds);
        if self.particles.has_reported {
            self.hits.note_departures(self.steps, self.steering.flock.departures());
        }
        self.steering.flock.end_step();
        if cpu.is_some() {
            controlled = controlled.and(self.advance_residents(seconds));
            controlled = controlled.and(self.scan(seconds, delay).update_all(world));
        } else {
            controlled = controlled.and(self.scan(seconds, delay).update_changed(world, &changed));
        }
        self.steering.end_step();
        (flock, steered.and(controlled).and(control::apply_root_motion(world)))
    }

    fn scan(&self, seconds: f32, delay: f32) -> Scan<'_> {
        let key = random::key(self.settings.seed, !ANIMATOR_SEEDS);
        Scan { crowds: &self.crowds, steering: &self.steering, seconds, delay, key }
    }

    fn advance_residents(&mut self, seconds: f32) -> Result<()> {
        let bodies = &mut self.steering.flock.bodies;
        let Residents { events, cue_names, cues, .. } = &mut self.residents;
        let outcomes = self.crowds.iter_mut().map(|(id, crowd)| {
            let watch = CueWatch { names: cue_names, seed: CueWatch::seed(self.steps, id.0 as usize) };
            crowd.residents.advance(self.steps, seconds, bodies, events, (watch, cues))
        });
        outcomes.fold(Ok(()), Result::and)
    }

    /// Updates the scene graph, solves chains and springs, and gathers the agents.
    fn place_entities(&mut self, world: &mut World, seconds: f32) -> Result<()> {
        let mut placed = self.graph.update(world, &self.crowds);
        let (any_solved, solved) = ik_goals::solve(world, &self.crowds, seconds);
        if any_solved {
            // Chains and springs needed their agents' places, and have now moved what hangs from their joints.
            placed = self.graph.update(world, &self.crowds);
        }
        let gathered = gather::gather(world, &mut self.crowds, &self.steering);
        solved.and(gathered).and(ik_goals::gather(world, &mut self.crowds)).and(placed)
    }
}
