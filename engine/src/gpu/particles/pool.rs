//! The buffers of one emitter, for all the entities that play it.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use crate::Result;
use crate::gpu::Context;
use crate::particles::rules::*;
use crate::particles::step::{Event, Orders};
use crate::particles::store::Store;
use crate::particles::{Tally, Trigger, cpu};

/// Threads of a workgroup that takes a prefix sum.
pub(crate) const SCAN_GROUP: u32 = 256;
/// Of the marks in `marks.wgsl`.
pub(super) const SLOTS_PER_WORD: u32 = 16;
/// The words of a block of marks.
const MARK_BLOCK: u32 = 2 * SCAN_GROUP + 1;
/// The living and the dropped.
const COUNTER_BYTES: u64 = 8;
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
pub(crate) struct Chunk {
    pub first: u32,
    pub slots: u32,
    pub buffer: wgpu::Buffer,
    /// A [`ChunkInfo`].
    pub info: wgpu::Buffer,
}

/// A storage buffer that is replaced by a larger one when it must be.
#[derive(Clone, Debug)]
pub(crate) struct Growing {
    label: &'static str,
    pub buffer: wgpu::Buffer,
}

impl Growing {
    pub fn new(context: &Context, label: &'static str) -> Self {
        Self { label, buffer: context.buffer(label, 0, BufferUsages::STORAGE) }
    }

    /// Returns the old buffer if it was too small. The new one is zeroed.
    pub fn fit(&mut self, context: &Context, bytes: u64) -> Option<wgpu::Buffer> {
        (bytes > self.buffer.size()).then(|| {
            let ample = (self.buffer.size() / 2 * 3).min(context.binding_bytes() / 256 * 256).max(bytes);
            std::mem::replace(&mut self.buffer, context.buffer(self.label, ample, BufferUsages::STORAGE))
        })
    }
}

/// The deaths or collisions of a step, and what it takes to list them. See `events.wgsl`.
#[derive(Clone, Debug)]
pub(super) struct EventBuffers {
    pub marks: Growing,
    pub list: Growing,
}

#[derive(Clone, Debug)]
pub(crate) struct Pool {
    /// Those of the latest step.
    pub rules: Rules,
    pub rules_buffer: wgpu::Buffer,
    pub instances: Growing,
    pub chunks: Vec<Chunk>,
    /// The slots of every chunk but the last.
    chunk_slots: u32,
    /// On the CPU paths, only the columns that drawing reads are here.
    simulated: bool,
    pub(super) runs: Growing,
    pub(super) sites: Growing,
    /// The marks of the free slots, if births look for them.
    pub(super) vacancies: Growing,
    /// The living and the dropped, both wrapping. A ribbon's [newest](cpu::Pool::newest) slots follow.
    pub(super) counters: Growing,
    pub(super) events: [EventBuffers; 2],
}

