//! Particles on the device: the steps that the CPU has queued, or a copy of the state that it has
//! computed, for drawing.

mod counts;
mod formulas;
mod kernels;
pub(crate) mod pool;
pub(crate) mod sort;
mod step;
#[cfg(test)]
mod tests;
mod undo;

use std::collections::HashMap;
use std::sync::Arc;

use self::counts::Counters;
pub(crate) use self::counts::SharedCounts;
use self::kernels::{Program, Programs};
use self::pool::EmitterBuffers;
use self::step::Surroundings;
use self::undo::Undo;
use super::Context;
use super::steering::StrikeList;
use crate::Result;
use crate::particles::runtime::batch::{EffectBatch, Holder};
use crate::particles::state::step::{EmitterStep, Step};
use crate::particles::{Draw, Tally};
use crate::profile::{Stage, zone};

/// The device's side of a [`EffectBatch`].
#[derive(Clone, Debug)]
struct BatchBuffers {
    pools: Vec<EmitterBuffers>,
    /// One for each pool, or none if a CPU path computes them.
    programs: Vec<Arc<Program>>,
    /// The batch's steps when its state was last copied.
    mirrored: u64,
    /// The [step](StrikeList::step) of the last list of strikes that it took.
    strikes_taken: u64,
}

#[derive(Debug)]
pub(crate) struct DeviceParticles {
    buffers: HashMap<u64, BatchBuffers>,
    programs: Programs,
    /// The orders of all the steps of a frame. Uploads run before any pass, so each step's are
    /// copied from here when its turn comes.
    staging: wgpu::Buffer,
    pub counts: SharedCounts,
    /// For the last frame, until it is known to have been submitted.
    undo: Option<Undo>,
    /// The most that one buffer of slots may take.
    pub chunk_bytes: u64,
}

impl DeviceParticles {
    pub fn new(context: &Context) -> Self {
        Self {
            buffers: HashMap::new(),
            programs: Programs::default(),
            staging: context.storage("particle orders", 0),
            counts: SharedCounts::default(),
            undo: None,
            chunk_bytes: context.binding_bytes(),
        }
    }

    /// One for each of the batch's emitters, as the last [`record`](Self::record) left them.
    pub fn pools(&self, batch: &EffectBatch) -> &[EmitterBuffers] {
        self.buffers.get(&batch.serial).map_or(&[], |buffers| &buffers.pools)
    }

    /// Brings the device up to date with `batches`. The encoder must be submitted or dropped before the next call.
    /// If it is dropped, or this fails, no step is lost: the next call records them again.
    pub fn record(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        batches: &mut [EffectBatch],
        strikes: Option<&StrikeList>,
    ) -> Result<()> {
        zone!(Particles, "record particles");
        self.recover(batches);
        if batches.is_empty() && self.buffers.is_empty() {
            return Ok(());
        }
        let mut undo = Undo::new(encoder, &self.buffers);
        let outcome = Context::guard(&context.device, || {
            self.record_steps(context, encoder, batches, strikes, &mut undo);
            Ok(())
        });
        if outcome.is_ok() {
            self.undo = Some(undo);
        } else {
            // What has just been made may be invalid.
            self.buffers = undo.apply(batches);
            self.programs = Programs::default();
            self.staging = context.storage("particle orders", 0);
            self.counts.lock().discount();
        }
        outcome
    }

    /// Goes back to before the last frame, if that was never submitted.
    fn recover(&mut self, batches: &mut [EffectBatch]) {
        if let Some(undo) = self.undo.take().and_then(Undo::if_abandoned) {
            self.buffers = undo.apply(batches);
        }
    }

