//! The buffers of one emitter, for all the entities that play it.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::counts::Counters;
use crate::Result;
use crate::gpu::Context;
use crate::gpu::growth::grown;
use crate::particles::effect::rules::*;
use crate::particles::runtime::cpu;
use crate::particles::state::step::{EmitterStep, Event, HitRecord};
use crate::particles::state::store::Store;
use crate::particles::{Tally, Trigger};

/// Threads of a workgroup that takes a prefix sum.
pub(crate) const SCAN_GROUP: u32 = 256;
/// Of the marks in `marks.wgsl`.
pub(super) const SLOTS_PER_WORD: u32 = 16;
/// The words of a block of marks.
const MARK_BLOCK: u32 = 2 * SCAN_GROUP + 1;
pub(super) const COUNTER_BYTES: u64 = size_of::<Counters>() as u64;
/// The count of the hits that are to be reported follows the counters.
pub(super) const HIT_COUNT_BYTES: Range<u64> = COUNTER_BYTES..COUNTER_BYTES + 4;
pub(super) const EVENT_COLUMNS: u32 = (size_of::<Event>() / 4) as u32;
/// A chunk holds no more slots than a binding holds records of this size, so that one buffer takes
/// all that is drawn for it.
pub(crate) const DRAWN_BYTES: u64 = 48;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ChunkInfo {
    pub first: u32,
    pub slots: u32,
    pub death_column: u32,
    pub hit_column: u32,
}

/// As many slots as one binding holds, column after column.
#[derive(Clone, Debug)]
pub(crate) struct ParticleChunk {
    pub first: u32,
    pub slots: u32,
    pub buffer: wgpu::Buffer,
    /// A [`ChunkInfo`].
    pub info: wgpu::Buffer,
}

/// The deaths or collisions of a step, and what it takes to list them. See `events.wgsl`.
#[derive(Clone, Debug)]
pub(super) struct EventBuffers {
    pub marks: wgpu::Buffer,
    pub list: wgpu::Buffer,
}

#[derive(Clone, Debug)]
pub(crate) struct EmitterBuffers {
    /// Those of the latest step.
    pub rules: EmitterRules,
    pub rules_buffer: wgpu::Buffer,
    pub instances: wgpu::Buffer,
    pub chunks: Vec<ParticleChunk>,
    /// The slots of every chunk but the last.
    chunk_slots: u32,
    /// On the CPU paths, only the columns that drawing reads are here.
    simulated: bool,
    /// The runs, and then the values.
    pub(super) table: wgpu::Buffer,
    pub(super) sites: wgpu::Buffer,
    /// The marks of the free slots, if births look for them.
    pub(super) vacancies: wgpu::Buffer,
    /// The [`Counters`], the hits that are to be reported, and a ribbon's [newest](cpu::ParticlePool::newest) slots.
    pub(super) counters: wgpu::Buffer,
    pub(super) events: [EventBuffers; 2],
    /// The step of the last list of the crowd's events that it took.
    pub(super) list_taken: u64,
}

impl EmitterBuffers {
    /// With `whole_rings`, no entity's slots are split over two chunks.
    pub(super) fn new(
        context: &Context,
        rules: &EmitterRules,
        simulated: bool,
        whole_rings: bool,
        chunk_bytes: u64,
    ) -> Self {
        let empty = |label| context.storage(label, 0);
        let mut pool = Self {
            rules: *rules,
            rules_buffer: context.buffer(
                "particle rules",
                size_of::<EmitterRules>() as u64,
                BufferUsages::UNIFORM,
            ),
            instances: empty("particle instances"),
            chunks: Vec::new(),
            chunk_slots: 0,
            simulated,
            table: empty("particle table"),
            sites: empty("particle sites"),
            vacancies: empty("free slots"),
            counters: empty("particle counters"),
            list_taken: 0,
            events: Trigger::ALL.map(|_| EventBuffers { marks: empty("event marks"), list: empty("events") }),
        };
        let fits = (chunk_bytes / (u64::from(pool.columns()) * 4).max(DRAWN_BYTES)) as u32;
        let unit = if whole_rings { rules.stride } else { rules.slot_group() };
        pool.chunk_slots = (fits / unit).max(1) * unit;
        pool
    }

    fn columns(&self) -> u32 {
        if !self.simulated {
            return self.rules.visible_columns() as u32;
        }
        let triggers = (self.rules.features & (HAS_DEATH_EVENTS | HAS_HIT_EVENTS)).count_ones();
        self.rules.columns() as u32 + triggers * self.rules.events_per_slot() * EVENT_COLUMNS
    }

    /// The blocks that a set of marks takes, with room for a word past the last.
    pub(super) fn mark_blocks(&self) -> u32 {
        self.slots() / SLOTS_PER_WORD / SCAN_GROUP + 1
    }

    /// Where the ribbon's newest slots are in the counters.
    fn newest_bytes(&self) -> Range<u64> {
        let members = if self.rules.has(HAS_LINKS) { self.rules.members } else { 0 };
        let hits = if self.rules.has(HAS_REPORTS) { MOST_HITS } else { 0 };
        let start = HIT_COUNT_BYTES.end + u64::from(hits) * size_of::<HitRecord>() as u64;
        start..start + u64::from(members) * 4
    }

    /// The slots of the latest step's entities.
    pub fn slots(&self) -> u32 {
        self.rules.members * self.rules.stride
    }

    /// The chunks that hold any of those, each with how many.
    pub fn used_chunks(&self) -> impl Iterator<Item = (&ParticleChunk, u32)> {
        let used = self
            .chunks
            .iter()
            .map(|chunk| (chunk, self.slots().saturating_sub(chunk.first).min(chunk.slots)));
        used.filter(|(_, used)| *used > 0)
    }

