// Copies together what the watched residents of a block are doing, on its way back to the CPU.

const MOST_REGIONS: u32 = 8u;

struct ReportRecord {
    place: vec4<f32>,
    rotation: vec4<f32>,
    velocity: vec2<f32>,
    // Those of its body.
    flags: u32,
    padding: u32,
    states: array<u32, MOST_REGIONS>,
    layers: array<LayerRecord, MOST_LAYERS>,
}

@group(0) @binding(3) var<storage, read> bodies: array<Body>;
@group(0) @binding(4) var<storage, read> layers: array<LayerRecord>;
// `block.used` slots.
@group(0) @binding(5) var<storage, read> watched: array<u32>;
@group(0) @binding(6) var<storage, read_write> reports: array<ReportRecord>;

@compute @workgroup_size(RESIDENT_THREADS)
fn report(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = thread_index(group, grid, thread);
    if index >= block.used {
        return;
    }
    resident = watched[index] - block.first;
    var record: ReportRecord;
    record.place = load_floats(PLACE_PLANE);
    record.rotation = load_floats(ROTATION_PLANE);
    let body_plus_one = load(LOOK_PLANE).w;
    if body_plus_one != 0u {
        record.velocity = bodies[body_plus_one - 1u].velocity;
        record.flags = bodies[body_plus_one - 1u].stretch;
    }
    let machine = load(LINKS_PLANE).w;
    if machine != 0u {
        for (var region = 0u; region < region_count(machine); region++) {
            record.states[region] = current_state(region_of(machine, region));
        }
    }
    for (var layer = 0u; layer < layer_count(layers[block.capacity + resident]); layer++) {
        record.layers[layer] = layers[(1u + layer) * block.capacity + resident];
    }
    reports[block.first_report + index] = record;
}
