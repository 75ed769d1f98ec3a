// Agents a few pixels tall: a rectangle as large as the silhouette, coloured in slices.
//
// Not instanced, since an instance of six vertices leaves most of a GPU's lanes idle.

const SLICES: u32 = 8u;

struct ImpostorShape {
    radii: vec2<f32>,
    first_instance: u32,
    // Whether the character has choices.
    varied: u32,
    level_color: vec3<f32>,
    // The far agents start here, and go down.
    last_instance: u32,
    // Of the character's mean `Finish`.
    factors: vec4<f32>,
    emission: vec4<f32>,
    // For each slice from the base up, the colour that takes no tint and the colour that does.
    slices: array<array<vec4<f32>, 2>, SLICES>,
}

// Documented in visibility/impostor_poses.rs.
struct ImpostorPose {
    middle: vec3<f32>,
    height: f32,
    spine: vec3<f32>,
    girth: f32,
}

@group(1) @binding(0) var<uniform> shape: ImpostorShape;
// An instance's `base` is two rows of `poses` in twelve bits each, and the second one's share in eight.
@group(1) @binding(1) var<storage, read> instances: array<Instance>;
@group(1) @binding(2) var<storage, read> poses: array<ImpostorPose>;
@group(1) @binding(3) var variants: texture_2d<f32>;

fn pose_of(agent: Instance) -> ImpostorPose {
    let a = poses[agent.base & 0xfffu];
    let b = poses[(agent.base >> 12u) & 0xfffu];
    let share = f32(agent.base >> 24u) / 255.0;
    // The offset gives two opposite spines a direction between them.
    let spine = normalize(mix(a.spine, b.spine, share) + vec3(1e-3, 0.0, 0.0));
    return ImpostorPose(mix(a.middle, b.middle, share), mix(a.height, b.height, share), spine, mix(a.girth, b.girth, share));
}

struct Card {
    @builtin(position) clip: vec4<f32>,
    @location(0) height: f32,
    @location(1) @interpolate(flat) tint: vec3<f32>,
    // Those of a `BodyColor`.
    @location(2) @interpolate(flat) dark: vec3<f32>,
    @location(3) @interpolate(flat) light: vec3<f32>,
    @location(4) @interpolate(flat) bounced: vec3<f32>,
    @location(5) @interpolate(flat) fade: f32,
}

fn corner_of(index: u32) -> vec2<f32> {
    return vec2<f32>((vec2(0x16u, 0x34u) >> vec2(index % 6u)) & vec2(1u));
}

fn variant_of(agent: Instance) -> vec4<f32> {
    if shape.varied != 0u {
        return variant_summary(agent.scale);
    }
    return vec4(1.0);
}

fn middle_of(agent: Instance, pose: ImpostorPose) -> vec3<f32> {
    return agent.position + rotate(unpack_rotation(agent.rotation), pose.middle) * agent.scale;
}

struct Rectangle {
    // Unit.
    across: vec3<f32>,
    // From the middle to the corner.
    offset: vec3<f32>,
}

// The rectangle that is seen from the direction `to_eye`.
fn rectangle_of(agent: Instance, pose: ImpostorPose, to_eye: vec3<f32>, corner: vec2<f32>) -> Rectangle {
    let turn = unpack_rotation(agent.rotation);
    let spine = rotate(turn, pose.spine);
    // The shortest turn from the spine back to the vertical.
    let upright = normalize(vec4(-pose.spine.z, 0.0, pose.spine.x, 1.000001 + pose.spine.y));

    // Straight from above, any direction serves as across.
    let across = normalize(cross(spine, to_eye) + view.right * 1e-3);
    let along = cross(to_eye, across);
    let sides = rotate(upright, rotate(vec4(-turn.xyz, turn.w), across)).xz * pose.girth;
    let radii = shape.radii * vec2(variant_of(agent).a, 1.0);
    let half_width = length(sides * radii);
    let half_depth = length(sides.yx * radii);
    let half_height = max(pose.height / 2.0 * abs(dot(spine, along)), half_depth);
    let offset = (corner * 2.0 - 1.0) * vec2(half_width, half_height) * agent.scale;
    return Rectangle(across, across * offset.x + along * offset.y);
}

@vertex
fn card(@builtin(vertex_index) index: u32) -> Card {
    let agent = instances[shape.first_instance + index / 6u];
    let corner = corner_of(index);
    let pose = pose_of(agent);
    let middle = middle_of(agent, pose);
    let to_eye = normalize(view.eye - middle);
    let rectangle = rectangle_of(agent, pose, to_eye, corner);
    let clip = view.clip_from_world * vec4(middle + rectangle.offset, 1.0);
    let body = shade_body(middle, to_eye, rectangle.across, shape.factors, shape.emission.rgb);
    let tint = unpack4x8unorm(agent.tint);
    if view.show_levels != 0u {
        return Card(clip, corner.y, vec3(0.0), shape.level_color, vec3(0.0), vec3(0.0), tint.a);
    }
    let variant = variant_of(agent).rgb;
    return Card(clip, corner.y, tint.rgb * tint.rgb, body.dark, body.light * variant, body.bounced * variant * variant, tint.a);
}

// Its shadow is that of a rectangle which faces the sun. That stands behind the body, so as not to shade it.
fn cast_corner(agent: Instance, index: u32) -> vec4<f32> {
    let pose = pose_of(agent);
    if misses_cascade(agent.position, (length(pose.middle) + pose.height) * agent.scale) || unpack4x8unorm(agent.tint).a > 0.5 {
        return NOT_CAST;
    }
    let behind = view.to_sun * (shape.radii.x * pose.girth * agent.scale);
    return cast_clip(middle_of(agent, pose) - behind + rectangle_of(agent, pose, view.to_sun, corner_of(index)).offset);
}

@vertex
fn impostor_caster(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return cast_corner(instances[shape.first_instance + index / 6u], index);
}

@vertex
fn far_caster(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return cast_corner(instances[shape.last_instance - index / 6u], index);
}

fn color(in: Card) -> vec4<f32> {
    let slice = u32(clamp(in.height * f32(SLICES), 0.0, f32(SLICES - 1u)));
    let albedo = shape.slices[slice][0].rgb + shape.slices[slice][1].rgb * in.tint;
    return vec4(to_target(body_color(BodyColor(in.dark, in.light, in.bounced), albedo)), 1.0);
}

@fragment
fn slices(in: Card) -> @location(0) vec4<f32> {
    return color(in);
}

@fragment
fn faded_slices(in: Card) -> @location(0) vec4<f32> {
    if faded_out(in.clip.xy, in.fade) {
        discard;
    }
    return color(in);
}
