// Group 2 of translucent draws: the depth of what is already drawn.

struct DepthInfo {
    // For a point at `z` in the view, the depth is `(a z + b) / (c z + d)` of these four.
    projection: vec4<f32>,
    // Zero if the host's depth target cannot be read, and a stand-in is bound.
    readable: u32,
}

@group(2) @binding(0) var<uniform> depth_info: DepthInfo;

fn depth_behind(pixel: vec2<u32>) -> f32 {
    if depth_info.readable == 0u {
        return view.far_depth;
    }
    return textureLoad(scene_depth, pixel, 0);
}

// How far in front of the camera a depth is.
fn distance_of(depth: f32) -> f32 {
    let p = depth_info.projection;
    return (p.y - p.w * depth) / (p.x - p.z * depth);
}
