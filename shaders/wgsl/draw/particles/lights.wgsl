// Makes lights of some of a chunk's particles. The lights of the others stay as they were cleared, and so are out.

// The most slots in which one light looks for a living particle.
const MOST_PROBES: u32 = 256u;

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
    if light >= emitter_lights.total || nth >= count {
        return;
    }
    // The slots are rows of `count`, and each light has a column. So a run of living particles lights them all. Each
    // starts at another row, so that in a full pool they are of different ages.
    let rows = rules.capacity / count;
    let probes = min(rows, MOST_PROBES);
    // A slot of an earlier chunk wraps round, and so is past this one's end.
    let first_slot = light / emitter_lights.count * rules.stride + nth - chunk.first;
    var slot = 0u;
    var left = -1;
    for (var probe = 0u; probe <= probes && left < 0; probe++) {
        // The last is the first row, which a pool that searches for slots fills first.
        let row = select((nth * rows / count + probe * (rows / probes)) % rows, 0u, probe == probes);
        slot = first_slot + row * count;
        left = remaining(slot);
    }
    if left < 0 {
        return;
    }
    let seen = see(slot, left);
    let first = (FIRST_LIGHT + LIGHT_WORDS * (emitter_lights.first + light)) / 4u;
    lists[first] = vec4(seen.position, emitter_lights.range);
    lists[first + 1u] = vec4(seen.color.rgb * (seen.color.a * emitter_lights.intensity), 1.0);
}
