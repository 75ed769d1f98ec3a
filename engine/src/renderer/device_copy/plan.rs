//! Turns the steps that wait into work for the device.

use super::arrivals::{EventRequest, ReportRequest};
use super::tables::DeviceTables;
use crate::animation::program::name_code;
use crate::base::error::ensure;
use crate::gpu::Context;
use crate::gpu::growth::refitted;
use crate::gpu::residents::{BlockStep, GpuResidents, ResidentKernels};
use crate::gpu::steering::{GpuFlock, StrikeList};
use crate::gpu::work::Work;
use crate::profile::Stage;
use crate::resident::cue::CueWatch;
use crate::resident::report::{EventRecord, ReportRecord};
use crate::resident::table::Needs;
use crate::sim::steering::reports::BodyRequest;
use crate::steering::chase::MOST_STRIKES;
use crate::steering::query::record_count;
use crate::{CharacterId, Result, Simulation};

/// The list of events has room for a multiple of this many.
const EVENT_ROOM: usize = 4096;

/// A listener has room for each of its character's events once a second, up to this many.
const EVENTS_PER_LISTENER: usize = 8;

/// Steps that are ready to be recorded. Making it changes nothing, so dropping it loses nothing.
pub(crate) struct StepPlan {
    /// As they are once it has been recorded.
    pub tables: DeviceTables,
    pub(super) work: Work,
    pub(super) bodies: Option<(wgpu::Buffer, BodyRequest, usize)>,
    pub(super) reports: Option<ReportRequest>,
    pub(super) events: Option<EventRequest>,
    /// The record of the list of events at which the particles' part starts.
    pub(super) first_cue: usize,
    /// For each step with queries: its number, the buffer of its answers, and the records in that.
    pub(super) answers: Vec<(u64, wgpu::Buffer, usize)>,
}

impl StepPlan {
    /// Plans the simulation's waiting steps, which start from `tables`.
    pub(super) fn new(context: &Context, simulation: &Simulation, tables: DeviceTables) -> Result<Self> {
        let mut plan = Self {
            tables,
            work: Work::default(),
            bodies: None,
            reports: None,
            events: None,
            first_cue: 0,
            answers: Vec::new(),
        };
        plan.reserve_flock(context, simulation)?;
        plan.reserve_residents(context, simulation)?;
        if !simulation.queue.steps.is_empty() {
            plan.list_steps(context, simulation)?;
            plan.list_reports(context, simulation);
        }
        Ok(plan)
    }

    fn reserve_flock(&mut self, context: &Context, simulation: &Simulation) -> Result<()> {
        let agents = simulation.queue.steps.iter().filter_map(|step| Some(step.flock.as_ref()?.agents)).max();
        let Some(agents) = agents else {
            self.tables.flock.take_if(|_| simulation.steering.flock.intents.is_empty());
            return Ok(());
        };
        let flock = self.tables.flock.get_or_insert_with(|| GpuFlock::new(context));
        flock.reserve(context, &mut self.work, &simulation.steering.flock.table, agents)?;
        flock.upload_bodies(context, &simulation.queue.first_bodies);
        Ok(())
    }

    fn reserve_residents(&mut self, context: &Context, simulation: &Simulation) -> Result<()> {
        self.tables.residents.resize(simulation.crowds.len(), None);
        for (index, residents) in self.tables.residents.iter_mut().enumerate() {
            let table = simulation.crowds.get(CharacterId(index as u32)).map(|crowd| &crowd.residents);
            match table.zip(simulation.queue.steps_of(index).map(|step| step.needs).reduce(Needs::max)) {
                Some((table, needs)) => {
                    self.tables.kernels.get_or_insert_with(|| ResidentKernels::new(context));
                    let residents = residents.get_or_insert_with(|| GpuResidents::new(context));
                    residents.reserve(context, &mut self.work, table, needs)?;
                }
                None => drop(residents.take_if(|_| table.is_none_or(|table| table.states.is_empty()))),
            }
        }
        Ok(())
    }

