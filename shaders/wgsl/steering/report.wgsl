// Copies the bodies of the steered entities together, on their way back to the CPU.

@group(0) @binding(0) var<storage, read> bodies: array<Body>;
// Their number, then their slots.
@group(0) @binding(1) var<storage, read> watched: array<u32>;
@group(0) @binding(2) var<storage, read_write> reported: array<Body>;

@compute @workgroup_size(STEER_THREADS)
fn report(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = item_index(group, grid, thread);
    if index < watched[0] {
        reported[index] = bodies[watched[index + 1u]];
    }
}
