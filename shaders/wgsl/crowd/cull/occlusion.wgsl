// Group 1 of the late phase: tests against the depth pyramid, which `draw/pyramid.wgsl` makes.

// The pixels across a cell of the pyramid's first level.
const CELL_PIXELS: u32 = 4u;
// In pixels. The smallest agents spread their coverage a little past their spheres.
const SCREEN_MARGIN: f32 = 2.0;

struct PyramidView {
    clip_from_world: mat4x4<f32>,
    right: vec3<f32>,
    // A depth times this is its nearness, which is greater for nearer things.
    nearness_sign: f32,
    up: vec3<f32>,
    // Depths that differ by less may be equal in the target.
    depth_step: f32,
    viewport: vec2<f32>,
    levels: u32,
    padding: u32,
}

@group(1) @binding(0) var<uniform> pyramid_view: PyramidView;
@group(1) @binding(1) var pyramid: texture_2d<f32>;

// Whether all of a box is behind what is drawn. It reaches from `middle` along each of the `axes`, both ways.
fn is_hidden(middle: vec3<f32>, axes: mat3x3<f32>) -> bool {
    let to_clip = pyramid_view.clip_from_world;
    let clip_middle = to_clip * vec4(middle, 1.0);
    let clip_axes = mat3x4(to_clip[0], to_clip[1], to_clip[2]) * axes;
    // Of the corners: x to the right, y downwards, and the nearness.
    var low = vec3(3e38);
    var high = vec3(-3e38);
    var is_ahead = true;
    for (var index = 0u; index < 8u; index++) {
        let sides = vec3<f32>((vec3(index) >> vec3(0u, 1u, 2u)) & vec3(1u)) * 2.0 - 1.0;
        let corner = clip_middle + clip_axes * sides;
        let at = corner.xyz * vec3(1.0, -1.0, pyramid_view.nearness_sign) * (1.0 / corner.w);
        low = min(low, at);
        high = max(high, at);
        is_ahead = is_ahead && corner.w > 0.0;
    }
    let nearest = high.z + abs(high.z) * 1e-6 + pyramid_view.depth_step;
    return is_ahead && is_all_nearer(cell_at(low.xy, -SCREEN_MARGIN), cell_at(high.xy, SCREEN_MARGIN), nearest);
}

fn cell_at(point: vec2<f32>, margin: f32) -> vec2<u32> {
    let pixel = (point * 0.5 + 0.5) * pyramid_view.viewport + margin;
    return vec2<u32>(clamp(pixel, vec2(0.0), pyramid_view.viewport - 1.0)) / CELL_PIXELS;
}

// Whether all that is drawn in a rectangle of cells is nearer than `nearness`. It reads at most five by five texels.
fn is_all_nearer(first: vec2<u32>, last: vec2<u32>, nearness: f32) -> bool {
    let span = max(last.x - first.x, last.y - first.y);
    let level = min(firstLeadingBit(max(span, 2u)) - 1u, pyramid_view.levels - 1u);
    for (var y = first.y >> level; y <= last.y >> level; y++) {
        for (var x = first.x >> level; x <= last.x >> level; x++) {
            if !(textureLoad(pyramid, vec2(x, y), level).x > nearness) {
                return false;
            }
        }
    }
    return true;
}

fn is_box_hidden(middle: vec3<f32>, half_size: vec3<f32>) -> bool {
    return is_hidden(middle, mat3x3(vec3(half_size.x, 0.0, 0.0), vec3(0.0, half_size.y, 0.0), vec3(0.0, 0.0, half_size.z)));
}

// The cube around it that faces the camera is the smallest on screen.
fn is_sphere_hidden(center: vec3<f32>, radius: f32) -> bool {
    let right = pyramid_view.right;
    let up = pyramid_view.up;
    return is_hidden(center, mat3x3(right, up, cross(right, up)) * radius);
}
