// The prefix sum over an emitter's marks, in two dispatches: `rank`, then `total`.

@group(0) @binding(0) var<uniform> rules: EmitterRules;
@group(0) @binding(1) var<uniform> chunk: ChunkInfo;
@group(0) @binding(2) var<storage, read> slots: array<u32>;
@group(0) @binding(3) var<storage, read_write> marks: array<u32>;

fn mark_words() -> u32 {
    return rules.members * rules.stride / SLOTS_PER_WORD;
}

@compute @workgroup_size(SCAN_GROUP)
fn rank(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    let index = group_index(group, grid) * SCAN_GROUP + lane;
    var count = 0u;
    if index < mark_words() {
        count = countOneBits(marks[mark_address(index)]);
    }
    let sum = prefix_sum(lane, count);
    // The word after the last has a rank too, which ends the last entity's marks.
    if index <= mark_words() {
        marks[mark_address(index) + SCAN_GROUP] = sum.x;
        if lane == 0u {
            marks[block_sum_address(index / SCAN_GROUP)] = sum.y;
        }
    }
}

// Turns each block's own sum into that of the blocks before it.
@compute @workgroup_size(SCAN_GROUP)
fn total(@builtin(local_invocation_index) lane: u32) {
    let blocks = mark_words() / SCAN_GROUP + 1u;
    let each = (blocks + SCAN_GROUP - 1u) / SCAN_GROUP;
    let end = min((lane + 1u) * each, blocks);
    var own = 0u;
    for (var block = lane * each; block < end; block++) {
        own += marks[block_sum_address(block)];
    }
    var before = prefix_sum(lane, own).x;
    for (var block = lane * each; block < end; block++) {
        let count = marks[block_sum_address(block)];
        marks[block_sum_address(block)] = before;
        before += count;
    }
}
