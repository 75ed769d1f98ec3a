// Finds the walls and the agent that one move may meet. The twin of the engine's `particles::scalar::nearby`.

const ROW_TEXELS: u32 = 4096u;
const WALL_DEPTH: f32 = 100.0;
const HIT_WORDS: u32 = 10u;
// The radii of the obstacles that stand for others.
const TERRAIN = -1.0;
const FIRST_WALL = -2.0;
const SECOND_WALL = -3.0;
const AGENT = -4.0;

struct NearbyShape {
    // Of the steering grid.
    cell_mask: u32,
    cell_width: u32,
    // The largest radius. It is zero if there is no crowd to meet.
    widest: f32,
    highest_ground: f32,
    // Of the walls' grid, whose size is zero if there are none.
    wall_origin: vec2<f32>,
    wall_size: vec2<u32>,
    wall_cell: f32,
    highest_foot: f32,
}

struct WallSolid {
    center: vec2<f32>,
    axis: vec2<f32>,
    half_size: vec2<f32>,
    foot: f32,
    radius: f32,
}

@group(0) @binding(12) var<uniform> nearby: NearbyShape;
// `Cells` and the `Neighbour`s of `steering/neighbours.wgsl`. Each neighbour is two texels.
@group(0) @binding(13) var crowd_cells: texture_2d<u32>;
@group(0) @binding(14) var crowd_agents: texture_2d<u32>;
// Each cell's count and first index, and two texels for each wall.
@group(0) @binding(15) var wall_cells: texture_2d<u32>;
@group(0) @binding(16) var wall_solids: texture_2d<u32>;

// The agent that this thread's particle meets, with its feet and its radius.
var<private> agent_slot: u32 = NO_AGENT;
var<private> agent_place: vec4<f32>;
// Likewise for the walls. An order is huge where there is none.
var<private> wall_orders: vec2<f32> = vec2(HUGE);
var<private> first_wall: WallSolid;
var<private> second_wall: WallSolid;

struct Way {
    start: vec3<f32>,
    end: vec3<f32>,
    margin: f32,
}

fn texel_at(index: u32) -> vec2<u32> {
    return vec2(index % ROW_TEXELS, index / ROW_TEXELS);
}

fn order_along(way: Way, obstacle: Obstacle, gap: f32) -> f32 {
    let touch = first_touch(obstacle, way.start, way.end);
    return select(1.0 + gap, touch.share, touch.found);
}

fn find_nearby(way: Way) {
    find_terrain(way.end);
    if has(HAS_CROWD) && nearby.widest > 0.0 && min(way.start.y, way.end.y) - way.margin <= nearby.highest_ground + rules.agent_height {
        find_agent(way);
    }
    if has(HAS_WALLS) {
        find_walls(way);
    }
}

fn agent_obstacle(place: vec4<f32>, stand_in: Obstacle) -> Obstacle {
    var obstacle = stand_in;
    obstacle.kind = SOLID_CAPSULE;
    obstacle.position = place.xyz;
    obstacle.extent = UP * max(rules.agent_height - place.w, 0.0);
    obstacle.radius = place.w;
    return obstacle;
}

fn find_agent(way: Way) {
    let start = way.start.xz;
    let step = way.end.xz - start;
    let per_length = 1.0 / max(dot(step, step), TINY);
    var first_order = select(1.0, HUGE, way.margin > 0.0);
    for (var classes = textureLoad(crowd_cells, vec2(0u), 0).y; classes != 0u; classes &= classes - 1u) {
        let size_class = firstTrailingBit(classes);
        let range = ldexp(RANGE * nearby.widest, -i32(size_class));
        let margin = range / RANGE + way.margin;
        let farthest = f32(FARTHEST_CELLS) * range;
        let first = vec2<i32>(floor(max(min(start, way.end.xz) - margin, start - farthest) * (1.0 / range)));
        let last = vec2<i32>(floor(min(max(start, way.end.xz) + margin, start + farthest) * (1.0 / range)));
        let sides = min(bitcast<vec2<u32>>(last - first), vec2(2u * FARTHEST_CELLS)) + 1u;
        for (var nth = 0u; nth < sides.x * sides.y; nth++) {
            let at = bitcast<vec2<u32>>(first) + vec2(nth % sides.x, nth / sides.x);
            let cell = (at.y * nearby.cell_width + at.x + size_class * CLASS_STRIDE) & nearby.cell_mask;
            let places = textureLoad(crowd_cells, texel_at(1u + cell), 0);
            for (var place = places.y; place < places.y + min(places.x, MOST_IN_CELL); place++) {
                let center = bitcast<vec2<f32>>(textureLoad(crowd_agents, texel_at(2u * place), 0).xy);
                let gap = distance(center - start, step * saturate(dot(center - start, step) * per_length));
                if gap <= margin {
                    first_order = consider_agent(way, center, gap, place, first_order);
                }
            }
        }
    }
}

