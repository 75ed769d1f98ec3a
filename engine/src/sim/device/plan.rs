//! Turns the steps that wait into work for the device.

use super::arrivals::{EventRequest, ReportRequest};
use super::receipt::Receipt;
use super::{DeviceCopy, DeviceTables, Recorded};
use crate::gpu::Context;
use crate::gpu::residents::{BlockStep, GpuResidents, ResidentKernels, Shared};
use crate::gpu::steering::GpuFlock;
use crate::gpu::work::{Work, refitted};
use crate::profile::zone;
use crate::resident::report::{EventRecord, ReportRecord};
use crate::resident::table::{Needs, TableStep};
use crate::sim::steering::reports::BodyRequest;
use crate::sim::{CharacterId, Simulation};
use crate::{Error, Result};

/// The list of events has room for a multiple of this many.
const EVENT_ROOM: usize = 4096;

/// A listener has room for each of its character's events once a second, up to this many.
const EVENTS_PER_LISTENER: usize = 8;

/// Steps that are ready to be recorded. Making it changes nothing, so dropping it loses nothing.
pub(in crate::sim) struct Plan {
    /// As they are once it has been recorded.
    pub tables: DeviceTables,
    work: Work,
    bodies: Option<(wgpu::Buffer, BodyRequest, usize)>,
    reports: Option<ReportRequest>,
    events: Option<EventRequest>,
}

impl Simulation {
    /// After an error the steps go on waiting, unless they have more agents than the device can ever take. They
    /// are then dropped, so that the simulation can go on with fewer or on another path.
    pub(in crate::sim) fn plan_steps(&mut self, context: &Context) -> Result<Plan> {
        zone!("plan steps");
        let watched: usize = self.herds.iter().map(|(_, herd)| herd.residents.watched_count()).sum();
        let watched = if self.queue.on_device { watched } else { 0 };
        Error::check_fit(
            "watched residents",
            "one GPU buffer",
            watched as u64,
            context.most::<ReportRecord>() as u64,
        )?;
        let plan = Context::guard(&context.device, || self.make_plan(context));
        if matches!(plan, Err(Error::TooMany { .. })) {
            self.read_agents()?;
            self.forget_device();
        }
        plan
    }

    fn make_plan(&self, context: &Context) -> Result<Plan> {
        let mut plan = Plan {
            tables: self.device.as_ref().map(|copy| copy.tables.clone()).unwrap_or_default(),
            work: Work::default(),
            bodies: None,
            reports: None,
            events: None,
        };
        self.reserve_flock(context, &mut plan)?;
        self.reserve_residents(context, &mut plan)?;
        if !self.queue.steps.is_empty() {
            self.list_steps(context, &mut plan);
            self.list_reports(context, &mut plan);
        }
        Ok(plan)
    }

    /// Records a plan, which takes every step off the queue.
    pub(in crate::sim) fn record_steps(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        plan: Plan,
    ) {
        zone!("record steps");
        let steps = self.queue.take();
        if !steps.on_device {
            return;
        }
        let copy = self.device.get_or_insert_with(|| DeviceCopy::new(context));
        let tables_before = std::mem::replace(&mut copy.tables, plan.tables);
        if steps.steps.is_empty() {
            copy.recorded.take_if(|recorded| recorded.receipt.finished());
            return;
        }
        let header = size_of::<EventRecord>() as u64;
        copy.tables.event_list.iter().for_each(|list| encoder.clear_buffer(list, 0, Some(header)));
        plan.work.record(context, encoder);
        if let Some((list, request, count)) = plan.bodies {
            copy.bodies.request_many(context, encoder, &[&list], count, request);
        }
        if let Some((list, request)) = copy.tables.report_list.as_ref().zip(plan.reports) {
            copy.reports.request_many(context, encoder, &[list], request.watched.len(), request);
        }
        if let Some((list, request)) = copy.tables.event_list.as_ref().zip(plan.events) {
            copy.events.request_many(context, encoder, &[list], 1 + request.capacity, request);
        }
        copy.recorded = Some(Recorded { receipt: Receipt::new(encoder), steps, tables_before });
    }

    fn reserve_flock(&self, context: &Context, plan: &mut Plan) -> Result<()> {
        let agents = self.queue.steps.iter().filter_map(|step| Some(step.flock.as_ref()?.agents)).max();
        let Some(agents) = agents else {
            plan.tables.flock.take_if(|_| self.steering.flock.intents.is_empty());
            return Ok(());
        };
        let flock = plan.tables.flock.get_or_insert_with(|| GpuFlock::empty(context));
        flock.reserve(context, &mut plan.work, &self.steering.flock.table, agents)?;
        flock.upload_bodies(context, &self.queue.first_bodies);
        Ok(())
    }

    /// The waiting steps of one character's residents.
    fn steps_of(&self, character: usize) -> impl Iterator<Item = &TableStep> {
        let tables = self.queue.steps.iter().flat_map(|step| &step.tables);
        tables.filter(move |(index, _)| *index == character).map(|(_, step)| step)
    }

