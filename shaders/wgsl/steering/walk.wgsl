// Moves each agent through one piece of a step: the twin of steering/walk.rs.

struct Capsule {
    start: vec2<f32>,
    end: vec2<f32>,
    radius: f32,
    padding: f32,
}

@group(0) @binding(5) var<storage, read> table: array<vec4<f32>>;
@group(0) @binding(6) var<storage, read> obstacles: array<Capsule>;
@group(0) @binding(7) var<uniform> ground: GroundLayout;
@group(0) @binding(8) var<storage, read> planes: array<f32>;
@group(0) @binding(9) var<storage, read> ways: array<vec4<f32>>;
@group(0) @binding(10) var<uniform> height_shape: HeightShape;
@group(0) @binding(11) var height_texture: texture_2d<f32>;

// Of a still obstacle: all that is within `radius` of the point at `offset`.
fn avoid(offset: vec2<f32>, radius: f32, wish: vec2<f32>, speed: f32) -> Influence {
    let range = radius + RANGE * body.radius;
    if dot(offset, offset) >= range * range {
        return Influence();
    }
    let side = clamp(KEEP_RIGHT + 16.0 * dot(perp(offset), wish) / max(range * speed, 1e-20), -KEEP_RIGHT, KEEP_RIGHT);
    return meet(offset, body.velocity, radius + body.radius, body.radius, range, side, body.facing);
}

fn take_height() {
    body.height = 0.0;
    if has_heights() {
        body.height = slope_and_height(body.position).z;
    }
    set_flag(ON_GROUND, has_heights());
}

// For a step that takes no time, or that answers queries before anybody walks.
@compute @workgroup_size(STEER_THREADS)
fn stand(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let slot = item_index(group, grid, thread);
    if slot < settings.agents {
        body = bodies[slot];
        take_height();
        bodies[slot] = body;
    }
}

@compute @workgroup_size(STEER_THREADS)
fn walk(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let index = item_index(group, grid, thread);
    if index >= atomicLoad(&cells.placed) {
        return;
    }
    let own = sorted[index];
    let intent = intents[own.slot];
    let radius = own.radius;
    let seconds = settings.seconds;
    body = bodies[own.slot];
    var influence = influence_on(own, body.facing);
    let around = surroundings_of(body.position, intent.route);
    let speed = select(intent.speed, 0.0, has_flag(HALTED));
    let wish = wish_of(intent, speed, around);

    var blocked = vec2(0.0);
    for (var nth = 0u; nth < settings.obstacles; nth++) {
        let obstacle = obstacles[nth];
        let line = obstacle.end - obstacle.start;
        let from_start = body.position - obstacle.start;
        let offset = line * saturate(dot(from_start, line) / max(dot(line, line), 1e-20)) - from_start;
        let met = avoid(offset, obstacle.radius, wish, speed);
        influence.force += met.force;
        blocked += met.push;
    }
    let foresees = intent.route < BY_WAY || around.flow.kind == NO_WAY;
    if around.wall.distance < select(TOUCH, RANGE, foresees) * radius {
        let outwards = unit_or_zero(around.wall.slope);
        if foresees {
            let met = avoid(outwards * -max(around.wall.distance, 0.0), 0.0, wish, speed);
            influence.force += met.force;
            blocked += met.push;
        } else {
            blocked += outwards * (TOUCH * radius - around.wall.distance);
        }
    }

    let heading = dot(unit_or_zero(wish), body.facing);
    let crowd = influence.crowd / CROWD_HALVING;
    let patience = 1.0 + influence.squeeze * SQUEEZE / radius + crowd * crowd;
    let force = (wish * (clamp(0.5 + heading, 0.1, 1.0) / patience) - body.velocity) / RELAXATION + influence.force;
    let slowing = length(body.velocity) * (1.0 - seconds / RELAXATION);
    let fastest = max(max(HURRY * speed, SIDESTEP * radius), slowing);
    body.velocity = at_most(body.velocity + at_most(force, MOST_ACCELERATION * radius) * seconds, fastest);
    let push = at_most(influence.push * min(PUSH * seconds, 1.0 / 3.0), MOST_PUSH * radius * seconds) + blocked * min(2.0 * PUSH * seconds, 1.0);
    let back = unit_or_zero(push);
    body.velocity += back * clamp(-dot(body.velocity, back), 0.0, length(push) * YIELDING);

    let ahead = body.velocity + wish * 0.5;
    let eagerness = saturate(length(ahead) / radius - 0.3);
    let across = dot(perp(body.facing), unit_or_zero(ahead));
    let angle = select(across, select(1.0, -1.0, across < 0.0), dot(body.facing, ahead) < 0.0);
    let turn = clamp(angle * TURNING, -MOST_TURNING, MOST_TURNING) * eagerness * seconds;
    body.facing = normalize(body.facing + perp(body.facing) * turn);
    body.pace += (dot(body.velocity, body.facing) - body.pace) * min(PACING * seconds, 1.0);

    body.position = moved(body.position, around.wall, body.velocity * seconds + push);
    take_height();

    if intent.gaits != 0u {
        let idle = table[intent.gaits].y;
        body.phases = fract(body.phases + vec2(stride_of(intent.gaits, intent.scale, body.pace).rate, select(0.0, 1.0 / idle, idle > 0.0)) * settings.leg_seconds);
    }
    bodies[own.slot] = body;
}
