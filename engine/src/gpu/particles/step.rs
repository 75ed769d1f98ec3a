//! The dispatches of one emitter's step. Their number does not depend on how many entities play it.

use super::kernels::Program;
use super::pool::{Pool, SCAN_GROUP};
use crate::gpu::{Context, Groups};
use crate::particles::Trigger;
use crate::particles::rules::SLOT_GROUP;

/// Records the step whose orders are in `pool`'s buffers. A parent must have had its turn.
pub(super) fn record(
    context: &Context,
    pass: &mut wgpu::ComputePass<'_>,
    program: &Program,
    pool: &Pool,
    parent: Option<(&Pool, Trigger)>,
) {
    let rules = &pool.rules;
    let groups = |threads: u32| Groups::Count(threads.div_ceil(SLOT_GROUP));
    let mut events = &pool.sites.buffer;
    if let (Some((parent, trigger)), Some(adopt)) = (parent, &program.adopt) {
        let found = &parent.events[trigger as usize];
        let buffers = [
            &pool.rules_buffer,
            &parent.rules_buffer,
            &found.ranks.buffer,
            &found.sums.buffer,
            &pool.instances.buffer,
            &pool.heads.buffer,
            &pool.counters,
        ];
        adopt.dispatch(context, pass, &adopt.bind(context, &buffers), groups(rules.members));
        events = &found.list.buffer;
    }
    for (chunk, used) in pool.used_chunks() {
        let buffers = [
            &pool.rules_buffer,
            &chunk.info,
            &chunk.buffer,
            &pool.instances.buffer,
            &pool.runs.buffer,
            events,
            &pool.counters,
            &pool.events[Trigger::Death as usize].marks.buffer,
            &pool.events[Trigger::Collision as usize].marks.buffer,
        ];
        let buffers = program.update.bind(context, &buffers);
        let members = (chunk.first + used).div_ceil(rules.stride) - chunk.first / rules.stride;
        program.update.dispatch(context, pass, &buffers, groups(used));
        program.emit.dispatch(context, pass, &buffers, groups(members * rules.birth_width));
    }
    for (lister, events) in program.listers.iter().zip(&pool.events) {
        let Some(lister) = lister else { continue };
        for (chunk, used) in pool.used_chunks() {
            let buffers = [
                &pool.rules_buffer,
                &chunk.info,
                &chunk.buffer,
                &events.marks.buffer,
                &events.ranks.buffer,
                &events.sums.buffer,
                &events.list.buffer,
            ];
            let buffers = lister.rank.bind(context, &buffers);
            if chunk.first == 0 {
                lister.rank.dispatch(
                    context,
                    pass,
                    &buffers,
                    Groups::Count(pool.slots() / 32 / SCAN_GROUP + 1),
                );
                lister.total.dispatch(context, pass, &buffers, Groups::Count(1));
            }
            lister.gather.dispatch(context, pass, &buffers, groups(used / 32));
        }
    }
}
