// From layers to skinning matrices, in one pass with one barrier, and a second if there are edits.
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
const STAGE_PLANES: u32 = 9u;

// Whether any agent has a mask, a mode or an edit. Without, the compiler drops all code for them.
override GENERAL: bool = false;

// Bits of a layer's `clip`, and its modes.
const MIXED: u32 = 0x400000u;
const EDITED: u32 = 0x800000u;
const COVER: u32 = 1u;
const ADD: u32 = 2u;
const LEAST_WEIGHT: f32 = 1e-12;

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
    masks: u32,
    mask_count: u32,
    padding: vec2<u32>,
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

@group(0) @binding(0) var<uniform> rig: PoseLevel;
// After the joints, each level's skinning matrices: an offset under a parent.
@group(0) @binding(1) var<storage, read> joints: array<Joint>;
// Blocks (timeline, and first value with the top bit set if it moves), timelines (two entries), keys,
// cells, and for each joint its weight in each mask.
@group(0) @binding(2) var<storage, read> tables: array<vec2<u32>>;
// For each block of each clip, key by key, eight tracks.
@group(0) @binding(3) var<storage, read> values: array<vec4<f32>>;
// Plane by plane: where every agent's edits are (256 times the first, plus their number), then every
// agent's first layer, then every agent's second...
@group(0) @binding(4) var<storage, read> layers: array<LayerRecord>;
@group(0) @binding(5) var<storage, read> edits: array<Edit>;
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

fn layer_of(agent: u32, index: u32) -> LayerRecord {
    return layers[(index + 1u) * rig.plane + agent];
}

fn layer_count(first: LayerRecord) -> u32 {
    return (first.clip >> 16u) & 15u;
}

// A joint's translation, rotation and scale in one layer, as three rows. What has no track is zero.
fn sample_joint(tracks: vec4<u32>, layer: LayerRecord) -> Affine {
    var cursor = Cursor(FIXED, 0u, 0u, 0.0);
    var sampled = Affine();
    if tracks.y != FIXED {
        sampled.y = normalize(sample(tracks.y, layer, &cursor));
    }
    if tracks.x != FIXED {
        sampled.x = sample(tracks.x, layer, &cursor);
    }
    if tracks.z != FIXED {
        sampled.z = sample(tracks.z, layer, &cursor);
    }
    return sampled;
}

fn masked_weight(layer: LayerRecord, index: u32, joint: u32) -> f32 {
    let mask = bitcast<f32>(tables[rig.masks + joint * rig.mask_count + (layer.clip >> 24u)].x);
    return max(layer.weight * mask, select(0.0, LEAST_WEIGHT, index == 0u));
}

// The same rows for all of an agent's layers together.
fn blend_joint(job: vec2<u32>, joint: u32) -> Affine {
    let tracks = joints[joint].tracks;
    let first = layer_of(job.x, 0u);
    let mixed = GENERAL && (first.clip & MIXED) != 0u;
    var factors = vec3(1.0);
    if mixed {
        var totals = vec3(0.0);
        for (var index = 0u; index < layer_count(first); index++) {
            let layer = layer_of(job.x, index);
            totals += select(vec3(0.0), vec3(masked_weight(layer, index, joint)), vec3((layer.clip >> 20u) & 3u) == vec3(0u, COVER, ADD));
        }
        factors = vec3(max(1.0 - totals.y, 0.0) / totals.x, 1.0 / max(totals.y, 1.0), 1.0);
    }

    var sum = Affine();
    for (var index = 0u; index < layer_count(first); index++) {
        let layer = layer_of(job.x, index);
        let mode = (layer.clip >> 20u) & 3u;
        var share = layer.weight;
        if mixed {
            share = masked_weight(layer, index, joint) * factors[mode];
        }
        var sampled: Affine;
        if STAGED_JOINTS == 0u {
            sampled = sample_joint(tracks, layer);
        } else {
            sampled = spill[staged_place(index, job.y, joint)];
        }
        sum.x += sampled.x * share;
        sum.z += sampled.z * share;
        if mixed && mode == ADD {
            let turn = mix(vec4(0.0, 0.0, 0.0, 1.0), select(sampled.y, -sampled.y, sampled.y.w < 0.0), share);
            let q = sum.y;
            sum.y = vec4(q.w * turn.xyz + turn.w * q.xyz + cross(q.xyz, turn.xyz), q.w * turn.w - dot(q.xyz, turn.xyz));
        } else {
            sum.y += sampled.y * select(share, -share, dot(sum.y, sampled.y) < 0.0);
        }
    }
    return sum;
}

