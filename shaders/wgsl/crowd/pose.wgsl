// From layers to skinning matrices, in one pass with one barrier.
//
// A workgroup takes as many agents as fit. First a thread is a joint: it samples and blends that
// joint's tracks and leaves its local transform in workgroup memory. Then a thread is a skinning
// matrix: it multiplies its way up to the root, and neighbouring threads write neighbouring matrices.

const POSE_THREADS: u32 = 256u;
const FIXED: u32 = 0xffffffffu;

// For a rig of more joints than threads, whose local transforms go through `spill`.
override LARGE: bool = false;

// The rig's joints if the stages run apart (see pose_stages.wgsl), else zero. `spill` then has a plane
// for each layer and one for their blend, whose rows are a joint's translation, rotation and scale.
override STAGED_JOINTS: u32 = 0u;
const STAGE_PLANES: u32 = 5u;

struct PoseLevel {
    level: u32,
    first_job: u32,
    agents_per_group: u32,
    joints: u32,
    first_binding: u32,
    matrices: u32,
    // Matrices from one slot of the pool to the next.
    stride: u32,
    // Records from one plane of `layers` to the next.
    plane: u32,
    blocks_per_clip: u32,
    // Where these start in `tables`.
    timelines: u32,
    keys: u32,
    cells: u32,
}

struct Joint {
    offset: Affine,
    rotation: vec4<f32>,
    translation: vec3<f32>,
    parent: u32,
    scale: vec3<f32>,
    has_offset: u32,
    // Of translation, rotation and scale: eight times the block plus the lane, or FIXED.
    tracks: vec4<u32>,
}

struct MatrixBinding {
    transform: Affine,
    anchor: u32,
}

struct LayerRecord {
    // The clip in the low half, the agent's number of layers in the high half.
    clip: u32,
    time: f32,
    weight: f32,
}

@group(0) @binding(0) var<uniform> rig: PoseLevel;
@group(0) @binding(1) var<storage, read> joints: array<Joint>;
@group(0) @binding(2) var<storage, read> bindings: array<MatrixBinding>;
// Blocks (timeline, and first value with the top bit set if it moves), timelines (two entries), keys and cells.
@group(0) @binding(3) var<storage, read> tables: array<vec2<u32>>;
// For each block of each clip, key by key, eight tracks.
@group(0) @binding(4) var<storage, read> values: array<vec4<f32>>;
// Plane by plane: every agent's first layer, then every agent's second...
@group(0) @binding(5) var<storage, read> layers: array<LayerRecord>;
// For each level, how many agents to pose and to skin; later, each job's agent and slot.
@group(0) @binding(6) var<storage, read> jobs: array<vec2<u32>>;
@group(0) @binding(7) var<storage, read_write> matrices: array<Affine>;
@group(0) @binding(8) var<storage, read_write> spill: array<Affine>;

var<workgroup> locals: array<Affine, POSE_THREADS>;
var<workgroup> parents: array<u32, POSE_THREADS>;

struct Cursor {
    timeline: u32,
    before: u32,
    after: u32,
    fraction: f32,
}

fn seek(timeline: u32, time: f32) -> Cursor {
    let keys = tables[rig.timelines + 2u * timeline];
    let cells = tables[rig.timelines + 2u * timeline + 1u];
    let cell = u32(clamp(time * bitcast<f32>(cells.y), 0.0, f32(keys.y)));
    var span = tables[rig.cells + cells.x + min(cell, keys.y)];
    while span.x < span.y {
        let middle = (span.x + span.y + 1u) / 2u;
        let reached = bitcast<f32>(tables[rig.keys + keys.x + middle].x) <= time;
        span = select(vec2(span.x, middle - 1u), vec2(middle, span.y), reached);
    }
    let key = bitcast<vec2<f32>>(tables[rig.keys + keys.x + span.x]);
    return Cursor(timeline, span.x, min(span.x + 1u, keys.y), saturate((time - key.x) * key.y));
}

