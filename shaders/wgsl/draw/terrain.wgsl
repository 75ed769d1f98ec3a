// A ground with heights. An instance is a square patch of it, with a skirt all round.

const PATCH_QUADS: u32 = 32u;
const GROUND_RADIUS: f32 = 20000.0;
// What the ground's colour turns to where it is too steep to walk.
const ROCK: vec3<f32> = vec3(0.24, 0.22, 0.2);

struct Patch {
    first: vec2<u32>,
    step: u32,
    padding: u32,
}

@group(1) @binding(0) var<storage, read> patches: array<Patch>;
@group(1) @binding(1) var<uniform> height_shape: HeightShape;
@group(1) @binding(2) var height_texture: texture_2d<f32>;

struct Point {
    @builtin(position) @invariant clip: vec4<f32>,
    @location(0) place: vec3<f32>,
    @location(1) slope: vec2<f32>,
}

fn height_at(point: vec2<i32>) -> f32 {
    return height_of_point(vec2<u32>(clamp(point, vec2(0), vec2<i32>(height_shape.size) - 1)));
}

@vertex
fn corner(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Point {
    let step = i32(patches[instance].step);
    let last = vec2<i32>(height_shape.size) - 1;
    let wanted = vec2<i32>(vec2(index % (PATCH_QUADS + 3u), index / (PATCH_QUADS + 3u))) - 1;
    let within = clamp(wanted, vec2(0), vec2(i32(PATCH_QUADS)));
    let point = min(vec2<i32>(patches[instance].first) + within * step, last);
    // At the map's edge the skirt goes out to the horizon, and elsewhere it hangs down.
    let is_skirt = wanted != within;
    let is_outer = is_skirt & ((point == vec2(0)) | (point == last));
    let outwards = select(vec2(0.0), vec2<f32>(wanted - within) * GROUND_RADIUS, is_outer);
    let drop = select(0.0, f32(step) * max(height_shape.spacing.x, height_shape.spacing.y), any(is_skirt & !is_outer));
    let level = height_shape.origin + vec2<f32>(point) * height_shape.spacing + outwards;
    let place = vec3(level.x, height_at(point) - drop, level.y);
    let ahead = vec2(height_at(point + vec2(step, 0)), height_at(point + vec2(0, step)));
    let behind = vec2(height_at(point - vec2(step, 0)), height_at(point - vec2(0, step)));
    let slope = select((ahead - behind) / (2.0 * f32(step) * height_shape.spacing), vec2(0.0), (point == vec2(0)) | (point == last));
    return Point(view.clip_from_world * vec4(place, 1.0), place, slope);
}

// For the pass that is drawn for its depth alone.
@fragment
fn unshaded() -> @location(0) vec4<f32> {
    return vec4(0.0, 0.0, 0.0, 1.0);
}

@fragment
fn terrain(in: Point) -> @location(0) vec4<f32> {
    let albedo = mix(view.ground_color, ROCK, smoothstep(0.7, 1.0, length(in.slope)));
    return vec4(to_target(shade_exactly(albedo, in.place, normal_of_slope(in.slope))), 1.0);
}
