// One step of a block of residents, from their state to the places, layers and edits that culling and
// posing read. It is the twin of resident/state.rs.

@group(0) @binding(3) var<storage, read_write> bodies: array<Body>;
@group(0) @binding(4) var<storage, read_write> places: array<PackedPlace>;
@group(0) @binding(5) var<storage, read_write> looks: array<PackedLook>;
// For each resident with goals: room for them in the model's space, then the goals in the world.
@group(0) @binding(7) var<storage, read_write> edits: array<Edit>;
@group(0) @binding(9) var<uniform> height_shape: HeightShape;
@group(0) @binding(10) var height_texture: texture_2d<f32>;

fn quaternion_product(a: vec4<f32>, b: vec4<f32>) -> vec4<f32> {
    return vec4(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

// `span` is 256 times the first edit, plus their number. `place` is a position and a scale.
fn resolve_goals(span: u32, place: vec4<f32>, rotation: vec4<f32>) {
    let inverse = vec4(-rotation.xyz, rotation.w);
    let count = span % 256u;
    for (var index = span / 256u; index < span / 256u + count; index++) {
        var edit = edits[index + count];
        if edit.kind == LIMB_AND_TIP && edit.cosine != 0.0 && has_heights() {
            let ground = slope_and_height(place.xz);
            let normal = normal_of_slope(ground.xy);
            let tilt = normalize(vec4(normal.z, 0.0, -normal.x, 1.0 + normal.y));
            edit.aim.y += ground.z - place.y;
            edit.rotation = normalize(mix(vec4(0.0, 0.0, 0.0, 1.0), tilt, edit.weight));
        }
        if edit.kind != TURN {
            let relative = edit.kind != LOOK && edit.sine != 0.0;
            edit.aim = rotate(inverse, edit.aim - select(place.xyz, vec3(0.0), relative)) / place.w;
            edit.rotation = vec4(rotate(inverse, edit.rotation.xyz), edit.rotation.w);
        }
        edits[index] = edit;
    }
    layers[resident].clip = span;
}

// Plays the resident's playback or its gaits. `pace` is its body's, if it has one.
fn advance_base(flags: u32, steered: bool, pace: f32, scale: f32) {
    var base = load(BASE_PLANE);
    let numbers = bitcast<vec4<f32>>(base);
    var played: Played;
    if (flags & WALKS) != 0u {
        played = play_gaits(base.x, numbers.zw, select(numbers.y, pace, steered), scale);
        base.w = bitcast<u32>(played.phases.y);
    } else {
        let blend = Blend(vec3(base.x & 0xffffu, base.x >> 16u, 0u), vec3(1.0 - numbers.y, numbers.y, 0.0));
        played = play_blend(blend, vec2(numbers.z, 0.0), numbers.w, (flags >> REPEAT_SHIFT) & 0xffu);
    }
    base.z = bitcast<u32>(played.phases.x);
    store(BASE_PLANE, base);
    show(played, 1.0, 0u, flags);
    base_layers = pushed_count;
}

// The twin of `Body::take_signals`.
fn give_signals(slot: u32, radius: f32, halts: bool, withdraws: bool) {
    let strike = select((body_flags & STRIKES) | select(0u, STRIKES, strikes), 0u, withdraws);
    let stretch = (body_flags & ~(HALTED | STRIKES | STRUCK)) | select(0u, HALTED, halts) | strike;
    if stretch != body_flags {
        bodies[slot].stretch = stretch;
    }
    if withdraws != (radius < 0.0) {
        bodies[slot].radius = -radius;
        bodies[slot].velocity = vec2(0.0);
        bodies[slot].pace = 0.0;
    }
}

@compute @workgroup_size(RESIDENT_THREADS)
fn control(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    resident = thread_index(group, grid, thread);
    if resident >= block.used {
        return;
    }
    let look = load(LOOK_PLANE);
    var flags = look.z;
    if (flags & ALIVE) == 0u {
        looks[resident] = PackedLook();
        return;
    }
    let links = load(LINKS_PLANE);
    var place = load_floats(PLACE_PLANE);
    var rotation = load_floats(ROTATION_PLANE);
    let steered = look.w != 0u;
    var body: Body;
    if steered {
        body = bodies[look.w - 1u];
        body_flags = body.stretch;
        flags |= select(0u, CHASER, (body.traits & CHASES) != 0u);
        place = vec4(body.position.x, select(place.y, body.height, (body.stretch & ON_GROUND) != 0u), body.position.y, place.w);
        let half = half_heading(body.facing);
        rotation = vec4(0.0, half.x, 0.0, half.y);
    }

    if (flags & (PLAYS | WALKS)) != 0u {
        advance_base(flags, steered, body.pace, place.w);
    }
    var stands = vec2(false);
    if links.w != 0u {
        stands = advance_machine(links.w, place.w, flags);
    }
    if steered {
        give_signals(look.w - 1u, body.radius, stands.x, stands.y);
    }
    if (flags & ROOT_MOTION) != 0u {
        let travel = total_travel();
        place += vec4(rotate(rotation, travel.xyz * place.w), 0.0);
        rotation = normalize(quaternion_product(rotation, vec4(0.0, sine_of(travel.w / 2.0), 0.0, cosine_of(travel.w / 2.0))));
    }
    if steered || (flags & ROOT_MOTION) != 0u {
        store_floats(PLACE_PLANE, place);
        store_floats(ROTATION_PLANE, rotation);
    }

    if any(cues) {
        list_cues(place.xyz, rotate(rotation, vec3(0.0, 0.0, 1.0)));
    }

    let edited = links.z != 0u && place.w > 0.0;
    if edited {
        resolve_goals(links.z, place, rotation);
    }
    store_layers(select(0u, EDITED, edited));
    places[resident] = PackedPlace(place.x, place.y, place.z, pack2x16snorm(rotation.xy), pack2x16snorm(rotation.zw));
    let variant = flags >> VARIANT_SHIFT;
    let with_variant = bitcast<f32>((bitcast<u32>(place.w) & ~(MOST_VARIANTS - 1u)) | (variant - 1u));
    looks[resident] = PackedLook(select(place.w, with_variant, variant != 0u && place.w > 0.0), look.x, look.y);
}