    fn reserve_residents(&self, context: &Context, plan: &mut Plan) -> Result<()> {
        plan.tables.residents.resize(self.herds.len(), None);
        for (index, residents) in plan.tables.residents.iter_mut().enumerate() {
            let table = self.herds.get(CharacterId(index as u32)).map(|herd| &herd.residents);
            match table.zip(self.steps_of(index).map(|step| step.needs).reduce(Needs::max)) {
                Some((table, needs)) => {
                    plan.tables.kernels.get_or_insert_with(|| ResidentKernels::new(context));
                    let residents = residents.get_or_insert_with(|| GpuResidents::new(context));
                    residents.reserve(context, &mut plan.work, table, needs)?;
                }
                None => drop(residents.take_if(|_| table.is_none_or(|table| table.states.is_empty()))),
            }
        }
        Ok(())
    }

    /// How many events the waiting steps get room for.
    fn event_capacity(&self, context: &Context) -> usize {
        let seconds: f32 = self.queue.steps.iter().map(|step| step.seconds).sum();
        let each_second = self.herds.iter().map(|(id, herd)| {
            let events: usize = herd.character.clips().iter().map(|clip| clip.events.len()).sum();
            let listeners = self.steps_of(id.0 as usize).map(|step| step.listeners).max().unwrap_or(0);
            listeners * events.min(EVENTS_PER_LISTENER)
        });
        let wanted = each_second.sum::<usize>().saturating_mul(seconds.ceil().max(1.0) as usize);
        wanted
            .min(context.most::<EventRecord>())
            .next_multiple_of(EVENT_ROOM)
            .min(context.most::<EventRecord>() - 1)
    }

    fn list_steps(&self, context: &Context, plan: &mut Plan) {
        let capacity = self.event_capacity(context);
        fit_list::<EventRecord>(context, &mut plan.tables.event_list, capacity + usize::from(capacity > 0));
        let mut origins = Vec::new();
        for (nth, step) in self.queue.steps.iter().enumerate() {
            // A pass for each of thousands of steps would need as many timestamps.
            if nth + 1 == self.queue.steps.len() {
                plan.work.merge_passes("earlier steps");
            }
            if let Some((flock, flock_step)) = plan.tables.flock.as_mut().zip(step.flock.as_ref()) {
                flock.list_step(context, &mut plan.work, flock_step, step.seconds);
            }
            for (index, table_step) in &step.tables {
                let id = CharacterId(*index as u32);
                let Some((residents, herd)) = plan.tables.residents(id).zip(self.herds.get(id)) else {
                    continue;
                };
                let Some(shared) = plan.tables.shared(context) else { continue };
                let like = BlockStep {
                    seconds: step.seconds,
                    decides: step.decides.into(),
                    origin: origins.len() as u32,
                    event_capacity: capacity as u32,
                    ..Default::default()
                };
                residents.step(shared, &mut plan.work, table_step, like);
                origins.push((step.number, herd.character.clone()));
            }
        }
        plan.events = (capacity > 0).then_some(EventRequest { capacity, origins });
    }

    fn list_reports(&self, context: &Context, plan: &mut Plan) {
        let (request, slots) = self.steering.request(self.steps);
        if let Some(flock) = plan.tables.flock.as_mut().filter(|_| !slots.is_empty()) {
            plan.bodies = Some((flock.list_report(context, &mut plan.work, &slots), request, slots.len()));
        }

        let of_herds = self
            .herds
            .iter()
            .flat_map(|(id, herd)| herd.residents.watched().map(move |(slot, inputs)| (id, slot, inputs)));
        let watched: Vec<_> = of_herds.collect();
        fit_list::<ReportRecord>(context, &mut plan.tables.report_list, watched.len());
        let Some((shared, list)) = plan.tables.shared(context).zip(plan.tables.report_list.as_ref()) else {
            return;
        };
        let mut first = 0;
        for of_one in watched.chunk_by(|a, b| a.0 == b.0) {
            let slots: Vec<u32> = of_one.iter().map(|(_, slot, _)| *slot).collect();
            if let Some(residents) = plan.tables.residents(of_one[0].0) {
                residents.report(shared, &mut plan.work, &slots, list, first);
            }
            first += slots.len();
        }
        plan.reports = Some(ReportRequest { step: self.steps, watched });
    }
}

impl DeviceTables {
    /// `None` until there has been a resident.
    fn shared<'a>(&'a self, context: &'a Context) -> Option<Shared<'a>> {
        let bodies = self.flock.as_ref().map(GpuFlock::bodies);
        Some(Shared { context, kernels: self.kernels.as_ref()?, bodies, events: self.event_list.as_ref() })
    }
}

/// Has `list` hold `count` records, and be `None` for none. It does not keep what it holds.
fn fit_list<T>(context: &Context, list: &mut Option<wgpu::Buffer>, count: usize) {
    let capacity = list.as_ref().map_or(0, |list| list.size() as usize / size_of::<T>());
    if count == 0 {
        *list = None;
    } else if let Some(capacity) = refitted(capacity, count, context.most::<T>()) {
        *list = Some(context.storage("records to read back", capacity * size_of::<T>()));
    }
}
