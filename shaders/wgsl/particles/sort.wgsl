// One pass of a least-significant-digit radix sort (Satish, Harris and Garland, 2009): `count` the
// digits of each tile, `scan` each digit's counts, `scatter`. No workgroup waits for another.

const SORT_TILE: u32 = 4096u;
const DIGITS: u32 = 256u;
const MASK_WORDS: u32 = 8u;

struct SortPass {
    shift: u32,
    // What `amount` counts for each pair.
    per_pair: u32,
    // Not zero if a key of zero is a gap, which is left out.
    has_gaps: u32,
}

@group(0) @binding(0) var<uniform> sort: SortPass;
@group(0) @binding(1) var<storage, read> amount: u32;
// Keys and values.
@group(0) @binding(2) var<storage, read> source: array<vec2<u32>>;
@group(0) @binding(3) var<storage, read_write> sorted: array<vec2<u32>>;
// Each digit's total, then digit by digit a number for each tile.
@group(0) @binding(4) var<storage, read_write> table: array<u32>;

var<workgroup> histogram: array<atomic<u32>, DIGITS>;
var<workgroup> next_place: array<u32, DIGITS>;
// A bit for each lane that holds the digit: word by word, so that lanes read different banks.
var<workgroup> holders: array<array<atomic<u32>, DIGITS>, MASK_WORDS>;

fn pairs() -> u32 {
    return amount / sort.per_pair;
}

fn tiles() -> u32 {
    return (pairs() + SORT_TILE - 1u) / SORT_TILE;
}

fn is_gap(key: u32) -> bool {
    return sort.has_gaps != 0u && key == 0u;
}

fn digit_of(key: u32) -> u32 {
    return (key >> sort.shift) % DIGITS;
}

@compute @workgroup_size(SCAN_GROUP)
fn count(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    let tile = group_index(group, grid);
    if tile >= tiles() {
        return;
    }
    atomicStore(&histogram[lane], 0u);
    workgroupBarrier();
    let end = min((tile + 1u) * SORT_TILE, pairs());
    for (var index = tile * SORT_TILE + lane; index < end; index += SCAN_GROUP) {
        let key = source[index].x;
        if !is_gap(key) {
            atomicAdd(&histogram[digit_of(key)], 1u);
        }
    }
    workgroupBarrier();
    table[DIGITS + lane * tiles() + tile] = atomicLoad(&histogram[lane]);
}

@compute @workgroup_size(SCAN_GROUP)
fn scan(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let row = DIGITS + group.x * tiles();
    let each = (tiles() + SCAN_GROUP - 1u) / SCAN_GROUP;
    let end = row + min((lane + 1u) * each, tiles());
    var own = 0u;
    for (var index = row + lane * each; index < end; index++) {
        own += table[index];
    }
    var sums = prefix_sum(lane, own);
    for (var index = row + lane * each; index < end; index++) {
        let found = table[index];
        table[index] = sums.x;
        sums.x += found;
    }
    if lane == 0u {
        table[group.x] = sums.y;
    }
}

@compute @workgroup_size(SCAN_GROUP)
fn scatter(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    let tile = group_index(group, grid);
    if tile >= tiles() {
        return;
    }
    next_place[lane] = prefix_sum(lane, table[lane]).x + table[DIGITS + lane * tiles() + tile];
    for (var word = 0u; word < MASK_WORDS; word++) {
        atomicStore(&holders[word][lane], 0u);
    }
    let end = min((tile + 1u) * SORT_TILE, pairs());
    for (var first = tile * SORT_TILE; first < end; first += SCAN_GROUP) {
        workgroupBarrier();
        let pair = source[min(first + lane, end - 1u)];
        let present = first + lane < end && !is_gap(pair.x);
        let digit = digit_of(pair.x);
        if present {
            atomicOr(&holders[lane / 32u][digit], 1u << (lane % 32u));
        }
        workgroupBarrier();
        // After those of the same digit in earlier lanes, which keeps the sort stable.
        var place = next_place[digit];
        for (var word = 0u; word <= lane / 32u; word++) {
            let earlier = select(0xffffffffu, (1u << (lane % 32u)) - 1u, word == lane / 32u);
            place += countOneBits(atomicLoad(&holders[word][digit]) & earlier);
        }
        if present {
            sorted[place] = pair;
        }
        workgroupBarrier();
        var taken = 0u;
        for (var word = 0u; word < MASK_WORDS; word++) {
            taken += countOneBits(atomicLoad(&holders[word][lane]));
            atomicStore(&holders[word][lane], 0u);
        }
        next_place[lane] += taken;
    }
}
