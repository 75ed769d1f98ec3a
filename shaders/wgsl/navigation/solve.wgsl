// One round of solving flow fields: the twin of navigation/flow/. All the queued tiles are solved at once, as in the
// fast iterative method (Jeong and Whitaker, 2008). Nothing is lowered while anything is still to be raised.

const BLOCKED: f32 = 1e16;
const UNSUPPORTED: f32 = 1.000001;
const FIT: f32 = 0.85;
const WALL_COST: f32 = 0.5;
// A tile with the ring of nodes around it.
const SIDE: u32 = 18u;
const AREA: u32 = 324u;
// Enough to cross a tile from corner to corner. A tile that needs more queues itself.
const ITERATIONS: u32 = 32u;

// Two copies, of which each iteration reads one and writes the other.
var<workgroup> values: array<f32, 648>;
// A bit for each side whose neighbour must be solved again, and one for the tile itself.
var<workgroup> due: atomic<u32>;
// The length of the list to solve, and its phase.
var<workgroup> listed: vec2<u32>;
var<workgroup> current_job: u32;

fn cost_at(node: vec2<u32>, clearance: f32) -> f32 {
    let wall = load(node_index(WALL_PLANE, node));
    let around = count_weights(vec2<f32>(node));
    let points = FIRST_COUNT + around.points;
    let extra = dot(vec4(load(points.x), load(points.y), load(points.z), load(points.w)), around.weights);
    let cost = load(node_index(COST_PLANE, node)) * (1.0 + extra + WALL_COST * max(2.0 - wall * (FIT / clearance), 0.0));
    return select(cost, BLOCKED, wall < clearance);
}

fn solve_tile(job: u32, phase: u32, thread: u32) {
    let field = job / (tiles().x * tiles().y);
    let tile = tile_at(job);
    let clearance = clearance_of(field);
    if clearance == 0.0 {
        return;
    }
    for (var index = thread; index < AREA; index += TILE_NODES) {
        let other = tile * TILE + vec2(index % SIDE, index / SIDE) - 1u;
        values[index] = select(UNREACHED, abs(load(node_index(FIRST_FIELD + field, other))), all(other < ground.size));
        values[AREA + index] = values[index];
    }
    let within = vec2(thread % TILE, thread / TILE);
    let node = tile * TILE + within;
    let own = (within.y + 1u) * SIDE + within.x + 1u;
    let old = load(node_index(FIRST_FIELD + field, node));
    let cost = cost_at(node, clearance);
    var value = abs(old);
    var before = value;
    workgroupBarrier();
    for (var iteration = 0u; iteration < ITERATIONS; iteration++) {
        let at = iteration % 2u * AREA + own;
        let along_x = min(values[at - 1u], values[at + 1u]);
        let along_z = min(values[at - SIDE], values[at + SIDE]);
        let gap = min(abs(along_x - along_z), cost);
        let given = min(along_x, along_z) + (gap + sqrt(2.0 * cost * cost - gap * gap)) * 0.5;
        before = value;
        // A seed stays as it is.
        if old >= 0.0 {
            value = select(min(value, given), select(value, UNREACHED, given > old * UNSUPPORTED), phase == RAISE);
        }
        values[(iteration + 1u) % 2u * AREA + own] = value;
        workgroupBarrier();
    }
    if value != abs(old) {
        store(node_index(FIRST_FIELD + field, node), value);
        let on_edge = vec4(within.x == 0u, within.x == TILE - 1u, within.y == 0u, within.y == TILE - 1u);
        let beyond = vec4(values[own - 1u], values[own + 1u], values[own - SIDE], values[own + SIDE]);
        let matters = on_edge & (vec4(min(value, old)) < beyond);
        atomicOr(&due, dot(select(vec4(0u), vec4(1u, 2u, 4u, 8u), matters), vec4(1u)) | select(0u, 16u, value != before));
    }
    workgroupBarrier();
    let next = (settings.list + 1u) % LISTS;
    if thread < 5u && ((atomicLoad(&due) >> thread) & 1u) != 0u {
        enqueue(phase * LISTS + next, field, beside(tile, thread));
    } else if thread == 5u && phase == RAISE {
        enqueue(LOWER * LISTS + next, field, tile);
    }
    workgroupBarrier();
}

@compute @workgroup_size(TILE_NODES)
fn solve(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let to_lower = LOWER * LISTS + settings.list;
    if thread == 0u {
        let raised = atomicLoad(&queue.counts[RAISE * LISTS + settings.list]);
        listed = select(vec2(raised, RAISE), vec2(atomicLoad(&queue.counts[to_lower]), LOWER), raised == 0u);
        if group.x == 0u {
            atomicStore(&queue.counts[RAISE * LISTS + (settings.list + 2u) % LISTS], 0u);
            atomicStore(&queue.counts[LOWER * LISTS + (settings.list + 2u) % LISTS], 0u);
            store(0u, f32(listed.x));
        }
    }
    let work = workgroupUniformLoad(&listed);
    if work.y == RAISE {
        for (var nth = group.x * TILE_NODES + thread; nth < atomicLoad(&queue.counts[to_lower]); nth += grid.x * TILE_NODES) {
            enqueue_job(LOWER * LISTS + (settings.list + 1u) % LISTS, take_job(to_lower, nth));
        }
    }
    for (var nth = group.x; nth < work.x; nth += grid.x) {
        if thread == 0u {
            current_job = take_job(work.y * LISTS + settings.list, nth);
            atomicStore(&due, 0u);
        }
        solve_tile(workgroupUniformLoad(&current_job), work.y, thread);
    }
}
