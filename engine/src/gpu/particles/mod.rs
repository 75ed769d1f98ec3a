//! Particles on the device: the steps that the CPU has queued, or a copy of the state that it has
//! computed, for drawing.

mod batch;
mod counts;
mod formulas;
mod hits;
mod kernels;
mod nearby;
pub(crate) mod pool;
pub(crate) mod sort;
mod staging;
mod step;
#[cfg(test)]
mod tests;
mod undo;

use std::collections::HashMap;

use self::batch::BatchBuffers;
use self::counts::Counters;
pub(crate) use self::counts::SharedCounts;
use self::hits::HitReadback;
use self::kernels::Programs;
use self::nearby::NearbyTextures;
pub(crate) use self::nearby::{Crowd, CrowdGrid};
use self::pool::EmitterBuffers;
use self::staging::Staging;
use self::undo::Undo;
use super::Context;
use crate::Result;
use crate::particles::Tally;
use crate::particles::effect::rules::HAS_CROWD;
use crate::particles::runtime::batch::{EffectBatch, Holder};
use crate::profile::zone;

#[derive(Debug)]
pub(crate) struct DeviceParticles {
    buffers: HashMap<u64, BatchBuffers>,
    programs: Programs,
    staging: Staging,
    nearby: NearbyTextures,
    pub hits: HitReadback,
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
            staging: Staging::new(context),
            nearby: NearbyTextures::new(context),
            hits: HitReadback::default(),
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
        crowd: Crowd<'_>,
    ) -> Result<()> {
        zone!(Particles, "record particles");
        self.recover(batches);
        if batches.is_empty() && self.buffers.is_empty() {
            return Ok(());
        }
        let mut undo = Undo::new(encoder, &self.buffers);
        let outcome = Context::guard(&context.device, || {
            self.record_steps(context, encoder, batches, crowd, &mut undo);
            Ok(())
        });
        if outcome.is_ok() {
            self.undo = Some(undo);
        } else {
            // What has just been made may be invalid.
            self.buffers = undo.apply(batches);
            self.programs = Programs::default();
            self.staging = Staging::new(context);
            self.nearby = NearbyTextures::new(context);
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

    /// Puts the counts that have come back into the batches' tallies.
    pub fn take_counts(&mut self, batches: &mut [EffectBatch]) {
        for ((serial, emitter), counters) in self.counts.lock().news() {
            let found = batches.iter_mut().find(|batch| batch.serial == *serial);
            if let Some(batch) = found.filter(|batch| batch.holder == Holder::Device) {
                count(&mut batch.pools[*emitter].tally, *counters);
            }
        }
    }

    fn record_steps(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        batches: &mut [EffectBatch],
        crowd: Crowd<'_>,
        undo: &mut Undo,
    ) {
        self.take_counts(batches);
        self.buffers.retain(|serial, buffers| {
            batches.iter().any(|batch| batch.serial == *serial && buffers.suits(batch))
        });
        let queued = || batches.iter().flat_map(|batch| &batch.queued);
        let has_steps = queued().next().is_some();
        self.staging.begin(context, queued().flat_map(|step| &step.orders));
        let meets_crowd = queued().any(|step| step.origin.effect.has(HAS_CROWD));
        self.nearby.take_crowd(context, encoder, crowd.grid.filter(|_| meets_crowd));
        for batch in batches.iter_mut().filter(|batch| batch.last.is_some() || !batch.queued.is_empty()) {
            let arrives = !self.buffers.contains_key(&batch.serial) && batch.holder != Holder::Device;
            let buffers = self.buffers.entry(batch.serial);
            let buffers = buffers.or_insert_with(|| BatchBuffers::new(context, batch, self.chunk_bytes));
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
            let steps = undo.take_steps(batch);
            for step in steps {
                for (pool, orders) in buffers.pools.iter_mut().zip(&step.orders) {
                    pool.reserve(context, encoder, orders);
                    self.staging.send(context, encoder, orders, pool);
                }
                buffers.follow(context, &step.origin.effect, &mut self.programs);
                buffers.step(context, encoder, step, &crowd, &self.nearby.of_step(context, step));
            }
            self.hits.request(context, encoder, &buffers.pools, steps, crowd.step);
        }
        if has_steps {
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
        crowd: Crowd<'_>,
    ) -> Result<()> {
        self.recover(batches);
        let mut stepped = Ok(());
        if batches.iter().any(|batch| !batch.queued.is_empty()) {
            let mut encoder = context.device.create_command_encoder(&Default::default());
            stepped = self.record(context, &mut encoder, batches, crowd);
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