// Takes the agent at `place` if it comes before the best so far. Returns the order of the better.
fn consider_agent(way: Way, center: vec2<f32>, gap: f32, place: u32, best: f32) -> f32 {
    let record = textureLoad(crowd_agents, texel_at(2u * place + 1u), 0);
    var found = vec4(center.x, 0.0, center.y, bitcast<f32>(record.x));
    if has_heights() {
        found.y = slope_and_height(center).z;
    }
    let capsule = agent_obstacle(found, Obstacle());
    let order = order_along(way, capsule, max(surface(capsule, way.start).w, 0.0));
    let counts = gap <= found.w + way.margin && ((rules.teams >> (record.z & 31u)) & 1u) != 0u;
    if !counts || order > best || (order == best && (agent_slot == NO_AGENT || record.y > agent_slot)) {
        return best;
    }
    agent_slot = record.y;
    agent_place = found;
    return order;
}

fn wall_obstacle(wall: WallSolid, stand_in: Obstacle) -> Obstacle {
    var obstacle = stand_in;
    let tall = WALL_DEPTH + rules.wall_height;
    obstacle.position = vec3(wall.center.x, wall.foot - WALL_DEPTH, wall.center.y);
    obstacle.radius = wall.radius;
    if wall.radius > 0.0 {
        obstacle.kind = SOLID_CAPSULE;
        obstacle.extent = UP * max(tall - wall.radius, 0.0);
        return obstacle;
    }
    // The sine and the cosine of half the turn about y.
    let half = normalize(select(vec2(1.0 - wall.axis.x, -wall.axis.y), vec2(-wall.axis.y, 1.0 + wall.axis.x), wall.axis.x > 0.0));
    obstacle.kind = SOLID_BOX;
    obstacle.extent = vec3(wall.half_size.x, tall / 2.0, wall.half_size.y);
    obstacle.position.y += tall / 2.0;
    obstacle.rotation = vec4(0.0, half.x, 0.0, half.y);
    return obstacle;
}

fn is_same_wall(a: WallSolid, b: WallSolid) -> bool {
    return all(a.center == b.center) && all(a.axis == b.axis) && all(a.half_size == b.half_size);
}

fn find_walls(way: Way) {
    let reach = distance(way.start, way.end) + way.margin;
    if nearby.wall_size.x == 0u || way.start.y - reach > nearby.highest_foot + rules.wall_height {
        return;
    }
    let across = min(reach, f32(FARTHEST_CELLS) * nearby.wall_cell);
    let size = vec2<f32>(nearby.wall_size);
    let first = vec2<u32>(clamp((way.start.xz - across - nearby.wall_origin) / nearby.wall_cell, vec2(0.0), size));
    let end = vec2<u32>(clamp((way.start.xz + across - nearby.wall_origin) / nearby.wall_cell + 1.0, vec2(0.0), size));
    let sides = min(max(end, first) - first, vec2(2u * FARTHEST_CELLS + 2u));
    for (var nth = 0u; nth < sides.x * sides.y; nth++) {
        let at = first + vec2(nth % sides.x, nth / sides.x);
        let listed = textureLoad(wall_cells, texel_at(at.y * nearby.wall_size.x + at.x), 0);
        for (var index = listed.y; index < listed.y + listed.x; index++) {
            let place = bitcast<vec4<f32>>(textureLoad(wall_solids, texel_at(2u * index), 0));
            let form = bitcast<vec4<f32>>(textureLoad(wall_solids, texel_at(2u * index + 1u), 0));
            consider_wall(way, reach, WallSolid(place.xy, place.zw, form.xy, form.z, form.w));
        }
    }
}

fn consider_wall(way: Way, reach: f32, wall: WallSolid) {
    let offset = way.start.xz - wall.center;
    let beside = abs(vec2(dot(wall.axis, offset), wall.axis.x * offset.y - wall.axis.y * offset.x)) - wall.half_size;
    let gap = length(max(vec3(beside, way.start.y - wall.foot - rules.wall_height), vec3(0.0)));
    if gap > reach || is_same_wall(wall, first_wall) || is_same_wall(wall, second_wall) {
        return;
    }
    let order = order_along(way, wall_obstacle(wall, Obstacle()), gap);
    if order < wall_orders.x {
        second_wall = first_wall;
        first_wall = wall;
        wall_orders = vec2(order, wall_orders.x);
    } else if order < wall_orders.y {
        second_wall = wall;
        wall_orders.y = order;
    }
}

// Appends a `HitRecord`. `velocity` is that at the start of the move.
fn report_hit(member: u32, slot: u32, hit: Hit, velocity: vec3<f32>) {
    let index = atomicAdd(&counters.hits, 1u);
    if index < MOST_HITS {
        let at = index * HIT_WORDS;
        for (var axis = 0u; axis < 3u; axis++) {
            counters.rest[at + axis] = bitcast<u32>(hit.position[axis]);
            counters.rest[at + 3u + axis] = bitcast<u32>(velocity[axis]);
        }
        counters.rest[at + 6u] = word(ID, slot);
        counters.rest[at + 7u] = select(NO_AGENT, agent_slot, rules.obstacles[hit.obstacle].radius == AGENT);
        counters.rest[at + 8u] = member;
        counters.rest[at + 9u] = rules.serial;
    }
}
