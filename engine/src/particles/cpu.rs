//! Carries out a step on the CPU: cuts each emitter's slots into batches and runs the kernels.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::convert::Infallible;

use super::clock::seconds;
use super::rules::MOST_EVENTS;
use super::scalar::{Glide, Outcome, Span};
use super::step::{Event, MODE_BEGIN, MODE_CLEAR, MODE_SKIP, Orders, Step};
use super::store::{Batch, Store};
use super::{Effect, Tally, Trigger, simd};
use crate::batches::spread;
use crate::path::Cpu;
use crate::profile::zone;

/// Slots a task. Long enough for the prefetcher to get going; it does not affect results.
const BATCH: usize = 1 << 14;

/// One emitter of all the entities that play an effect.
#[derive(Debug, Default)]
pub(crate) struct Pool {
    pub store: Store,
    /// What the kernels have counted.
    pub tally: Tally,
    /// Births that the schedule turned away before any kernel saw them.
    pub refused: u64,
    /// A sub-emitter's place in each entity's ring.
    pub heads: Vec<u32>,
    /// Those of the last step for each [`Trigger`], in the order of their slots.
    events: [Events; 2],
    /// Of each batch in the last step.
    outcomes: Vec<Outcome>,
}

thread_local! {
    /// Slots that a wide kernel leaves to the scalar one. Empty between uses.
    static ASIDE: RefCell<Vec<usize>> = RefCell::default();
}

#[derive(Debug, Default)]
struct Events {
    slots: Vec<usize>,
    list: Vec<Event>,
}

/// The pools must have room for the step's entities.
pub(super) fn step(cpu: Cpu, effect: &Effect, pools: &mut [Pool], step: &mut Step) {
    zone!("particles");
    for (index, orders) in step.orders.iter_mut().enumerate() {
        let (earlier, [pool, ..]) = pools.split_at_mut(index) else { unreachable!("an emitter has a pool") };
        let slots = orders.instances.len() * orders.rules.stride as usize;
        let events = match effect.baked()[index].parent {
            Some((parent, trigger)) => {
                let events = &earlier[parent].events[trigger as usize];
                pool.adopt(orders, events, effect.baked()[parent].rules.stride as usize);
                &events.list
            }
            None => &orders.sites,
        };
        pool.outcomes.resize_with(slots.div_ceil(BATCH), Outcome::default);
        let Ok(()) = spread(pool.store.batches(slots, BATCH).zip(&mut pool.outcomes), |(batch, outcome)| {
            ASIDE.with_borrow_mut(|aside| run(cpu, orders, events, batch, outcome, aside));
            Ok::<(), Infallible>(())
        });
        pool.collect();
    }
}

impl Pool {
    pub fn total(&self) -> Tally {
        Tally { dropped: self.tally.dropped + self.refused, ..self.tally }
    }

    pub fn clear(&mut self) {
        self.store.clear_from(0);
        self.tally.alive = 0;
    }

    /// Turns the parent's events into each entity's births.
    fn adopt(&mut self, orders: &mut Orders, events: &Events, parent_stride: usize) {
        let rules = &orders.rules;
        self.heads.resize(self.heads.len().max(orders.instances.len()), 0);
        let mut start = 0;
        for (member, (instance, head)) in orders.instances.iter_mut().zip(&mut self.heads).enumerate() {
            let end = events.slots.partition_point(|slot| *slot < (member + 1) * parent_stride) as u32;
            instance.first_event = start.min(MOST_EVENTS);
            instance.event_count = end.min(MOST_EVENTS) - instance.first_event;
            instance.births = instance.event_count * rules.litter;
            instance.head = if instance.mode == MODE_BEGIN { 0 } else { *head };
            *head = (instance.head + instance.births % rules.capacity) % rules.capacity;
            self.tally.dropped += u64::from(end - start - instance.event_count) * u64::from(rules.litter);
            start = end;
        }
    }

    fn collect(&mut self) {
        for events in &mut self.events {
            events.slots.clear();
            events.list.clear();
        }
        for (batch, outcome) in self.outcomes.iter().enumerate() {
            self.tally.alive = self.tally.alive + outcome.born - outcome.died;
            self.tally.dropped += outcome.dropped;
            for (all, found) in self.events.iter_mut().zip(&outcome.events) {
                all.slots.extend(found.iter().map(|(slot, ..)| batch * BATCH + slot));
                all.list.extend(found.iter().map(|(.., event)| event));
            }
        }
    }
}

fn run(
    cpu: Cpu,
    orders: &Orders,
    events: &[Event],
    mut batch: Batch<'_>,
    kept: &mut Outcome,
    aside: &mut Vec<usize>,
) {
    let mut rules = orders.rules;
    let glide = Glide::new(&rules, rules.mass.x, seconds(rules.ticks));
    // Neighbouring batches' outcomes share cache lines, so this one is counted on the stack.
    let mut outcome = std::mem::take(kept);
    outcome.clear();
    let (stride, all) = (rules.stride as usize, batch.slots.clone());
    for member in all.start / stride..all.end.div_ceil(stride) {
        let instance = &orders.instances[member];
        if instance.mode == MODE_SKIP {
            continue;
        }
        let (start, end) = (all.start.max(member * stride), all.end.min((member + 1) * stride));
        let slots = start - all.start..end - all.start;
        rules.place(&orders.rules, &instance.after);
        let mut span =
            Span { rules: &rules, instance, glide: &glide, batch: &mut batch, outcome: &mut outcome };
        match cpu {
            _ if instance.mode == MODE_CLEAR => span.clear(slots.clone()),
            Cpu::Scalar => span.update(slots.clone()),
            Cpu::Simd(set) => {
                fearless_simd::dispatch!(set.level(), simd => simd::update(simd, &mut span, slots.clone(), aside));
                aside.drain(..).for_each(|slot| span.update_slot(slot));
            }
        }
        let ring = (start - member * stride) as u32..(end - member * stride) as u32;
        for (slots, first) in span.cradles(ring, slots.start) {
            match cpu {
                Cpu::Simd(set) if simd::birth::suits(&span) => {
                    let run = &orders.runs[instance.first_run as usize];
                    fearless_simd::dispatch!(set.level(), simd => simd::birth::emit(simd, &mut span, slots.clone(), first, run, aside));
                }
                _ => aside.extend(slots.clone()),
            }
            for slot in aside.drain(..) {
                span.fill(slot, first + (slot - slots.start) as u32, &orders.runs, events);
            }
        }
    }
    // A slot has room for one event of each kind on the GPU, where the later overwrites the earlier.
    for trigger in Trigger::ALL {
        let events = &mut outcome.events[trigger as usize];
        events.sort_unstable_by_key(|(slot, earlier, _)| (*slot, Reverse(*earlier)));
        events.dedup_by_key(|(slot, ..)| *slot);
    }
    *kept = outcome;
}
