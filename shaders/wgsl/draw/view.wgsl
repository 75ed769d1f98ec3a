// Group 0 of every draw: the camera and the light, and how they shade a surface.

struct View {
    clip_from_world: mat4x4<f32>,
    // For directions: the camera's position is left out, which keeps them precise far from the origin.
    direction_from_clip: mat4x4<f32>,
    shadow_from_world: mat4x4<f32>,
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
    // The size of a texel of the shadow map, in the world.
    shadow_texel: f32,
    sky_color: vec3<f32>,
    ground_height: f32,
    horizon_color: vec3<f32>,
    // One, or zero with reversed Z.
    far_depth: f32,
    ground_color: vec3<f32>,
    viewport: vec2<f32>,
    // Non-zero if agents take the colour of their level of detail.
    show_levels: u32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;

// The share of the sun that reaches a point.
fn sunlight(position: vec3<f32>, away: f32) -> f32 {
    if away >= view.shadow_distance {
        return 1.0;
    }
    let at = (view.shadow_from_world * vec4(position, 1.0)).xyz;
    let uv = at.xy * vec2(0.5, -0.5) + 0.5;
    let spread = 0.5 / f32(textureDimensions(shadow_map).x);
    let lit = textureSampleCompareLevel(shadow_map, shadow_sampler, uv + vec2(spread, spread), at.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv + vec2(-spread, spread), at.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv + vec2(spread, -spread), at.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv + vec2(-spread, -spread), at.z);
    return mix(lit / 4.0, 1.0, smoothstep(0.75, 1.0, away / view.shadow_distance));
}

// The share of a colour that is left after `away` units of air.
fn clearness(away: f32) -> f32 {
    return exp(-view.haze * away);
}

// The linear colour of a matt surface in sun, sky and haze. `normal` is unit.
fn shade(albedo: vec3<f32>, position: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    // Looking the shadow up a little off the surface keeps it from shadowing itself.
    return shade_exactly(albedo, position + normal * (1.2 * view.shadow_texel), normal);
}

// The same for a surface that casts no shadow, so that shadows on it start right at the feet.
fn shade_exactly(albedo: vec3<f32>, position: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    let away = distance(position, view.eye);
    return mix(view.horizon_color, albedo * light_on(position, normal, away), clearness(away));
}

// From the sun, the sky and the ground. The surface is `away` from the eye.
fn light_on(position: vec3<f32>, normal: vec3<f32>, away: f32) -> vec3<f32> {
    let sky = (view.sky_color + view.horizon_color) * 0.35;
    let bounce = view.ground_color * (sky + view.sun_color * max(view.to_sun.y, 0.0));
    var light = mix(bounce, sky, normal.y * 0.5 + 0.5);
    let facing = dot(normal, view.to_sun);
    if facing > 0.0 {
        light += view.sun_color * facing * sunlight(position, away);
    }
    return light;
}

// What to write to the target for a linear colour.
fn to_target(color: vec3<f32>) -> vec3<f32> {
    if view.encode_srgb == 0u {
        return color;
    }
    let linear = saturate(color);
    return select(1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, linear * 12.92, linear <= vec3(0.0031308));
}
