// Rigid boxes. The twin of the engine's `particles::scalar::body`.

const SKIN = 0.02;
const BOUNCE_SPEED = 0.5;
const REST_SPEED = 0.05;
const CONTACT_PASSES: u32 = 2u;

fn inertia(half_box: vec3<f32>) -> vec3<f32> {
    let square = half_box * half_box;
    return (square.yzx + square.zxy) / 3.0;
}

fn advance_body(frame: Frame, state: ptr<function, State>, mass: f32, half_box: vec3<f32>, ticks: u32) -> Hit {
    let parts = max((ticks + BODY_TICKS - 1u) / BODY_TICKS, 1u);
    let glide = glide_of(mass, seconds(ticks) / f32(parts));
    let mobility = 1.0 / inertia(half_box);
    var hit: Hit;
    for (var part = 0u; part < parts && !hit.kill; part++) {
        let before = *state;
        fly(frame, glide, state);
        tumble(state, mobility, glide.dt);
        let gain = (*state).velocity - before.velocity;
        for (var index = 0u; index < OBSTACLE_COUNT && !hit.kill; index++) {
            let obstacle = placed(frame, rules.obstacles[index]);
            let approach = touch_body(obstacle, before, state, gain, half_box, mobility);
            let kill = obstacle.kill != 0u && approach >= 0.0;
            if kill || (approach > IMPACT_SPEED && !hit.found) {
                hit = Hit(true, kill, f32(part + 1u) / f32(parts), (*state).position, (*state).velocity);
            }
        }
    }
    return hit;
}

fn tumble(state: ptr<function, State>, mobility: vec3<f32>, dt: f32) {
    let start = turn_back((*state).orientation, (*state).momentum);
    let calm = min(0.25 / max(length(start * mobility * (dt * 0.5)), TINY), 1.0) * (dt * 0.5);
    var middle = start;
    for (var index = 0u; index < 3u; index++) {
        middle = start + cross(middle, middle * mobility * calm);
    }
    (*state).orientation = normalize(compose((*state).orientation, vec4(middle * mobility * calm, 1.0)));
}

fn spin_of(state: State, mobility: vec3<f32>) -> vec3<f32> {
    return turn(state.orientation, turn_back(state.orientation, state.momentum) * mobility);
}

fn give(state: State, mobility: vec3<f32>, arm: vec3<f32>, along: vec3<f32>) -> f32 {
    let lever = turn_back(state.orientation, cross(arm, along));
    return 1.0 + dot(lever, lever * mobility);
}

// The fastest approach, or a negative number if no corner touches.
fn touch_body(
    obstacle: Obstacle,
    before: State,
    state: ptr<function, State>,
    gain: vec3<f32>,
    half_box: vec3<f32>,
    mobility: vec3<f32>,
) -> f32 {
    var body = *state;
    let skin = SKIN * min(min(half_box.x, half_box.y), half_box.z);
    let clearance = surface(obstacle, body.position);
    if clearance.w > length(half_box) + skin {
        return -1.0;
    }
    var touching = 0u;
    var fastest = -1.0;
    var deepest = 0.0;
    for (var index = 0u; index < 8u * CONTACT_PASSES; index++) {
        let corner = vec3<f32>(vec3(index, index >> 1u, index >> 2u) & vec3(1u)) * 2.0 - 1.0;
        let arm = turn(body.orientation, corner * half_box);
        let near = surface(obstacle, body.position + arm);
        if near.w < skin {
            let normal = near.xyz;
            touching++;
            deepest = min(deepest, near.w);
            let approach = max(-dot(body.velocity + cross(spin_of(body, mobility), arm), normal), 0.0);
            fastest = max(fastest, approach);
            let bounce = select(0.0, obstacle.bounce, approach > BOUNCE_SPEED);
            let blow = approach * (1.0 + bounce) / give(body, mobility, arm, normal);
            body.velocity += normal * blow;
            body.momentum += cross(arm, normal) * blow;

            let moving = body.velocity + cross(spin_of(body, mobility), arm);
            let slide = moving - normal * dot(moving, normal);
            let along = slide / max(length(slide), TINY);
            let brake = along * min(length(slide) / give(body, mobility, arm, along), obstacle.friction * blow);
            body.velocity -= brake;
            body.momentum -= cross(arm, brake);
        }
    }
    let up = clearance.xyz;
    body.position -= up * deepest;

    let weight = -dot(gain, up);
    let held = length(gain + up * weight) <= obstacle.friction * weight;
    let speed = length(body.velocity) + length(spin_of(body, mobility)) * length(half_box);
    if touching >= 3u * CONTACT_PASSES && held && speed < REST_SPEED {
        let position = before.position + up * dot(body.position - before.position, up);
        body = State(position, vec3(0.0), before.orientation, vec3(0.0));
    }
    *state = body;
    return fastest;
}
