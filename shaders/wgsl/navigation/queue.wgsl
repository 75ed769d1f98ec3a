// The tiles that wait to be solved. A job is a field and one of its tiles.
//
// Each phase has three lists. A round solves one, adds to the next, and empties the third.

const RAISE: u32 = 0u;
const LOWER: u32 = 1u;
const LISTS: u32 = 3u;
const TILE_NODES: u32 = 256u;

struct FlowSettings {
    // The list that this round solves. Changes are added to the first.
    list: u32,
    // Of the dispatch: patches, fields or agents.
    items: u32,
    // Zero if all the fields start again anyway.
    raises: u32,
    padding: u32,
}

struct Queue {
    counts: array<atomic<u32>, 6>,
    // For each list a flag for every job, and room for them all. Then the counts of the crowd.
    words: array<atomic<u32>>,
}

@group(0) @binding(0) var<uniform> ground: GroundLayout;
@group(0) @binding(1) var<uniform> settings: FlowSettings;
// A tile reads the edges of its neighbours while they are solved. If it reads too early, they queue it again.
@group(0) @binding(2) var<storage, read_write> planes: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> queue: Queue;
@group(0) @binding(4) var<storage, read> ways: array<vec4<f32>>;

fn load(index: u32) -> f32 {
    return bitcast<f32>(atomicLoad(&planes[index]));
}

fn store(index: u32, value: f32) {
    atomicStore(&planes[index], bitcast<u32>(value));
}

fn tiles() -> vec2<u32> {
    return ground.size / TILE;
}

fn tile_at(index: u32) -> vec2<u32> {
    return vec2(index % tiles().x, index / tiles().x % tiles().y);
}

fn job_count() -> u32 {
    return ground.capacity * tiles().x * tiles().y;
}

// `list` counts the lists of both phases.
fn first_flag(list: u32) -> u32 {
    return 2u * list * job_count();
}

fn enqueue_job(list: u32, job: u32) {
    if atomicExchange(&queue.words[first_flag(list) + job], 1u) == 0u {
        atomicStore(&queue.words[first_flag(list) + job_count() + atomicAdd(&queue.counts[list], 1u)], job);
    }
}

// The tile may be off the grid.
fn enqueue(list: u32, field: u32, tile: vec2<u32>) {
    if all(tile < tiles()) {
        enqueue_job(list, (field * tiles().y + tile.y) * tiles().x + tile.x);
    }
}

fn take_job(list: u32, nth: u32) -> u32 {
    let job = atomicLoad(&queue.words[first_flag(list) + job_count() + nth]);
    atomicStore(&queue.words[first_flag(list) + job], 0u);
    return job;
}

// Zero for a field that no way has.
fn clearance_of(field: u32) -> f32 {
    return select(0.0, ways[WAY_ENTRIES * field + 1u].x, field < ground.fields);
}

// The sides are left, right, before and behind. Any other is the tile itself.
fn beside(tile: vec2<u32>, side: u32) -> vec2<u32> {
    return tile + vec2(u32(side == 1u), u32(side == 3u)) - vec2(u32(side == 0u), u32(side == 2u));
}

// The four points of the coarse grid around a place, which is measured in nodes.
struct CountWeights {
    points: vec4<u32>,
    weights: vec4<f32>,
}

fn count_size() -> vec2<u32> {
    return ground.size / ground.block + 1u;
}

fn count_weights(place: vec2<f32>) -> CountWeights {
    let at = place / f32(ground.block);
    let first = u32(at.y) * count_size().x + u32(at.x);
    let shares = vec4(1.0 - fract(at), fract(at));
    return CountWeights(first + vec4(0u, 1u, count_size().x, count_size().x + 1u), shares.xzxz * shares.yyww);
}
