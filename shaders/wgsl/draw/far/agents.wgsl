// What the two kernels that draw far agents read: one chunk's list, and its character's table of poses.

// The entries of a row of `poses` before its vertices. They are the `PoseSummary` of visibility/pose_summary.rs.
const SUMMARY_ENTRIES: u32 = 4u;

struct FarShape {
    // The diagonal of the character's bounds.
    size: f32,
    double_sided: u32,
    vertices: u32,
    triangles: u32,
    // The list starts here in `instances`, and goes down.
    last_instance: u32,
    // Whether the character has choices.
    varied: u32,
    // Whether some of it gives off light or is unlit.
    luminous: u32,
    padding: u32,
    // Of its mean `Finish`.
    factors: vec4<f32>,
    emission: vec4<f32>,
}

@group(1) @binding(1) var<storage, read_write> bands: array<atomic<u32>>;
@group(3) @binding(0) var<uniform> shape: FarShape;
// A vertex is its position, and its normal in three signed bytes.
@group(3) @binding(1) var<storage, read> poses: array<vec4<u32>>;
// An instance's `base` is two rows of `poses` in twelve bits each, and the second one's share in eight.
@group(3) @binding(2) var<storage, read> instances: array<Instance>;
@group(3) @binding(3) var variants: texture_2d<f32>;

fn summary_of(agent: Instance) -> vec4<f32> {
    if shape.varied != 0u {
        return variant_summary(agent.scale);
    }
    return vec4(1.0);
}

fn row_start(row: u32) -> u32 {
    return (row & 0xfffu) * (SUMMARY_ENTRIES + shape.vertices);
}

// Widens a layer's band to some rows of pixels.
fn widen_band(layer: u32, top: u32, bottom: u32) {
    let band = 2u * layer;
    // Reading first spares nearly every thread a write to these two words.
    if atomicLoad(&bands[band]) < frame.size.y - top {
        atomicMax(&bands[band], frame.size.y - top);
    }
    if atomicLoad(&bands[band + 1u]) <= bottom {
        atomicMax(&bands[band + 1u], bottom + 1u);
    }
}

// From clip space to pixels and depth.
fn on_screen(clip: vec4<f32>) -> vec3<f32> {
    return vec3((clip.xy / clip.w * vec2(0.5, -0.5) + 0.5) * vec2<f32>(frame.size), clip.z / clip.w);
}
