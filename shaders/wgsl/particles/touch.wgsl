// Where a point, or a point's straight move, meets an obstacle. The twin of the engine's `particles::scalar::touch`.

const ROUNDING = 1e-6;
const LEAST_TOLERANCE = 1e-7;
const HUGE = 1e30;

// A point of the ground's triangle under this thread's particle, and its normal.
var<private> terrain_point: vec3<f32>;
var<private> terrain_normal: vec3<f32> = UP;

fn find_terrain(over: vec3<f32>) {
    if has(HAS_TERRAIN) && has_heights() {
        let ground = slope_and_height(over.xz);
        terrain_point = vec3(over.x, ground.z, over.z);
        terrain_normal = normal_of_slope(ground.xy);
    }
}

fn placed(frame: Frame, local: Obstacle) -> Obstacle {
    var obstacle = local;
    // A negative radius marks the ground, one of two walls, or an agent.
    if has(HAS_WALLS) && (local.radius == FIRST_WALL || local.radius == SECOND_WALL) {
        let is_first = local.radius == FIRST_WALL;
        if is_first && wall_orders.x < HUGE {
            obstacle = wall_obstacle(first_wall, local);
        } else if !is_first && wall_orders.y < HUGE {
            obstacle = wall_obstacle(second_wall, local);
        }
    }
    if has(HAS_CROWD) && local.radius == AGENT && agent_slot != NO_AGENT {
        obstacle = agent_obstacle(agent_place, local);
    }
    if has(HAS_TERRAIN) && local.radius == TERRAIN {
        obstacle.position = terrain_point;
        obstacle.extent = terrain_normal;
    }
    if has(HAS_ATTACHED) && local.attached != 0u {
        obstacle.position = frame_point(frame, local.position);
        obstacle.radius *= frame.scale;
        obstacle.rotation = compose(frame.rotation, local.rotation);
        obstacle.extent = select(turn(frame.rotation, local.extent), local.extent, local.kind == SOLID_BOX);
        obstacle.extent *= select(frame.scale, 1.0, local.kind == SOLID_PLANE);
    }
    return obstacle;
}

// The way out, and in `w` the distance.
fn surface(obstacle: Obstacle, at: vec3<f32>) -> vec4<f32> {
    let offset = at - obstacle.position;
    if is_kind(obstacle.kind, SOLID_PLANE, SOLID_KINDS) {
        return vec4(obstacle.extent, dot(offset, obstacle.extent));
    }
    if is_kind(obstacle.kind, SOLID_CAPSULE, SOLID_KINDS) {
        let along = dot(offset, obstacle.extent) / max(dot(obstacle.extent, obstacle.extent), TINY);
        let away = offset - obstacle.extent * saturate(along);
        let reach = length(away);
        return vec4(select(UP, away / max(reach, TINY), reach > TINY), reach - obstacle.radius);
    }
    let local = turn_back(obstacle.rotation, offset);
    let beyond = abs(local) - obstacle.extent;
    var distance = max(max(beyond.x, beyond.y), beyond.z);
    var away = select(vec3(0.0, 0.0, 1.0), vec3(1.0, 0.0, 0.0), beyond.x == distance);
    away = select(away, UP, beyond.y == distance);
    if distance > TINY {
        let outside = max(beyond, vec3(0.0));
        distance = length(outside);
        away = outside / distance;
    }
    return vec4(turn(obstacle.rotation, select(away, -away, local < vec3(0.0))), distance);
}

// The obstacle's own move, near a particle where what follows the entity moves by `drift`.
fn own_drift(obstacle: Obstacle, drift: vec3<f32>) -> vec3<f32> {
    return select(vec3(0.0), drift, has(HAS_ATTACHED) && obstacle.attached != 0u);
}

fn is_box(obstacle: Obstacle) -> bool {
    return is_kind(obstacle.kind, SOLID_BOX, SOLID_KINDS);
}

fn largest(v: vec3<f32>) -> f32 {
    return max(max(v.x, v.y), v.z);
}

// The axis of the first part that is the largest.
fn largest_axis(v: vec3<f32>) -> vec3<f32> {
    let later = select(vec3(0.0, 0.0, 1.0), UP, v.y >= v.z);
    return select(later, vec3(1.0, 0.0, 0.0), v.x >= max(v.y, v.z));
}

fn sides(local: vec3<f32>) -> vec3<f32> {
    return select(vec3(1.0), vec3(-1.0), local < vec3(0.0));
}

