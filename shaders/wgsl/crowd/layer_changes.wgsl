// Puts the layers that changed in their places.

const CHANGE_THREADS: u32 = 64u;

struct LayerChange {
    // In `layers`. The first change has the number of the others here.
    index: u32,
    record: LayerRecord,
}

@group(0) @binding(0) var<storage, read> changes: array<LayerChange>;
@group(0) @binding(1) var<storage, read_write> layers: array<LayerRecord>;

@compute @workgroup_size(CHANGE_THREADS)
fn scatter(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let nth = group_index(group, grid) * CHANGE_THREADS + thread;
    if nth < changes[0].index {
        let change = changes[nth + 1u];
        layers[change.index] = change.record;
    }
}
