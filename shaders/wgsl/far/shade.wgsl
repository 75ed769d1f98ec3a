// Shades the two layers of far agents into the targets, once for each pixel of their bands.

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

struct Solid {
    @location(0) color: vec4<f32>,
    @builtin(frag_depth) depth: f32,
    @builtin(sample_mask) mask: u32,
}

// Of a multisampled target it covers as many samples as triangles do.
@fragment
fn solid(@builtin(position) pixel: vec4<f32>) -> Solid {
    let first = vec2<u32>(pixel.xy) * frame.samples;
    var albedo = vec3(0.0);
    var normal = vec3(0.0);
    var nearest = 0u;
    var mask = 0u;
    for (var nth = 0u; nth < frame.samples * frame.samples; nth++) {
        let sample = samples[(first.y + nth / 2u) * frame.size.x * frame.samples + first.x + nth % 2u];
        if sample.y != 0u {
            albedo += albedo_of(sample.x);
            normal += normal_of(sample.x);
            nearest = max(nearest, sample.y);
            mask |= 1u << nth;
        }
    }
    if mask == 0u {
        discard;
    }
    let depth = depth_of(nearest);
    var color = frame.level_color;
    if view.show_levels == 0u {
        let unit = normal * inverseSqrt(max(dot(normal, normal), 1e-12));
        color = shade(albedo / f32(countOneBits(mask)), position_at(pixel.xy, depth), unit);
    }
    return Solid(vec4(to_target(color), 1.0), depth, select(mask * 0x1111u, 0xffffu, frame.samples == 1u));
}

struct Translucent {
    @location(0) color: vec4<f32>,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn translucent(@builtin(position) pixel: vec4<f32>) -> Translucent {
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
    return Translucent(vec4(to_target(color), 1.0 - exp(-optical_depth / COVERAGE_UNIT)), depth);
}
