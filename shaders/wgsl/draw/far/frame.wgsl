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

// Few shaded surfaces are brighter. The coverage holds colours as shares of this.
fn brightest() -> vec3<f32> {
    return (view.sky_color + view.horizon_color + view.sun_color) * (1.0 + view.ground_color) + 0.1;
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
