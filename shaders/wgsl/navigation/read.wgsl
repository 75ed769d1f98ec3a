// How an agent reads the ground: the twin of navigation/planes.rs and costs.rs. It reads `ground` and `planes`.

const SAFE_MOVE: f32 = 0.7;
const MOST_MOVES: u32 = 8u;
const ESCAPE_RINGS: u32 = 13u;
const ROOM_STEPS: u32 = 4u;
const MOST_PROBES: u32 = 48u;
const OPEN_WAY: f32 = 0.9;
const SHUT_WAY: f32 = 0.5;
const NEAR: f32 = 10.0;
const SLOPE_COST: f32 = 4.0;
const DESCENT: f32 = 0.5;

struct Square {
    node: vec2<u32>,
    share: vec2<f32>,
    outside: vec2<f32>,
}

fn square_at(point: vec2<f32>) -> Square {
    let wanted = (point - ground.origin) * (1.0 / ground.spacing);
    let at = clamp(wanted, vec2(0.0), vec2<f32>(ground.size - 1u));
    let node = min(vec2<u32>(at), ground.size - 2u);
    return Square(node, at - vec2<f32>(node), select(wanted - at, vec2(0.0), wanted == at));
}

fn corners_at(first: u32, row: u32) -> vec4<f32> {
    return vec4(planes[first], planes[first + 1u], planes[first + row], planes[first + row + 1u]);
}

fn slowness(rise: f32) -> f32 {
    let climb = max(rise, -DESCENT * rise);
    return 1.0 + SLOPE_COST * climb * climb;
}

struct NearestWall {
    distance: f32,
    slope: vec2<f32>,
}

fn nearest_wall(square: Square) -> NearestWall {
    let corners = corners_at(node_index(WALL_PLANE, square.node), ground.size.x);
    let across = corners.yw - corners.xz;
    let rows = corners.xz + across * square.share.x;
    var distance = rows.x + (rows.y - rows.x) * square.share.y;
    if any(square.outside != vec2(0.0)) {
        distance = length(vec3(square.outside * ground.spacing, distance));
    }
    return NearestWall(distance, vec2(across.x + (across.y - across.x) * square.share.y, rows.y - rows.x));
}

fn moved(start: vec2<f32>, first_wall: NearestWall, way: vec2<f32>) -> vec2<f32> {
    var wall = first_wall;
    if wall.distance <= 0.0 {
        return start + way_out(start) * (ground.spacing / 2.0);
    }
    if length(way) <= SAFE_MOVE * wall.distance {
        return start + way;
    }
    let nearest = wall.distance / 2.0;
    var at = start;
    var rest = way;
    for (var nth = 0u; nth < MOST_MOVES; nth++) {
        let outwards = unit_or_zero(wall.slope);
        rest += outwards * max(nearest - wall.distance - dot(rest, outwards), 0.0);
        let piece = at_most(rest, SAFE_MOVE * max(wall.distance, 0.0));
        at += piece;
        rest -= piece;
        if all(rest == vec2(0.0)) {
            break;
        }
        wall = nearest_wall(square_at(at));
    }
    return at;
}

fn way_out(start: vec2<f32>) -> vec2<f32> {
    var most = ground.spacing / 8.0;
    var best = vec2(0.0);
    for (var ring = 0u; ring < ESCAPE_RINGS && all(best == vec2(0.0)); ring++) {
        var direction = vec2(1.0, 0.0);
        for (var nth = 0u; nth < 8u; nth++) {
            let room = nearest_wall(square_at(start + direction * (ground.spacing * f32(1u << ring)))).distance;
            best = select(best, direction, room > most);
            most = max(most, room);
            direction = (direction + perp(direction)) * sqrt(0.5);
        }
    }
    return best;
}

fn has_room(start: vec2<f32>, first_wall: NearestWall, clearance: f32) -> bool {
    var at = start;
    var wall = first_wall;
    for (var nth = 0u; nth < ROOM_STEPS && wall.distance < clearance; nth++) {
        at += unit_or_zero(wall.slope) * (clearance - wall.distance + ground.spacing);
        wall = nearest_wall(square_at(at));
    }
    return wall.distance >= clearance;
}

fn narrowest(start: vec2<f32>, end: vec2<f32>, radius: f32) -> f32 {
    let direction = unit_or_zero(end - start);
    let last = distance(start, end) - radius;
    var least = radius;
    var along = 0.0;
    for (var nth = 0u; nth < MOST_PROBES; nth++) {
        if along >= last || least < SHUT_WAY * radius {
            return least;
        }
        let clearance = nearest_wall(square_at(start + direction * along)).distance;
        least = min(least, clearance);
        along += max(clearance - SHUT_WAY * radius, SHUT_WAY * radius);
    }
    return min(least, (OPEN_WAY + SHUT_WAY) / 2.0 * radius);
}

const STRAIGHT: u32 = 0u;
const ALONG: u32 = 1u;
const NO_WAY: u32 = 2u;
// Only the device has this: no way yet, in a field that takes more than one step to solve.
const NO_WAY_YET: u32 = 3u;

struct Flow {
    kind: u32,
    direction: vec2<f32>,
    remaining: f32,
}

// The fall along two edges, and one if either of them counts.
fn descent(first: vec2<f32>, second: vec2<f32>, share: f32) -> vec2<f32> {
    let counts = max(vec2(first.x, second.x), vec2(first.y, second.y)) < vec2(UNREACHED);
    let falls = vec2(first.x - first.y, second.x - second.y);
    if all(counts) {
        return vec2(falls.x + (falls.y - falls.x) * share, 1.0);
    }
    return select(vec2(0.0), vec2(select(falls.y, falls.x, counts.x), 1.0), any(counts));
}

fn flow_at(way: u32, square: Square) -> Flow {
    let values = corners_at(node_index(FIRST_FIELD + way, square.node), ground.size.x);
    let lowest = min(min(values.x, values.y), min(values.z, values.w));
    if lowest < 0.0 || any(square.outside != vec2(0.0)) {
        return Flow(STRAIGHT, vec2(0.0), 0.0);
    }
    if lowest >= UNREACHED {
        return Flow(select(NO_WAY, NO_WAY_YET, planes[0] != 0.0), vec2(0.0), 0.0);
    }
    let x = descent(values.xy, values.zw, square.share.y);
    let z = descent(values.xz, values.yw, square.share.x);
    let known = vec2(x.x, z.x);
    let lacking = sqrt(max(1.0 - known.yx * known.yx, vec2(0.0)));
    let to_lowest = select(vec2(1.0), vec2(-1.0), min(values.xx, values.zy) == vec2(lowest));
    return Flow(ALONG, select(to_lowest * lacking, known, vec2(x.y, z.y) != vec2(0.0)), lowest * ground.spacing);
}
