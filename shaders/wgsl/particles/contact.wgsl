// Where a rigid box's move meets an obstacle. The twin of the engine's `particles::scalar::contact`.

const SKIN = 0.02;
const BISECTIONS: u32 = 12u;
const LEAST_CROSS = 1e-4;

struct Sweep {
    start: vec3<f32>,
    end: vec3<f32>,
    start_orientation: vec4<f32>,
    orientation: vec4<f32>,
    half_box: vec3<f32>,
    skin: f32,
}

struct Contact {
    found: bool,
    // Whether the obstacle fills the plane all round the box, so that there is no anchor.
    is_flat: bool,
    order: f32,
    normal: vec3<f32>,
    gap: f32,
    height: f32,
    anchor: vec3<f32>,
}

fn corner_signs(index: u32) -> vec3<f32> {
    return vec3<f32>(vec3(index, index >> 1u, index >> 2u) & vec3(1u)) * 2.0 - 1.0;
}

fn unit_axis(index: u32) -> vec3<f32> {
    return vec3<f32>(vec3(index) == vec3(0u, 1u, 2u));
}

fn reach_of(orientation: vec4<f32>, half_box: vec3<f32>, direction: vec3<f32>) -> f32 {
    return dot(abs(turn_back(orientation, direction)), half_box);
}

fn order_of(start: f32, end: f32, skin: f32) -> f32 {
    return select(start + skin, (start + skin) / max(start - end, TINY), start > -skin);
}

fn contact_of(body: Sweep, obstacle: Obstacle) -> Contact {
    let radius = length(body.half_box) + body.skin;
    var contact = flat_face(body, obstacle, radius);
    if contact.is_flat {
        let up = contact.normal;
        let start = contact.height + dot(body.start - body.end, up) - reach_of(body.start_orientation, body.half_box, up);
        contact.gap = contact.height - reach_of(body.orientation, body.half_box, up);
        contact.order = order_of(start, contact.gap, body.skin);
        contact.found = contact.gap < body.skin;
    } else if surface(obstacle, body.start).w <= radius + distance(body.start, body.end) {
        contact = separate(body, obstacle);
    }
    return contact;
}

// Sets `is_flat`, and if that holds, `height` and `normal`.
fn flat_face(body: Sweep, obstacle: Obstacle, radius: f32) -> Contact {
    var contact: Contact;
    if is_kind(obstacle.kind, SOLID_PLANE, SOLID_KINDS) {
        contact.is_flat = true;
        contact.normal = obstacle.extent;
        contact.height = dot(body.end - obstacle.position, obstacle.extent);
    } else if is_box(obstacle) {
        let start = turn_back(obstacle.rotation, body.start - obstacle.position);
        let end = turn_back(obstacle.rotation, body.end - obstacle.position);
        let face = largest_axis(abs(start) - obstacle.extent);
        let up = face * sides(start);
        contact.is_flat = largest((max(abs(start), abs(end)) + radius - obstacle.extent) * (1.0 - face)) <= 0.0;
        contact.normal = turn(obstacle.rotation, up);
        contact.height = dot(end, up) - dot(obstacle.extent, face);
    }
    return contact;
}

// One of a box's three edges, or a capsule's one, as a unit vector. What a capsule lacks is zero.
fn edge_of(obstacle: Obstacle, index: u32) -> vec3<f32> {
    if is_box(obstacle) {
        return turn(obstacle.rotation, unit_axis(index));
    }
    return obstacle.extent * (f32(index == 0u) / max(length(obstacle.extent), TINY));
}

// How far along `axis` the box's centre is from the obstacle's, and how far it must be for the two to be apart.
fn spacing(obstacle: Obstacle, position: vec3<f32>, orientation: vec4<f32>, half_box: vec3<f32>, axis: vec3<f32>) -> vec2<f32> {
    let own = reach_of(orientation, half_box, axis);
    let offset = dot(position - obstacle.position, axis);
    if is_box(obstacle) {
        return vec2(offset, own + reach_of(obstacle.rotation, obstacle.extent, axis));
    }
    let along = 0.5 * dot(obstacle.extent, axis);
    return vec2(offset - along, own + abs(along) + obstacle.radius);
}

