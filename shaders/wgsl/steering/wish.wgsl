// The velocity that an agent would have alone: the twin of steering/wish.rs.

struct Surroundings {
    wall: NearestWall,
    flow: Flow,
}

fn surroundings_of(position: vec2<f32>, route: u32) -> Surroundings {
    var around = Surroundings(NearestWall(1e15, vec2(0.0)), Flow());
    if ground.size.x > 0u {
        let square = square_at(position);
        around.wall = nearest_wall(square);
        if route >= BY_WAY && route - BY_WAY < ground.fields {
            around.flow = flow_at(route - BY_WAY, square);
        }
    }
    return around;
}

// This thread's agent.
var<private> body: Body;

fn has_flag(flag: u32) -> bool {
    return (body.stretch & flag) != 0u;
}

fn set_flag(flag: u32, on: bool) {
    body.stretch = (body.stretch & ~flag) | select(0u, flag, on);
}

fn set_stretch(stretch: u32) {
    body.stretch = (body.stretch & ~NO_STRETCH) | stretch;
}

struct Aim {
    direction: vec2<f32>,
    remaining: f32,
    tolerance: f32,
}

fn aim_along(direction: vec2<f32>) -> Aim {
    return Aim(direction, 1e15, 0.0);
}

fn aim_at_point(point: vec2<f32>) -> Aim {
    return Aim(point - body.position, distance(point, body.position), body.radius);
}

fn area_tolerance(area: vec4<f32>) -> f32 {
    return select(0.0, body.radius, any(area.zw - area.xy < vec2(body.radius / 2.0)));
}

fn is_off_grid(area: vec4<f32>) -> bool {
    let last = ground.origin + vec2<f32>(ground.size - 1u) * ground.spacing;
    return any((area.xy > last) | (area.zw < ground.origin));
}

// If no area counts, 3e38 remains.
fn aim_at_areas(first: u32, count: u32, only_off_grid: bool) -> Aim {
    var nearest = vec4(0.0);
    var least = 3e38;
    for (var index = first; index < first + count; index++) {
        let away = distance(body.position, clamp(body.position, ways[index].xy, ways[index].zw));
        if away < least && (!only_off_grid || is_off_grid(ways[index])) {
            nearest = ways[index];
            least = away;
        }
    }
    let margin = min((nearest.zw - nearest.xy) / 2.0, vec2(body.radius));
    return Aim(min(max(body.position, nearest.xy + margin), nearest.zw - margin) - body.position, least, area_tolerance(nearest));
}

// The first of a route's stretches that are nearest to `position`.
fn nearest_stretch(route: u32, position: vec2<f32>) -> u32 {
    var nearest = 0u;
    var least = 0.0;
    for (var stretch = 0u; stretch < u32(table[route].x); stretch++) {
        let ends = table[route + 1u + stretch];
        let line = ends.zw - ends.xy;
        let offset = position - ends.xy;
        let aside = offset - line * saturate(dot(offset, line) / dot(line, line));
        if stretch == 0u || dot(aside, aside) < least {
            nearest = stretch;
            least = dot(aside, aside);
        }
    }
    return nearest;
}

fn along_route(route: u32) -> Aim {
    let head = table[route];
    if (body.stretch & NO_STRETCH) == NO_STRETCH {
        set_stretch(nearest_stretch(route, body.position));
    }
    let stretch = min(body.stretch & NO_STRETCH, u32(head.x) - 1u);
    let line = table[route + 1u + stretch];
    let span = distance(line.xy, line.zw);
    let direction = (line.zw - line.xy) / span;
    let offset = body.position - line.xy;
    let along = dot(offset, direction);
    let ahead = LOOK_AHEAD * body.radius;
    let last = head.z == 0.0 && stretch + 1u == u32(head.x);
    if !last && along > span - min(ahead, span) / 2.0 {
        set_stretch((stretch + 1u) % u32(head.x));
    }
    let aside = perp(direction) * clamp(dot(perp(direction), offset), -head.y, head.y);
    let point = line.xy + direction * max(select(along + ahead, min(along + ahead, span), last), 0.0) + aside;
    if last && along + ahead >= span {
        return aim_at_point(point);
    }
    return aim_along(point - body.position);
}

const SEED_REACH: f32 = 3.0;

fn aim_at_destination(clearance: f32, first: u32, count: u32) -> Aim {
    let nearest = aim_at_areas(first, count, false);
    if ground.size.x > 0u && !is_off_grid(body.position.xyxy) {
        set_flag(SEES_GOAL, nearest.remaining > clearance + SEED_REACH * ground.spacing && !has_flag(UNREACHABLE));
    }
    if ground.size.x > 0u && has_flag(SEES_GOAL) {
        let beyond = aim_at_areas(first, count, true);
        if beyond.remaining < 3e38 {
            return beyond;
        }
    }
    return nearest;
}

