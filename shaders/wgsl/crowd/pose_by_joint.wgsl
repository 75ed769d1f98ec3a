// From layers to skinning matrices, with a thread for each joint. It takes any agent of any rig, in one
// pass with one barrier, and a second if there are edits.
//
// A workgroup takes as many agents as fit. First a thread is a joint: it samples and blends that
// joint's tracks and leaves its local transform in workgroup memory. Then a thread is a skinning
// matrix, and multiplies its way up to the root.

const POSE_THREADS: u32 = 256u;

// For a rig of more joints than threads, whose local transforms go through `spill`.
override LARGE: bool = false;

// The rig's joints if the stages run apart (see pose_stages.wgsl), else zero. `spill` then has a plane
// for each layer and one for their blend, whose rows are a joint's translation, rotation and scale.
override STAGED_JOINTS: u32 = 0u;
const STAGE_PLANES: u32 = 9u;

// Whether any agent has a mask, a mode or an edit. Without, the compiler drops all code for them.
override GENERAL: bool = false;

@group(0) @binding(8) var<storage, read_write> spill: array<Affine>;

var<workgroup> locals: array<Affine, POSE_THREADS>;
var<workgroup> parents: array<u32, POSE_THREADS>;

// The agent and the slot of one of this kernel's jobs.
fn job_by_joint(index: u32) -> vec2<u32> {
    return jobs[rig.last_job - index];
}

fn staged_place(plane: u32, slot: u32, joint: u32) -> u32 {
    return plane * (arrayLength(&spill) / STAGE_PLANES) + slot * STAGED_JOINTS + joint;
}

// A joint's translation, rotation and scale in one layer, as three rows. What has no track is zero.
fn sample_joint(tracks: vec4<u32>, layer: LayerRecord) -> Affine {
    var cursor = start_cursor(layer);
    var sampled = Affine();
    if tracks.y != FIXED {
        sampled.y = normalize(sample(tracks.y, &cursor));
    }
    if tracks.x != FIXED {
        sampled.x = sample(tracks.x, &cursor);
    }
    if tracks.z != FIXED {
        sampled.z = sample(tracks.z, &cursor);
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
            totals += select(vec3(0.0), vec3(masked_weight(layer, index, joint)), vec3(layer_mode(layer)) == vec3(BLEND, COVER, ADD));
        }
        factors = vec3(max(1.0 - totals.y, 0.0) / totals.x, 1.0 / max(totals.y, 1.0), 1.0);
    }

    var sum = Affine();
    for (var index = 0u; index < layer_count(first); index++) {
        let layer = layer_of(job.x, index);
        let mode = layer_mode(layer);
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
fn pose_by_joint(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let count = jobs[BY_JOINT_HEADER + rig.level].x;
    let first = min(group_index(group, grid) * rig.agents_per_group, count);
    let agents = min(rig.agents_per_group, count - first);
    let base = select(0u, first * rig.joints, LARGE);

    for (var item = thread; item < agents * rig.joints; item += POSE_THREADS) {
        let member = item / rig.joints;
        let joint = item - member * rig.joints;
        store_local(base + item, local_transform(job_by_joint(first + member), joint));
        if !LARGE {
            parents[item] = joints[joint].parent;
        }
    }
    locals_barrier();

    if GENERAL {
        if thread < agents {
            let agent = job_by_joint(first + thread).x;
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
        let matrix = climb(base + member * rig.joints, joints[binding].parent, 0u, joints[binding].offset);
        store_matrix(throng_base(job_by_joint(first + member).y, rig.stride), index, matrix);
    }
}