    /// Makes room for the step `orders`, which becomes the latest.
    pub(super) fn reserve(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        orders: &EmitterStep,
    ) {
        self.rules = orders.rules;
        let slots = self.slots();
        for (index, first) in (0..slots).step_by(self.chunk_slots as usize).enumerate() {
            self.fit_chunk(context, encoder, index, (slots - first).min(self.chunk_slots));
        }
        context.grow(&mut self.instances, "particle instances", size_of_val(&*orders.instances));
        if !self.simulated {
            return;
        }
        context.grow(
            &mut self.table,
            "particle table",
            size_of_val(&*orders.runs) + size_of_val(&*orders.values),
        );
        context.grow(&mut self.sites, "particle sites", size_of_val(&*orders.sites));
        let counter_bytes = self.newest_bytes().end as usize;
        if let Some(old) = context.grow(&mut self.counters, "particle counters", counter_bytes) {
            encoder.copy_buffer_to_buffer(&old, 0, &self.counters, 0, old.size());
        }
        let mark_bytes = (self.mark_blocks() * MARK_BLOCK) as usize * 4;
        if self.rules.has(HAS_SLOT_SEARCH) {
            context.grow(&mut self.vacancies, "free slots", mark_bytes);
        }
        let most_events = (slots * self.rules.events_per_slot()).min(MOST_EVENTS);
        for trigger in Trigger::ALL.into_iter().filter(|trigger| orders.rules.has(trigger.feature())) {
            let events = &mut self.events[trigger as usize];
            context.grow(&mut events.marks, "event marks", mark_bytes);
            context.grow(&mut events.list, "events", most_events as usize * size_of::<Event>());
        }
    }

    fn fit_chunk(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        index: usize,
        needed: u32,
    ) {
        let held = self.chunks.get(index).map_or(0, |chunk| chunk.slots);
        if needed <= held {
            return;
        }
        let slots = grown(held as usize, needed as usize, self.chunk_slots as usize) as u32;
        let slots = slots.next_multiple_of(SLOT_GROUP);
        let first = index as u32 * self.chunk_slots;
        let death_column = self.rules.columns() as u32;
        let deaths = if self.rules.has(HAS_DEATH_EVENTS) { self.rules.events_per_slot() } else { 0 };
        let hit_column = death_column + deaths * EVENT_COLUMNS;
        let info = [ChunkInfo { first, slots, death_column, hit_column }];
        let chunk = ParticleChunk {
            first,
            slots,
            buffer: context.buffer("particles", u64::from(slots * self.columns()) * 4, BufferUsages::STORAGE),
            info: context.buffer_with("particle chunk", &info, BufferUsages::UNIFORM),
        };
        if let Some(old) = self.chunks.get(index).filter(|_| self.simulated) {
            for column in 0..self.rules.columns() {
                let bytes = u64::from(held) * 4;
                encoder.copy_buffer_to_buffer(
                    &old.buffer,
                    old.offset(column),
                    &chunk.buffer,
                    chunk.offset(column),
                    bytes,
                );
            }
        }
        self.chunks.truncate(index);
        self.chunks.push(chunk);
    }

    /// Shows the state that a CPU path has left in `store`, after the step `orders`.
    pub(super) fn mirror(&self, context: &Context, orders: &EmitterStep, store: &Store) {
        context.upload(&self.rules_buffer, 0, &[orders.rules]);
        context.upload(&self.instances, 0, &orders.instances);
        self.upload_columns(context, store, self.rules.visible_columns());
    }

    /// Gives a new pool, which has room for its first step, the state that a CPU path has left.
    pub(super) fn seed(&self, context: &Context, own: &cpu::ParticlePool) {
        self.upload_columns(context, &own.store, self.rules.columns());
        let newest = &own.newest[..own.newest.len().min(self.rules.members as usize)];
        context.upload(&self.counters, self.newest_bytes().start, newest);
        context.upload(&self.counters, 0, &counters(own.tally));
    }

    fn upload_columns(&self, context: &Context, store: &Store, columns: usize) {
        for (chunk, used) in self.used_chunks() {
            for column in 0..columns {
                let words = store.column(column).get(chunk.first as usize..).unwrap_or_default();
                context.upload(&chunk.buffer, chunk.offset(column), &words[..words.len().min(used as usize)]);
            }
        }
    }

    /// Copies the state into `own`, blocking.
    pub(super) fn download(&self, context: &Context, own: &mut cpu::ParticlePool) -> Result<()> {
        let store = &mut own.store;
        store.reserve(self.rules.columns(), self.slots() as usize)?;
        store.clear_from(self.slots() as usize);
        for (chunk, used) in self.used_chunks() {
            for column in 0..self.rules.columns() {
                let start = chunk.offset(column);
                let words = context.read(&chunk.buffer, start..start + u64::from(used) * 4)?;
                store.column_mut(column)[chunk.first as usize..][..used as usize].copy_from_slice(&words);
            }
        }
        own.newest = context.read(&self.counters, self.newest_bytes())?;
        Ok(())
    }

    /// The size of the chunks.
    pub(super) fn bytes(&self) -> u64 {
        self.chunks.iter().map(|chunk| chunk.buffer.size()).sum()
    }
}

/// What [`EmitterBuffers::counters`] holds for a tally.
pub(super) fn counters(tally: Tally) -> Counters {
    [tally.alive, tally.dropped, tally.invalid].map(|count| count as u32)
}

impl ParticleChunk {
    fn offset(&self, column: usize) -> u64 {
        column as u64 * u64::from(self.slots) * 4
    }
}
