// Gives a chunk's steered agents, and all that hangs from them, their places from the bodies, and the
// former their gaits. It overwrites what the CPU sent, which is only its guess.

struct Link {
    // One more than the slot of the body that carries it, or zero; plus WALKS.
    carrier: u32,
    // Against that body.
    motion: PackedPlace,
}

const WALKS: u32 = 0x80000000u;

// The chunk's agents, and the records in a plane of `layers`.
@group(0) @binding(0) var<uniform> sizes: vec4<u32>;
@group(0) @binding(1) var<storage, read> links: array<Link>;
@group(0) @binding(2) var<storage, read> intents: array<Intent>;
@group(0) @binding(3) var<storage, read> table: array<vec4<f32>>;
@group(0) @binding(4) var<storage, read> bodies: array<Body>;
@group(0) @binding(5) var<storage, read_write> places: array<PackedPlace>;
@group(0) @binding(6) var<storage, read_write> layers: array<LayerRecord>;

@compute @workgroup_size(STEER_THREADS)
fn carry(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let agent = item_index(group, grid, thread);
    if agent >= sizes.x || links[agent].carrier == 0u {
        return;
    }
    let slot = (links[agent].carrier & ~WALKS) - 1u;
    let body = bodies[slot];
    let own = links[agent].motion;
    let facing = body.facing;
    let half = half_heading(facing);
    let q = unpack_rotation(vec2(own.rotation_xy, own.rotation_zw));
    let turned = half.y * q + half.x * vec4(q.z, q.w, -q.x, -q.y);
    let at = body.position + facing * own.z + vec2(facing.y, -facing.x) * own.x;
    places[agent] = PackedPlace(at.x, body.height + own.y, at.y, pack2x16snorm(turned.xy), pack2x16snorm(turned.zw));

    let first = layers[sizes.y + agent];
    if links[agent].carrier < WALKS || ((first.clip >> 16u) & 15u) < 2u {
        return;
    }
    // The CPU's first two layers hold the places, and between them the weight, of the gaits.
    let second = layers[2u * sizes.y + agent];
    let stride = stride_of(intents[slot].gaits, intents[slot].scale, body.pace);
    // Gaits alone are not sent again, so their sum must not drift from frame to frame.
    let weight = select(first.weight + second.weight, 1.0, ((first.clip >> 16u) & 15u) == 2u);
    let slow_phase = select(body.phases.x, body.phases.y, stride.slow.x == 0.0);
    layers[sizes.y + agent] = LayerRecord((first.clip & 0xffff0000u) | u32(stride.slow.z), slow_phase * stride.slow.y, weight * (1.0 - stride.share));
    layers[2u * sizes.y + agent] = LayerRecord((second.clip & 0xffff0000u) | u32(stride.fast.z), body.phases.x * stride.fast.y, weight * stride.share);
}
