// Reads and writes every word once, sixteen coalesced bytes an invocation.

override WORKGROUP: u32 = 256u;

@group(0) @binding(0) var<storage, read_write> words: array<vec4<f32>>;

@compute @workgroup_size(WORKGROUP)
fn bandwidth(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    let index = group_index(group, grid) * WORKGROUP + lane;
    if index < arrayLength(&words) {
        words[index] += 1.0;
    }
}
