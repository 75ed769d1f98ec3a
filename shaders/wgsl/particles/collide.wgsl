// Points against obstacles. The twin of the engine's `particles::scalar::collide`.

const IMPACT_SPEED = 0.25;
const LEAST_GIVE = 1e-4;

struct Leg {
    position: vec3<f32>,
    velocity: vec3<f32>,
    share: f32,
}

struct Push {
    position: vec3<f32>,
    velocity: vec3<f32>,
}

struct Support {
    // The obstacle's bit, or zero if there is none.
    bit: u32,
    point: vec3<f32>,
    normal: vec3<f32>,
    push: Push,
    ledge: f32,
}

fn leg_after(leg: Leg, share: f32, end: State) -> Leg {
    return Leg(
        leg.position + (end.position - leg.position) * share,
        leg.velocity + (end.velocity - leg.velocity) * share,
        leg.share + (1.0 - leg.share) * share,
    );
}

// What `sweep` carries from one contact to the next.
struct Progress {
    leg: Leg,
    support: Support,
    cleared: u32,
    hit: Hit,
}

fn sweep(frame: Frame, before: State, state: ptr<function, State>, glide: Glide, drift: vec3<f32>) -> Hit {
    let has_ledges = (SOLID_KINDS & SOLID_BOX) != 0u;
    var progress: Progress;
    progress.leg = Leg(before.position, before.velocity, 0.0);
    // A lone obstacle has one contact, and perhaps a ledge.
    let turns = select(OBSTACLE_COUNT + u32(has_ledges), MOST_TURNS, OBSTACLE_COUNT > 1u);
    // Software adapters skip a branch that no lane takes, but not what follows a `break`.
    var goes_on = true;
    for (var turn_number = 1u; turn_number <= turns && goes_on; turn_number++) {
        let leg = progress.leg;
        var touch = Touch(false, 1.0, vec3(0.0), UP);
        var met = 0u;
        for (var index = 0u; index < OBSTACLE_COUNT; index++) {
            let obstacle = placed(frame, rules.obstacles[index]);
            let other = first_touch(obstacle, leg.position + own_drift(obstacle, drift) * (1.0 - leg.share), (*state).position);
            if other.found && ((progress.cleared >> index) & 1u) == 0u && (!touch.found || other.share < touch.share) {
                touch = other;
                met = index;
            }
        }
        let support = progress.support;
        if has_ledges && support.bit != 0u && support.ledge < touch.share && turn_number < MOST_TURNS {
            let beyond = 1.0 - support.ledge;
            progress.leg = leg_after(leg, support.ledge, *state);
            (*state).position -= support.push.position * (beyond * beyond);
            (*state).velocity -= support.push.velocity * beyond;
            progress.cleared = support.bit;
            progress.support.bit = 0u;
        } else if touch.found {
            goes_on = meet(frame, met, touch, turn_number, glide, drift, &progress, state);
        } else {
            goes_on = false;
        }
    }
    return progress.hit;
}

// One contact with the obstacle number `met`. Returns whether the move goes on.
fn meet(
    frame: Frame,
    met: u32,
    first: Touch,
    turn_number: u32,
    glide: Glide,
    drift: vec3<f32>,
    progress: ptr<function, Progress>,
    state: ptr<function, State>,
) -> bool {
    let several = OBSTACLE_COUNT > 1u;
    let obstacle = placed(frame, rules.obstacles[select(0u, met, several)]);
    let touch = over_seam(frame, obstacle, first);
    let carried = own_drift(obstacle, drift) / max(glide.dt, TINY);
    var leg = leg_after((*progress).leg, touch.share, *state);
    leg.position = touch.point - own_drift(obstacle, drift) * (1.0 - leg.share);
    let approach = max(dot(carried - leg.velocity, touch.normal), 0.0);
    let blow = approach * select(1.0, 1.0 + obstacle.bounce, turn_number <= ELASTIC_TURNS);
    let kill = obstacle.kill != 0u;
    leg.velocity += touch.normal * blow;
    if kill || approach > IMPACT_SPEED {
        (*progress).hit = Hit(true, kill, leg.share, leg.position, leg.velocity, met);
    }
    if kill || (several && turn_number == MOST_TURNS) {
        (*state).position = touch.point;
        (*state).velocity = leg.velocity;
        return false;
    }

    (*state).velocity -= carried;
    let push = respond(obstacle, touch, blow, glide, &leg, state);
    let earlier = (*progress).support;
    (*progress).cleared = 1u << met;
    if several && earlier.bit != 0u {
        let sunk = dot(earlier.point - (*state).position, earlier.normal);
        let rest = (1.0 - leg.share) * glide.dt;
        let tolerance = tolerance_of(obstacle, touch.point);
        let is_wedged = dot((*state).position - touch.point, touch.normal) <= tolerance
            && wedge(earlier.normal, touch.normal, sunk, obstacle.friction, rest, state);
        if is_wedged || sunk <= tolerance {
            (*progress).cleared |= earlier.bit;
        }
    }
    (*state).velocity += carried;
    let ledge = select(1.0, ledge_of(obstacle, touch.point, (*state).position), dot(push.position, touch.normal) > 0.0);
    (*progress).support = Support(1u << met, touch.point, touch.normal, push, ledge);
    (*progress).leg = leg;
    return true;
}

fn respond(
    obstacle: Obstacle,
    touch: Touch,
    blow: f32,
    glide: Glide,
    leg: ptr<function, Leg>,
    state: ptr<function, State>,
) -> Push {
    let normal = touch.normal;
    let rest = (1.0 - (*leg).share) * glide.dt;
    let reach = rest * glide.reach / max(mix(glide.dt, glide.reach, (*leg).share), TINY);
    let lift = blow * reach;
    let kept = blow * max(1.0 - glide.rate * reach, 0.0);
    let position = (*state).position + normal * lift;
    let velocity = (*state).velocity + normal * kept;
    let depth = max(dot(touch.point - position, normal), 0.0);
    let support = min(max(-dot(velocity, normal), 0.0), 2.0 * depth / max(rest, TINY));
    let slide = velocity - normal * dot(velocity, normal);
    let load = max(kept + support, TINY);
    let brake = slide * (min(obstacle.friction * load / max(length(slide), TINY), 1.0) / load);
    let push = Push(normal * depth - brake * (0.5 * support * rest), (normal - brake) * support);
    (*leg).velocity -= brake * kept;
    (*state).position = position + push.position - brake * lift;
    (*state).velocity = velocity + push.velocity - brake * kept;
    return push;
}

fn wedge(first: vec3<f32>, second: vec3<f32>, sunk: f32, friction: f32, rest: f32, state: ptr<function, State>) -> bool {
    let facing = dot(first, second);
    let give = 1.0 - facing * facing;
    if sunk <= 0.0 || facing >= 0.0 || give < LEAST_GIVE {
        return false;
    }
    let away = (first - second * facing) / give;
    let approach = max(-dot((*state).velocity, first), 0.0);
    let crease = cross(first, second) / sqrt(give);
    let grip = friction * approach * (1.0 - facing) / give;
    let brake = crease * clamp(dot((*state).velocity, crease), -grip, grip);
    (*state).position += away * sunk - brake * (0.5 * rest);
    (*state).velocity += away * approach - brake;
    return true;
}
