//! All the entities that play one effect. They share buffers and dispatches, so that a thousand
//! small emitters cost about what one large one does.

use std::sync::atomic::{AtomicU64, Ordering};

use hecs::Entity;

use super::cpu;
use super::hit::RawHit;
use super::instance::EffectInstance;
use super::surroundings::{CrowdEvents, Surroundings};
use crate::base::error::ensure;
use crate::base::path::Cpu;
use crate::base::slots::Slots;
use crate::particles::Effect;
use crate::particles::clock::TICKS_PER_SECOND;
use crate::particles::effect::check::MOST_CAPACITY;
use crate::particles::effect::rules::{HAS_REPORTS, HAS_STRIKES, HAS_WALLS, MOST_EVENTS, ShapeKind};
use crate::particles::effect::schedule::Cursor;
use crate::particles::state::step::*;
use crate::steering::grid::Grid;
use crate::{Error, Result};

/// A step of more parts would seem to hang.
const MOST_PARTS: u64 = 1 << 18;

/// Their records fit one binding of 128 MiB.
const MOST_INSTANCES: u32 = 1 << 20;
/// The same holds for their values, with room for the runs beside them.
const MOST_VALUE_WORDS: u32 = 1 << 24;
/// Warming up takes steps of this many ticks, or longer ones if it would take more than [`WARM_STEPS`].
const WARM_TICKS: u64 = TICKS_PER_SECOND as u64 / 10;
const WARM_STEPS: u64 = 100;
/// More births than this of one emitter in one step share their points on a surface.
const MOST_SITES: u32 = 1 << 16;

/// Appends a point on an entity's surface for each of some ids, given the key of their random
/// numbers. It appends none if the entity has no surface.
pub(crate) type Sites<'a> = dyn FnMut(Entity, u32, &mut dyn Iterator<Item = u32>, &mut Vec<Event>) + 'a;

/// Who holds the particles that the queued steps start from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Holder {
    /// The batch's own pools.
    Cpu,
    Device,
    /// The device, and the pools have a copy.
    Both,
}

#[derive(Debug)]
pub(crate) struct EffectBatch {
    /// Unique in the process.
    pub serial: u64,
    /// The same, but a new one follows each reload.
    pub revision: u64,
    pub effect: Effect,
    pub instances: Vec<Option<EffectInstance>>,
    slots: Slots,
    /// For each instance, one for each emitter.
    cursors: Vec<Cursor>,
    /// For each emitter. On the GPU path they hold only what was last read back.
    pub pools: Vec<cpu::ParticlePool>,
    pub holder: Holder,
    /// Ticks so far, which move the noise.
    time: u64,
    /// How many steps it has taken.
    pub steps: u64,
    /// Steps that no CPU path carried out, oldest first.
    pub queued: Vec<Step>,
    /// The latest that one did.
    pub last: Option<Step>,
    /// Those that a CPU path has found, until they are delivered.
    pub hits: Vec<RawHit>,
}

fn next_serial() -> u64 {
    static SERIALS: AtomicU64 = AtomicU64::new(0);
    SERIALS.fetch_add(1, Ordering::Relaxed)
}

impl EffectBatch {
    pub fn new(effect: Effect) -> Self {
        Self {
            serial: next_serial(),
            revision: next_serial(),
            pools: effect.baked().iter().map(|_| cpu::ParticlePool::default()).collect(),
            effect,
            instances: Vec::new(),
            slots: Slots::default(),
            cursors: Vec::new(),
            holder: Holder::Cpu,
            time: 0,
            steps: 0,
            queued: Vec::new(),
            last: None,
            hits: Vec::new(),
        }
    }

    /// Gives `instance` the first free slot.
    pub fn admit(&mut self, instance: EffectInstance) -> Result<usize> {
        let all_rules = self.effect.baked().iter().map(|baked| &baked.rules);
        let fits = all_rules
            .map(|rules| (MOST_CAPACITY / rules.stride).min(MOST_VALUE_WORDS / rules.value_words.max(1)))
            .fold(MOST_INSTANCES, u32::min);
        Error::check_fit(
            "emitters",
            "the buffers of one effect",
            self.slots.in_use() as u64 + 1,
            fits.into(),
        )?;
        let slot = self.slots.take() as usize;
        let emitters = self.pools.len();
        if slot == self.instances.len() {
            self.instances.push(None);
            self.cursors.resize(self.instances.len() * emitters, Cursor::default());
        }
        self.instances[slot] = Some(instance);
        self.cursors[slot * emitters..][..emitters].fill(Cursor::default());
        Ok(slot)
    }

