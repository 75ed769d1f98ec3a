const MOST_VARIANTS: u32 = 4096u;

// An agent as it is drawn.
struct Instance {
    position: vec3<f32>,
    // If its character has choices, the lowest bits are the index of its variant.
    scale: f32,
    // A quaternion in four 16-bit signed fractions.
    rotation: vec2<u32>,
    // The square roots of red, green and blue, and the share of its pixels that are left out: a byte each.
    tint: u32,
    // The first row of its skinning matrices, or its first block of skinned vertices.
    base: u32,
}

fn unpack_rotation(packed: vec2<u32>) -> vec4<f32> {
    return vec4(unpack2x16snorm(packed.x), unpack2x16snorm(packed.y));
}

fn rotate(q: vec4<f32>, v: vec3<f32>) -> vec3<f32> {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

// The part of it that changes as it walks, packed tight.
struct PackedPlace {
    x: f32,
    y: f32,
    z: f32,
    rotation_xy: u32,
    rotation_zw: u32,
}

// The part that seldom changes.
struct PackedLook {
    // Zero where there is no agent.
    scale: f32,
    tint: u32,
    generation: u32,
}
