// Group 2 of the shaders that read the depth of what is already drawn.

struct DepthInfo {
    // For a point at `z` in the view, the depth is `(a z + b) / (c z + d)` of these four.
    projection: vec4<f32>,
    // Of each pixel. Zero if the host's depth target cannot be read, and a stand-in is bound.
    samples: u32,
}

@group(2) @binding(0) var<uniform> depth_info: DepthInfo;

fn depth_behind(pixel: vec2<u32>) -> f32 {
    if depth_info.samples == 0u {
        return view.far_depth;
    }
    return textureLoad(scene_depth, pixel, 0);
}

// It is greater for nearer things, with either direction of Z.
fn nearness_of(depth: f32) -> f32 {
    return select(-depth, depth, view.far_depth == 0.0);
}

// That of the farthest sample of a pixel.
fn least_nearness(pixel: vec2<u32>) -> f32 {
    return nearness_of(select(view.far_depth, farthest_depth(pixel), depth_info.samples != 0u));
}

// How far in front of the camera a depth is.
fn distance_of(depth: f32) -> f32 {
    let p = depth_info.projection;
    return (p.y - p.w * depth) / (p.x - p.z * depth);
}