    fn list_steps(&mut self, context: &Context, simulation: &Simulation) -> Result<()> {
        let names = &simulation.residents.cue_names;
        let cues = names.len() * MOST_STRIKES;
        let most = context.most::<EventRecord>() - 1;
        ensure!(
            cues <= most,
            "a buffer of this device holds {most} events, and effects with on_event need {cues}"
        );
        let capacity = event_capacity(simulation, most - cues);
        let records = capacity + cues;
        fit_list::<EventRecord>(context, &mut self.tables.event_list, records + usize::from(records > 0));
        self.first_cue = 1 + capacity;
        if !self.tables.cues.iter().map(|(name, _)| name).eq(names) {
            self.tables.cues = names.iter().map(|name| (name.clone(), StrikeList::new(context))).collect();
        }
        let cue_codes = std::array::from_fn(|index| names.get(index).map_or(0.0, |name| name_code(name)));
        let mut origins = Vec::new();
        for (nth, step) in simulation.queue.steps.iter().enumerate() {
            // A pass for each of thousands of steps would need as many timestamps.
            if nth + 1 == simulation.queue.steps.len() {
                self.work.merge_passes(Stage::Animate, "earlier steps");
            }
            if let Some((flock, flock_step)) = self.tables.flock.as_mut().zip(step.flock.as_ref()) {
                let answers = flock.list_step(context, &mut self.work, flock_step, step.seconds)?;
                self.answers
                    .extend(answers.map(|buffer| (step.number, buffer, record_count(&flock_step.queries))));
            }
            for (index, table_step) in &step.tables {
                let id = CharacterId(*index as u32);
                let Some((residents, crowd)) = self.tables.residents(id).zip(simulation.crowds.get(id))
                else {
                    continue;
                };
                let Some(shared) = self.tables.shared(context) else { continue };
                let like = BlockStep {
                    seconds: step.seconds,
                    decides: step.decides.into(),
                    origin: origins.len() as u32,
                    event_capacity: capacity as u32,
                    cue_codes,
                    cue_seed: CueWatch::seed(step.number, *index),
                    ..Default::default()
                };
                residents.step(shared, &mut self.work, table_step, like, simulation.ground().heights());
                origins.push((step.number, crowd.character.clone()));
            }
        }
        self.events = (capacity > 0).then_some(EventRequest { capacity, origins });
        Ok(())
    }

    fn list_reports(&mut self, context: &Context, simulation: &Simulation) {
        let (request, slots) = simulation.steering.request(simulation.steps);
        if let Some(flock) = self.tables.flock.as_mut().filter(|_| !slots.is_empty()) {
            self.bodies = Some((flock.list_report(context, &mut self.work, slots), request, slots.len()));
        }

        let of_crowds = simulation
            .crowds
            .iter()
            .flat_map(|(id, crowd)| crowd.residents.watched().map(move |(slot, inputs)| (id, slot, inputs)));
        let watched: Vec<_> = of_crowds.collect();
        fit_list::<ReportRecord>(context, &mut self.tables.report_list, watched.len());
        let Some((shared, list)) = self.tables.shared(context).zip(self.tables.report_list.as_ref()) else {
            return;
        };
        let mut first = 0;
        for of_one in watched.chunk_by(|a, b| a.0 == b.0) {
            let slots: Vec<u32> = of_one.iter().map(|(_, slot, _)| *slot).collect();
            if let Some(residents) = self.tables.residents(of_one[0].0) {
                residents.report(shared, &mut self.work, &slots, list, first);
            }
            first += slots.len();
        }
        self.reports = Some(ReportRequest { step: simulation.steps, watched });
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

/// How many events the waiting steps get room for.
fn event_capacity(simulation: &Simulation, most: usize) -> usize {
    let seconds: f32 = simulation.queue.steps.iter().map(|step| step.seconds).sum();
    let each_second = simulation.crowds.iter().map(|(id, crowd)| {
        let events: usize = crowd.character.clips().iter().map(|clip| clip.events.len()).sum();
        let listeners =
            simulation.queue.steps_of(id.0 as usize).map(|step| step.listeners).max().unwrap_or(0);
        listeners * events.min(EVENTS_PER_LISTENER)
    });
    let wanted = each_second.sum::<usize>().saturating_mul(seconds.ceil().max(1.0) as usize);
    wanted.min(most).next_multiple_of(EVENT_ROOM).min(most)
}
