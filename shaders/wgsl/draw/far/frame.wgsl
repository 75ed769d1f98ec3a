// What the passes for far agents share: the layers that they write, and how those are packed.
//
// The layer of samples holds the nearest triangle at each. The layer of coverage sums, for each pixel, the
// agents that are too small for triangles. Each layer has a band: the rows of pixels that were written.

const FAR_THREADS: u32 = 64u;

// Words of a pixel's coverage: its red, green and blue, its optical depth, and the key of its nearest agent.
const COVERAGE_WORDS: u32 = 5u;
// What an optical depth of one adds to such a sum. A million opaque agents fit a word.
const COVERAGE_UNIT: f32 = 1024.0;

struct FarFrame {
    level_color: vec3<f32>,
    // Samples across a pixel, and down it.
    samples_across: u32,
    size: vec2<u32>,
    // Without 64-bit atomics: zero while depths are written, and one while the nearest write their surfaces.
    phase: u32,
    padding: u32,
}

@group(1) @binding(0) var<uniform> frame: FarFrame;

// No shaded surface is brighter. The coverage holds colours as shares of this.
fn brightest() -> vec3<f32> {
    return (view.sky_color + view.horizon_color + view.sun_color) * (1.0 + view.ground_color) + 1e-6;
}

// Nearer is greater, and zero is nothing.
fn depth_key(depth: f32) -> u32 {
    return select(~bitcast<u32>(abs(depth)), bitcast<u32>(abs(depth)) + 1u, view.far_depth == 0.0);
}

fn depth_of(key: u32) -> f32 {
    return bitcast<f32>(select(~key, key - 1u, view.far_depth == 0.0));
}

// A band is the rows below its top, and the row past its bottom. Both grow with it, and both are zero for none.
fn rows_of(band: vec2<u32>) -> vec2<u32> {
    return vec2(frame.size.y - band.x, max(band.y, frame.size.y - band.x));
}

// Six bits for the square root of each colour, and seven for each coordinate of the normal on an octahedron.
fn pack_surface(albedo: vec3<f32>, normal: vec3<f32>) -> u32 {
    let color = vec3<u32>(sqrt(saturate(albedo)) * 63.0 + 0.5);
    let n = normal / max(abs(normal.x) + abs(normal.y) + abs(normal.z), 1e-20);
    let folded = select(n.xz, (1.0 - abs(n.zx)) * select(vec2(-1.0), vec2(1.0), n.xz >= vec2(0.0)), n.y < 0.0);
    let place = vec2<u32>(folded * 63.0 + 63.5);
    return color.r | color.g << 6u | color.b << 12u | place.x << 18u | place.y << 25u;
}

fn albedo_of(surface: u32) -> vec3<f32> {
    let root = vec3<f32>((vec3(surface) >> vec3(0u, 6u, 12u)) & vec3(63u)) / 63.0;
    return root * root;
}

fn normal_of(surface: u32) -> vec3<f32> {
    let folded = vec2<f32>((vec2(surface) >> vec2(18u, 25u)) & vec2(127u)) / 63.0 - 1.0;
    let height = 1.0 - abs(folded.x) - abs(folded.y);
    let level = folded - select(vec2(-1.0), vec2(1.0), folded >= vec2(0.0)) * max(-height, 0.0);
    return normalize(vec3(level.x, height, level.y));
}