// The quaternion need not be unit.
fn compose(t: vec3<f32>, q: vec4<f32>, s: vec3<f32>) -> Affine {
    let twice = q.xyz * (2.0 / dot(q, q));
    let squares = q.xyz * twice;
    let mixed = q.xyz * twice.yzx;
    let turned = q.w * twice;
    return Affine(
        vec4(vec3(1.0 - squares.y - squares.z, mixed.x - turned.z, mixed.z + turned.y) * s, t.x),
        vec4(vec3(mixed.x + turned.z, 1.0 - squares.x - squares.z, mixed.y - turned.x) * s, t.y),
        vec4(vec3(mixed.z - turned.y, mixed.y + turned.x, 1.0 - squares.x - squares.y) * s, t.z),
    );
}

fn local_transform(job: vec2<u32>, index: u32) -> Affine {
    var blend: Affine;
    if STAGED_JOINTS == 0u {
        blend = blend_joint(job, index);
    } else {
        blend = spill[staged_place(STAGE_PLANES - 1u, job.y, index)];
    }
    let tracks = joints[index].tracks;
    let local = compose(
        select(blend.x.xyz, joints[index].translation, tracks.x == FIXED),
        select(blend.y, joints[index].rotation, tracks.y == FIXED),
        select(blend.z.xyz, joints[index].scale, tracks.z == FIXED),
    );
    if joints[index].has_offset != 0u {
        return product(joints[index].offset, local);
    }
    return local;
}

// `place` counts the joints of the workgroup's agents, or if LARGE of all agents.
fn load_local(place: u32) -> Affine {
    if LARGE {
        return spill[place];
    }
    return locals[place];
}

fn store_local(place: u32, local: Affine) {
    if LARGE {
        spill[place] = local;
    } else {
        locals[place] = local;
    }
}

// `below`, under the joints from `anchor` up to the anchor `stop`. `base` is the place of the agent's first joint.
fn climb(base: u32, anchor: u32, stop: u32, below: Affine) -> Affine {
    var matrix = below;
    var at = anchor;
    while at > stop {
        matrix = product(load_local(base + at - 1u), matrix);
        if LARGE {
            at = joints[at - 1u].parent;
        } else {
            at = parents[base + at - 1u];
        }
    }
    return matrix;
}

fn locals_barrier() {
    if LARGE {
        storageBarrier();
    } else {
        workgroupBarrier();
    }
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
    let base = select(0u, first * rig.joints, LARGE);

    for (var item = thread; item < agents * rig.joints; item += POSE_THREADS) {
        let member = item / rig.joints;
        let joint = item - member * rig.joints;
        store_local(base + item, local_transform(jobs[rig.first_job + first + member], joint));
        if !LARGE {
            parents[item] = joints[joint].parent;
        }
    }
    locals_barrier();

    if GENERAL {
        if thread < agents {
            let agent = jobs[rig.first_job + first + thread].x;
            if (layer_of(agent, 0u).clip & EDITED) != 0u {
                let span = layers[agent].clip;
                for (var index = 0u; index < (span & 255u); index++) {
                    apply_edit(base + thread * rig.joints, edits[(span >> 8u) + index]);
                }
            }
        }
        locals_barrier();
    }

    for (var item = thread; item < agents * rig.matrices; item += POSE_THREADS) {
        let member = item / rig.matrices;
        let index = item - member * rig.matrices;
        let binding = rig.first_binding + index;
        matrices[jobs[rig.first_job + first + member].y * rig.stride + index] =
            climb(base + member * rig.joints, joints[binding].parent, 0u, joints[binding].offset);
    }
}
