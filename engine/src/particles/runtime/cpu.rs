//! Carries out a step on the CPU: cuts each emitter's slots into batches and runs the kernels.

use std::cell::RefCell;
use std::convert::Infallible;
use std::ops::Range;

use crate::base::parallel::spread;
use crate::base::path::Cpu;
use crate::navigation::HeightMap;
use crate::particles::clock::seconds;
use crate::particles::effect::programs::ParticlePrograms;
use crate::particles::effect::rules::*;
use crate::particles::scalar::{Glide, Nearby, Outcome, Span};
use crate::particles::state::step::{EmitterStep, Event, HitRecord, MODE_CLEAR, MODE_SKIP, Step};
use crate::particles::state::store::{Batch, Store};
use crate::particles::state::vacancies::{Admission, Vacancies};
use crate::particles::{Tally, simd};
use crate::profile::zone;
use crate::steering::grid::Grid;

/// Slots a task. Long enough for the prefetcher to get going; it does not affect results.
const BATCH: usize = 1 << 14;

/// One emitter of all the entities that play an effect.
#[derive(Debug, Default)]
pub(crate) struct ParticlePool {
    pub store: Store,
    pub tally: Tally,
    /// For a ribbon with links, the slot of each entity's latest birth.
    pub newest: Vec<u32>,
    /// Those of the last step for each [`Trigger`](crate::particles::Trigger), in the order of their slots.
    events: [Events; 2],
    /// Those of the last step, if the emitter reports them.
    pub hits: Vec<HitRecord>,
    /// Of each batch in the last step.
    reports: Vec<Report>,
    /// Each entity's idle and freed slots in the last step, if it looked for any.
    free: Vec<[u32; 2]>,
}

thread_local! {
    /// Slots that a wide kernel leaves to the scalar one. Empty between uses.
    static ASIDE: RefCell<Vec<usize>> = RefCell::default();
    /// The slots and births of one entity's share of a batch. Empty between uses.
    static PLACES: RefCell<Vec<(usize, u32)>> = RefCell::default();
}

#[derive(Debug, Default)]
struct Events {
    slots: Vec<usize>,
    list: Vec<Event>,
}

#[derive(Debug, Default)]
struct Report {
    outcome: Outcome,
    vacancies: Vacancies,
}

/// One entity's slots in a batch.
struct Part {
    member: usize,
    /// Counted from the batch's first.
    slots: Range<usize>,
    /// The same, counted from the entity's first.
    own: Range<u32>,
}

/// What the batches of one emitter's step share.
#[derive(Clone, Copy)]
struct Job<'a> {
    cpu: Cpu,
    orders: &'a EmitterStep,
    programs: &'a ParticlePrograms,
    events: &'a [Event],
    /// `None` unless the ground has heights and is one of its obstacles.
    heights: Option<&'a HeightMap>,
    nearby: Nearby<'a>,
}

/// The pools must have room for the step's entities.
pub(super) fn step(cpu: Cpu, pools: &mut [ParticlePool], step: &mut Step, crowd: Option<&Grid>) {
    zone!(Particles, "particles");
    let effect = &step.origin.effect;
    for (index, orders) in step.orders.iter_mut().enumerate() {
        let (earlier, [pool, ..]) = pools.split_at_mut(index) else { unreachable!("an emitter has a pool") };
        let events = match effect.baked()[index].parent {
            Some((parent, trigger)) => {
                let events = &earlier[parent].events[trigger as usize];
                pool.adopt(orders, events, effect.baked()[parent].rules.stride as usize);
                &events.list
            }
            None => &orders.sites,
        };
        let heights = step.heights.as_ref().filter(|_| orders.rules.has(HAS_TERRAIN));
        let nearby = Nearby {
            heights: step.heights.as_ref(),
            walls: step.walls.as_deref().filter(|_| orders.rules.has(HAS_WALLS)),
            crowd: crowd.filter(|_| orders.rules.has(HAS_CROWD) && step.origin.number.is_some()),
        };
        let job = Job { cpu, orders, programs: &effect.baked()[index].of_particles, events, heights, nearby };
        pool.update(job);
        if orders.rules.has(HAS_SLOT_SEARCH) && orders.instances.iter().any(|instance| instance.births > 0) {
            pool.fill_vacancies(job);
        }
        pool.collect(&orders.rules);
    }
}

impl ParticlePool {
    /// Turns the parent's events into each entity's births.
    fn adopt(&mut self, orders: &mut EmitterStep, events: &Events, parent_stride: usize) {
        let births_per_event = orders.rules.births_per_event;
        let mut start = 0;
        for (member, instance) in orders.instances.iter_mut().enumerate() {
            let end = events.slots.partition_point(|slot| *slot < (member + 1) * parent_stride) as u32;
            instance.first_event = start.min(MOST_EVENTS);
            instance.event_count = end.min(MOST_EVENTS) - instance.first_event;
            instance.births = instance.event_count * births_per_event;
            self.tally.dropped += u64::from(end - start - instance.event_count) * u64::from(births_per_event);
            start = end;
        }
    }

