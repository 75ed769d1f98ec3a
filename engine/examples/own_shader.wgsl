// A host's own look for agents and particles, which follows the WGSL of the two kinds of batch.

struct Frame {
    clip_from_world: mat4x4<f32>,
    particle_batch: vec4<u32>,
}

@group(0) @binding(0) var<uniform> frame: Frame;
// An entry point uses one of these three.
@group(0) @binding(1) var<storage, read> throng_matrices: array<vec4<f32>>;
@group(0) @binding(1) var<storage, read> throng_vertices: array<u32>;
@group(0) @binding(1) var<storage, read> throng_particles: array<u32>;
@group(0) @binding(2) var<storage, read> throng_extras: array<vec2<u32>>;

struct Vertex {
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) color: vec4<f32>,
    @location(4) joints: vec4<u32>,
    @location(5) weights: vec4<f32>,
    @location(6) place_and_scale: vec4<f32>,
    @location(7) rotation: vec4<f32>,
    @location(8) tint: vec3<f32>,
    @location(9) base: u32,
    @location(10) extra: u32,
}

struct Painted {
    @builtin(position) clip: vec4<f32>,
    @location(0) color: vec3<f32>,
}

fn rotate(q: vec4<f32>, v: vec3<f32>) -> vec3<f32> {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

// From the model's space to the screen, lit in three flat steps.
fn toon(in: Vertex, position: vec3<f32>, normal: vec3<f32>) -> Painted {
    let world = in.place_and_scale.xyz + rotate(in.rotation, position) * in.place_and_scale.w;
    let facing = dot(normalize(rotate(in.rotation, normal)), vec3(0.48, 0.6, 0.64));
    let albedo = in.color.rgb * in.color.rgb * mix(vec3(1.0), in.tint * in.tint, in.color.a);
    return Painted(frame.clip_from_world * vec4(world, 1.0), albedo * (0.2 + 0.4 * round(2.0 * max(facing, 0.0))));
}

@vertex
fn from_matrices(in: Vertex) -> Painted {
    let vertex = throng_skin(in.base, in.joints, in.weights, in.extra, in.position, in.normal);
    return toon(in, vertex.position, vertex.normal);
}

@vertex
fn from_skinned(in: Vertex) -> Painted {
    let vertex = throng_skinned(in.base, in.index);
    return toon(in, vertex.position, vertex.normal);
}

// A triangle for each slot, which shrinks in its last second and has no area once it is dead.
@vertex
fn spark(@builtin(vertex_index) vertex: u32) -> Painted {
    let particle = throng_particle(frame.particle_batch, vertex / 3u);
    if !particle.alive {
        return Painted(vec4(0.0, 0.0, 0.0, 1.0), vec3(0.0));
    }
    let radius = 0.06 * min(particle.seconds_left, 1.0);
    let angle = f32(vertex % 3u) * 2.094 + f32(particle.id % 64u);
    let corner = particle.position + vec3(cos(angle), sin(angle), 0.0) * radius;
    return Painted(frame.clip_from_world * vec4(corner, 1.0), vec3(0.1, 1.0, 0.4));
}

@fragment
fn paint(in: Painted) -> @location(0) vec4<f32> {
    return vec4(in.color, 1.0);
}
