// Turns a parent's listed events into each entity's births, in a sub-emitter's instances.

@group(0) @binding(0) var<uniform> rules: EmitterRules;
@group(0) @binding(1) var<uniform> parent: EmitterRules;
@group(0) @binding(2) var<storage, read> marks: array<u32>;
@group(0) @binding(3) var<storage, read_write> instances: array<InstanceStep>;
@group(0) @binding(4) var<storage, read_write> counters: Counters;

fn events_before(member: u32) -> u32 {
    return marks_before(member * parent.stride / SLOTS_PER_WORD);
}

@compute @workgroup_size(SLOT_GROUP)
fn adopt(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    let member = group_index(group, grid) * SLOT_GROUP + lane;
    if member >= rules.members {
        return;
    }
    let start = events_before(member);
    let end = events_before(member + 1u);
    let count = min(end, MOST_EVENTS) - min(start, MOST_EVENTS);
    instances[member].first_event = min(start, MOST_EVENTS);
    instances[member].event_count = count;
    instances[member].births = count * rules.births_per_event;
    if end - start > count {
        atomicAdd(&counters.dropped, (end - start - count) * rules.births_per_event);
    }
}
