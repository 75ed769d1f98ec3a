// From layers to skinning matrices, with a thread for each agent. It takes plain blends without edits.
//
// A thread visits the joints depth first, so a joint's parent is the last result or one of three saved
// ones. All threads are at the same joint, so the rig is read from a uniform and the stores coalesce.

const BY_AGENT_THREADS: u32 = 64u;
const MOST_VISITS: u32 = 256u;
const MOST_OUTPUTS: u32 = 500u;

// The values of a visit's `load` and `save` that name no saved transform.
const NO_SAVE: u32 = 0u;
const ORIGIN: u32 = 4u;

struct Visit {
    joint: JointRecord,
    // Which saved transform is its parent's, and which one its own replaces.
    load: u32,
    save: u32,
    // Its outputs end here, and start where those of the visit before end.
    end_output: u32,
    padding: u32,
}

// A skinning matrix under the joint of a visit.
struct Output {
    offset: Affine,
    matrix: u32,
}

struct Traversal {
    // How many outputs hang from the model's origin. They come first.
    origin_outputs: u32,
    visits: array<Visit, MOST_VISITS>,
    outputs: array<Output, MOST_OUTPUTS>,
}

@group(0) @binding(9) var<uniform> traversal: Traversal;

struct Playing {
    cursor: Cursor,
    weight: f32,
}

fn start_playing(agent: u32, index: u32, count: u32) -> Playing {
    if index >= count {
        return Playing();
    }
    let layer = layer_of(agent, index);
    return Playing(start_cursor(layer), layer.weight);
}

fn add_rotation(sum: vec4<f32>, track: u32, layer: ptr<function, Playing>) -> vec4<f32> {
    var cursor = (*layer).cursor;
    let rotation = sample(track, &cursor);
    (*layer).cursor = cursor;
    let weight = (*layer).weight * inverseSqrt(dot(rotation, rotation));
    return sum + rotation * select(weight, -weight, dot(sum, rotation) < 0.0);
}

fn weighted_vector(track: u32, layer: Playing) -> vec3<f32> {
    var cursor = layer.cursor;
    return sample(track, &cursor).xyz * layer.weight;
}

fn blend_vector(track: u32, count: u32, first: Playing, second: Playing, third: Playing, fourth: Playing) -> vec3<f32> {
    var sum = weighted_vector(track, first);
    if count > 1u {
        sum += weighted_vector(track, second);
    }
    if count > 2u {
        sum += weighted_vector(track, third);
        if count > 3u {
            sum += weighted_vector(track, fourth);
        }
    }
    return sum;
}

@compute @workgroup_size(BY_AGENT_THREADS)
fn pose_by_agent(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let index = group_index(group, grid) * BY_AGENT_THREADS + thread;
    if index >= jobs[rig.level].x {
        return;
    }
    let job = jobs[rig.first_job + index];
    let base = throng_base(job.y, rig.stride);

    // Arrays would be indexed in a loop, which moves them out of registers.
    let count = layer_count(layer_of(job.x, 0u));
    var first = start_playing(job.x, 0u, count);
    var second = start_playing(job.x, 1u, count);
    var third = start_playing(job.x, 2u, count);
    var fourth = start_playing(job.x, 3u, count);
    var model = UNMOVED;
    var saved_1 = UNMOVED;
    var saved_2 = UNMOVED;
    var saved_3 = UNMOVED;

    var output = 0u;
    for (; output < traversal.origin_outputs; output++) {
        store_matrix(base, traversal.outputs[output].matrix, traversal.outputs[output].offset);
    }
    for (var nth = 0u; nth < rig.joints; nth++) {
        let tracks = traversal.visits[nth].joint.tracks;
        var translation = traversal.visits[nth].joint.translation;
        var rotation = traversal.visits[nth].joint.rotation;
        var scale = traversal.visits[nth].joint.scale;
        if tracks.y != FIXED {
            rotation = add_rotation(vec4(0.0), tracks.y, &first);
            if count > 1u {
                rotation = add_rotation(rotation, tracks.y, &second);
            }
            if count > 2u {
                rotation = add_rotation(rotation, tracks.y, &third);
                if count > 3u {
                    rotation = add_rotation(rotation, tracks.y, &fourth);
                }
            }
        }
        if tracks.x != FIXED {
            translation = blend_vector(tracks.x, count, first, second, third, fourth);
        }
        if tracks.z != FIXED {
            scale = blend_vector(tracks.z, count, first, second, third, fourth);
        }

        let load = traversal.visits[nth].load;
        if load != NO_SAVE {
            if load == 1u {
                model = saved_1;
            } else if load == 2u {
                model = saved_2;
            } else if load == 3u {
                model = saved_3;
            } else {
                model = UNMOVED;
            }
        }
        if traversal.visits[nth].joint.has_offset != 0u {
            model = product(model, traversal.visits[nth].joint.offset);
        }
        model = product(model, compose(translation, rotation, scale));
        let save = traversal.visits[nth].save;
        if save != NO_SAVE {
            if save == 1u {
                saved_1 = model;
            } else if save == 2u {
                saved_2 = model;
            } else {
                saved_3 = model;
            }
        }
        for (; output < traversal.visits[nth].end_output; output++) {
            store_matrix(base, traversal.outputs[output].matrix, product(model, traversal.outputs[output].offset));
        }
    }
}
