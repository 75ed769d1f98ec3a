// A paved ground to the horizon, and a sky.

const GROUND_RADIUS: f32 = 20000.0;
const PAVING: vec2<f32> = vec2(1.5, 1.0);

struct Point {
    @builtin(position) clip: vec4<f32>,
    @location(0) place: vec3<f32>,
}

// Four triangles around the point under the eye, where interpolation is then most precise.
@vertex
fn ground_corner(@builtin(vertex_index) index: u32) -> Point {
    let angle = f32((index / 3u + index % 3u) % 4u) * 1.5707964;
    let outward = vec2(cos(angle), sin(angle)) * select(GROUND_RADIUS, 0.0, index % 3u == 0u);
    let place = vec3(view.eye.x + outward.x, view.ground_height, view.eye.z + outward.y);
    return Point(view.clip_from_world * vec4(place, 1.0), place);
}

@fragment
fn ground(in: Point) -> @location(0) vec4<f32> {
    var at = in.place.xz / PAVING;
    let footprint = fwidth(at) + 1e-6;
    at.x += floor(at.y) * 0.5;
    let stone = bitcast<vec2<u32>>(vec2<i32>(floor(at)));
    let mixed = (stone.x * 0x9e3779b9u) ^ (stone.y * 0x85ebca6bu);
    let tone = f32(((mixed ^ (mixed >> 15u)) * 0x2c1b3c6du) >> 24u) / 255.0 - 0.5;
    // Joints keep their darkness as they get thinner than a pixel; then the pattern fades.
    let joints = saturate((0.01 - (0.5 - abs(fract(at) - 0.5))) / footprint + 0.5) * saturate(0.02 / footprint);
    let detail = saturate(1.0 - 2.0 * max(footprint.x, footprint.y));
    let albedo = view.ground_color * (1.0 + detail * (0.16 * tone - 0.4 * max(joints.x, joints.y)));
    return vec4(to_target(shade_exactly(albedo, in.place, vec3(0.0, 1.0, 0.0))), 1.0);
}

// One triangle over the whole target, behind everything.
@vertex
fn sky_corner(@builtin(vertex_index) index: u32) -> Point {
    let corner = screen_corner(index);
    return Point(vec4(corner, view.far_depth, 1.0), (view.direction_from_clip * vec4(corner, 0.5, 1.0)).xyz);
}

@fragment
fn sky(in: Point) -> @location(0) vec4<f32> {
    let direction = normalize(in.place);
    let height = max(direction.y, 0.0);
    let sunward = max(dot(direction, view.to_sun), 0.0);
    let glow = 0.12 * pow(sunward, 24.0) + smoothstep(0.9997, 0.9999, sunward);
    let color = sky_at(height);
    return vec4(to_target(color + view.sun_color * glow * saturate(height * 20.0)), 1.0);
}
