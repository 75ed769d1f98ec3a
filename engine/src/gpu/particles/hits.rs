//! Brings the collisions that emitters report to the CPU, without anything waiting for them.

use super::pool::{EmitterBuffers, HIT_COUNT_BYTES};
use crate::gpu::{Context, Readback};
use crate::particles::effect::rules::{HAS_REPORTS, MOST_HITS};
use crate::particles::runtime::hit::RawHit;
use crate::particles::state::step::{HitRecord, Step, StepOrigin};
use crate::sim::hits::Hits;

const RECORD_WORDS: usize = size_of::<HitRecord>() / 4;

/// What the records of one emitter's frame mean.
#[derive(Debug)]
struct Request {
    emitter: usize,
    /// The serial of the first step. The others count up from it.
    first_serial: u32,
    origins: Vec<StepOrigin>,
    crowd_step: u64,
}

#[derive(Debug)]
pub(crate) struct HitReadback(Readback<u32, Request>);

impl Default for HitReadback {
    fn default() -> Self {
        Self(Readback::lossless())
    }
}

impl HitReadback {
    /// Follows the `steps` that one batch takes in a frame, and empties its lists for the next.
    pub(super) fn request(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        pools: &[EmitterBuffers],
        steps: &[Step],
        crowd_step: u64,
    ) {
        let Some(first) = steps.first() else { return };
        for (emitter, pool) in pools.iter().enumerate().filter(|(_, pool)| pool.rules.has(HAS_REPORTS)) {
            // In each step, a slot's old particle and its new one can both collide.
            let all_rules = steps.iter().map(|step| &step.orders[emitter].rules);
            let most: u64 = all_rules.map(|rules| 2 * u64::from(rules.members * rules.stride)).sum();
            let words = HIT_COUNT_BYTES.end as usize / 4 + most.min(MOST_HITS.into()) as usize * RECORD_WORDS;
            let origins = steps.iter().map(|step| step.origin.clone()).collect();
            let request =
                Request { emitter, first_serial: first.orders[emitter].rules.serial, origins, crowd_step };
            self.0.request_many(context, encoder, &[&pool.counters], words, request);
            encoder.clear_buffer(&pool.counters, HIT_COUNT_BYTES.start, Some(4));
        }
    }

    /// Hands over what has come. Nothing waits for the rest.
    pub fn deliver(&mut self, hits: &mut Hits) {
        let mut take = |words: &[u32], request: Request| {
            let (counters, records) = words.split_at(HIT_COUNT_BYTES.end as usize / 4);
            let count = counters[HIT_COUNT_BYTES.start as usize / 4] as usize;
            let records: &[HitRecord] = bytemuck::cast_slice(records);
            let found = records.iter().take(count).filter_map(|record| {
                let origin = request.origins.get(record.serial.wrapping_sub(request.first_serial) as usize)?;
                RawHit::new(record, origin, request.emitter, request.crowd_step)
            });
            hits.receive(found, count.saturating_sub(records.len()), request.crowd_step);
        };
        while self.0.take_oldest(&mut take) {}
    }
}
