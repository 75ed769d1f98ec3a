//! A simulation's agents on a device. The simulation owns them, so they outlive any renderer and any failed frame.

mod arrivals;
mod particles;
mod plan;
mod receipt;

use std::hash::Hasher;

use self::arrivals::{EventRequest, ReportRequest};
pub(super) use self::particles::ParticleCopy;
use self::receipt::Receipt;
use super::queue::StepQueue;
use super::steering::reports::BodyRequest;
use super::{CharacterId, Simulation};
use crate::Result;
use crate::error::ensure;
use crate::gpu::residents::{GpuResidents, ResidentKernels};
use crate::gpu::steering::GpuFlock;
use crate::gpu::{Context, Mailbox, is_lost, poll, same_device};
use crate::resident::report::{EventRecord, ReportRecord};
use crate::steering::records::Body;

/// The buffers that hold the agents, and their kernels. Clones share them.
#[derive(Clone, Default)]
pub(super) struct DeviceTables {
    pub flock: Option<GpuFlock>,
    /// By character.
    residents: Vec<Option<GpuResidents>>,
    kernels: Option<ResidentKernels>,
    /// Where a frame's events and reports wait to be copied.
    event_list: Option<wgpu::Buffer>,
    report_list: Option<wgpu::Buffer>,
}

impl DeviceTables {
    fn hold_agents(&self) -> bool {
        self.flock.is_some() || self.residents.iter().any(Option::is_some)
    }

    pub fn residents(&self, character: CharacterId) -> Option<&GpuResidents> {
        self.residents.get(character.0 as usize)?.as_ref()
    }
}

/// The steps that were last recorded, kept until it is known that they were submitted.
struct Recorded {
    receipt: Receipt,
    steps: StepQueue,
    tables_before: DeviceTables,
}

pub(super) struct DeviceCopy {
    /// The serial of the last context that was found to be of this device.
    context: u64,
    device: wgpu::Device,
    queue: wgpu::Queue,
    pub tables: DeviceTables,
    recorded: Option<Recorded>,
    bodies: Mailbox<Body, BodyRequest>,
    reports: Mailbox<ReportRecord, ReportRequest>,
    events: Mailbox<EventRecord, EventRequest>,
}

impl DeviceCopy {
    fn new(context: &Context) -> Self {
        Self {
            context: context.serial,
            device: context.device.clone(),
            queue: context.queue.clone(),
            tables: DeviceTables::default(),
            recorded: None,
            bodies: Mailbox::default(),
            reports: Mailbox::default(),
            events: Mailbox::lossless(),
        }
    }

    /// Blocks until the device has run every step that was recorded.
    fn wait(&self) -> Result<()> {
        poll(&self.device, wgpu::PollType::wait_indefinitely())?;
        // A context cannot be made on a device that is lost.
        Context::new(&self.device, &self.queue)?;
        ensure!(
            self.recorded.as_ref().is_none_or(|recorded| recorded.receipt.finished()),
            "the agents cannot be read from the GPU before the encoder of the last frame is submitted"
        );
        Ok(())
    }
}

impl Simulation {
    /// Runs the steps that wait, and brings every agent back to the CPU. It blocks.
    ///
    /// If the device is lost, the agents go on from what the CPU last knew. Any other error changes nothing.
    pub(super) fn leave_device(&mut self) -> Result<()> {
        self.take_arrivals();
        let holds_agents =
            self.device.as_ref().is_some_and(|copy| copy.tables.hold_agents() || !copy.events.is_empty());
        if !holds_agents && self.queue.steps.is_empty() {
            self.forget_device();
            return Ok(());
        }
        let outcome = self.run_waiting_steps().and_then(|()| self.read_agents());
        if outcome.is_ok() || self.device.as_ref().is_some_and(|copy| is_lost(&copy.device)) {
            self.forget_device();
        }
        outcome
    }

    fn forget_device(&mut self) {
        self.device = None;
        self.stop_commands();
    }

    /// Has the steps of an encoder that the host dropped wait again.
    pub(super) fn recover_dropped_steps(&mut self) {
        let Some(copy) = &mut self.device else { return };
        if let Some(recorded) = copy.recorded.take_if(|recorded| recorded.receipt.dropped()) {
            copy.tables = recorded.tables_before;
            self.queue.put_back(recorded.steps);
        }
    }

    fn run_waiting_steps(&mut self) -> Result<()> {
        let Some(copy) = &self.device else { return self.check_nothing_waits() };
        copy.wait()?;
        let context = Context::new(&copy.device, &copy.queue)?;
        let plan = self.plan_steps(&context)?;
        let mut encoder = context.device.create_command_encoder(&Default::default());
        self.record_steps(&context, &mut encoder, plan);
        context.queue.submit([encoder.finish()]);
        Ok(())
    }

    /// Copies the agents back as the recorded steps have left them.
    fn read_agents(&mut self) -> Result<()> {
        self.wait_for_device()?;
        let Some(DeviceCopy { device, queue, tables, .. }) = &self.device else { return Ok(()) };
        let context = Context::new(device, queue)?;
        if let Some(flock) = &tables.flock {
            self.steering.take_all(&flock.read(&context)?);
        }
        for (id, herd) in self.herds.iter_mut() {
            let states = &mut herd.residents.states;
            if let Some(residents) = tables.residents(id) {
                residents.read(&context, states.len(), |slot, planes| {
                    states[slot].iter_mut().for_each(|state| state.read_planes(planes));
                })?;
            }
        }
        Ok(())
    }

    /// Blocks until the device has run the recorded steps, and takes in all that they sent back.
    pub(super) fn wait_for_device(&mut self) -> Result<()> {
        self.recover_dropped_steps();
        self.device.iter().try_for_each(DeviceCopy::wait)?;
        self.take_arrivals();
        Ok(())
    }

    /// Has the agents be on this context's device, or on their way to it.
    pub(super) fn move_to(&mut self, context: &Context) -> Result<()> {
        self.recover_dropped_steps();
        if let Some(copy) = self.device.as_mut().filter(|copy| copy.context != context.serial) {
            if same_device(&copy.device, &context.device) {
                copy.context = context.serial;
            } else {
                self.leave_device()?;
            }
        }
        if self.crowd_cpu().is_none() && !self.queue.on_device {
            self.start_commands();
            self.queue_restoring_step();
        }
        Ok(())
    }

    /// Hashes the agents as the submitted steps have left them. It blocks.
    pub(super) fn hash_device(&self, hasher: &mut impl Hasher) -> Result<()> {
        let Some(DeviceCopy { device, queue, tables, .. }) = &self.device else { return Ok(()) };
        let context = Context::new(device, queue)?;
        if let Some(flock) = &tables.flock {
            hasher.write(bytemuck::cast_slice(&flock.read(&context)?));
        }
        tables.residents.iter().flatten().try_for_each(|residents| residents.hash(&context, hasher))
    }
}
