// Makes the depth pyramid. A texel holds the least nearness of all the samples under it.
// Both sides of the first level are powers of two, so it reaches past the picture.

const CELL_PIXELS: u32 = 4u;
const PYRAMID_THREADS: u32 = 8u;

@group(1) @binding(0) var coarser: texture_storage_2d<r32float, write>;
@group(1) @binding(1) var finer: texture_2d<f32>;

@compute @workgroup_size(PYRAMID_THREADS, PYRAMID_THREADS)
fn first_level(@builtin(global_invocation_id) id: vec3<u32>) {
    let first = id.xy * CELL_PIXELS;
    let last_pixel = vec2<u32>(view.viewport) - 1u;
    var least = 3e38;
    if all(first <= last_pixel) {
        for (var index = 0u; index < CELL_PIXELS * CELL_PIXELS; index++) {
            let pixel = first + vec2(index % CELL_PIXELS, index / CELL_PIXELS);
            least = min(least, least_nearness(min(pixel, last_pixel)));
        }
    }
    store(id.xy, least);
}

@compute @workgroup_size(PYRAMID_THREADS, PYRAMID_THREADS)
fn next_level(@builtin(global_invocation_id) id: vec3<u32>) {
    let last = textureDimensions(finer) - 1u;
    var least = 3e38;
    for (var index = 0u; index < 4u; index++) {
        least = min(least, textureLoad(finer, min(2u * id.xy + vec2(index % 2u, index / 2u), last), 0).x);
    }
    store(id.xy, least);
}

fn store(texel: vec2<u32>, least: f32) {
    if all(texel < textureDimensions(coarser)) {
        textureStore(coarser, texel, vec4(least));
    }
}