fn sample(track: u32, layer: LayerRecord, cursor: ptr<function, Cursor>) -> vec4<f32> {
    let block = tables[(layer.clip & 0xffffu) * rig.blocks_per_clip + track / 8u];
    let first = (block.y & 0x7fffffffu) + track % 8u;
    if block.y < 0x80000000u {
        return values[first];
    }
    if block.x != (*cursor).timeline {
        *cursor = seek(block.x, layer.time);
    }
    let before = values[first + 8u * (*cursor).before];
    return before + (values[first + 8u * (*cursor).after] - before) * (*cursor).fraction;
}

fn staged_place(plane: u32, slot: u32, joint: u32) -> u32 {
    return plane * (arrayLength(&spill) / STAGE_PLANES) + slot * STAGED_JOINTS + joint;
}

fn local_transform(job: vec2<u32>, index: u32) -> Affine {
    let agent = job.x;
    let tracks = joints[index].tracks;
    var t = select(vec3(0.0), joints[index].translation, tracks.x == FIXED);
    var q = select(vec4(0.0), joints[index].rotation, tracks.y == FIXED);
    var s = select(vec3(0.0), joints[index].scale, tracks.z == FIXED);
    var count = 0u;
    if STAGED_JOINTS == 0u {
        count = layers[agent].clip >> 16u;
    } else {
        let blend = spill[staged_place(STAGE_PLANES - 1u, job.y, index)];
        t += blend.x.xyz;
        q += blend.y;
        s += blend.z.xyz;
    }
    for (var plane = 0u; plane < count; plane++) {
        let layer = layers[plane * rig.plane + agent];
        var cursor = Cursor(FIXED, 0u, 0u, 0.0);
        if tracks.y != FIXED {
            let rotation = normalize(sample(tracks.y, layer, &cursor));
            q += rotation * select(layer.weight, -layer.weight, dot(q, rotation) < 0.0);
        }
        if tracks.x != FIXED {
            t += sample(tracks.x, layer, &cursor).xyz * layer.weight;
        }
        if tracks.z != FIXED {
            s += sample(tracks.z, layer, &cursor).xyz * layer.weight;
        }
    }

    let twice = q.xyz * (2.0 / dot(q, q));
    let squares = q.xyz * twice;
    let mixed = q.xyz * twice.yzx;
    let turned = q.w * twice;
    let local = Affine(
        vec4(vec3(1.0 - squares.y - squares.z, mixed.x - turned.z, mixed.z + turned.y) * s, t.x),
        vec4(vec3(mixed.x + turned.z, 1.0 - squares.x - squares.z, mixed.y - turned.x) * s, t.y),
        vec4(vec3(mixed.z - turned.y, mixed.y + turned.x, 1.0 - squares.x - squares.y) * s, t.z),
    );
    if joints[index].has_offset != 0u {
        return product(joints[index].offset, local);
    }
    return local;
}

@compute @workgroup_size(POSE_THREADS)
fn pose(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let count = jobs[rig.level].x;
    let first = min(group_index(group, grid) * rig.agents_per_group, count);
    let agents = min(rig.agents_per_group, count - first);

    for (var item = thread; item < agents * rig.joints; item += POSE_THREADS) {
        let member = item / rig.joints;
        let joint = item - member * rig.joints;
        let local = local_transform(jobs[rig.first_job + first + member], joint);
        if LARGE {
            spill[first * rig.joints + item] = local;
        } else {
            locals[item] = local;
            parents[item] = joints[joint].parent;
        }
    }
    if LARGE {
        storageBarrier();
    } else {
        workgroupBarrier();
    }

    for (var item = thread; item < agents * rig.matrices; item += POSE_THREADS) {
        let member = item / rig.matrices;
        let index = item - member * rig.matrices;
        var matrix = bindings[rig.first_binding + index].transform;
        var anchor = bindings[rig.first_binding + index].anchor;
        while anchor != 0u {
            let joint = member * rig.joints + anchor - 1u;
            if LARGE {
                matrix = product(spill[first * rig.joints + joint], matrix);
                anchor = joints[anchor - 1u].parent;
            } else {
                matrix = product(locals[joint], matrix);
                anchor = parents[joint];
            }
        }
        matrices[jobs[rig.first_job + first + member].y * rig.stride + index] = matrix;
    }
}