fn tolerance_of(obstacle: Obstacle, at: vec3<f32>) -> f32 {
    return (largest(abs(at)) + largest(abs(obstacle.position))) * ROUNDING + LEAST_TOLERANCE;
}

struct Touch {
    found: bool,
    share: f32,
    point: vec3<f32>,
    normal: vec3<f32>,
}

fn first_touch(obstacle: Obstacle, start: vec3<f32>, end: vec3<f32>) -> Touch {
    let way = end - start;
    if is_box(obstacle) {
        return touch_box(obstacle, start, way);
    }
    var touch = Touch(true, 0.0, start, UP);
    let steps = select(SWEEP_STEPS, 1u, is_kind(obstacle.kind, SOLID_PLANE, SOLID_KINDS));
    for (var index = 0u; index < steps && touch.found; index++) {
        let near = surface(obstacle, start + way * touch.share);
        let closing = -dot(way, near.xyz);
        touch.found = near.w < closing * (1.0 - touch.share);
        touch.share += max(near.w, 0.0) / max(closing, TINY);
        touch.point = start + way * touch.share - near.xyz * min(near.w, 0.0);
        touch.normal = near.xyz;
    }
    return touch;
}

fn ledge_of(obstacle: Obstacle, start: vec3<f32>, end: vec3<f32>) -> f32 {
    if is_box(obstacle) {
        return max(exit_of(box_move(obstacle, start, end - start)), 0.0);
    }
    return 1.0;
}

fn over_seam(frame: Frame, obstacle: Obstacle, touch: Touch) -> Touch {
    if !is_box(obstacle) || OBSTACLE_COUNT == 1u {
        return touch;
    }
    let local = box_move(obstacle, touch.point, touch.normal);
    let beyond = select(abs(local.start) - local.half_box, vec3(-HUGE), abs(local.way) > vec3(0.5));
    if largest(beyond) < -2.0 * local.tolerance {
        return touch;
    }
    let normal = turn(obstacle.rotation, largest_axis(beyond) * sides(local.start));
    let probe = touch.point + (touch.normal - normal) * (4.0 * local.tolerance);
    var covered = false;
    for (var index = 0u; index < OBSTACLE_COUNT; index++) {
        covered |= surface(placed(frame, rules.obstacles[index]), probe).w < 0.0;
    }
    if covered {
        return Touch(true, touch.share, touch.point - normal * largest(beyond), normal);
    }
    return touch;
}

struct BoxMove {
    start: vec3<f32>,
    way: vec3<f32>,
    half_box: vec3<f32>,
    tolerance: f32,
}

fn box_move(obstacle: Obstacle, start: vec3<f32>, way: vec3<f32>) -> BoxMove {
    let tolerance = tolerance_of(obstacle, start);
    return BoxMove(
        turn_back(obstacle.rotation, start - obstacle.position),
        turn_back(obstacle.rotation, way),
        max(obstacle.extent, vec3(2.0 * tolerance)),
        tolerance,
    );
}

fn exit_of(local: BoxMove) -> f32 {
    let room = local.half_box + local.tolerance - local.start * sides(local.way);
    return -largest(-room / max(abs(local.way), vec3(TINY)));
}

fn touch_box(obstacle: Obstacle, start: vec3<f32>, way: vec3<f32>) -> Touch {
    let local = box_move(obstacle, start, way);
    let gaps = abs(local.start) - local.half_box;
    let closings = -local.way * sides(local.start);
    let outside = gaps > vec3(local.tolerance);
    if any(outside & (gaps >= closings)) {
        return Touch(false, 1.0, start, UP);
    }
    let crossing = (gaps - local.tolerance) / max(closings, vec3(TINY));
    let pressure = clamp(closings, vec3(-0.5), vec3(0.5)) - 1.0;
    let order = select(select(pressure, gaps - 2.0, gaps < vec3(-local.tolerance)), crossing, outside);
    let axis = select(largest_axis(order), UP, order.y == largest(order));
    let gap = dot(gaps, axis);
    let closing = dot(closings, axis);
    let found = largest(order) <= exit_of(local) && gap < closing;
    let share = max(gap, 0.0) / max(closing, TINY);
    let normal = turn(obstacle.rotation, axis * sides(local.start));
    return Touch(found, share, start + way * share - normal * min(gap, 0.0), normal);
}
