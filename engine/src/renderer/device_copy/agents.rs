//! Runs the steps of a simulation's agents on the device, and brings the agents back.

use super::arrivals::Arrivals;
use super::plan::StepPlan;
use super::tables::DeviceTables;
use crate::base::error::ensure;
use crate::gpu::particles::{Crowd, CrowdGrid};
use crate::gpu::steering::GpuFlock;
use crate::gpu::{Context, Submission};
use crate::profile::zone;
use crate::resident::report::{EventRecord, ReportRecord};
use crate::sim::step_queue::StepQueue;
use crate::steering::chase::MOST_STRIKES;
use crate::steering::flock::Flock;
use crate::{Error, Result, Simulation};

/// The steps that were last recorded, kept until it is known that they were submitted.
struct Recorded {
    submission: Submission,
    steps: StepQueue,
    tables_before: DeviceTables,
}

#[derive(Default)]
pub(crate) struct DeviceAgents {
    pub(super) tables: DeviceTables,
    pub(super) arrivals: Arrivals,
    recorded: Option<Recorded>,
}

impl DeviceAgents {
    /// Whether the device has no agent, and no event or answer is on its way.
    pub(super) fn is_empty(&self) -> bool {
        !self.tables.hold_agents() && self.arrivals.events.is_empty() && self.arrivals.answers.is_empty()
    }

    /// What particles see of the crowd: the steps that were last recorded, or the last step on the CPU.
    pub(super) fn crowd<'a>(&'a self, flock: &'a Flock, queue: &StepQueue, steps: u64) -> Crowd<'a> {
        let on_device = self.tables.flock.as_ref();
        let (grid, step) = if queue.on_device {
            (on_device.map(|flock| CrowdGrid::Device(flock.grid())), self.tables.step)
        } else {
            (flock.grid().map(CrowdGrid::Cpu), steps)
        };
        Crowd { grid, step, strikes: on_device.and_then(GpuFlock::strikes), cues: &self.tables.cues }
    }

    /// After an error the steps go on waiting, unless they have more agents than the device can ever take. They
    /// are then dropped, so that the simulation can go on with fewer or on another path.
    pub fn plan_steps(&mut self, context: &Context, simulation: &mut Simulation) -> Result<StepPlan> {
        zone!(Upload, "plan steps");
        if simulation.queue.on_device {
            let watched: usize =
                simulation.crowds.iter().map(|(_, crowd)| crowd.residents.watched_count()).sum();
            let fits = context.most::<ReportRecord>();
            Error::check_fit("watched residents", "one GPU buffer", watched as u64, fits as u64)?;
        }
        let plan =
            Context::guard(&context.device, || StepPlan::new(context, simulation, self.tables.clone()));
        if matches!(plan, Err(Error::TooMany { .. })) {
            self.read(context, simulation)?;
            self.forget(simulation);
        }
        plan
    }

    /// Records a plan, which takes every step off the queue.
    pub fn record_steps(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        queue: &mut StepQueue,
        plan: StepPlan,
    ) {
        zone!(Draw, "record steps");
        let steps = queue.take();
        if !steps.on_device {
            return;
        }
        let tables_before = std::mem::replace(&mut self.tables, plan.tables);
        let Some(last) = steps.steps.last() else {
            self.recorded.take_if(|recorded| recorded.submission.finished());
            return;
        };
        self.tables.flock.iter_mut().for_each(|flock| flock.clear_strikes(encoder, last.number));
        let header = size_of::<EventRecord>() as u64;
        self.tables.event_list.iter().for_each(|list| encoder.clear_buffer(list, 0, Some(header)));
        plan.work.record(context, encoder);
        self.tables.step = last.number;
        self.hand_over_cues(encoder, plan.first_cue);
        let Arrivals { bodies, reports, events, answers } = &mut self.arrivals;
        for (step, list, count) in plan.answers {
            answers.request_many(context, encoder, &[&list], count, step);
        }
        if let Some((list, request, count)) = plan.bodies {
            bodies.request_many(context, encoder, &[&list], count, request);
        }
        if let Some((list, request)) = self.tables.report_list.as_ref().zip(plan.reports) {
            reports.request_many(context, encoder, &[list], request.watched.len(), request);
        }
        if let Some((list, request)) = self.tables.event_list.as_ref().zip(plan.events) {
            events.request_many(context, encoder, &[list], 1 + request.capacity, request);
        }
        self.recorded = Some(Recorded { submission: Submission::new(encoder), steps, tables_before });
    }

