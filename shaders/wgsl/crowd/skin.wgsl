// Skins one level's mesh for a list of agents. A thread takes one vertex for several of them, since it
// reads far more bytes of the vertex than it writes for one agent.

const SKIN_THREADS: u32 = 64u;
const SKIN_AGENTS: u32 = 8u;

struct SkinLevel {
    level: u32,
    first_job: u32,
    vertices: u32,
}

struct Vertex {
    position: vec3<f32>,
    extra: u32,
    normal: vec3<f32>,
    color: u32,
    weights: vec4<f32>,
    joints: vec2<u32>,
    uv: vec2<f32>,
}

@group(0) @binding(0) var<uniform> mesh: SkinLevel;
@group(0) @binding(1) var<storage, read> vertices: array<Vertex>;
@group(0) @binding(2) var<storage, read> throng_extras: array<vec2<u32>>;
// A job is the `base` of an agent's matrices, and its first block.
@group(0) @binding(3) var<storage, read> jobs: array<vec2<u32>>;
@group(0) @binding(4) var<storage, read> throng_matrices: array<vec4<f32>>;
@group(0) @binding(5) var<storage, read_write> throng_vertices: array<u32>;

fn store_words(at: vec3<u32>, words: vec3<u32>) {
    throng_vertices[at.x] = words.x;
    throng_vertices[at.y] = words.y;
    throng_vertices[at.z] = words.z;
}

fn store_vertex(at: vec3<u32>, vertex: ThrongVertex) {
    let position = bitcast<vec3<u32>>(vertex.position);
    if throng_has(THRONG_PACKED_VERTICES) {
        let normal = vec3<u32>(vertex.normal * THRONG_NORMAL_SCALE + (f32(THRONG_NORMAL_ZERO) + 0.5));
        store_words(at, (position & vec3(~THRONG_NORMAL_BITS)) | (normal & vec3(THRONG_NORMAL_BITS)));
    } else {
        store_words(at, position);
        store_words(at + 24u, bitcast<vec3<u32>>(vertex.normal));
    }
}

@compute @workgroup_size(SKIN_THREADS)
fn skin(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let item = group_index(group, grid) * SKIN_THREADS + thread;
    let first = item / mesh.vertices * SKIN_AGENTS;
    let index = item % mesh.vertices;
    let vertex = vertices[index];
    let joints = (vertex.joints.xxyy >> vec4(0u, 16u, 0u, 16u)) & vec4(0xffffu);
    for (var agent = first; agent < min(first + SKIN_AGENTS, jobs[mesh.level].y); agent++) {
        let job = jobs[mesh.first_job + agent];
        let out = throng_skin(job.x, joints, vertex.weights, vertex.extra, vertex.position, vertex.normal);
        store_vertex(throng_vertex_words(job.y, index), out);
    }
}
