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
    // The shaded colour is `dark + albedo * light`.
    @location(2) @interpolate(flat) dark: vec3<f32>,
    @location(3) @interpolate(flat) light: vec3<f32>,
    @location(4) @interpolate(flat) fade: f32,
}

@vertex
fn card(@builtin(vertex_index) index: u32) -> Card {
    let agent = instances[shape.first_instance + index / 6u];
    let corner = vec2<f32>((vec2(0x16u, 0x34u) >> vec2(index % 6u)) & vec2(1u));
    let turn = unpack_rotation(agent.rotation);
    let pose = pose_of(agent);
    let spine = rotate(turn, pose.spine);
    let middle = agent.position + rotate(turn, pose.middle) * agent.scale;
    // The shortest turn from the spine back to the vertical.
    let upright = normalize(vec4(-pose.spine.z, 0.0, pose.spine.x, 1.000001 + pose.spine.y));

    // Straight from above, any direction serves as across.
    let to_eye = normalize(view.eye - middle);
    let across = normalize(cross(spine, to_eye) + view.right * 1e-3);
    let along = cross(to_eye, across);
    let sides = rotate(upright, rotate(vec4(-turn.xyz, turn.w), across)).xz * pose.girth;
    var variant = vec4(1.0);
    if shape.varied != 0u {
        variant = variant_summary(agent.scale);
    }
    let radii = shape.radii * vec2(variant.a, 1.0);
    let half_width = length(sides * radii);
    let half_depth = length(sides.yx * radii);
    let half_height = max(pose.height / 2.0 * abs(dot(spine, along)), half_depth);
    let offset = (corner * 2.0 - 1.0) * vec2(half_width, half_height) * agent.scale;
    let clip = view.clip_from_world * vec4(middle + across * offset.x + along * offset.y, 1.0);

    // The mean light on a round body: its two halves.
    let dark = mix(view.horizon_color, vec3(0.0), clearness(distance(middle, view.eye)));
    let left = shade(vec3(1.0), middle, to_eye * 0.85 - across * 0.527);
    let right = shade(vec3(1.0), middle, to_eye * 0.85 + across * 0.527);
    let tint = unpack4x8unorm(agent.tint);
    if view.show_levels != 0u {
        return Card(clip, corner.y, vec3(0.0), shape.level_color, vec3(0.0), tint.a);
    }
    return Card(clip, corner.y, tint.rgb * tint.rgb, dark, ((left + right) / 2.0 - dark) * variant.rgb, tint.a);
}

fn color(in: Card) -> vec4<f32> {
    let slice = u32(clamp(in.height * f32(SLICES), 0.0, f32(SLICES - 1u)));
    let albedo = shape.slices[slice][0].rgb + shape.slices[slice][1].rgb * in.tint;
    return vec4(to_target(in.dark + albedo * in.light), 1.0);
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