    fn record_steps(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        batches: &mut [EffectBatch],
        strikes: Option<&StrikeList>,
        undo: &mut Undo,
    ) {
        for ((serial, emitter), counters) in self.counts.lock().news() {
            let found = batches.iter_mut().find(|batch| batch.serial == *serial);
            if let Some(batch) = found.filter(|batch| batch.holder == Holder::Device) {
                count(&mut batch.pools[*emitter].tally, *counters);
            }
        }
        self.buffers.retain(|serial, buffers| {
            batches.iter().any(|batch| batch.serial == *serial && buffers.suits(batch))
        });
        let queued = batches.iter().flat_map(|batch| &batch.queued).flat_map(|step| &step.orders);
        let bytes: usize = queued.flat_map(parts).map(<[u8]>::len).sum();
        context.grow(&mut self.staging, "particle orders", bytes.min(context.most::<u8>()));
        let mut staged = 0;
        for batch in batches.iter_mut().filter(|batch| batch.last.is_some() || !batch.queued.is_empty()) {
            let arrives = !self.buffers.contains_key(&batch.serial) && batch.holder != Holder::Device;
            let buffers = self.buffers.entry(batch.serial);
            let buffers = buffers
                .or_insert_with(|| BatchBuffers::new(context, batch, &mut self.programs, self.chunk_bytes));
            buffers.mirror(context, encoder, batch);
            if let Some(first) = batch.queued.first() {
                // Only a batch that has been on a CPU path, or was read back, has slots of its own.
                for (emitter, own) in
                    batch.pools.iter().enumerate().filter(|(_, own)| arrives && own.store.bytes() > 0)
                {
                    buffers.pools[emitter].reserve(context, encoder, &first.orders[emitter]);
                    buffers.pools[emitter].seed(context, own);
                    self.counts.lock().assume((batch.serial, emitter), pool::counters(own.tally));
                }
            }
            for step in undo.take_steps(batch) {
                for (pool, orders) in buffers.pools.iter_mut().zip(&step.orders) {
                    pool.reserve(context, encoder, orders);
                    let after_runs = size_of_val(&*orders.runs) as u64;
                    let targets = [
                        (&pool.rules_buffer, 0),
                        (&pool.instances, 0),
                        (&pool.table, 0),
                        (&pool.table, after_runs),
                        (&pool.sites, 0),
                    ];
                    for (part, (target, offset)) in
                        parts(orders).into_iter().zip(targets).filter(|(part, _)| !part.is_empty())
                    {
                        let size = part.len() as u64;
                        if staged + size > self.staging.size() {
                            self.staging =
                                context.storage("particle orders", context.most::<u8>().max(part.len()));
                            staged = 0;
                        }
                        context.upload(&self.staging, staged, part);
                        encoder.copy_buffer_to_buffer(&self.staging, staged, target, offset, size);
                        staged += size;
                    }
                }
                let mut instances = step.orders.iter().flat_map(|orders| &orders.instances);
                let strikes = strikes.filter(|list| {
                    list.step != buffers.strikes_taken
                        && instances.any(|instance| instance.takes_strikes != 0)
                });
                buffers.strikes_taken = strikes.map_or(buffers.strikes_taken, |list| list.step);
                let around = Surroundings {
                    heights: step.heights.as_ref(),
                    strikes: strikes.map(|list| &list.buffer),
                };
                context.compute_pass(encoder, Stage::Particles, "particles", |pass| {
                    buffers.step(context, pass, batch, around)
                });
            }
        }
        if bytes > 0 {
            let counters = self.buffers.iter().flat_map(|(serial, buffers)| {
                buffers.pools.iter().enumerate().map(|(emitter, pool)| ((*serial, emitter), &pool.counters))
            });
            self.counts.lock().start(context, encoder, counters.collect());
        }
    }

    /// Runs the steps that are still queued, and copies what the device has computed into the batches' own pools.
    /// It submits and blocks, so it is for tools.
    pub fn download(
        &mut self,
        context: &mut Context,
        batches: &mut [EffectBatch],
        strikes: Option<&StrikeList>,
    ) -> Result<()> {
        self.recover(batches);
        let mut stepped = Ok(());
        if batches.iter().any(|batch| !batch.queued.is_empty()) {
            let mut encoder = context.device.create_command_encoder(&Default::default());
            stepped = self.record(context, &mut encoder, batches, strikes);
            context.resolve_times(&mut encoder);
            if stepped.is_ok() {
                context.queue.submit([encoder.finish()]);
            }
        }
        // Even if the device cannot take the queued steps, a CPU path can go on from what it holds.
        self.copy_back(context, batches).and(stepped)
    }

