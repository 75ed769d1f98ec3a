// Shades the two layers of far agents into the targets, within their bands.

@group(1) @binding(1) var<storage, read> bands: array<vec2<u32>>;
@group(1) @binding(2) var<storage, read> samples: array<vec2<u32>>;
@group(1) @binding(3) var<storage, read> coverage: array<u32>;

fn band_corner(layer: u32, index: u32) -> vec4<f32> {
    let corner = (vec2(0x16u, 0x34u) >> vec2(index)) & vec2(1u);
    let row = f32(rows_of(bands[layer])[corner.y]);
    return vec4(f32(corner.x) * 2.0 - 1.0, 1.0 - 2.0 * row / f32(frame.size.y), 0.5, 1.0);
}

@vertex
fn samples_corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return band_corner(0u, index);
}

@vertex
fn coverage_corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return band_corner(1u, index);
}

fn position_at(pixel: vec2<f32>, depth: f32) -> vec3<f32> {
    let from_eye = view.direction_from_clip * vec4((pixel / vec2<f32>(frame.size) - 0.5) * vec2(2.0, -2.0), depth, 1.0);
    return view.eye + from_eye.xyz / from_eye.w;
}

struct Shaded {
    @location(0) color: vec4<f32>,
    @builtin(frag_depth) depth: f32,
}

// It runs for each sample of the target. One run for a pixel would need `sample_mask`, for which naga writes
// invalid SPIR-V.
@fragment
fn solid(@builtin(position) pixel: vec4<f32>, @builtin(sample_index) nth: u32) -> Shaded {
    let at = vec2<u32>(pixel.xy) * frame.samples + vec2(nth, nth / 2u) % frame.samples;
    let sample = samples[at.y * frame.size.x * frame.samples + at.x];
    if sample.y == 0u {
        discard;
    }
    let depth = depth_of(sample.y);
    var color = frame.level_color;
    if view.show_levels == 0u {
        color = shade(albedo_of(sample.x), position_at(pixel.xy, depth), normal_of(sample.x));
    }
    return Shaded(vec4(to_target(color), 1.0), depth);
}

@fragment
fn translucent(@builtin(position) pixel: vec4<f32>) -> Shaded {
    let word = (u32(pixel.y) * frame.size.x + u32(pixel.x)) * COVERAGE_WORDS;
    let optical_depth = f32(coverage[word + 3u]);
    if optical_depth == 0.0 {
        discard;
    }
    let albedo = vec3<f32>(vec3(coverage[word], coverage[word + 1u], coverage[word + 2u])) / optical_depth;
    let depth = depth_of(coverage[word + 4u]);
    var color = frame.level_color;
    if view.show_levels == 0u {
        // The mean light on a round body: its two halves.
        let position = position_at(pixel.xy, depth);
        let ahead = toward_eye(position) * 0.85;
        color = (shade(albedo, position, ahead - view.right * 0.527) + shade(albedo, position, ahead + view.right * 0.527)) / 2.0;
    }
    return Shaded(vec4(to_target(color), 1.0 - exp(-optical_depth / COVERAGE_UNIT)), depth);
}
