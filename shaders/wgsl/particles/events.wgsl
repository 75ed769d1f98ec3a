// Lists an emitter's deaths or collisions in the order of their slots, by a prefix sum over the bits
// that mark them. Three dispatches: `rank`, `total`, then `gather` for each chunk.

override HITS: bool = false;

@group(0) @binding(0) var<uniform> rules: Rules;
@group(0) @binding(1) var<uniform> chunk: ChunkInfo;
@group(0) @binding(2) var<storage, read> slots: array<u32>;
@group(0) @binding(3) var<storage, read_write> marks: array<u32>;
// For each word of marks and one more, the marks before it in its workgroup of `rank`.
@group(0) @binding(4) var<storage, read_write> ranks: array<u32>;
// For each such workgroup, the marks in it, and after `total` those before it.
@group(0) @binding(5) var<storage, read_write> sums: array<u32>;
@group(0) @binding(6) var<storage, read_write> events: array<Event>;

fn mark_words() -> u32 {
    return rules.members * rules.stride / 32u;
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
        count = countOneBits(marks[index]);
    }
    let sum = prefix_sum(lane, count);
    if index <= mark_words() {
        ranks[index] = sum.x;
        if lane == 0u {
            sums[index / SCAN_GROUP] = sum.y;
        }
    }
}

@compute @workgroup_size(SCAN_GROUP)
fn total(@builtin(local_invocation_index) lane: u32) {
    let groups = mark_words() / SCAN_GROUP + 1u;
    let each = (groups + SCAN_GROUP - 1u) / SCAN_GROUP;
    let end = min((lane + 1u) * each, groups);
    var own = 0u;
    for (var index = lane * each; index < end; index++) {
        own += sums[index];
    }
    var before = prefix_sum(lane, own).x;
    for (var index = lane * each; index < end; index++) {
        let count = sums[index];
        sums[index] = before;
        before += count;
    }
}

@compute @workgroup_size(SLOT_GROUP)
fn gather(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    let first = (group_index(group, grid) * SLOT_GROUP + lane) * 32u;
    let index = (chunk.first + first) / 32u;
    if first >= chunk.slots || index >= mark_words() {
        return;
    }
    let column = select(chunk.death_column, chunk.hit_column, HITS);
    var place = sums[index / SCAN_GROUP] + ranks[index];
    for (var bits = marks[index]; bits != 0u && place < MOST_EVENTS; bits &= bits - 1u) {
        let slot = first + firstTrailingBit(bits);
        events[place] = Event(
            vector(column, slot),
            word(column + 3u, slot),
            vector(column + 4u, slot),
            word(column + 7u, slot),
        );
        place++;
    }
    marks[index] = 0u;
}