impl Pool {
    /// With `whole_rings`, no entity's slots are split over two chunks.
    pub(super) fn new(
        context: &Context,
        rules: &Rules,
        simulated: bool,
        whole_rings: bool,
        chunk_bytes: u64,
    ) -> Self {
        let growing = |label| Growing::new(context, label);
        let mut pool = Self {
            rules: *rules,
            rules_buffer: context.buffer("particle rules", size_of::<Rules>() as u64, BufferUsages::UNIFORM),
            instances: growing("particle instances"),
            chunks: Vec::new(),
            chunk_slots: 0,
            simulated,
            runs: growing("particle runs"),
            sites: growing("particle sites"),
            vacancies: growing("free slots"),
            counters: growing("particle counters"),
            events: Trigger::ALL
                .map(|_| EventBuffers { marks: growing("event marks"), list: growing("events") }),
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
        self.rules.columns() as u32 + triggers * self.events_per_slot() * EVENT_COLUMNS
    }

    /// Of each trigger. A particle has an event in the step of its birth only by meeting an obstacle, and
    /// the one that left the slot in that step may have had one too.
    fn events_per_slot(&self) -> u32 {
        if self.rules.obstacles().is_empty() { 1 } else { 2 }
    }

    /// The blocks that a set of marks takes, with room for a word past the last.
    pub(super) fn mark_blocks(&self) -> u32 {
        self.slots() / SLOTS_PER_WORD / SCAN_GROUP + 1
    }

    /// Where the ribbon's newest slots are in the counters.
    fn newest_bytes(&self) -> Range<u64> {
        let members = if self.rules.has(HAS_LINKS) { self.rules.members } else { 0 };
        COUNTER_BYTES..COUNTER_BYTES + u64::from(members) * 4
    }

    /// The slots of the latest step's entities.
    pub fn slots(&self) -> u32 {
        self.rules.members * self.rules.stride
    }

    /// The chunks that hold any of those, each with how many.
    pub fn used_chunks(&self) -> impl Iterator<Item = (&Chunk, u32)> {
        let used = self
            .chunks
            .iter()
            .map(|chunk| (chunk, self.slots().saturating_sub(chunk.first).min(chunk.slots)));
        used.filter(|(_, used)| *used > 0)
    }

    /// Makes room for the step `orders`, which becomes the latest.
    pub(super) fn reserve(&mut self, context: &Context, encoder: &mut wgpu::CommandEncoder, orders: &Orders) {
        self.rules = orders.rules;
        let slots = self.slots();
        for (index, first) in (0..slots).step_by(self.chunk_slots as usize).enumerate() {
            self.fit_chunk(context, encoder, index, (slots - first).min(self.chunk_slots));
        }
        self.instances.fit(context, size_of_val(&*orders.instances) as u64);
        if !self.simulated {
            return;
        }
        self.runs.fit(context, size_of_val(&*orders.runs) as u64);
        self.sites.fit(context, size_of_val(&*orders.sites) as u64);
        if let Some(old) = self.counters.fit(context, self.newest_bytes().end) {
            encoder.copy_buffer_to_buffer(&old, 0, &self.counters.buffer, 0, old.size());
        }
        let mark_bytes = u64::from(self.mark_blocks() * MARK_BLOCK) * 4;
        if self.rules.has(HAS_SLOT_SEARCH) {
            self.vacancies.fit(context, mark_bytes);
        }
        let most_events = (slots * self.events_per_slot()).min(MOST_EVENTS);
        for trigger in Trigger::ALL.into_iter().filter(|trigger| orders.rules.has(trigger.feature())) {
            let events = &mut self.events[trigger as usize];
            events.marks.fit(context, mark_bytes);
            events.list.fit(context, u64::from(most_events) * size_of::<Event>() as u64);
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
        let slots = needed.max((held + held / 2).next_multiple_of(SLOT_GROUP)).min(self.chunk_slots);
        let (first, death_column) = (index as u32 * self.chunk_slots, self.rules.columns() as u32);
        let deaths = if self.rules.has(HAS_DEATH_EVENTS) { self.events_per_slot() } else { 0 };
        let hit_column = death_column + deaths * EVENT_COLUMNS;
        let info = [ChunkInfo { first, slots, death_column, hit_column }];
        let chunk = Chunk {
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
    pub(super) fn mirror(&self, context: &Context, orders: &Orders, store: &Store) {
        context.upload(&self.rules_buffer, 0, &[orders.rules]);
        context.upload(&self.instances.buffer, 0, &orders.instances);
        self.upload_columns(context, store, self.rules.visible_columns());
    }

    /// Gives a new pool, which has room for its first step, the state that a CPU path has left.
    pub(super) fn seed(&self, context: &Context, own: &cpu::Pool) {
        self.upload_columns(context, &own.store, self.rules.columns());
        let newest = &own.newest[..own.newest.len().min(self.rules.members as usize)];
        context.upload(&self.counters.buffer, COUNTER_BYTES, newest);
        context.upload(&self.counters.buffer, 0, &counters(own.tally));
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
    pub(super) fn download(&self, context: &Context, own: &mut cpu::Pool) -> Result<()> {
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
        own.newest = context.read(&self.counters.buffer, self.newest_bytes())?;
        Ok(())
    }

    /// The size of the chunks.
    pub(super) fn bytes(&self) -> u64 {
        self.chunks.iter().map(|chunk| chunk.buffer.size()).sum()
    }
}

/// What [`Pool::counters`] holds for a tally.
pub(super) fn counters(tally: Tally) -> [u32; 2] {
    [tally.alive as u32, tally.dropped as u32]
}

impl Chunk {
    fn offset(&self, column: usize) -> u64 {
        column as u64 * u64::from(self.slots) * 4
    }
}
