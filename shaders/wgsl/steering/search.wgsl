// Answers queries from the neighbour grid: the twin of steering/search.rs and query.rs. A workgroup takes one query.

const NEAREST: u32 = 0u;
const RAY: u32 = 1u;
const BOX: u32 = 3u;
const NOT_FOUND: f32 = 3e38;

struct Query {
    origin: vec3<f32>,
    kind: u32,
    extent: vec3<f32>,
    reach: f32,
    teams: u32,
    most: u32,
    height: f32,
    first: u32,
}

struct Hit {
    x: f32,
    y: f32,
    z: f32,
    distance: f32,
    slot: u32,
    stretch: u32,
}

struct Candidate {
    distance: f32,
    slot: u32,
}

@group(0) @binding(5) var<storage, read> queries: array<Query>;
@group(0) @binding(6) var<storage, read_write> hits: array<Hit>;

var<workgroup> count: atomic<u32>;
var<workgroup> candidates: array<Candidate, STEER_THREADS>;
var<workgroup> winner: Candidate;
// For a ranked query: the last agent listed, and the next that this thread has seen.
var<private> last: Candidate;
var<private> best: Candidate;

fn is_before(a: Candidate, b: Candidate) -> bool {
    return a.distance < b.distance || (a.distance == b.distance && a.slot < b.slot);
}

fn distance_of(query: Query, foot: vec3<f32>, radius: f32) -> f32 {
    let offset = foot - query.origin;
    if query.kind != RAY {
        return select(NOT_FOUND, length(offset.xz), query.kind != BOX || all(abs(offset.xz) <= query.extent.xz));
    }
    let level = query.extent.xz;
    let speed = max(dot(level, level), 1e-20);
    let nearest = dot(offset.xz, level) / speed;
    let aside = offset.xz - level * nearest;
    let room = radius * radius - dot(aside, aside);
    let half = sqrt(max(room, 0.0) / speed);
    let ends = vec2(offset.y, offset.y + query.height * radius) / select(query.extent.y, 1e-10, abs(query.extent.y) < 1e-10);
    let enters = max(max(nearest - half, min(ends.x, ends.y)), 0.0);
    return select(NOT_FOUND, enters, room >= 0.0 && enters <= min(nearest + half, max(ends.x, ends.y)));
}

fn list(query: Query, nth: u32, found: Candidate) {
    let body = bodies[found.slot];
    hits[query.first + 1u + nth] = Hit(body.position.x, body.height, body.position.y, found.distance, found.slot, body.stretch);
}

fn consider(query: Query, reach: f32, agent: Neighbour) {
    if ((query.teams >> (agent.traits & TEAM)) & 1u) == 0u {
        return;
    }
    let foot = vec3(agent.position.x, bodies[agent.slot].height, agent.position.y);
    let found = Candidate(distance_of(query, foot, agent.radius), agent.slot);
    if found.distance > reach {
        return;
    }
    if query.kind > RAY {
        let nth = atomicAdd(&count, 1u);
        if nth < query.most {
            list(query, nth, found);
        }
    } else if is_before(last, found) && is_before(found, best) {
        best = found;
    }
}

// The corners of a box around all that the query can find within `reach`.
fn bounds_of(query: Query, reach: f32) -> vec4<f32> {
    let end = query.origin.xz + select(vec2(0.0), query.extent.xz * reach, query.kind == RAY);
    let margin = select(select(vec2(reach), query.extent.xz, query.kind == BOX), vec2(settings.widest), query.kind == RAY);
    return vec4(min(query.origin.xz, end) - margin, max(query.origin.xz, end) + margin);
}

// Whether the bounds reach more cells than the table has.
fn reaches_all(bounds: vec4<f32>, classes: u32) -> bool {
    let sides = (bounds.zw - bounds.xy) / range_of(firstLeadingBit(classes | 1u)) + 2.0;
    return min(sides.x, 1e9) * min(sides.y, 1e9) > f32(settings.cell_mask);
}

fn visit(query: Query, reach: f32, all_classes: u32, thread: u32) {
    let bounds = bounds_of(query, reach);
    if reaches_all(bounds, all_classes) {
        for (var index = thread; index < atomicLoad(&cells.placed); index += STEER_THREADS) {
            consider(query, reach, sorted[index]);
        }
        return;
    }
    for (var classes = all_classes; classes != 0u; classes &= classes - 1u) {
        let size_class = firstTrailingBit(classes);
        let first = coordinates_of(bounds.xy, size_class);
        let sides = bitcast<vec2<u32>>(coordinates_of(bounds.zw, size_class) - first) + 1u;
        for (var nth = thread; nth < min(sides.x * sides.y, 4u * settings.cell_mask); nth += STEER_THREADS) {
            let at = first + vec2<i32>(vec2(nth % sides.x, nth / sides.x));
            let cell = cell_at(at, size_class);
            let start = cells.all[cell].start;
            for (var index = start; index < start + atomicLoad(&cells.all[cell].count); index++) {
                let agent = sorted[index];
                if class_of(agent.radius) == size_class && all(coordinates_of(agent.position, size_class) == at) {
                    consider(query, reach, agent);
                }
            }
        }
    }
}

var<workgroup> present_classes: u32;

@compute @workgroup_size(STEER_THREADS)
fn search(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    if group_index(group, grid) >= arrayLength(&queries) {
        return;
    }
    let query = queries[group_index(group, grid)];
    // Zeroed queries may follow the last.
    if query.teams == 0u {
        return;
    }
    if thread == 0u {
        atomicStore(&count, 0u);
        present_classes = atomicLoad(&cells.classes);
    }
    let classes = workgroupUniformLoad(&present_classes);
    var reach = select(query.reach, min(query.reach, RANGE * settings.widest / 2.0), query.kind <= RAY);
    var listed = 0u;
    last = Candidate(-1.0, 0u);
    // Each turn lists the next agent, or doubles the reach. A circle or a box takes one turn, which has no winner.
    for (var turn = 0u; turn < 128u; turn++) {
        if classes == 0u || reaches_all(bounds_of(query, reach), classes) {
            reach = query.reach;
        }
        best = Candidate(NOT_FOUND, 0u);
        visit(query, reach, classes, thread);
        candidates[thread] = best;
        workgroupBarrier();
        if thread == 0u {
            for (var other = 1u; other < STEER_THREADS; other++) {
                if is_before(candidates[other], best) {
                    best = candidates[other];
                }
            }
            winner = best;
        }
        let next = workgroupUniformLoad(&winner);
        if next.distance < NOT_FOUND {
            if thread == 0u {
                list(query, listed, next);
            }
            last = next;
            listed++;
        }
        if select(reach >= query.reach, listed == query.most, next.distance < NOT_FOUND) {
            break;
        }
        reach = select(min(2.0 * reach, query.reach), reach, next.distance < NOT_FOUND);
    }
    if thread == 0u {
        hits[query.first].slot = listed + atomicLoad(&count);
    }
}
