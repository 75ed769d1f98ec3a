// Adds the light that `points.wgsl` has summed to the picture.

const GLOW_UNIT: u32 = 4096u;

// Red, green and blue for each pixel, row by row.
@group(1) @binding(0) var<storage, read> glow: array<u32>;

@vertex
fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return vec4(screen_corner(index), 1.0 - view.far_depth, 1.0);
}

@fragment
fn shine(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    let first = (u32(pixel.y) * u32(view.viewport.x) + u32(pixel.x)) * 3u;
    let light = vec3<f32>(vec3(glow[first], glow[first + 1u], glow[first + 2u])) / f32(GLOW_UNIT);
    return vec4(to_target(min(light, vec3(30000.0))), 0.0);
}
