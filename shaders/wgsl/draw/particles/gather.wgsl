// Appends what one chunk's living particles show to a list, whose length is an indirect draw's.

@group(2) @binding(0) var<storage, read_write> arguments: array<atomic<u32>, 5>;
@group(2) @binding(1) var<storage, read_write> quads: array<Quad>;
@group(2) @binding(3) var<storage, read_write> pieces: array<Piece>;
// For those that are sorted, a key and a place in `quads`. Each slot has its own entry, so that quads at equal
// depths keep one order from frame to frame.
@group(2) @binding(2) var<storage, read_write> order: array<vec2<u32>>;
// The entry of the chunk's first slot.
@group(3) @binding(0) var<uniform> first_entry: u32;

// The `first_entry` of a list that is not sorted.
const UNSORTED: u32 = 0xffffffffu;
// The share of a light that white smoke shows, where a white surface that faces it shows all.
const SMOKE_SCATTERING: f32 = 0.7;

fn light_on_sprite(position: vec3<f32>) -> vec3<f32> {
    if (paint.style & STYLE_LIT) == 0u {
        return vec3(1.0);
    }
    return whole_sky() + ground_bounce() / 2.0 + direct_light(position) * SMOKE_SCATTERING;
}

// The size of a pixel at `position`.
fn pixel_at(position: vec3<f32>) -> f32 {
    return max((view.clip_from_world * vec4(position, 1.0)).w, 0.0) / view.pixels_per_unit;
}

fn in_view(center: vec3<f32>, radius: f32) -> bool {
    let rows = transpose(view.clip_from_world);
    let planes = mat4x4(rows[3] + rows[0], rows[3] - rows[0], rows[3] + rows[1], rows[3] - rows[1]);
    let scales = vec4(length(planes[0].xyz), length(planes[1].xyz), length(planes[2].xyz), length(planes[3].xyz));
    return all(vec4(center, 1.0) * planes > -radius * scales);
}

fn frame_of(seen: Seen) -> f32 {
    if paint.frame_rate < 0.0 {
        return seen.life * (paint.frames - 1.0);
    }
    return (seen.age * paint.frame_rate + floor(unit(seen.random, STREAM_ATTITUDE + 1u) * paint.frames)) % paint.frames;
}

fn append(slot: u32, quad: Quad) {
    let place = atomicAdd(&arguments[0], 6u) / 6u;
    quads[place] = quad;
    if first_entry != UNSORTED {
        // The bits of a float that is not negative rise with it, so their complement puts the farthest first.
        order[first_entry + slot] = vec2(~bitcast<u32>(abs(view_depth(quad.center))), place);
    }
}

@compute @workgroup_size(SLOT_GROUP)
fn sprites(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    let slot = group_index(group, grid) * SLOT_GROUP + lane;
    let left = remaining(slot);
    if left < 0 {
        return;
    }
    let seen = see(slot, left);
    let stretch = stretch_of(slot, seen);
    if is_speck(seen, stretch) {
        return;
    }
    var heading = vec2(0.0, 1.0);
    var size = vec2(seen.size);
    if any(rules.spin != vec2(0.0)) {
        let angle = TAU * unit(seen.random, STREAM_ATTITUDE) + within(seen.random, STREAM_SPIN, rules.spin) * seen.age;
        heading = vec2(-sin(angle % TAU), cos(angle % TAU));
    }
    if length(stretch) > 1e-6 {
        heading = normalize(stretch);
        size.y += length(stretch);
    }
    let drawn = max(size, vec2(LEAST_WIDTH * pixel_at(seen.position)));
    if seen.size <= 0.0 || seen.color.a <= 0.0 || !in_view(seen.position, length(drawn) * 0.5) {
        return;
    }
    let opacity = seen.color.a * (size.x / drawn.x) * (size.y / drawn.y) * clearness(distance(seen.position, view.eye));
    let along = (view.right * heading.x + view.up * heading.y) * (drawn.y * 0.5);
    let side = (view.right * heading.y - view.up * heading.x) * (drawn.x * 0.5);
    append(slot, Quad(
        seen.position,
        paint.style,
        pack_halves(vec4(along, frame_of(seen))),
        pack_halves(vec4(side, paint.softness)),
        pack_halves(vec4(side, opacity)),
        pack_halves(vec4(seen.color.rgb * light_on_sprite(seen.position), opacity)),
    ));
}