fn separate(body: Sweep, obstacle: Obstacle) -> Contact {
    var best = Contact(true, false, -HUGE, UP, body.skin, 0.0, vec3(0.0));
    var entry = 0.0;
    var exit = HUGE;
    let count = 15u + select(SWEEP_STEPS, 0u, is_box(obstacle));
    for (var index = 0u; index < count && best.found; index++) {
        var first = turn(body.start_orientation, unit_axis(index % 3u));
        var last = turn(body.orientation, unit_axis(index % 3u));
        if index < 3u {
            first = edge_of(obstacle, index);
            last = first;
        } else if index >= 15u && !is_box(obstacle) {
            let position = mix(body.start, body.end, min(entry, 1.0));
            first = surface(obstacle, position + nearest_to_capsule(body, obstacle, position)).xyz;
            last = first;
        } else if index >= 6u {
            let edge = edge_of(obstacle, index / 3u - 2u);
            first = cross(first, edge);
            last = cross(last, edge);
        }
        if dot(first, last) < LEAST_CROSS {
            continue;
        }
        let axis = normalize(last);
        let before = spacing(obstacle, body.start, body.start_orientation, body.half_box, normalize(first));
        let after = spacing(obstacle, body.end, body.orientation, body.half_box, axis);
        let center = spacing(obstacle, body.start, body.orientation, vec3(0.0), axis);
        for (var turned = 0u; turned < 2u; turned++) {
            let side = 1.0 - 2.0 * f32(turned);
            let start = min(before.x * side - before.y, center.x * side - center.y);
            let gap = after.x * side - after.y;
            best.found &= start <= -body.skin || gap < body.skin;
            if start > 0.0 && gap < start {
                entry = max(entry, start / (start - gap));
            } else if start < 0.0 && gap > 0.0 {
                exit = min(exit, start / (start - gap));
            }
            let order = order_of(start, gap, body.skin);
            if order > best.order {
                best.order = order;
                best.normal = axis * side;
                best.gap = gap;
            }
        }
    }
    let back = (body.start - body.end) * (1.0 - min(entry, 1.0));
    let passes_by = entry > exit && !first_touch(obstacle, body.start, body.end).found;
    best.found &= !passes_by && best.gap < body.skin;
    best.anchor = body.end + back - best.normal * (dot(back, best.normal) + min(best.gap, 0.0));
    best.height = reach_of(body.orientation, body.half_box, best.normal) + max(best.gap, 0.0);
    return best;
}

fn nearest_to_capsule(body: Sweep, capsule: Obstacle, position: vec3<f32>) -> vec3<f32> {
    let start = turn_back(body.orientation, capsule.position - position);
    let way = turn_back(body.orientation, capsule.extent);
    let long = max(length(way), TINY);
    var shares = saturate((vec2(-1.0, 1.0) * length(body.half_box) - dot(start, way) / long) / long);
    for (var index = 0u; index < BISECTIONS; index++) {
        let share = 0.5 * (shares.x + shares.y);
        let at = start + way * share;
        let is_past = dot(at - clamp(at, -body.half_box, body.half_box), way) > 0.0;
        shares = select(vec2(share, shares.y), vec2(shares.x, share), is_past);
    }
    return turn(body.orientation, clamp(start + way * shares.x, -body.half_box, body.half_box));
}

fn clamp_to_body(body: Sweep, arm: vec3<f32>) -> vec3<f32> {
    return turn(body.orientation, clamp(turn_back(body.orientation, arm), -body.half_box, body.half_box));
}

fn point_count(obstacle: Obstacle, contact: Contact) -> u32 {
    return select(select(9u, 32u, is_box(obstacle)), 8u, is_flat(contact));
}

// Lets the compiler see that planes are always flat.
fn is_flat(contact: Contact) -> bool {
    return SOLID_KINDS == SOLID_PLANE || contact.is_flat;
}

// The arm of the contact's point number `index`, and in `w` one if it touches or else zero.
fn contact_point(body: Sweep, obstacle: Obstacle, contact: Contact, index: u32) -> vec4<f32> {
    var arm = turn(body.orientation, corner_signs(index) * body.half_box);
    var touches = true;
    if !is_flat(contact) {
        if is_box(obstacle) && index < 24u {
            let entry = edge_into_box(body, obstacle, contact.anchor, arm, index);
            arm = entry.xyz;
            touches = entry.w != 0.0;
        } else if is_box(obstacle) {
            let corner = obstacle.position + turn(obstacle.rotation, corner_signs(index) * obstacle.extent);
            arm = clamp_to_body(body, corner - contact.anchor);
        } else if index < 8u {
            let near = surface(obstacle, contact.anchor + arm);
            arm = clamp_to_body(body, arm - near.xyz * (near.w + obstacle.radius));
        } else {
            arm = nearest_to_capsule(body, obstacle, contact.anchor);
        }
        touches &= surface(obstacle, contact.anchor + arm).w < 4.0 * body.skin;
    }
    return vec4(arm, f32(touches && contact.height + dot(arm, contact.normal) < body.skin));
}

fn edge_into_box(body: Sweep, obstacle: Obstacle, anchor: vec3<f32>, arm: vec3<f32>, index: u32) -> vec4<f32> {
    let start = turn_back(obstacle.rotation, anchor + arm - obstacle.position);
    let gap = abs(start) - obstacle.extent - 2.0 * body.skin;
    if largest(gap) <= 0.0 {
        return vec4(arm, f32(index < 8u));
    }
    let edge = turn(body.orientation, unit_axis(index / 8u) * corner_signs(index) * body.half_box * -2.0);
    let share = largest(gap / max(-turn_back(obstacle.rotation, edge) * sides(start), vec3(TINY)));
    return vec4(arm + edge * min(share, 1.0), f32(share <= 1.0));
}
