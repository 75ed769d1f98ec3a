// Lays the translucent parts over the picture. They were summed in any order, with weights by their distance
// (McGuire and Bavoil, 2013). That is exact for one layer, and for layers of one colour.

// The sums of premultiplied colours and of opacities.
@group(1) @binding(0) var sums: texture_2d<f32>;
// The share of the picture that all layers together let through.
@group(1) @binding(1) var revealed: texture_2d<f32>;

@vertex
fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return vec4(screen_corner(index), 1.0 - view.far_depth, 1.0);
}

@fragment
fn cover(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    let sum = min(textureLoad(sums, vec2<u32>(pixel.xy), 0), vec4(65000.0));
    if sum.a <= 0.0 {
        discard;
    }
    let opacity = 1.0 - textureLoad(revealed, vec2<u32>(pixel.xy), 0).r;
    return vec4(to_target(sum.rgb / sum.a) * opacity, opacity);
}