    /// Has its particles go on under another effect, if that can take them over. Returns whether it can.
    pub fn reload(&mut self, effect: &Effect) -> bool {
        let Some(effect) = effect.continuing(&self.effect) else { return false };
        for (instance, cursors) in self.instances.iter_mut().zip(self.cursors.chunks_mut(self.pools.len())) {
            let Some(instance) = instance else { continue };
            instance.reload(&self.effect, &effect);
            for (cursor, baked) in cursors.iter_mut().zip(effect.baked()) {
                baked.schedule.resume(cursor, instance.played);
            }
        }
        self.effect = effect;
        self.revision = next_serial();
        true
    }

    /// Whether nothing is left to play, or to report.
    pub fn is_spent(&self) -> bool {
        self.instances.is_empty()
            && self.hits.is_empty()
            && (self.queued.is_empty() || !self.effect.has(HAS_REPORTS))
    }

    /// Has a CPU path go on from where the GPU path is. The device must not be the only holder. The steps that wait all
    /// meet the `crowd` of the step with that number.
    pub fn take_over(&mut self, cpu: Cpu, crowd: (Option<&Grid>, u64)) -> Result<()> {
        let instances = self.queued.iter().map(|step| step.orders[0].instances.len()).max();
        self.reserve(instances.unwrap_or(0))?;
        std::mem::take(&mut self.queued).into_iter().for_each(|step| self.carry_out(cpu, step, crowd));
        Ok(())
    }

    fn reserve(&mut self, instances: usize) -> Result<()> {
        self.pools.iter_mut().zip(self.effect.baked()).try_for_each(|(pool, baked)| {
            pool.store.reserve(baked.rules.columns(), instances * baked.rules.stride as usize)
        })
    }

    fn carry_out(&mut self, cpu: Cpu, mut step: Step, (crowd, crowd_step): (Option<&Grid>, u64)) {
        cpu::step(cpu, &mut self.pools, &mut step, crowd);
        for (emitter, pool) in self.pools.iter_mut().enumerate() {
            let records = pool.hits.drain(..);
            self.hits
                .extend(records.filter_map(|record| RawHit::new(&record, &step.origin, emitter, crowd_step)));
        }
        self.last = Some(step);
        self.holder = Holder::Cpu;
    }

    /// Warms up the instances that want it, then advances by `ticks`. Without `cpu`, the work is only queued.
    pub fn step(
        &mut self,
        cpu: Option<Cpu>,
        ticks: u64,
        mut around: Surroundings<'_>,
        sites: &mut Sites<'_>,
    ) -> Result<()> {
        if cpu.is_some() {
            // Before anything changes, so that a refusal leaves the state whole.
            self.reserve(self.instances.len())?;
        }
        let longest = u64::from(self.effect.longest_step(|baked| {
            let at = [0, ticks / 2, ticks].map(|ticks| u32::try_from(ticks).unwrap_or(u32::MAX));
            let inputs =
                self.instances.iter().flatten().flat_map(|instance| at.map(|ticks| instance.inputs(ticks)));
            inputs.filter_map(|inputs| baked.of_entities.rate(inputs)).fold(0.0, f64::max)
        }));
        let parts = ticks.div_ceil(longest);
        ensure!(
            parts <= MOST_PARTS,
            "an effect would cut this step into over {MOST_PARTS} parts; take shorter steps"
        );
        if self.instances.iter().flatten().any(|instance| instance.warm) {
            let around = Surroundings { events: Some(CrowdEvents::NONE), ..around };
            let span = self.effect.span();
            let length = (span / WARM_STEPS).max(WARM_TICKS).min(longest);
            for _ in 0..span.div_ceil(length).min(10 * WARM_STEPS) {
                self.advance(cpu, length as u32, None, around, sites);
            }
        }
        for part in 0..parts {
            let length = ticks * (part + 1) / parts - ticks * part / parts;
            self.advance(cpu, length as u32, Some(1.0 / (parts - part) as f32), around, sites);
            // The first part has them all.
            around.events = Some(CrowdEvents::NONE);
            self.time += length;
        }
        self.instances.truncate(self.slots.end());
        for instance in self.instances.iter_mut().flatten() {
            instance.wanted = false;
            instance.playing = instance.owner.is_none() && self.effect.ends();
            instance.warm = false;
        }
        Ok(())
    }

