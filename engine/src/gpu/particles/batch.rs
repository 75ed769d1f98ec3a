//! The device's side of an [`EffectBatch`].

use std::sync::Arc;

use super::kernels::{Program, Programs};
use super::nearby::Crowd;
use super::pool::EmitterBuffers;
use super::step::{self, Surroundings};
use crate::gpu::Context;
use crate::particles::runtime::batch::{EffectBatch, Holder};
use crate::particles::state::step::Step;
use crate::particles::{Draw, Effect};
use crate::profile::Stage;

#[derive(Clone, Debug)]
pub(super) struct BatchBuffers {
    pub pools: Vec<EmitterBuffers>,
    /// Whether the device computes the particles. If not, it only shows them.
    simulated: bool,
    /// One for each pool, and the effect that they are for. `None` before the first step.
    programs: Option<(Effect, Vec<Arc<Program>>)>,
    /// The batch's steps and revision when its state was last copied.
    mirrored: (u64, u64),
}

impl BatchBuffers {
    pub fn new(context: &Context, batch: &EffectBatch, chunk_bytes: u64) -> Self {
        let simulated = batch.last.is_none();
        let pools = batch.effect.baked().iter().zip(batch.effect.emitters()).map(|(baked, emitter)| {
            let is_ribbon = matches!(emitter.look.draw, Draw::Ribbon(_));
            EmitterBuffers::new(context, &baked.rules, simulated, is_ribbon, chunk_bytes)
        });
        Self { pools: pools.collect(), simulated, programs: None, mirrored: (0, 0) }
    }

    /// Whether it can go on, though the batch may have changed its path. With no new step, it shows the last.
    pub fn suits(&self, batch: &EffectBatch) -> bool {
        if self.simulated { batch.holder != Holder::Cpu } else { batch.queued.is_empty() }
    }

    pub fn mirror(&mut self, context: &Context, encoder: &mut wgpu::CommandEncoder, batch: &EffectBatch) {
        let state = (batch.steps, batch.revision);
        let Some(Step { orders, .. }) = batch.last.as_ref().filter(|_| state != self.mirrored) else {
            return;
        };
        self.mirrored = state;
        for (emitter, (pool, orders)) in self.pools.iter_mut().zip(orders).enumerate() {
            let look = &batch.effect.emitters()[emitter].look;
            if look.draw != Draw::Hidden || look.light.is_some() {
                pool.reserve(context, encoder, orders);
                pool.mirror(context, orders, &batch.pools[emitter].store);
            }
        }
    }

    /// Has the steps that follow run with an effect's shaders.
    pub fn follow(&mut self, context: &Context, effect: &Effect, programs: &mut Programs) {
        if !self.programs.as_ref().is_some_and(|(known, _)| known.is(effect)) {
            let own = effect.baked().iter().map(|baked| programs.get(context, baked));
            self.programs = Some((effect.clone(), own.collect()));
        }
    }

    /// Records a step whose orders are in the pools' buffers.
    pub fn step(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        step: &Step,
        crowd: &Crowd<'_>,
        nearby: &(wgpu::Buffer, [&wgpu::TextureView; 4]),
    ) {
        let Some((effect, programs)) = &self.programs else { return };
        context.compute_pass(encoder, Stage::Particles, "particles", |pass| {
            for (index, program) in programs.iter().enumerate() {
                let takes_list =
                    step.orders[index].instances.iter().any(|instance| instance.takes_strikes != 0);
                let taken = &mut self.pools[index].list_taken;
                let list = crowd
                    .events_of(&effect.emitters()[index])
                    .filter(|list| takes_list && list.step != *taken);
                *taken = list.map_or(*taken, |list| list.step);
                let around = Surroundings {
                    heights: step.heights.as_ref(),
                    nearby,
                    strikes: list.map(|list| &list.buffer),
                };
                let parent =
                    effect.baked()[index].parent.map(|(parent, trigger)| (&self.pools[parent], trigger));
                step::record(context, pass, program, &self.pools[index], parent, around);
            }
        });
    }
}
