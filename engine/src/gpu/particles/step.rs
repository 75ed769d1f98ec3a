//! The dispatches of one emitter's step. Their number does not depend on how many entities play it.

use super::kernels::{Program, Ranker};
use super::pool::{EmitterBuffers, ParticleChunk, SLOTS_PER_WORD};
use crate::gpu::{Context, Groups};
use crate::navigation::HeightMap;
use crate::particles::Trigger;
use crate::particles::effect::rules::SLOT_GROUP;

fn groups(threads: u32) -> Groups<'static> {
    Groups::Count(threads.div_ceil(SLOT_GROUP))
}

/// What a step reads of the crowd and its ground.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub heights: Option<&'a HeightMap>,
    /// The shape and the textures of `nearby.wgsl`.
    pub nearby: &'a (wgpu::Buffer, [&'a wgpu::TextureView; 4]),
    /// The device's list of the crowd's events, if this step is to take it.
    pub strikes: Option<&'a wgpu::Buffer>,
}

/// Records the step whose orders are in `pool`'s buffers. A parent must have had its turn.
pub(super) fn record(
    context: &Context,
    pass: &mut wgpu::ComputePass<'_>,
    program: &Program,
    pool: &EmitterBuffers,
    parent: Option<(&EmitterBuffers, Trigger)>,
    around: Surroundings<'_>,
) {
    let rules = &pool.rules;
    let mut events = &pool.sites;
    if let (Some((parent, trigger)), Some(adopt)) = (parent, &program.adopt) {
        let found = &parent.events[trigger as usize];
        let buffers =
            [&pool.rules_buffer, &parent.rules_buffer, &found.marks, &pool.instances, &pool.counters];
        adopt.dispatch(context, pass, &adopt.bind(context, &buffers), groups(rules.members));
        events = &found.list;
    }
    if let Some((strikes, take)) = around.strikes.zip(program.take_strikes.as_ref()) {
        let buffers = take.bind(context, &[&pool.rules_buffer, strikes, &pool.instances]);
        take.dispatch(context, pass, &buffers, groups(rules.members));
        events = strikes;
    }
    let heights = context.heights(around.heights);
    let (shape, textures) = around.nearby;
    let bind = |chunk: &ParticleChunk| {
        let buffers = [
            &pool.rules_buffer,
            &chunk.info,
            &chunk.buffer,
            &pool.instances,
            &pool.table,
            events,
            &pool.counters,
            &pool.events[Trigger::Death as usize].marks,
            &pool.events[Trigger::Collision as usize].marks,
            &pool.vacancies,
        ];
        let nearby =
            [shape.as_entire_binding()].into_iter().chain(textures.map(wgpu::BindingResource::TextureView));
        program.update.bind_resources(context, heights.after(&buffers).chain(nearby))
    };
    let chunks: Vec<_> = pool.used_chunks().map(|(chunk, used)| (chunk.first, used, bind(chunk))).collect();
    for (_, used, buffers) in &chunks {
        program.update.dispatch(context, pass, buffers, Groups::Count(used.div_ceil(rules.slot_group())));
    }
    if let Some(surveyor) = program.surveyor.as_ref().filter(|_| rules.birth_width > 0) {
        let chunks = surveyor.bind(context, pool, &pool.vacancies, &pool.instances);
        for (used, buffers) in &chunks {
            surveyor.each_chunk.dispatch(context, pass, buffers, groups(used / 32));
        }
        surveyor.sum(context, pass, pool, &chunks);
    }
    for (first, used, buffers) in &chunks {
        let members = (first + used).div_ceil(rules.stride) - first / rules.stride;
        program.emit.dispatch(context, pass, buffers, groups(members * rules.birth_width));
    }
    for (lister, events) in program.listers.iter().zip(&pool.events) {
        let Some(lister) = lister else { continue };
        let chunks = lister.bind(context, pool, &events.marks, &events.list);
        lister.sum(context, pass, pool, &chunks);
        for (used, buffers) in &chunks {
            lister.each_chunk.dispatch(context, pass, buffers, groups(used / SLOTS_PER_WORD));
        }
    }
}

impl Ranker {
    /// Each chunk's slots in use, and its buffers.
    fn bind(
        &self,
        context: &Context,
        pool: &EmitterBuffers,
        marks: &wgpu::Buffer,
        last: &wgpu::Buffer,
    ) -> Vec<(u32, wgpu::BindGroup)> {
        let bind = |chunk: &ParticleChunk| {
            self.rank.bind(context, &[&pool.rules_buffer, &chunk.info, &chunk.buffer, marks, last])
        };
        pool.used_chunks().map(|(chunk, used)| (used, bind(chunk))).collect()
    }

    fn sum(
        &self,
        context: &Context,
        pass: &mut wgpu::ComputePass<'_>,
        pool: &EmitterBuffers,
        chunks: &[(u32, wgpu::BindGroup)],
    ) {
        if let Some((_, buffers)) = chunks.first() {
            self.rank.dispatch(context, pass, buffers, Groups::Count(pool.mark_blocks()));
            self.total.dispatch(context, pass, buffers, Groups::Count(1));
        }
    }
}
