// Brings unbounded light into a display's range. Below the knee nothing changes. Above it the
// brightest part approaches one, the hue stays, and the colour pales as overexposed film does.

override ENCODE_SRGB: bool = false;

const KNEE = 0.75;
const PALING = 0.12;

@group(0) @binding(0) var source: texture_2d<f32>;

@vertex
fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return vec4(vec2(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn tone(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    let texel = textureLoad(source, vec2<u32>(pixel.xy), 0);
    // A sum of many sprites can overflow a half float.
    var color = clamp(texel.rgb, vec3(0.0), vec3(65000.0));
    let peak = max(max(color.r, color.g), color.b);
    if peak > KNEE {
        let room = 1.0 - KNEE;
        let shown = 1.0 - room * room / (peak - KNEE + room);
        color = mix(vec3(shown), color * (shown / peak), 1.0 / (1.0 + PALING * (peak - shown)));
    }
    if ENCODE_SRGB {
        color = select(1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3(0.0031308));
    }
    return vec4(color, saturate(texel.a));
}
