// The buffer of point and spot lights. The view is cut into clusters: tiles of the picture, and slices of its depth.
//
// The buffer starts with two words for each cluster: where its list starts, and its length. Then come the number of
// entries in use, the lights, and the entries of all lists, which are the lights' numbers.

const TILES_ACROSS: u32 = 32u;
const TILES_DOWN: u32 = 18u;
const SLICES_DEEP: u32 = 64u;
const SLICES_PER_OCTAVE: f32 = 7.0;
const LIGHT_CLUSTERS: u32 = TILES_ACROSS * TILES_DOWN * SLICES_DEEP;
const USED_ENTRIES: u32 = 2u * LIGHT_CLUSTERS;
const FIRST_LIGHT: u32 = USED_ENTRIES + 4u;
const LIGHT_WORDS: u32 = 12u;
// The start of a list that did not fit. Every light then counts.
const ALL_LIGHTS: u32 = 0xffffffffu;

struct PlacedLight {
    position: vec3<f32>,
    // Zero for a light that is out.
    range: f32,
    color: vec3<f32>,
    // The cone lets through the square of `dot(cone_axis, direction) + cone_offset`, held between zero and one.
    cone_offset: f32,
    cone_axis: vec3<f32>,
    padding: u32,
}

fn slice_at(depth: f32) -> u32 {
    return u32(clamp(log2(max(depth, 1e-20) / view.first_slice) * SLICES_PER_OCTAVE + 1.0, 0.0, f32(SLICES_DEEP - 1u)));
}

// What is beside the picture has the tile at its edge.
fn tile_at(clip: vec4<f32>) -> vec2<u32> {
    let tiles = vec2(f32(TILES_ACROSS), f32(TILES_DOWN));
    return vec2<u32>(clamp((clip.xy / max(clip.w, 1e-9) * 0.5 + 0.5) * tiles, vec2(0.0), tiles - 1.0));
}

fn cluster_at(tile: vec2<u32>, slice: u32) -> u32 {
    return (slice * TILES_DOWN + tile.y) * TILES_ACROSS + tile.x;
}
