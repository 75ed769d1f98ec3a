// The first two stages of `pose` as passes of their own, to time them apart. The third is `pose`
// itself with STAGED_JOINTS set. A thread is a joint, and neighbouring threads write neighbouring poses.

// The joints of this workgroup's agents, and its first job.
fn stage_items(group: vec3<u32>, grid: vec3<u32>) -> vec2<u32> {
    let count = jobs[rig.level].x;
    let first = min(group_index(group, grid) * rig.agents_per_group, count);
    return vec2(min(rig.agents_per_group, count - first) * rig.joints, rig.first_job + first);
}

@compute @workgroup_size(POSE_THREADS)
fn sample_stage(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let items = stage_items(group, grid);
    for (var item = thread; item < items.x; item += POSE_THREADS) {
        let job = jobs[items.y + item / rig.joints];
        let joint = item % rig.joints;
        let tracks = joints[joint].tracks;
        for (var plane = 0u; plane < (layers[job.x].clip >> 16u); plane++) {
            let layer = layers[plane * rig.plane + job.x];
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
            spill[staged_place(plane, job.y, joint)] = sampled;
        }
    }
}

@compute @workgroup_size(POSE_THREADS)
fn blend_stage(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let items = stage_items(group, grid);
    for (var item = thread; item < items.x; item += POSE_THREADS) {
        let job = jobs[items.y + item / rig.joints];
        let joint = item % rig.joints;
        var sum = Affine();
        for (var plane = 0u; plane < (layers[job.x].clip >> 16u); plane++) {
            let weight = layers[plane * rig.plane + job.x].weight;
            let sampled = spill[staged_place(plane, job.y, joint)];
            sum.x += sampled.x * weight;
            sum.y += sampled.y * select(weight, -weight, dot(sum.y, sampled.y) < 0.0);
            sum.z += sampled.z * weight;
        }
        spill[staged_place(STAGE_PLANES - 1u, job.y, joint)] = sum;
    }
}
