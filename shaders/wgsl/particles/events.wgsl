// Lists a chunk's deaths or collisions in the order of their slots, once their marks are ranked. Of a slot's
// two marks, the first is for the particle that it held before the step and the second for one born in it.

override HITS: bool = false;

@group(0) @binding(4) var<storage, read_write> events: array<Event>;

@compute @workgroup_size(SLOT_GROUP)
fn gather(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    let first = (group_index(group, grid) * SLOT_GROUP + lane) * SLOTS_PER_WORD;
    let index = (chunk.first + first) / SLOTS_PER_WORD;
    if first >= chunk.slots || index >= mark_words() {
        return;
    }
    var place = marks_before(index);
    for (var bits = marks[mark_address(index)]; bits != 0u && place < MOST_EVENTS; bits &= bits - 1u) {
        let bit = firstTrailingBit(bits);
        let slot = first + bit / 2u;
        let column = select(chunk.death_column, chunk.hit_column, HITS) + bit % 2u * EVENT_COLUMNS;
        events[place] = Event(
            vector(column, slot),
            word(column + 3u, slot),
            vector(column + 4u, slot),
            word(column + 7u, slot),
        );
        place++;
    }
    marks[mark_address(index)] = 0u;
}