// The slot of the particle born just before the one in `slot`, or `slot` itself if that one is not alive.
fn older(slot: u32) -> u32 {
    let own = (chunk.first + slot) % rules.stride;
    var other = slot - own + (own + rules.capacity - 1u) % rules.capacity;
    if (rules.features & HAS_LINKS) != 0u {
        other = slot - own + word(select(ORIENTATION, AFTER_BODY, (rules.features & HAS_BODY) != 0u), slot);
    }
    // If its slot has been taken again, that holds a younger one.
    return select(slot, other, remaining(other) >= 0 && bitcast<i32>(word(ID, slot) - word(ID, other)) > 0);
}

// The same for the one born just after. Links lead only backwards, so with them it is always `slot`.
fn younger(slot: u32) -> u32 {
    let own = (chunk.first + slot) % rules.stride;
    let other = slot - own + (own + 1u) % rules.capacity;
    let is_ring = (rules.features & HAS_LINKS) == 0u;
    return select(slot, other, is_ring && remaining(other) >= 0 && word(ID, other) == word(ID, slot) + 1u);
}

// Half the ribbon's width at a particle, and its opacity. The two pieces that meet there share it.
// `piece` is the way along one of them.
fn rib(slot: u32, seen: Seen, piece: vec3<f32>) -> vec4<f32> {
    let ends = vec2(older(slot), younger(slot));
    let tangent = select(vector(POSITION, ends.y) - vector(POSITION, ends.x), piece, ends.x == ends.y);
    let across = cross(tangent, view.eye - seen.position);
    let width = max(max(seen.size, LEAST_WIDTH * pixel_at(seen.position)), TINY);
    let opacity = seen.color.a * seen.size / width * clearness(distance(seen.position, view.eye));
    return vec4(across * (0.5 * width / max(length(across), TINY)), opacity);
}

@compute @workgroup_size(SLOT_GROUP)
fn ribbons(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    let slot = group_index(group, grid) * SLOT_GROUP + lane;
    let left = remaining(slot);
    if left < 0 {
        return;
    }
    let previous = older(slot);
    if previous == slot {
        return;
    }
    let first = see(previous, remaining(previous));
    let second = see(slot, left);
    let piece = second.position - first.position;
    let near = rib(previous, first, piece);
    append(slot, Quad(
        (first.position + second.position) * 0.5,
        paint.style,
        pack_halves(vec4(piece * 0.5, frame_of(first))),
        pack_halves(vec4(near.xyz, paint.softness)),
        pack_halves(rib(slot, second, piece)),
        pack_halves(vec4((first.color.rgb + second.color.rgb) * 0.5 * light_on_sprite(second.position), near.w)),
    ));
}

fn about(axis: vec3<f32>, angle: f32) -> vec4<f32> {
    let half_angle = (angle * 0.5) % TAU;
    return vec4(axis * sin(half_angle), cos(half_angle));
}

@compute @workgroup_size(SLOT_GROUP)
fn meshes(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    let slot = group_index(group, grid) * SLOT_GROUP + lane;
    let left = remaining(slot);
    if left < 0 {
        return;
    }
    let seen = see(slot, left);
    var rotation = vec4(0.0, 0.0, 0.0, 1.0);
    if (rules.features & HAS_BODY) != 0u {
        rotation = orientation_of(slot);
    } else if paint.face_velocity != 0u {
        let velocity = vector(VELOCITY, slot) + vec3(0.0, 0.0, 1e-6);
        let climb = about(vec3(-1.0, 0.0, 0.0), atan2(velocity.y, length(velocity.xz)));
        rotation = compose(about(UP, atan2(velocity.x, velocity.z)), climb);
    } else if any(rules.spin != vec2(0.0)) {
        let angle = within(seen.random, STREAM_SPIN, rules.spin) * seen.age;
        rotation = compose(attitude(seen.random), about(direction(seen.random, STREAM_SPIN_AXIS), angle));
    }
    let scale = rules.half_box * (2.0 * seen.size);
    pieces[atomicAdd(&arguments[1], 1u)] = Piece(seen.position, pack_halves(seen.color).x, scale, seen.color.b, rotation);
}
