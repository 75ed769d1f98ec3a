// Shades the two layers of far agents into the targets, within their bands.

@group(1) @binding(1) var<storage, read> bands: array<vec2<u32>>;
@group(1) @binding(2) var<storage, read> coverage: array<u32>;
@group(1) @binding(3) var<storage, read> samples: array<vec2<u32>>;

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

fn sample_at(pixel: vec2<f32>, nth: u32) -> vec2<u32> {
    let at = vec2<u32>(pixel) * frame.samples_across + vec2(nth, nth / 2u) % frame.samples_across;
    return samples[at.y * frame.size.x * frame.samples_across + at.x];
}

fn first_word(pixel: vec2<f32>) -> u32 {
    return (u32(pixel.y) * frame.size.x + u32(pixel.x)) * COVERAGE_WORDS;
}

// The share of a pixel that its tiny agents leave open.
fn transmittance(word: u32) -> f32 {
    return exp(-f32(coverage[word + 3u]) / COVERAGE_UNIT);
}

// The mean colour of those agents.
fn coverage_color(word: u32) -> vec3<f32> {
    let sums = vec3<f32>(vec3(coverage[word], coverage[word + 1u], coverage[word + 2u]));
    return sums / f32(max(coverage[word + 3u], 1u)) * brightest();
}

fn seen_color(matt: Matt, position: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    return hazed(matt_color(matt, position, normal, normal), position);
}

fn shaded(color: vec3<f32>, opacity: f32, key: u32) -> Shaded {
    return Shaded(vec4(to_target(select(frame.level_color, color, view.show_levels == 0u)), opacity), depth_of(key));
}

// For a multisampled target. It runs for each sample. One run for a pixel would need `sample_mask`, for which naga
// writes invalid SPIR-V.
@fragment
fn solid(@builtin(position) pixel: vec4<f32>, @builtin(sample_index) nth: u32) -> Shaded {
    let sample = sample_at(pixel.xy, nth);
    if sample.y == 0u {
        discard;
    }
    return shaded(seen_color(matt_in(sample.x), position_at(pixel.xy, depth_of(sample.y)), normal_in(sample.x)), 1.0, sample.y);
}

// For any other target. It shades the mean of a pixel's samples, and blends that in by their share.
@fragment
fn resolved(@builtin(position) pixel: vec4<f32>) -> Shaded {
    var sum = Matt();
    var count = 0.0;
    var normal = vec3(0.0, 1e-6, 0.0);
    var key = 0u;
    for (var nth = 0u; nth < 4u; nth++) {
        let sample = sample_at(pixel.xy, nth);
        if sample.y != 0u {
            let matt = matt_in(sample.x);
            sum = Matt(sum.diffuse + matt.diffuse, sum.sheen + matt.sheen, sum.emission + matt.emission);
            count += 1.0;
            normal += normal_in(sample.x);
            key = max(key, sample.y);
        }
    }
    if key == 0u {
        discard;
    }
    let mean = Matt(sum.diffuse / count, sum.sheen / count, sum.emission / count);
    let color = seen_color(mean, position_at(pixel.xy, depth_of(key)), normalize(normal));
    // The tiny agents are in the target already. Those that are nearer must also cover this agent's share.
    let word = first_word(pixel.xy);
    let uncovered = select(1.0, transmittance(word), coverage[word + 4u] > key);
    return shaded(mix(coverage_color(word), color, uncovered), count / 4.0, key);
}

@fragment
fn translucent(@builtin(position) pixel: vec4<f32>) -> Shaded {
    let word = first_word(pixel.xy);
    if coverage[word + 3u] == 0u {
        discard;
    }
    return shaded(coverage_color(word), 1.0 - transmittance(word), coverage[word + 4u]);
}