const HIDDEN: u32 = 0u;
const OPEN: u32 = 1u;
const SHUT: u32 = 2u;

fn sight_of(anchor: vec2<f32>, goal: vec2<f32>) -> u32 {
    if all(goal == anchor) {
        return HIDDEN;
    }
    if ground.size.x == 0u {
        return OPEN;
    }
    let is_at_anchor = distance(anchor, body.position) < 2.0 * body.radius;
    let was_shut = has_flag(SEES_GOAL) && has_flag(UNREACHABLE);
    let is_near = distance(goal, body.position) < 3.0 * distance(goal, anchor) + NEAR * body.radius;
    if !(is_at_anchor || was_shut || is_near) {
        return HIDDEN;
    }
    let needed = select(OPEN_WAY, SHUT_WAY, has_flag(SEES_GOAL) && !was_shut);
    if narrowest(body.position, goal, body.radius) >= needed * body.radius {
        return OPEN;
    }
    if is_at_anchor || was_shut {
        if narrowest(anchor, goal, body.radius) < SHUT_WAY * body.radius {
            return SHUT;
        }
    }
    return select(HIDDEN, OPEN, is_at_anchor);
}

fn by_way(way: u32, place: vec2<f32>, around: Surroundings) -> Aim {
    let frame = ways[WAY_ENTRIES * way];
    // Its clearance, whether it has a destination, and its first area and their number.
    let record = ways[WAY_ENTRIES * way + 1u];
    let is_destination = record.y != 0.0;
    let goal = frame.xy + frame.zw * place.y - perp(frame.zw) * place.x;
    let first_area = select(goal.xyxy, ways[u32(record.z)], record.w > 0.0);
    let anchor = first_area.xy;
    if !is_destination {
        let sight = sight_of(anchor, goal);
        if sight != HIDDEN {
            set_flag(SEES_GOAL, true);
            set_flag(UNREACHABLE, sight == SHUT);
            return aim_at_point(goal);
        }
    }
    let flow = around.flow;
    if !is_destination || flow.kind != STRAIGHT {
        set_flag(SEES_GOAL, false);
    }
    var is_pressed = flow.kind == NO_WAY && around.wall.distance < record.x;
    if is_pressed && around.wall.distance > 0.0 {
        is_pressed = has_room(body.position, around.wall, record.x);
    }
    if !is_pressed && flow.kind != NO_WAY_YET {
        set_flag(UNREACHABLE, flow.kind == NO_WAY);
    }
    if flow.kind == ALONG {
        return Aim(flow.direction, flow.remaining + select(distance(goal, anchor), 0.0, is_destination), area_tolerance(first_area));
    }
    if flow.kind >= NO_WAY && !has_flag(UNREACHABLE) {
        return aim_along(select(around.wall.slope, body.velocity, flow.kind == NO_WAY_YET));
    }
    if is_destination {
        return aim_at_destination(record.x, u32(record.z), u32(record.w));
    }
    if flow.kind == STRAIGHT && any(goal != anchor) {
        return aim_along(anchor - body.position);
    }
    return aim_at_point(goal);
}

fn aim_of(intent: Intent, around: Surroundings) -> Aim {
    if intent.route >= BY_WAY {
        return by_way(intent.route - BY_WAY, intent.goal, around);
    }
    if intent.route != 0u {
        return along_route(intent.route);
    }
    if (intent.traits & HAS_POINT) != 0u {
        set_flag(UNREACHABLE, false);
        return aim_at_point(intent.goal);
    }
    if (intent.traits & CHASES) == 0u || (body.stretch & NO_STRETCH) == NO_STRETCH {
        return aim_along(vec2(0.0));
    }
    return aim_at_point(body.quarry);
}

fn wish_of(intent: Intent, level_speed: f32, around: Surroundings) -> vec2<f32> {
    let aim = aim_of(intent, around);
    let arrived = aim.remaining <= aim.tolerance + select(0.0, 2.0 * body.radius, has_flag(ARRIVED));
    set_flag(ARRIVED, arrived);
    let direction = unit_or_zero(aim.direction);
    var speed = select(level_speed, min(level_speed, aim.remaining / BRAKING + body.radius), aim.tolerance > 0.0 && (intent.traits & CHASES) == 0u);
    if has_heights() {
        speed /= slowness(dot(slope_and_height(body.position).xy, direction));
    }
    return direction * select(speed, 0.0, arrived);
}