    /// Moves the living. A ring has its births in the same pass, while its slots are in the cache.
    fn update(&mut self, job: Job<'_>) {
        self.reports.resize_with(job.slots().div_ceil(BATCH), Report::default);
        for report in &mut self.reports {
            report.outcome.clear();
            report.vacancies.clear();
        }
        job.for_each_part(&mut self.store, &mut self.reports, |span, part, vacancies, aside| {
            job.update(span, part, aside);
            if !span.rules.has(HAS_SLOT_SEARCH) {
                job.fill_ring(span, part, aside);
            } else if span.instance.births > 0 {
                job.survey(span, part, vacancies);
            }
        });
    }

    fn fill_vacancies(&mut self, job: Job<'_>) {
        let instances = &job.orders.instances;
        self.free.clear();
        self.free.resize(instances.len(), [0; 2]);
        for report in &mut self.reports {
            report.vacancies.count_into(&mut self.free);
        }
        let admission = |member: usize| Admission::new(instances[member].births, self.free[member]);
        for (member, instance) in instances.iter().enumerate() {
            self.tally.dropped += u64::from(instance.births - admission(member).count);
        }
        job.for_each_part(&mut self.store, &mut self.reports, |span, part, vacancies, aside| {
            PLACES.with_borrow_mut(|places| {
                places.extend(vacancies.places(part.member, admission(part.member)));
                job.fill_places(span, places, aside);
                places.clear();
            });
        });
        if job.orders.rules.has(HAS_LINKS) {
            self.link(job.orders);
        }
    }

    /// Points each of the step's births to the one before it.
    fn link(&mut self, orders: &EmitterStep) {
        let stride = orders.rules.stride as usize;
        let links = self.store.column_mut(orders.rules.link_column());
        self.newest.resize(self.newest.len().max(orders.instances.len()), 0);
        let mut born = Vec::new();
        for (member, instance) in orders.instances.iter().enumerate() {
            let admission = Admission::new(instance.births, self.free[member]);
            let first = member * stride;
            for batch in first / BATCH..(first + stride).div_ceil(BATCH) {
                let places = self.reports[batch].vacancies.places(member, admission);
                born.extend(places.map(|(slot, birth)| (birth, batch * BATCH + slot)));
            }
            born.sort_unstable();
            for (_, slot) in born.drain(..) {
                links[slot] = std::mem::replace(&mut self.newest[member], (slot - first) as u32);
            }
        }
    }

    fn collect(&mut self, rules: &EmitterRules) {
        for events in &mut self.events {
            events.slots.clear();
            events.list.clear();
        }
        for (batch, Report { outcome, .. }) in self.reports.iter().enumerate() {
            self.tally.alive = self.tally.alive + outcome.born - outcome.died;
            self.tally.invalid += outcome.invalid;
            let member = |slot: usize| (batch * BATCH + slot) as u32 / rules.stride;
            self.hits
                .extend(outcome.hits.iter().map(|(slot, hit)| HitRecord { member: member(*slot), ..*hit }));
            for (all, found) in self.events.iter_mut().zip(&outcome.events) {
                all.slots.extend(found.iter().map(|(slot, ..)| batch * BATCH + slot));
                all.list.extend(found.iter().map(|(.., event)| event));
            }
        }
    }
}

