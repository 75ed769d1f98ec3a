@group(2) @binding(1) var scene_depth: texture_depth_multisampled_2d;

fn farthest_depth(pixel: vec2<u32>) -> f32 {
    var farthest = 1.0 - view.far_depth;
    // Lavapipe 26 can crash on `textureNumSamples` in a branch that no thread takes.
    for (var sample = 0u; sample < depth_info.samples; sample++) {
        let depth = textureLoad(scene_depth, pixel, sample);
        farthest = select(max(farthest, depth), min(farthest, depth), view.far_depth == 0.0);
    }
    return farthest;
}
