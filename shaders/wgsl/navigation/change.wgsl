// Takes in a step's changes to the ground, and queues the tiles that they are on.

const COUNT_UNIT: f32 = 65536.0;
const CROWDED: f32 = 0.05;
const MOST_CROWDING: f32 = 20.0;
const CROWDING_BLEND: f32 = 0.35;
const LEAST_CHANGE: f32 = 0.1;

struct TilePatch {
    plane: u32,
    tile: u32,
    values: array<f32, TILE_NODES>,
}

@group(0) @binding(5) var<storage, read> restarted: array<u32>;
@group(0) @binding(6) var<storage, read> patches: array<TilePatch>;
@group(0) @binding(7) var<storage, read> bodies: array<Body>;

// A workgroup takes one tile of one field.
@compute @workgroup_size(TILE_NODES)
fn restart(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = group_index(group, grid);
    let nth = index / (tiles().x * tiles().y);
    if nth < settings.items {
        store(node_index(FIRST_FIELD + restarted[nth], tile_at(index) * TILE + vec2(thread % TILE, thread / TILE)), UNREACHED);
    }
}

// A workgroup takes one patch.
@compute @workgroup_size(TILE_NODES)
fn apply_patch(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let nth = group_index(group, grid);
    if nth >= settings.items {
        return;
    }
    let plane = patches[nth].plane;
    let tile = tile_at(patches[nth].tile);
    store(node_index(plane, tile * TILE + vec2(thread % TILE, thread / TILE)), patches[nth].values[thread]);
    if plane >= FIRST_FIELD && thread < 5u {
        enqueue(LOWER * LISTS, plane - FIRST_FIELD, beside(tile, thread));
    } else if plane == WALL_PLANE && settings.raises != 0u {
        for (var field = thread; field < ground.fields; field += TILE_NODES) {
            enqueue(RAISE * LISTS, field, tile);
        }
    }
}

fn first_count() -> u32 {
    return first_flag(2u * LISTS);
}

// This and the next are the twin of navigation/crowding.rs. A thread takes an agent.
@compute @workgroup_size(TILE_NODES)
fn count_crowd(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let slot = group_index(group, grid) * TILE_NODES + thread;
    let place = (bodies[slot].position - ground.origin) / ground.spacing;
    if slot < settings.items && all((place >= vec2(0.0)) & (place < vec2<f32>(ground.size - 1u))) {
        let size = max(bodies[slot].radius, 0.0) / (f32(ground.block) * ground.spacing);
        let around = count_weights(place);
        for (var corner = 0u; corner < 4u; corner++) {
            atomicAdd(&queue.words[first_count() + around.points[corner]], u32(min(size * size, CROWDED) * around.weights[corner] * COUNT_UNIT));
        }
    }
}

// A thread takes a point of the coarse grid.
@compute @workgroup_size(TILE_NODES)
fn update_crowding(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let point = group_index(group, grid) * TILE_NODES + thread;
    if point >= count_size().x * count_size().y {
        return;
    }
    let fullness = f32(atomicExchange(&queue.words[first_count() + point], 0u)) / (COUNT_UNIT * CROWDED);
    let wanted = clamp(fullness * fullness - 1.0, 0.0, MOST_CROWDING);
    let cost = load(FIRST_COUNT + point);
    let change = (wanted - cost) * CROWDING_BLEND;
    let is_over = wanted == 0.0 && cost > 0.0 && abs(change) < LEAST_CHANGE;
    if abs(change) < LEAST_CHANGE && !is_over {
        return;
    }
    store(FIRST_COUNT + point, select(cost + change, 0.0, is_over));
    let node = vec2(point % count_size().x, point / count_size().x) * ground.block;
    for (var nth = 0u; nth < 4u * ground.fields; nth++) {
        enqueue(RAISE * LISTS, nth / 4u, (node - vec2(nth % 2u, nth / 2u % 2u)) / TILE);
    }
}
