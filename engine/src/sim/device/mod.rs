//! A simulation's agents on a device. The simulation owns them, so they outlive any renderer and any failed frame.

mod arrivals;
mod plan;

use std::hash::Hasher;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use self::arrivals::{EventRequest, ReportRequest};
use super::steering::reports::BodyRequest;
use super::{CharacterId, Simulation};
use crate::error::ensure;
use crate::gpu::residents::{GpuResidents, ResidentKernels};
use crate::gpu::steering::GpuFlock;
use crate::gpu::{Context, Mailbox, poll};
use crate::resident::report::{EventRecord, ReportRecord};
use crate::steering::records::Body;
use crate::{Error, Result};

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
    pub fn residents(&self, character: CharacterId) -> Option<&GpuResidents> {
        self.residents.get(character.0 as usize)?.as_ref()
    }
}

pub(super) struct DeviceCopy {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pub tables: DeviceTables,
    /// Whether the device has run the steps that were last recorded.
    finished: Arc<AtomicBool>,
    bodies: Mailbox<Body, BodyRequest>,
    reports: Mailbox<ReportRecord, ReportRequest>,
    events: Mailbox<EventRecord, EventRequest>,
}

impl DeviceCopy {
    fn new(context: &Context) -> Self {
        Self {
            device: context.device.clone(),
            queue: context.queue.clone(),
            tables: DeviceTables::default(),
            finished: Arc::new(AtomicBool::new(true)),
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
            self.finished.load(Ordering::Acquire),
            "the agents cannot be read from the GPU before the encoder of the last frame is submitted"
        );
        Ok(())
    }
}

impl Simulation {
    /// Runs the steps that wait, and brings every agent back to the CPU. It blocks.
    ///
    /// If the device has failed, the agents go on from what the CPU last knew. Any other error changes nothing.
    pub(super) fn leave_device(&mut self) -> Result<()> {
        let outcome = self.read_everything();
        if matches!(outcome, Ok(()) | Err(Error::Device(_))) {
            self.device = None;
            self.stop_commands();
        }
        outcome
    }

    fn read_everything(&mut self) -> Result<()> {
        let Some(copy) = &self.device else { return self.check_nothing_waits() };
        copy.wait()?;
        let context = Context::new(&copy.device, &copy.queue)?;
        if !self.queue.steps.is_empty() {
            let plan = Context::guard(&context.device, || self.plan_steps(&context))?;
            let mut encoder = context.device.create_command_encoder(&Default::default());
            self.record_steps(&context, &mut encoder, plan);
            context.queue.submit([encoder.finish()]);
        }
        self.wait_for_device()?;

        let Some(DeviceCopy { tables, .. }) = &self.device else { return Ok(()) };
        if let Some(flock) = &tables.flock {
            self.steering.take_all(&flock.read_first(&context, self.steering.flock.bodies.len())?);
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
        self.device.iter().try_for_each(DeviceCopy::wait)?;
        self.take_arrivals();
        Ok(())
    }

    /// Has the agents be on this context's device, or on their way to it.
    pub(super) fn move_to(&mut self, context: &Context) -> Result<()> {
        if self.device.as_ref().is_some_and(|copy| copy.device != context.device) {
            self.leave_device()?;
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
