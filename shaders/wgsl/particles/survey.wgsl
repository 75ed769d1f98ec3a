// Marks a chunk's free slots after its update. The first half of an entity's marks are its idle slots and
// the second its freed ones, as the engine's `particles::vacancies` explains.

@group(0) @binding(4) var<storage, read> instances: array<InstanceStep>;

@compute @workgroup_size(SLOT_GROUP)
fn survey(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    let first = (group_index(group, grid) * SLOT_GROUP + lane) * 32u;
    let member = (chunk.first + first) / rules.stride;
    if first >= chunk.slots || member >= rules.members {
        return;
    }
    let own = chunk.first + first - member * rules.stride;
    let end = instances[member].now + rules.ticks;
    var idle = 0u;
    var freed = 0u;
    if instances[member].births > 0u {
        for (var bit = 0u; bit < 32u; bit++) {
            let death = word(DEATH, first + bit);
            idle |= u32(death == 0u && own + bit < rules.capacity) << bit;
            freed |= u32(death != 0u && ticks_left(death, end) < 0) << bit;
        }
    }
    let index = (2u * member * rules.stride + own) / 32u;
    marks[mark_address(index)] = idle;
    marks[mark_address(index + rules.stride / 32u)] = freed;
}
