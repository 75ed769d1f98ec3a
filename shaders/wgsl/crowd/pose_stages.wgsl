// The first two stages of `pose_by_joint` as passes of their own, to time them apart. The third is that
// kernel with STAGED_JOINTS set. A thread is a joint, and neighbouring threads write neighbouring poses.

// The joints of this workgroup's agents, and its first job.
fn stage_items(group: vec3<u32>, grid: vec3<u32>) -> vec2<u32> {
    let count = jobs[BY_JOINT_HEADER + rig.level].x;
    let first = min(group_index(group, grid) * rig.agents_per_group, count);
    return vec2(min(rig.agents_per_group, count - first) * rig.joints, first);
}

@compute @workgroup_size(POSE_THREADS)
fn sample_stage(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let items = stage_items(group, grid);
    for (var item = thread; item < items.x; item += POSE_THREADS) {
        let job = job_by_joint(items.y + item / rig.joints);
        let joint = item % rig.joints;
        for (var index = 0u; index < layer_count(layer_of(job.x, 0u)); index++) {
            spill[staged_place(index, job.y, joint)] = sample_joint(joints[joint].tracks, layer_of(job.x, index));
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
        let job = job_by_joint(items.y + item / rig.joints);
        let joint = item % rig.joints;
        spill[staged_place(STAGE_PLANES - 1u, job.y, joint)] = blend_joint(job, joint);
    }
}
