//! Particles on the device: the steps that the CPU has queued, or a copy of the state that it has
//! computed, for drawing.

mod census;
mod kernels;
pub(crate) mod pool;
pub(crate) mod sort;
mod step;
#[cfg(test)]
mod tests;
mod undo;

use std::collections::HashMap;
use std::sync::Arc;

pub(crate) use self::census::SharedCensus;
use self::kernels::{Program, Programs};
use self::pool::{Growing, Pool};
use self::undo::Undo;
use super::Context;
use crate::Result;
use crate::particles::step::{Orders, Step};
use crate::particles::troupe::{Holder, Troupe};
use crate::particles::{Draw, Tally};
use crate::profile::zone;

/// The device's side of a [`Troupe`].
#[derive(Clone, Debug)]
struct Twin {
    pools: Vec<Pool>,
    /// One for each pool, or none if a CPU path computes them.
    programs: Vec<Arc<Program>>,
    /// The troupe's steps when its state was last copied.
    mirrored: u64,
}

#[derive(Debug)]
pub(crate) struct DeviceParticles {
    twins: HashMap<u64, Twin>,
    programs: Programs,
    /// The orders of all the steps of a frame. Uploads run before any pass, so each step's are
    /// copied from here when its turn comes.
    staging: Growing,
    pub census: SharedCensus,
    /// For the last frame, until it is known to have been submitted.
    undo: Option<Undo>,
    /// The most that one buffer of slots may take.
    pub chunk_bytes: u64,
}

impl DeviceParticles {
    pub fn new(context: &Context) -> Self {
        Self {
            twins: HashMap::new(),
            programs: Programs::default(),
            staging: Growing::new(context, "particle orders"),
            census: SharedCensus::default(),
            undo: None,
            chunk_bytes: context.binding_bytes(),
        }
    }

    /// One for each of the troupe's emitters, as the last [`record`](Self::record) left them.
    pub fn pools(&self, troupe: &Troupe) -> &[Pool] {
        self.twins.get(&troupe.serial).map_or(&[], |twin| &twin.pools)
    }

    /// Brings the device up to date with `troupes`. The encoder must be submitted or dropped before the next call.
    /// If it is dropped, or this fails, no step is lost: the next call records them again.
    pub fn record(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        troupes: &mut [Troupe],
    ) -> Result<()> {
        zone!("record particles");
        self.recover(troupes);
        if troupes.is_empty() && self.twins.is_empty() {
            return Ok(());
        }
        let mut undo = Undo::new(encoder, &self.twins);
        let outcome = Context::guard(&context.device, || {
            self.record_steps(context, encoder, troupes, &mut undo);
            Ok(())
        });
        if outcome.is_ok() {
            self.undo = Some(undo);
        } else {
            // What has just been made may be invalid.
            self.twins = undo.apply(troupes);
            self.programs = Programs::default();
            self.staging = Growing::new(context, "particle orders");
            self.census.lock().discount();
        }
        outcome
    }

    /// Goes back to before the last frame, if that was never submitted.
    fn recover(&mut self, troupes: &mut [Troupe]) {
        if let Some(undo) = self.undo.take().and_then(Undo::if_abandoned) {
            self.twins = undo.apply(troupes);
        }
    }

    fn record_steps(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        troupes: &mut [Troupe],
        undo: &mut Undo,
    ) {
        for ((serial, emitter), counters) in self.census.lock().news() {
            let found = troupes.iter_mut().find(|troupe| troupe.serial == *serial);
            if let Some(troupe) = found.filter(|troupe| troupe.holder == Holder::Device) {
                count(&mut troupe.pools[*emitter].tally, *counters);
            }
        }
        self.twins.retain(|serial, twin| {
            troupes.iter().any(|troupe| troupe.serial == *serial && twin.suits(troupe))
        });
        let queued = troupes.iter().flat_map(|troupe| &troupe.queued).flat_map(|step| &step.orders);
        let bytes: u64 = queued.flat_map(parts).map(|part| part.len() as u64).sum();
        self.staging.fit(context, bytes.min(context.binding_bytes()));
        let mut staged = 0;
        for troupe in troupes.iter_mut().filter(|troupe| troupe.last.is_some() || !troupe.queued.is_empty()) {
            let arrives = !self.twins.contains_key(&troupe.serial) && troupe.holder != Holder::Device;
            let twin = self.twins.entry(troupe.serial);
            let twin =
                twin.or_insert_with(|| Twin::new(context, troupe, &mut self.programs, self.chunk_bytes));
            twin.mirror(context, encoder, troupe);
            if let Some(first) = troupe.queued.first() {
                // Only a troupe that has been on a CPU path, or was read back, has slots of its own.
                for (emitter, own) in
                    troupe.pools.iter().enumerate().filter(|(_, own)| arrives && own.store.bytes() > 0)
                {
                    twin.pools[emitter].reserve(context, encoder, &first.orders[emitter]);
                    twin.pools[emitter].seed(context, own);
                    self.census.lock().assume((troupe.serial, emitter), pool::counters(own.tally));
                }
            }
            for step in undo.take_steps(troupe) {
                for (pool, orders) in twin.pools.iter_mut().zip(&step.orders) {
                    pool.reserve(context, encoder, orders);
                    let targets =
                        [&pool.rules_buffer, &pool.instances.buffer, &pool.runs.buffer, &pool.sites.buffer];
                    for (part, target) in
                        parts(orders).into_iter().zip(targets).filter(|(part, _)| !part.is_empty())
                    {
                        let size = part.len() as u64;
                        if staged + size > self.staging.buffer.size() {
                            (self.staging, staged) = (Growing::new(context, "particle orders"), 0);
                            self.staging.fit(context, context.binding_bytes().max(size));
                        }
                        context.upload(&self.staging.buffer, staged, part);
                        encoder.copy_buffer_to_buffer(&self.staging.buffer, staged, target, 0, size);
                        staged += size;
                    }
                }
                context.compute_pass(encoder, "particles", |pass| twin.step(context, pass, troupe));
            }
        }
        if bytes > 0 {
            let counters = self.twins.iter().flat_map(|(serial, twin)| {
                twin.pools
                    .iter()
                    .enumerate()
                    .map(|(emitter, pool)| ((*serial, emitter), &pool.counters.buffer))
            });
            self.census.lock().start(context, encoder, counters.collect());
        }
    }

