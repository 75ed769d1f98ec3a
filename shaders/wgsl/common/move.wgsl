// Copies the records of some slots out of a buffer, or back into other slots.

const MOVE_THREADS: u32 = 64u;

// A record has several parts of 16 bytes. The strides count in those.
struct MoveLayout {
    count: u32,
    parts: u32,
    slot_stride: u32,
    part_stride: u32,
}

@group(0) @binding(0) var<uniform> moves: MoveLayout;
@group(0) @binding(1) var<storage, read> slots: array<u32>;
@group(0) @binding(2) var<storage, read_write> records: array<vec4<u32>>;
@group(0) @binding(3) var<storage, read_write> moved: array<vec4<u32>>;

fn record_index(nth: u32, part: u32) -> u32 {
    return slots[nth] * moves.slot_stride + part * moves.part_stride;
}

@compute @workgroup_size(MOVE_THREADS)
fn gather(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let nth = group_index(group, grid) * MOVE_THREADS + thread;
    if nth >= moves.count {
        return;
    }
    for (var part = 0u; part < moves.parts; part++) {
        moved[part * moves.count + nth] = records[record_index(nth, part)];
    }
}

@compute @workgroup_size(MOVE_THREADS)
fn scatter(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let nth = group_index(group, grid) * MOVE_THREADS + thread;
    if nth >= moves.count {
        return;
    }
    for (var part = 0u; part < moves.parts; part++) {
        records[record_index(nth, part)] = moved[part * moves.count + nth];
    }
}
