// Points against obstacles. The twin of the engine's `particles::scalar::collide`.

const IMPACT_SPEED = 0.25;

fn placed(frame: Frame, local: Obstacle) -> Obstacle {
    var obstacle = local;
    if ATTACHED && local.attached != 0u {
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

struct Touch {
    found: bool,
    share: f32,
    point: vec3<f32>,
    normal: vec3<f32>,
}

fn first_touch(obstacle: Obstacle, start: vec3<f32>, end: vec3<f32>) -> Touch {
    let way = end - start;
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

fn sweep(frame: Frame, before: State, state: ptr<function, State>, glide: Glide) -> Hit {
    var hit: Hit;
    // Each obstacle acts once, in the order that the move, as corrected so far, meets them.
    var done = 0u;
    for (var turn_number = 0u; turn_number < OBSTACLE_COUNT && !hit.kill; turn_number++) {
        var touch: Touch;
        var met = 0u;
        for (var index = 0u; index < OBSTACLE_COUNT; index++) {
            let other = first_touch(placed(frame, rules.obstacles[index]), before.position, (*state).position);
            if other.found && ((done >> index) & 1u) == 0u && (!touch.found || other.share < touch.share) {
                touch = other;
                met = index;
            }
        }
        if !touch.found {
            break;
        }
        done |= 1u << met;
        let obstacle = rules.obstacles[met];
        let normal = touch.normal;
        let arrival = before.velocity + ((*state).velocity - before.velocity) * touch.share;
        let approach = max(-dot(arrival, normal), 0.0);
        let blow = approach * (1.0 + obstacle.bounce);
        let kill = obstacle.kill != 0u;
        if kill || approach > IMPACT_SPEED {
            hit = Hit(true, kill, touch.share, touch.point, arrival + normal * blow);
        }
        let rest = (1.0 - touch.share) * glide.dt;
        let reach = rest * glide.reach / max(mix(glide.dt, glide.reach, touch.share), TINY);
        let lift = blow * reach;
        let kept = blow * max(1.0 - glide.rate * reach, 0.0);
        var position = (*state).position + normal * lift;
        var velocity = (*state).velocity + normal * kept;
        let depth = max(dot(touch.point - position, normal), 0.0);
        let support = min(max(-dot(velocity, normal), 0.0), 2.0 * depth / max(rest, TINY));
        let slide = velocity - normal * dot(velocity, normal);
        let load = max(kept + support, TINY);
        let brake = slide * min(obstacle.friction * load / max(length(slide), TINY), 1.0);
        position += normal * depth - brake * ((lift + 0.5 * support * rest) / load);
        velocity += normal * support - brake;
        (*state).position = select(position, touch.point, kill);
        (*state).velocity = select(velocity, arrival, kill);
    }
    return hit;
}
