// Makes lights of some of a chunk's particles. The lights of the others stay as they were cleared, and so are out.

struct EmitterLights {
    // The number of the emitter's first light, and how many it has over all its entities.
    first: u32,
    total: u32,
    // Those of one entity.
    count: u32,
    intensity: f32,
    range: f32,
}

@group(2) @binding(0) var<uniform> emitter_lights: EmitterLights;
@group(2) @binding(1) var<storage, read_write> lists: array<vec4<f32>>;

@compute @workgroup_size(SLOT_GROUP)
fn shine(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    let light = group_index(group, grid) * SLOT_GROUP + lane;
    let count = min(emitter_lights.count, rules.capacity);
    let nth = light % emitter_lights.count;
    // A slot of an earlier chunk wraps round, and so is past this one's end.
    let slot = light / emitter_lights.count * rules.stride + nth * (rules.capacity / count) - chunk.first;
    let left = remaining(slot);
    if light >= emitter_lights.total || nth >= count || left < 0 {
        return;
    }
    let seen = see(slot, left);
    let first = (FIRST_LIGHT + LIGHT_WORDS * (emitter_lights.first + light)) / 4u;
    lists[first] = vec4(seen.position, emitter_lights.range);
    lists[first + 1u] = vec4(seen.color.rgb * (seen.color.a * emitter_lights.intensity), 1.0);
}
