// Gives the clusters new members, which are near each other whatever their numbers. It is a counting sort by the
// cells of a grid on the ground, along a Hilbert curve. Only the speed of culling depends on it.
//
// The entry points run in the order `measure`, `deal`, `scan`, `deal`.

const GRID_SIDE: u32 = 256u;
const GRID_CELLS: u32 = 65536u;

// It starts as zeros.
struct Grid {
    // The `rising_bits` of the greatest -x, -z, x and z of any agent.
    extent: array<atomic<u32>, 4>,
    // Whether a cell holds the next entry for its agents, and no longer their count.
    is_scanned: u32,
    cells: array<atomic<u32>, GRID_CELLS>,
}

@group(0) @binding(7) var<storage, read_write> grid: Grid;

// An integer that rises with the number.
fn rising_bits(number: f32) -> u32 {
    let bits = bitcast<u32>(number);
    return select(bits | 0x80000000u, ~bits, bits >= 0x80000000u);
}

fn extent_at(index: u32) -> f32 {
    let bits = atomicLoad(&grid.extent[index]);
    return bitcast<f32>(select(~bits, bits & 0x7fffffffu, bits >= 0x80000000u));
}

@compute @workgroup_size(CULL_THREADS)
fn measure(@builtin(global_invocation_id) id: vec3<u32>) {
    if !is_cluster(id.x) {
        return;
    }
    let members = members_of(id.x);
    let extent = vec4(-members.low.xz, members.high.xz);
    for (var index = 0u; index < 4u; index++) {
        atomicMax(&grid.extent[index], rising_bits(extent[index]));
    }
    // Any of its new members may hold a slot.
    clusters[id.x].is_near = 1u;
}

fn hilbert_index(cell: vec2<u32>) -> u32 {
    var at = cell;
    var index = 0u;
    for (var half = GRID_SIDE / 2u; half > 0u; half /= 2u) {
        let upper = (at & vec2(half)) != vec2(0u);
        index = 4u * index + (select(0u, 3u, upper.x) ^ u32(upper.y));
        // The curve runs through the two lower quadrants mirrored about a diagonal.
        at = select(select(at.yx, ~at.yx, upper.x), at, upper.y);
    }
    return index;
}

fn cell_of(agent: u32) -> u32 {
    let low = -vec2(extent_at(0u), extent_at(1u));
    let size = vec2(extent_at(2u), extent_at(3u)) - low;
    let share = (position_of(agent).xz - low) / max(max(size.x, size.y), 1e-20);
    let cell = min(vec2<u32>(saturate(share) * f32(GRID_SIDE)), vec2(GRID_SIDE - 1u));
    return select(GRID_CELLS - 1u, hilbert_index(cell), scale_of(agent) > 0.0);
}

// A thread takes an agent. One kernel both counts and places, so that the two never round to different cells.
@compute @workgroup_size(CLUSTER_AGENTS)
fn deal(@builtin(global_invocation_id) id: vec3<u32>) {
    var entry = id.x;
    if id.x < rules.agents {
        entry = atomicAdd(&grid.cells[cell_of(id.x)], 1u);
    }
    if grid.is_scanned != 0u {
        clusters[entry / CLUSTER_AGENTS].members[entry % CLUSTER_AGENTS] = id.x ^ entry;
    }
}

var<workgroup> stretch_sums: array<u32, CULL_THREADS>;

// One workgroup: turns each cell's count into its first entry.
@compute @workgroup_size(CULL_THREADS)
fn scan(@builtin(local_invocation_index) thread: u32) {
    let first = thread * (GRID_CELLS / CULL_THREADS);
    let end = first + GRID_CELLS / CULL_THREADS;
    var sum = 0u;
    for (var cell = first; cell < end; cell++) {
        sum += atomicLoad(&grid.cells[cell]);
    }
    stretch_sums[thread] = sum;
    workgroupBarrier();

    sum = 0u;
    for (var earlier = 0u; earlier < thread; earlier++) {
        sum += stretch_sums[earlier];
    }
    for (var cell = first; cell < end; cell++) {
        sum += atomicExchange(&grid.cells[cell], sum);
    }
    if thread == 0u {
        grid.is_scanned = 1u;
    }
}