    /// Copies each name's count and records from the list of events to the list that particles read.
    fn hand_over_cues(&mut self, encoder: &mut wgpu::CommandEncoder, first_cue: usize) {
        let Some(events) = &self.tables.event_list else { return };
        let bytes = |records: usize| (records * size_of::<EventRecord>()) as u64;
        for (index, (_, list)) in self.tables.cues.iter_mut().enumerate() {
            // The one header has the counts from its second word on, and the other has its count in the fourth.
            encoder.copy_buffer_to_buffer(events, 4 + 4 * index as u64, &list.buffer, 12, 4);
            let first = first_cue + index * MOST_STRIKES;
            encoder.copy_buffer_to_buffer(events, bytes(first), &list.buffer, bytes(1), bytes(MOST_STRIKES));
            list.step = self.tables.step;
        }
    }

    /// Has the steps of an encoder that the host dropped wait again.
    pub(super) fn recover_dropped_steps(&mut self, queue: &mut StepQueue) {
        if let Some(recorded) = self.recorded.take_if(|recorded| recorded.submission.dropped()) {
            self.tables = recorded.tables_before;
            queue.put_back(recorded.steps);
        }
    }

    /// Blocks until the device has run the recorded steps, and takes in all that they sent back.
    pub fn wait(&mut self, context: &Context, simulation: &mut Simulation) -> Result<()> {
        self.recover_dropped_steps(&mut simulation.queue);
        context.wait()?;
        context.check_device()?;
        ensure!(
            self.recorded.as_ref().is_none_or(|recorded| recorded.submission.finished()),
            "the agents cannot be read from the GPU before the encoder of the last frame is submitted"
        );
        self.arrivals.deliver(simulation);
        Ok(())
    }

    /// Runs the steps that wait, and copies every agent back. It submits and blocks.
    pub(super) fn fetch(&mut self, context: &Context, simulation: &mut Simulation) -> Result<()> {
        self.wait(context, simulation)?;
        let plan = self.plan_steps(context, simulation)?;
        let mut encoder = context.device.create_command_encoder(&Default::default());
        self.record_steps(context, &mut encoder, &mut simulation.queue, plan);
        context.queue.submit([encoder.finish()]);
        self.read(context, simulation)
    }

    /// Copies the agents back as the recorded steps have left them, into the slots that the waiting steps gave them.
    fn read(&mut self, context: &Context, simulation: &mut Simulation) -> Result<()> {
        self.wait(context, simulation)?;
        if let Some(flock) = &self.tables.flock {
            let mut bodies = flock.read(context)?;
            for step in simulation.queue.steps.iter().filter_map(|step| step.flock.as_ref()) {
                step.apply_changes(&mut bodies);
            }
            simulation.steering.take_all(&bodies);
        }
        for (id, crowd) in simulation.crowds.iter_mut() {
            let Some(residents) = self.tables.residents(id) else { continue };
            let waiting = || simulation.queue.steps_of(id.0 as usize);
            let moving: Vec<_> = waiting().filter(|step| !step.moves.is_empty()).collect();
            let states = &mut crowd.residents.states;
            let slots = waiting().map(|step| step.needs.slots).fold(states.len(), usize::max);
            residents.read(context, slots, |slot, planes| {
                let slot = moving.iter().fold(slot as u32, |slot, step| step.slot_after_moves(slot));
                if let Some(Some(state)) = states.get_mut(slot as usize) {
                    state.read_planes(planes);
                }
            })?;
        }
        Ok(())
    }

    /// Frees the device's agents, so that the simulation goes on from those of the CPU.
    pub(super) fn forget(&mut self, simulation: &mut Simulation) {
        *self = Self::default();
        simulation.stop_commands();
    }
}