impl Job<'_> {
    fn slots(self) -> usize {
        self.orders.instances.len() * self.orders.rules.stride as usize
    }

    /// Calls `work` on all threads, for each part of a batch whose entity takes the step.
    fn for_each_part(
        self,
        store: &mut Store,
        reports: &mut [Report],
        work: impl Fn(&mut Span<'_, '_>, &Part, &mut Vacancies, &mut Vec<usize>) + Sync,
    ) {
        let Ok(()) = spread(store.batches(self.slots(), BATCH).zip(reports), |(batch, report)| {
            // Neighbouring batches' reports share cache lines, so this one is counted on the stack.
            let Report { mut outcome, mut vacancies } = std::mem::take(report);
            ASIDE.with_borrow_mut(|aside| {
                self.split(batch, &mut outcome, |span, part| work(span, part, &mut vacancies, aside));
            });
            for events in &mut outcome.events {
                events.sort_unstable_by_key(|(slot, earlier, _)| (*slot, *earlier));
            }
            *report = Report { outcome, vacancies };
            Ok::<(), Infallible>(())
        });
    }

    fn split(
        self,
        mut batch: Batch<'_>,
        outcome: &mut Outcome,
        mut work: impl FnMut(&mut Span<'_, '_>, &Part),
    ) {
        let mut rules = self.orders.rules;
        let mut glide = Glide::new(&rules, rules.mass.x, seconds(rules.ticks));
        let stride = rules.stride as usize;
        let all = batch.slots.clone();
        for member in all.start / stride..all.end.div_ceil(stride) {
            let instance = &self.orders.instances[member];
            if instance.mode == MODE_SKIP {
                continue;
            }
            let first = member * stride;
            let start = all.start.max(first);
            let end = all.end.min(first + stride);
            let slots = start - all.start..end - all.start;
            let part = Part { member, slots, own: (start - first) as u32..(end - first) as u32 };
            let values = self.orders.values_of(member);
            if rules.has(HAS_VARYING_FORCES) {
                let mut own = self.orders.rules;
                own.read_forces(values);
                rules = own;
                rules.place(&own, &instance.after);
                glide = Glide::new(&rules, rules.mass.x, seconds(rules.ticks));
            } else {
                rules.place(&self.orders.rules, &instance.after);
            }
            let turn = instance.turn(&rules);
            work(
                &mut Span {
                    rules: &rules,
                    instance,
                    programs: self.programs,
                    values,
                    turn,
                    heights: self.heights,
                    nearby: self.nearby,
                    glide: &glide,
                    batch: &mut batch,
                    outcome,
                },
                &part,
            );
        }
    }

    fn update(self, span: &mut Span<'_, '_>, part: &Part, aside: &mut Vec<usize>) {
        let slots = part.slots.clone();
        match self.cpu {
            _ if span.instance.mode == MODE_CLEAR => span.clear(slots),
            _ if span.rules.has(HAS_BODY) && !simd::suits_bodies(span) => span.update(slots),
            Cpu::Scalar => span.update(slots),
            Cpu::Simd(set) => {
                fearless_simd::dispatch!(set.level(), simd => simd::update(simd, span, slots.clone(), aside));
                aside.drain(..).for_each(|slot| span.update_slot(slot));
                self.end_step(span, &mut std::iter::once(slots));
            }
        }
    }

    /// Works out the formulas of a step's end for the `stretches` that wide kernels have moved. The scalar kernel does
    /// that itself.
    fn end_step(self, span: &mut Span<'_, '_>, stretches: &mut dyn Iterator<Item = Range<usize>>) {
        if let (Cpu::Simd(set), Some(ending)) = (self.cpu, &self.programs.ending) {
            fearless_simd::dispatch!(set.level(), simd => simd::formulas::end_step(simd, span, ending, stretches));
        }
    }

    fn survey(self, span: &Span<'_, '_>, part: &Part, vacancies: &mut Vacancies) {
        let usable = span.rules.capacity.min(part.own.end).saturating_sub(part.own.start) as usize;
        let slots = part.slots.clone();
        vacancies.add(part.member, slots.clone(), usable, |masks| match self.cpu {
            Cpu::Scalar => span.survey(slots, masks),
            Cpu::Simd(set) => {
                fearless_simd::dispatch!(set.level(), simd => simd::survey(simd, span, slots, masks))
            }
        });
    }

    fn fill_ring(self, span: &mut Span<'_, '_>, part: &Part, aside: &mut Vec<usize>) {
        let runs = &self.orders.runs;
        for (slots, first) in span.cradles(part.own.clone(), part.slots.start) {
            match self.cpu {
                Cpu::Simd(set) if simd::birth::suits(span) => {
                    let run = &runs[span.instance.first_run as usize];
                    fearless_simd::dispatch!(set.level(), simd => simd::birth::fill_ring(simd, span, slots.clone(), first, run, aside));
                    self.end_step(span, &mut std::iter::once(slots.clone()));
                }
                _ => aside.extend(slots.clone()),
            }
            for slot in aside.drain(..) {
                span.fill(slot, first + (slot - slots.start) as u32, runs, self.events);
            }
        }
    }

    fn fill_places(self, span: &mut Span<'_, '_>, places: &[(usize, u32)], aside: &mut Vec<usize>) {
        let runs = &self.orders.runs;
        match self.cpu {
            Cpu::Simd(set) if simd::birth::suits(span) => {
                let run = &runs[span.instance.first_run as usize];
                fearless_simd::dispatch!(set.level(), simd => simd::birth::fill_places(simd, span, places, run, aside));
                let neighbours = places.chunk_by(|(a, _), (b, _)| (1..=16).contains(&b.wrapping_sub(*a)));
                self.end_step(span, &mut neighbours.map(|near| near[0].0..near[near.len() - 1].0 + 1));
            }
            _ => aside.extend(0..places.len()),
        }
        for (slot, birth) in aside.drain(..).map(|index| places[index]) {
            span.fill(slot, birth, runs, self.events);
        }
    }
}
