// One step of steering. The entry points run in the order written: the first four sort the agents by
// cell, and `walk` is the twin of steering/avoid.rs and walk.rs.

struct Settings {
    agents: u32,
    obstacles: u32,
    cell_mask: u32,
    cell_width: u32,
    widest: f32,
    // Of one piece of the step.
    seconds: f32,
    // The legs move once, in the last piece and by the whole step, as a controller moves them on the CPU.
    leg_seconds: f32,
    padding: u32,
}

struct Capsule {
    start: vec2<f32>,
    end: vec2<f32>,
    radius: f32,
    padding: f32,
}

struct Cell {
    count: atomic<u32>,
    start: u32,
}

struct Cells {
    placed: atomic<u32>,
    // A bit for each size class that has agents.
    classes: atomic<u32>,
    all: array<Cell>,
}

struct Neighbour {
    position: vec2<f32>,
    velocity: vec2<f32>,
    radius: f32,
    slot: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> intents: array<Intent>;
@group(0) @binding(2) var<storage, read> table: array<vec4<f32>>;
@group(0) @binding(3) var<storage, read> obstacles: array<Capsule>;
@group(0) @binding(4) var<storage, read_write> bodies: array<Body>;
@group(0) @binding(5) var<storage, read_write> cells: Cells;
// For each slot, how many came to its cell before it.
@group(0) @binding(6) var<storage, read_write> ranks: array<u32>;
@group(0) @binding(7) var<storage, read_write> sorted: array<Neighbour>;

// steering/grid.rs explains the size classes.
fn class_of(radius: f32) -> u32 {
    let widest = bitcast<u32>(settings.widest);
    return min((widest - min(bitcast<u32>(radius), widest)) >> 23u, 31u);
}

fn range_of(size_class: u32) -> f32 {
    return ldexp(RANGE * settings.widest, -i32(size_class));
}

fn cell_of(position: vec2<f32>, size_class: u32) -> u32 {
    let at = bitcast<vec2<u32>>(vec2<i32>(floor(position * (1.0 / range_of(size_class)))));
    return (at.y * settings.cell_width + at.x + size_class * CLASS_STRIDE) & settings.cell_mask;
}

@compute @workgroup_size(STEER_THREADS)
fn clear(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let cell = item_index(group, grid, thread);
    if cell <= settings.cell_mask {
        atomicStore(&cells.all[cell].count, 0u);
    }
    if cell == 0u {
        atomicStore(&cells.placed, 0u);
        atomicStore(&cells.classes, 0u);
    }
}

// Also takes over what the game has changed.
@compute @workgroup_size(STEER_THREADS)
fn enlist(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let slot = item_index(group, grid, thread);
    if slot >= settings.agents {
        return;
    }
    let intent = intents[slot];
    var body = bodies[slot];
    let changed = body.stamps ^ intent.stamps;
    if changed != 0u || body.radius != intent.radius {
        if (changed & JOINED) != 0u {
            body = Body();
            body.velocity = intent.facing * intent.pace;
            body.pace = intent.pace;
            body.phases = intent.phases;
        }
        body.stamps = intent.stamps;
        body.radius = intent.radius;
        body.position = select(body.position, intent.position, (changed & (JOINED | MOVED)) != 0u);
        body.facing = select(body.facing, intent.facing, (changed & (JOINED | TURNED)) != 0u);
        body.stretch = select(body.stretch, (body.stretch & HALTED) | NO_STRETCH, (changed & (JOINED | ORDERED)) != 0u);
        bodies[slot] = body;
    }
    if body.radius > 0.0 {
        let size_class = class_of(body.radius);
        ranks[slot] = atomicAdd(&cells.all[cell_of(body.position, size_class)].count, 1u);
        // Reading first spares nearly every thread a write to this one word.
        if (atomicLoad(&cells.classes) & (1u << size_class)) == 0u {
            atomicOr(&cells.classes, 1u << size_class);
        }
    }
}

// Cells need no order among themselves, which spares a prefix sum.
@compute @workgroup_size(STEER_THREADS)
fn reserve(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let cell = item_index(group, grid, thread);
    if cell <= settings.cell_mask {
        let count = atomicLoad(&cells.all[cell].count);
        if count > 0u {
            cells.all[cell].start = atomicAdd(&cells.placed, count);
        }
    }
}

@compute @workgroup_size(STEER_THREADS)
fn place(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let slot = item_index(group, grid, thread);
    if slot < settings.agents && bodies[slot].radius > 0.0 {
        let body = bodies[slot];
        sorted[cells.all[cell_of(body.position, class_of(body.radius))].start + ranks[slot]] = Neighbour(body.position, body.velocity, body.radius, slot);
    }
}

struct Influence {
    force: vec2<f32>,
    push: vec2<f32>,
    squeeze: f32,
}

fn perp(v: vec2<f32>) -> vec2<f32> {
    return vec2(-v.y, v.x);
}

fn unit_or_zero(v: vec2<f32>) -> vec2<f32> {
    return v * inverseSqrt(max(dot(v, v), 1e-30));
}

fn at_most(v: vec2<f32>, most: f32) -> vec2<f32> {
    return v * min(most / max(length(v), 1e-20), 1.0);
}

fn meet(offset: vec2<f32>, closing: vec2<f32>, radii: f32, comfort: f32, range: f32, side: f32, escape: vec2<f32>) -> Influence {
    let squared = dot(offset, offset);
    let touch = radii + (TOUCH - 1.0) * comfort;
    let wide = radii + (COMFORT - 1.0) * comfort;
    var influence = Influence();
    if squared < touch * touch {
        influence.squeeze = touch - sqrt(squared);
        influence.push = select(escape, -unit_or_zero(offset), squared > 1e-20) * influence.squeeze;
    }
    let gap = max(squared - wide * wide, 0.0);
    let approach = dot(offset, closing);
    let speed = dot(closing, closing);
    let discriminant = approach * approach - speed * gap;
    if approach > 0.0 && discriminant > 0.0 {
        let time = gap / (approach + sqrt(discriminant));
        let urgency = max(1.0 / (time + REACTION) - 1.0 / (HORIZON + REACTION), 0.0);
        let fade = saturate(4.0 - squared * (4.0 / (range * range)));
        let away = closing * time - offset;
        influence.force = (away - perp(away) * side) * (AVOIDANCE * urgency * fade * discriminant / max(wide * wide * wide * sqrt(speed), 1e-30));
    }
    return influence;
}

fn escape_of(slot: u32) -> vec2<f32> {
    var bits = (slot ^ (slot >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    bits ^= bits >> 16u;
    return normalize(vec2(f32(bits & 0xffffu), f32(bits >> 16u)) - 32767.5);
}

fn influence_on(own: Neighbour) -> Influence {
    let escape = escape_of(own.slot);
    var sum = Influence();
    var classes = atomicLoad(&cells.classes) & (0xffffffffu >> (31u - min(class_of(own.radius) + SMALLER_CLASSES_SEEN, 31u)));
    for (; classes != 0u; classes &= classes - 1u) {
        let size_class = firstTrailingBit(classes);
        let range = range_of(size_class);
        let middle = cell_of(own.position, size_class);
        for (var near = 0u; near < 9u; near++) {
            let cell = (middle + (near / 3u - 1u) * settings.cell_width + near % 3u - 1u) & settings.cell_mask;
            let start = cells.all[cell].start;
            let end = start + min(atomicLoad(&cells.all[cell].count), MOST_IN_CELL);
            for (var index = start; index < end; index++) {
                let other = sorted[index];
                let offset = other.position - own.position;
                if other.slot != own.slot && dot(offset, offset) < range * range && class_of(other.radius) == size_class {
                    let radii = own.radius + other.radius;
                    let met = meet(offset, own.velocity - other.velocity, radii, radii, range, KEEP_RIGHT, escape);
                    sum = Influence(sum.force + met.force, sum.push + met.push, sum.squeeze + met.squeeze);
                }
            }
        }
    }
    return sum;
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

fn wish_of(body: ptr<function, Body>, intent: Intent) -> vec2<f32> {
    let radius = (*body).radius;
    var aim = intent.goal;
    var ends = true;
    if intent.route != 0u {
        let head = table[intent.route];
        if (*body).stretch == NO_STRETCH {
            (*body).stretch = nearest_stretch(intent.route, (*body).position);
        }
        let stretch = min((*body).stretch & ~ARRIVED, u32(head.x) - 1u);
        let line = table[intent.route + 1u + stretch];
        let span = distance(line.xy, line.zw);
        let direction = (line.zw - line.xy) / span;
        let offset = (*body).position - line.xy;
        let along = dot(offset, direction);
        let ahead = LOOK_AHEAD * radius;
        let last = head.z == 0.0 && stretch + 1u == u32(head.x);
        if !last && along > span - min(ahead, span) / 2.0 {
            (*body).stretch = (stretch + 1u) % u32(head.x);
        }
        let aside = perp(direction) * clamp(dot(perp(direction), offset), -head.y, head.y);
        aim = line.xy + direction * max(select(along + ahead, min(along + ahead, span), last), 0.0) + aside;
        ends = last && along + ahead >= span;
    }
    let away = distance(aim, (*body).position);
    let arrived = ends && away < select(1.0, 3.0, (*body).stretch >= ARRIVED) * radius;
    (*body).stretch = ((*body).stretch & ~ARRIVED) | select(0u, ARRIVED, arrived);
    let speed = select(intent.speed, min(intent.speed, away / BRAKING + radius), ends);
    return unit_or_zero(aim - (*body).position) * select(speed, 0.0, arrived);
}

@compute @workgroup_size(STEER_THREADS)
fn walk(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = item_index(group, grid, thread);
    if index >= atomicLoad(&cells.placed) {
        return;
    }
    let own = sorted[index];
    var intent = intents[own.slot];
    let radius = own.radius;
    let seconds = settings.seconds;
    var influence = influence_on(own);
    var body = bodies[own.slot];
    let halted = body.stretch & HALTED;
    body.stretch ^= halted;
    intent.speed = select(intent.speed, 0.0, halted != 0u);
    let wish = wish_of(&body, intent);
    body.stretch |= halted;

    var blocked = vec2(0.0);
    for (var nth = 0u; nth < settings.obstacles; nth++) {
        let obstacle = obstacles[nth];
        let line = obstacle.end - obstacle.start;
        let from_start = body.position - obstacle.start;
        let offset = line * saturate(dot(from_start, line) / max(dot(line, line), 1e-20)) - from_start;
        let range = obstacle.radius + RANGE * radius;
        if dot(offset, offset) < range * range {
            let side = clamp(KEEP_RIGHT + 16.0 * dot(perp(offset), wish) / max(range * intent.speed, 1e-20), -KEEP_RIGHT, KEEP_RIGHT);
            let met = meet(offset, body.velocity, obstacle.radius + radius, radius, range, side, body.facing);
            influence.force += met.force;
            blocked += met.push;
        }
    }

    let heading = dot(unit_or_zero(wish), body.facing);
    let patience = 1.0 + influence.squeeze * SQUEEZE / radius;
    let force = (wish * (clamp(0.5 + heading, 0.1, 1.0) / patience) - body.velocity) / RELAXATION + influence.force;
    let slowing = length(body.velocity) * (1.0 - seconds / RELAXATION);
    let fastest = max(max(HURRY * intent.speed, SIDESTEP * radius), slowing);
    body.velocity = at_most(body.velocity + at_most(force, MOST_ACCELERATION * radius) * seconds, fastest);
    let push = at_most(influence.push * min(PUSH * seconds, 1.0 / 3.0), MOST_PUSH * radius * seconds) + blocked * min(2.0 * PUSH * seconds, 1.0);
    let back = unit_or_zero(push);
    body.velocity += back * clamp(-dot(body.velocity, back), 0.0, length(push) * YIELDING);
    body.position += body.velocity * seconds + push;

    let ahead = body.velocity + wish * 0.5;
    let eagerness = saturate(length(ahead) / radius - 0.3);
    let across = dot(perp(body.facing), unit_or_zero(ahead));
    let angle = select(across, select(1.0, -1.0, across < 0.0), dot(body.facing, ahead) < 0.0);
    let turn = clamp(angle * TURNING, -MOST_TURNING, MOST_TURNING) * eagerness * seconds;
    body.facing = normalize(body.facing + perp(body.facing) * turn);
    body.pace += (dot(body.velocity, body.facing) - body.pace) * min(PACING * seconds, 1.0);

    if intent.gaits != 0u {
        let idle = table[intent.gaits].y;
        body.phases = fract(body.phases + vec2(stride_of(intent.gaits, intent.scale, body.pace).rate, select(0.0, 1.0 / idle, idle > 0.0)) * settings.leg_seconds);
    }
    bodies[own.slot] = body;
}