    /// One step, in which each instance covers the share `stride` of its remaining way. `None` is a
    /// step of warming up, for only those that need it.
    fn advance(
        &mut self,
        cpu: Option<Cpu>,
        ticks: u32,
        stride: Option<f32>,
        around: Surroundings<'_>,
        sites: &mut Sites<'_>,
    ) {
        let baked = self.effect.baked();
        let spare = self.last.take().map(|step| step.orders);
        let mut orders = spare.unwrap_or_else(|| vec![EmitterStep::default(); baked.len()]);
        for ((orders, baked), emitter) in orders.iter_mut().zip(baked).zip(self.effect.emitters()) {
            orders.rules = baked.rules.for_step(self.time, ticks, self.instances.len());
            orders.rules.serial = self.steps as u32;
            orders.instances.clear();
            orders.runs.clear();
            orders.values.clear();
            orders.sites.clear();
            orders.sites.extend(around.events.map_or(&[][..], |events| events.of(emitter)));
        }
        let reporting = if self.effect.has(HAS_REPORTS) { &self.instances[..] } else { &[] };
        let owners = reporting.iter().map(|instance| instance.as_ref()?.owner).collect();
        let origin =
            StepOrigin { effect: self.effect.clone(), number: stride.map(|_| around.number), owners };
        let slots = self.instances.iter_mut().zip(self.cursors.chunks_mut(baked.len()));
        for (index, (slot, cursors)) in slots.enumerate() {
            let mut shared: InstanceStep = bytemuck::Zeroable::zeroed();
            let Some(instance) = slot.as_mut().filter(|instance| stride.is_some() || instance.warm) else {
                // Drawing takes every clock to have advanced by the step.
                shared.now = slot.as_ref().map_or(0, |instance| instance.now.wrapping_sub(ticks));
                for (emitter, orders) in orders.iter_mut().enumerate() {
                    let key = slot.as_ref().map_or(0, |instance| instance.key_of(emitter));
                    orders.instances.push(InstanceStep { key, ..shared });
                    orders.values.extend(std::iter::repeat_n(0, orders.rules.value_words as usize));
                }
                continue;
            };
            let done = instance.is_done(&self.effect);
            shared.mode = if done { MODE_CLEAR } else { MODE_RUN };
            shared.now = instance.now;
            shared.before = instance.before;
            shared.after = match stride.unwrap_or(0.0) {
                1.0 => instance.after,
                share => instance.before.lerp(&instance.after, share),
            };
            for (emitter, ((orders, baked), cursor)) in orders.iter_mut().zip(baked).zip(cursors).enumerate()
            {
                let mut record = InstanceStep { key: instance.key_of(emitter), ..shared };
                instance.write_values(baked, self.time, ticks, &mut orders.values);
                if instance.playing {
                    let rate = baked.of_entities.rate(instance.inputs(ticks / 2));
                    record.head = cursor.head;
                    record.first_id = cursor.id;
                    record.first_run = orders.runs.len() as u32;
                    record.births =
                        baked.schedule.take(cursor, instance.played, ticks, rate, &mut orders.runs);
                    record.run_count = orders.runs.len() as u32 - record.first_run;
                    // Only the GPU's kernel uses it.
                    record.young = if cpu.is_none() { instance.young(baked, ticks) } else { 0 };
                    cursor.id = cursor.id.wrapping_add(record.births);
                    cursor.head = (cursor.head + record.births) % baked.rules.capacity;
                }
                if instance.playing && baked.rules.has(HAS_STRIKES) {
                    record.takes_strikes = around.events.is_none().into();
                    record.event_count = orders.sites.len() as u32;
                    record.births = record.event_count * baked.rules.births_per_event;
                }
                let is_on_surface = baked.rules.shape() == ShapeKind::Surface && record.births > 0;
                if let Some(owner) = instance.owner.filter(|_| is_on_surface) {
                    record.first_event = orders.sites.len() as u32;
                    let count = record.births.min(MOST_SITES).min(MOST_EVENTS - record.first_event);
                    let mut ids = (0..count).map(|birth| record.first_id.wrapping_add(birth));
                    sites(owner, record.key, &mut ids, &mut orders.sites);
                    record.event_count = orders.sites.len() as u32 - record.first_event;
                }
                let most = if baked.parent.is_some() || record.takes_strikes != 0 {
                    u32::MAX
                } else {
                    record.births
                };
                orders.rules.birth_width = most.min(baked.rules.capacity).max(orders.rules.birth_width);
                orders.instances.push(record);
            }
            instance.advance(ticks, shared.after);
            if done {
                *slot = None;
                self.slots.give_back(index as u32);
            }
        }
        for orders in &mut orders {
            orders.rules.first_value = (size_of_val(&*orders.runs) / 4) as u32;
        }
        self.steps += 1;
        let walls = around.walls.filter(|_| self.effect.has(HAS_WALLS)).cloned();
        let step = Step { orders, heights: around.heights.cloned(), walls, origin };
        match cpu {
            Some(cpu) => self.carry_out(cpu, step, (around.crowd, around.number)),
            None => self.queued.push(step),
        }
    }
}
