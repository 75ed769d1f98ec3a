// The first binding of every draw: the camera and the light.

const MOST_CASCADES: u32 = 4u;

// One layer of the shadow map.
struct Cascade {
    from_world: mat4x4<f32>,
    // It holds all that is seen within this distance of the eye.
    reach: f32,
    // The size of a texel in the world, and half the size of the whole layer.
    texel: f32,
    radius: f32,
    padding: f32,
}

struct View {
    clip_from_world: mat4x4<f32>,
    // For directions: the camera's position is left out, which keeps them precise far from the origin.
    direction_from_clip: mat4x4<f32>,
    // From the nearest out.
    cascades: array<Cascade, MOST_CASCADES>,
    eye: vec3<f32>,
    // The share of light that one unit of air takes.
    haze: f32,
    right: vec3<f32>,
    // Pixels that one unit covers where the clip-space w is one.
    pixels_per_unit: f32,
    up: vec3<f32>,
    // Non-zero if the target neither is sRGB nor holds linear floats.
    encode_srgb: u32,
    to_sun: vec3<f32>,
    // Zero without shadows.
    shadow_distance: f32,
    sun_color: vec3<f32>,
    cascade_count: u32,
    sky_color: vec3<f32>,
    ground_height: f32,
    horizon_color: vec3<f32>,
    // One, or zero with reversed Z.
    far_depth: f32,
    ground_color: vec3<f32>,
    // Non-zero if surfaces reflect, and zero if all are matt.
    pbr: u32,
    viewport: vec2<f32>,
    // Non-zero if agents take the colour of their level of detail.
    show_levels: u32,
    light_count: u32,
    // The depth at which the first slice of the lights' clusters ends.
    first_slice: f32,
    // Non-zero if the smoke map is drawn.
    smoke: u32,
    padding: vec2<u32>,
}

@group(0) @binding(0) var<uniform> view: View;

// How far a point is in front of the camera.
fn view_depth(point: vec3<f32>) -> f32 {
    return dot(view.eye - point, cross(view.right, view.up));
}

fn is_orthographic() -> bool {
    return all(vec3(view.clip_from_world[0].w, view.clip_from_world[1].w, view.clip_from_world[2].w) == vec3(0.0));
}

// The unit vector from a point to the camera.
fn toward_eye(point: vec3<f32>) -> vec3<f32> {
    return select(normalize(view.eye - point), cross(view.right, view.up), is_orthographic());
}

// The share of a colour that is left after `away` units of air.
fn clearness(away: f32) -> f32 {
    return exp(-view.haze * away);
}

// What to write to the target for a linear colour.
fn to_target(color: vec3<f32>) -> vec3<f32> {
    if view.encode_srgb == 0u {
        return color;
    }
    let linear = saturate(color);
    return select(1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, linear * 12.92, linear <= vec3(0.0031308));
}

// One triangle over the whole target.
fn screen_corner(index: u32) -> vec2<f32> {
    return vec2(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
}
