// Adds the bloom, and brings unbounded light into a display's range by the curve of Khronos's PBR Neutral.

override ENCODE_SRGB: bool = false;

// Below this peak nothing is compressed. Above it the hue stays, and the colour pales.
const KNEE = 0.76;
const PALING = 0.15;

struct Toning {
    // What multiplies `bloom`.
    bloom: f32,
    // The reflection of a dielectric, which is taken off so that it shows its base colour. Zero for matt shading.
    offset: f32,
    // Zero to clip instead.
    compresses: u32,
    padding: u32,
}

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var<uniform> toning: Toning;
@group(0) @binding(2) var bloom: texture_2d<f32>;
@group(0) @binding(3) var bloom_sampler: sampler;

@vertex
fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return vec4(vec2(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

fn neutral(light: vec3<f32>) -> vec3<f32> {
    let least = min(min(min(light.r, light.g), light.b), 2.0 * toning.offset);
    let color = light - (least - least * least / max(4.0 * toning.offset, 1e-9));
    let peak = max(max(color.r, color.g), color.b);
    if peak <= KNEE {
        return color;
    }
    let room = 1.0 - KNEE;
    let shown = 1.0 - room * room / (peak - KNEE + room);
    return mix(vec3(shown), color * (shown / peak), 1.0 / (1.0 + PALING * (peak - shown)));
}

@fragment
fn tone(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    let texel = textureLoad(source, vec2<u32>(pixel.xy), 0);
    // A sum of many sprites can overflow a half float.
    var color = clamp(texel.rgb, vec3(0.0), vec3(65000.0));
    if toning.bloom > 0.0 {
        color += toning.bloom * textureSampleLevel(bloom, bloom_sampler, pixel.xy / vec2<f32>(textureDimensions(source)), 0.0).rgb;
    }
    color = select(saturate(color), neutral(color), toning.compresses != 0u);
    if ENCODE_SRGB {
        color = select(1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3(0.0031308));
    }
    return vec4(color, saturate(texel.a));
}
