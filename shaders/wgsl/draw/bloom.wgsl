// Spreads the light that is brighter than white, through a chain of ever smaller pictures and back.

// No pixel spreads more than this, or a lone highlight would flash.
const BRIGHTEST = 48.0;

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var source_sampler: sampler;

struct Corner {
    @builtin(position) clip: vec4<f32>,
    @location(0) uv: vec2<f32>,
}

@vertex
fn corner(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Corner(vec4(uv * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0), uv);
}

// From the picture itself, which may not be filterable, to half its size.
@fragment
fn excess(in: Corner) -> @location(0) vec4<f32> {
    var sum = vec3(0.0);
    for (var nth = 0u; nth < 4u; nth++) {
        let pixel = min(vec2<u32>(in.clip.xy) * 2u + vec2(nth % 2u, nth / 2u), textureDimensions(source) - 1u);
        let color = clamp(textureLoad(source, pixel, 0).rgb, vec3(0.0), vec3(65000.0));
        let peak = max(max(color.r, color.g), max(color.b, 1.0));
        sum += color * (min(peak - 1.0, BRIGHTEST) / peak);
    }
    return vec4(sum / 4.0, 1.0);
}

// Four filtered taps, each so many of the source's texels from the middle in both directions.
fn blurred(uv: vec2<f32>, texels: f32) -> vec4<f32> {
    let step = texels / vec2<f32>(textureDimensions(source));
    var sum = vec4(0.0);
    for (var nth = 0u; nth < 4u; nth++) {
        sum += textureSampleLevel(source, source_sampler, uv + step * (vec2(f32(nth % 2u), f32(nth / 2u)) * 2.0 - 1.0), 0.0);
    }
    return sum / 4.0;
}

@fragment
fn shrink(in: Corner) -> @location(0) vec4<f32> {
    return blurred(in.uv, 0.75);
}

// It is added to what the larger picture holds.
@fragment
fn grow(in: Corner) -> @location(0) vec4<f32> {
    return blurred(in.uv, 0.5);
}