    /// Copies what the submitted steps have computed into the batches' own pools. It blocks.
    pub fn copy_back(&mut self, context: &Context, batches: &mut [EffectBatch]) -> Result<()> {
        self.recover(batches);
        // An older sample must not overwrite the tallies.
        self.counts.lock().discount();
        for batch in batches.iter_mut().filter(|batch| batch.holder == Holder::Device) {
            let Some(buffers) = self.buffers.get(&batch.serial) else { continue };
            for (pool, own) in buffers.pools.iter().zip(&mut batch.pools) {
                pool.download(context, own)?;
                count(&mut own.tally, context.read(&pool.counters, 0..pool::COUNTER_BYTES)?[0]);
            }
            batch.holder = Holder::Both;
        }
        Ok(())
    }

    /// How many sets of shaders it has compiled.
    #[cfg(feature = "test-support")]
    pub fn compiled(&self) -> usize {
        self.programs.compiled
    }

    /// The memory that slots take on the device.
    pub fn bytes(&self) -> u64 {
        self.buffers.values().flat_map(|buffers| &buffers.pools).map(EmitterBuffers::bytes).sum()
    }
}

fn count(tally: &mut Tally, [alive, dropped, invalid]: Counters) {
    tally.alive = alive.into();
    tally.dropped += u64::from(dropped.wrapping_sub(tally.dropped as u32));
    tally.invalid += u64::from(invalid.wrapping_sub(tally.invalid as u32));
}

fn parts(orders: &EmitterStep) -> [&[u8]; 5] {
    use bytemuck::{bytes_of, cast_slice};
    [
        bytes_of(&orders.rules),
        cast_slice(&orders.instances),
        cast_slice(&orders.runs),
        cast_slice(&orders.values),
        cast_slice(&orders.sites),
    ]
}

impl BatchBuffers {
    fn new(context: &Context, batch: &EffectBatch, programs: &mut Programs, chunk_bytes: u64) -> Self {
        let simulated = batch.last.is_none();
        let baked = batch.effect.baked();
        let pools = baked.iter().zip(batch.effect.emitters()).map(|(baked, emitter)| {
            EmitterBuffers::new(
                context,
                &baked.rules,
                simulated,
                matches!(emitter.look.draw, Draw::Ribbon(_)),
                chunk_bytes,
            )
        });
        let programs = baked.iter().filter(|_| simulated).map(|baked| programs.get(context, baked));
        Self { pools: pools.collect(), programs: programs.collect(), mirrored: 0, strikes_taken: 0 }
    }

    /// Whether it can go on, though the batch may have changed its path. With no new step, it shows the last.
    fn suits(&self, batch: &EffectBatch) -> bool {
        if self.programs.is_empty() { batch.queued.is_empty() } else { batch.holder != Holder::Cpu }
    }

    fn mirror(&mut self, context: &Context, encoder: &mut wgpu::CommandEncoder, batch: &EffectBatch) {
        let Some(Step { orders, .. }) = batch.last.as_ref().filter(|_| batch.steps != self.mirrored) else {
            return;
        };
        self.mirrored = batch.steps;
        for (emitter, (pool, orders)) in self.pools.iter_mut().zip(orders).enumerate() {
            if batch.effect.emitters()[emitter].look.draw != Draw::Hidden {
                pool.reserve(context, encoder, orders);
                pool.mirror(context, orders, &batch.pools[emitter].store);
            }
        }
    }

    fn step(
        &self,
        context: &Context,
        pass: &mut wgpu::ComputePass<'_>,
        batch: &EffectBatch,
        around: Surroundings<'_>,
    ) {
        for ((pool, program), baked) in self.pools.iter().zip(&self.programs).zip(batch.effect.baked()) {
            let parent = baked.parent.map(|(parent, trigger)| (&self.pools[parent], trigger));
            step::record(context, pass, program, pool, parent, around);
        }
    }
}
