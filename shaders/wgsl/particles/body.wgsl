// Rigid boxes. The twin of the engine's `particles::scalar::body`.

const BOUNCE_SPEED = 0.5;
const REST_SPEED = 0.05;
const CONTACT_PASSES: u32 = 2u;
const LEVEL = 0.99995;

struct Part {
    before: State,
    half_box: vec3<f32>,
    mobility: vec3<f32>,
    gain: vec3<f32>,
    dt: f32,
    drift: vec3<f32>,
    later: f32,
}

struct Outcome {
    // The fastest approach, or a negative number if no point touches.
    approach: f32,
    kill: bool,
    // The index of the obstacle that did either.
    obstacle: u32,
}

fn inertia(half_box: vec3<f32>) -> vec3<f32> {
    let square = half_box * half_box;
    return (square.yzx + square.zxy) / 3.0;
}

fn advance_body(
    frame: Frame,
    state: ptr<function, State>,
    mass: f32,
    half_box: vec3<f32>,
    ticks: u32,
    drift: vec3<f32>,
) -> Hit {
    let parts = max((ticks + BODY_TICKS - 1u) / BODY_TICKS, 1u);
    let glide = glide_of(mass, seconds(ticks) / f32(parts));
    let mobility = 1.0 / inertia(half_box);
    var hit: Hit;
    for (var done = 1u; done <= parts && !hit.kill; done++) {
        let before = *state;
        fly(frame, glide, state);
        if is_invalid(*state) {
            break;
        }
        tumble(state, mobility, glide.dt);
        let gain = (*state).velocity - before.velocity;
        let part = Part(before, half_box, mobility, gain, glide.dt, drift / f32(parts), f32(parts - done));
        let outcome = collide_body(frame, part, state);
        if outcome.kill || (outcome.approach > IMPACT_SPEED && !hit.found) {
            hit = Hit(true, outcome.kill, f32(done) / f32(parts), (*state).position, (*state).velocity, outcome.obstacle);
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

fn give_of(state: State, mobility: vec3<f32>, arm: vec3<f32>, along: vec3<f32>) -> f32 {
    let lever = turn_back(state.orientation, cross(arm, along));
    return 1.0 + dot(lever, lever * mobility);
}

// The obstacle number `index` at the end of the part.
fn obstacle_after(frame: Frame, part: Part, index: u32) -> Obstacle {
    var obstacle = placed(frame, rules.obstacles[index]);
    obstacle.position -= own_drift(obstacle, part.drift) * part.later;
    return obstacle;
}

// The box's move as seen from there.
fn sweep_against(part: Part, obstacle: Obstacle, state: State) -> Sweep {
    let start = part.before.position + own_drift(obstacle, part.drift);
    let skin = SKIN * -largest(-part.half_box);
    return Sweep(start, state.position, part.before.orientation, state.orientation, part.half_box, skin);
}

fn collide_body(frame: Frame, part: Part, state: ptr<function, State>) -> Outcome {
    let several = OBSTACLE_COUNT > 1u;
    var outcome = Outcome(-1.0, false, 0u);
    var acted = 0u;
    // The last contact's normal, and in `w` how far along it the box's centre must stay.
    var support = vec4(0.0);
    let turns = select(OBSTACLE_COUNT, MOST_TURNS, several);
    var goes_on = true;
    for (var turn_number = 1u; turn_number <= turns && goes_on; turn_number++) {
        var contact: Contact;
        contact.found = false;
        var met = 0u;
        for (var index = 0u; index < OBSTACLE_COUNT; index++) {
            let obstacle = obstacle_after(frame, part, index);
            let body = sweep_against(part, obstacle, *state);
            let other = contact_of(body, obstacle);
            let is_due = ((acted >> index) & 1u) == 0u && turn_number < MOST_TURNS;
            if other.found && (is_due || other.gap < -body.skin) && (!contact.found || other.order < contact.order) {
                contact = other;
                met = index;
            }
        }
        let obstacle = obstacle_after(frame, part, select(0u, met, several));
        let body = sweep_against(part, obstacle, *state);
        goes_on = false;
        if contact.found && turn_number == MOST_TURNS && surface(obstacle, body.start).w > 0.0 {
            (*state).position = body.start;
            (*state).orientation = body.start_orientation;
        } else if contact.found {
            acted |= 1u << met;
            let level = dot((*state).position, contact.normal) - contact.gap;
            let carried = own_drift(obstacle, part.drift) / max(part.dt, TINY);
            (*state).velocity -= carried;
            let approach = resolve(part, obstacle, body, contact, state);
            if several {
                let sunk = support.w - dot((*state).position, support.xyz);
                wedge_body(support.xyz, contact.normal, sunk, length(part.half_box), state);
            }
            support = vec4(contact.normal, level);
            (*state).velocity += carried;
            let kill = obstacle.kill != 0u && approach >= 0.0;
            outcome = Outcome(max(outcome.approach, approach), kill, select(outcome.obstacle, met, kill || approach > outcome.approach));
            goes_on = !outcome.kill;
        }
    }
    return outcome;
}

fn resolve(part: Part, obstacle: Obstacle, body: Sweep, contact: Contact, state: ptr<function, State>) -> f32 {
    let up = contact.normal;
    let points = point_count(obstacle, contact);
    var touching = 0u;
    var fastest = -1.0;
    for (var index = 0u; index < points * CONTACT_PASSES; index++) {
        let point = contact_point(body, obstacle, contact, index % points);
        if point.w != 0.0 {
            touching++;
            fastest = max(fastest, strike(obstacle, part.mobility, point.xyz, up, state));
        }
    }
    if !is_flat(contact) && touching == 0u && contact.gap < -body.skin {
        fastest = strike(obstacle, part.mobility, vec3(0.0), up, state);
    }
    (*state).position -= up * min(contact.gap, 0.0);

    let weight = -dot(part.gain, up);
    let held = length(part.gain + up * weight) <= obstacle.friction * weight;
    let speed = length((*state).velocity) + length(spin_of(*state, part.mobility)) * length(part.half_box);
    let is_balanced = is_flat(contact) || (largest(abs(turn_back((*state).orientation, up))) > LEVEL
        && surface(obstacle, contact.anchor - up * contact.height).w < body.skin);
    if touching >= 3u * CONTACT_PASSES && held && speed < REST_SPEED && is_balanced {
        let position = body.start + up * dot((*state).position - body.start, up);
        *state = State(position, vec3(0.0), body.start_orientation, vec3(0.0));
    }
    return fastest;
}

fn strike(obstacle: Obstacle, mobility: vec3<f32>, arm: vec3<f32>, normal: vec3<f32>, state: ptr<function, State>) -> f32 {
    var body = *state;
    let approach = max(-dot(body.velocity + cross(spin_of(body, mobility), arm), normal), 0.0);
    let bounce = select(0.0, obstacle.bounce, approach > BOUNCE_SPEED);
    let blow = approach * (1.0 + bounce) / give_of(body, mobility, arm, normal);
    body.velocity += normal * blow;
    body.momentum += cross(arm, normal) * blow;

    let moving = body.velocity + cross(spin_of(body, mobility), arm);
    let slide = moving - normal * dot(moving, normal);
    let along = slide / max(length(slide), TINY);
    let brake = along * min(length(slide) / give_of(body, mobility, arm, along), obstacle.friction * blow);
    (*state).velocity = body.velocity - brake;
    (*state).momentum = body.momentum - cross(arm, brake);
    return approach;
}

fn wedge_body(first: vec3<f32>, second: vec3<f32>, sunk: f32, most: f32, state: ptr<function, State>) {
    let facing = dot(first, second);
    let give = 1.0 - facing * facing;
    if sunk > 0.0 && facing < -0.5 && give >= LEAST_GIVE && sunk <= most * sqrt(give) {
        let opening = normalize(first + second);
        (*state).position += (first - second * facing) * (sunk / give);
        (*state).velocity -= opening * min(dot((*state).velocity, opening), 0.0);
    }
}
