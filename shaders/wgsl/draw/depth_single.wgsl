@group(2) @binding(1) var scene_depth: texture_depth_2d;

fn farthest_depth(pixel: vec2<u32>) -> f32 {
    return textureLoad(scene_depth, pixel, 0);
}