    /// Runs the steps that are still queued, and copies what the device has computed into the troupes' own pools.
    /// It submits and blocks, so it is for tools.
    pub fn download(&mut self, context: &mut Context, troupes: &mut [Troupe]) -> Result<()> {
        self.recover(troupes);
        let mut stepped = Ok(());
        if troupes.iter().any(|troupe| !troupe.queued.is_empty()) {
            let mut encoder = context.device.create_command_encoder(&Default::default());
            stepped = self.record(context, &mut encoder, troupes);
            context.resolve_times(&mut encoder);
            if stepped.is_ok() {
                context.queue.submit([encoder.finish()]);
            }
        }
        // Even if the device cannot take the queued steps, a CPU path can go on from what it holds.
        self.copy_back(context, troupes).and(stepped)
    }

    /// Copies what the submitted steps have computed into the troupes' own pools. It blocks.
    pub fn copy_back(&mut self, context: &Context, troupes: &mut [Troupe]) -> Result<()> {
        self.recover(troupes);
        // An older sample must not overwrite the tallies.
        self.census.lock().discount();
        for troupe in troupes.iter_mut().filter(|troupe| troupe.holder == Holder::Device) {
            let Some(twin) = self.twins.get(&troupe.serial) else { continue };
            for (pool, own) in twin.pools.iter().zip(&mut troupe.pools) {
                pool.download(context, own)?;
                count(&mut own.tally, context.read(&pool.counters.buffer, 0..8)?[0]);
            }
            troupe.holder = Holder::Both;
        }
        Ok(())
    }

    /// The memory that slots take on the device.
    pub fn bytes(&self) -> u64 {
        self.twins.values().flat_map(|twin| &twin.pools).map(Pool::bytes).sum()
    }
}

fn count(tally: &mut Tally, [alive, dropped]: [u32; 2]) {
    tally.alive = alive.into();
    tally.dropped += u64::from(dropped.wrapping_sub(tally.dropped as u32));
}

fn parts(orders: &Orders) -> [&[u8]; 4] {
    use bytemuck::{bytes_of, cast_slice};
    [
        bytes_of(&orders.rules),
        cast_slice(&orders.instances),
        cast_slice(&orders.runs),
        cast_slice(&orders.sites),
    ]
}

impl Twin {
    fn new(context: &Context, troupe: &Troupe, programs: &mut Programs, chunk_bytes: u64) -> Self {
        let simulated = troupe.last.is_none();
        let baked = troupe.effect.baked();
        let pools = baked.iter().zip(troupe.effect.emitters()).map(|(baked, emitter)| {
            Pool::new(
                context,
                &baked.rules,
                simulated,
                matches!(emitter.look.draw, Draw::Ribbon(_)),
                chunk_bytes,
            )
        });
        let programs = baked.iter().filter(|_| simulated).map(|baked| programs.get(context, &baked.rules));
        Self { pools: pools.collect(), programs: programs.collect(), mirrored: 0 }
    }

    /// Whether it can go on, though the troupe may have changed its path. With no new step, it shows the last.
    fn suits(&self, troupe: &Troupe) -> bool {
        if self.programs.is_empty() { troupe.queued.is_empty() } else { troupe.holder != Holder::Cpu }
    }

    fn mirror(&mut self, context: &Context, encoder: &mut wgpu::CommandEncoder, troupe: &Troupe) {
        let Some(Step { orders }) = troupe.last.as_ref().filter(|_| troupe.steps != self.mirrored) else {
            return;
        };
        self.mirrored = troupe.steps;
        for (emitter, (pool, orders)) in self.pools.iter_mut().zip(orders).enumerate() {
            if troupe.effect.emitters()[emitter].look.draw != Draw::Hidden {
                pool.reserve(context, encoder, orders);
                pool.mirror(context, orders, &troupe.pools[emitter].store);
            }
        }
    }

    fn step(&self, context: &Context, pass: &mut wgpu::ComputePass<'_>, troupe: &Troupe) {
        for ((pool, program), baked) in self.pools.iter().zip(&self.programs).zip(troupe.effect.baked()) {
            let parent = baked.parent.map(|(parent, trigger)| (&self.pools[parent], trigger));
            step::record(context, pass, program, pool, parent);
        }
    }
}
