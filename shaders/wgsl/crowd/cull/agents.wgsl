// The early phase for single agents. The entry points run in the order written. But for `budget`, a workgroup
// takes a listed cluster, and a thread one of its members.

// No agent's `posed_as` is this, since no mesh has that level.
const NOT_POSED: u32 = IMPOSTOR;

struct PoseSlot {
    visibility: u32,
    // One more than its slot of the pool; zero for none.
    slot: u32,
    // Eight times the generation, plus the level, that the slot's matrices are for.
    posed_as: u32,
    // That of its `Instance`.
    base: u32,
    // SEEN if the last late phase found it hidden, and CASTS if it found its shadow so.
    hidden: u32,
    // Those of the two that wait for this frame's late phase.
    deferred: u32,
}

@group(0) @binding(5) var<storage, read> clusters: array<Cluster>;
@group(0) @binding(6) var<storage, read_write> pose_slots: array<PoseSlot>;
@group(0) @binding(7) var<storage, read> layers: array<LayerRecord>;
// Lists of `slots` entries: each level's seen agents, each level's casters, and those that each level's late phase
// finds seen. Then a list of `source.capacity` entries: the impostors from its start, and the far agents from its end.
@group(0) @binding(8) var<storage, read_write> instances: array<Instance>;
@group(0) @binding(9) var<storage, read_write> jobs: array<vec2<u32>>;

const SEEN_LISTS: u32 = 0u;
const CASTING_LISTS: u32 = 1u;
const LATE_SEEN_LISTS: u32 = 2u;
const UNPOSED_LIST: u32 = 3u;

fn first_entry(lists: u32, level: u32) -> u32 {
    return (lists * rules.level_count + level) * rules.slots;
}

fn instance_of(agent: u32) -> Instance {
    let motion = places[source.first + agent];
    let look = looks[source.first + agent];
    let rotation = vec2(motion.rotation_xy, motion.rotation_zw);
    return Instance(vec3(motion.x, motion.y, motion.z), look.scale, rotation, look.tint, 0u);
}

fn level_of(visibility: u32) -> u32 {
    return visibility / BINS % 8u;
}

fn wants_slot(visibility: u32) -> bool {
    return visibility >= SEEN && level_of(visibility) < FAR;
}

fn gets_slot(visibility: u32) -> bool {
    return wants_slot(visibility) && visibility % BINS < BINS - atomicLoad(&work.dropped_bins);
}

fn center_of(agent: Instance) -> vec3<f32> {
    return agent.position + rotate(unpack_rotation(agent.rotation), rules.center) * agent.scale;
}

fn visibility_of(agent: Instance) -> u32 {
    let center = center_of(agent);
    let radius = rules.radius * agent.scale;
    let shadow = center + shadow_offset(center.y + radius);
    let squared = dot(center - rules.eye, center - rules.eye);
    let away = sqrt(squared);

    var seen = agent.scale > 0.0;
    var casts = seen && rules.shadow_distance >= 0.0 && away <= rules.shadow_distance + radius + distance(shadow, center);
    for (var index = 0u; index < 6u; index++) {
        let plane = rules.planes[index];
        let inside = dot(plane, vec4(center, 1.0)) >= -radius;
        seen = seen && inside;
        casts = casts && (inside || dot(plane, vec4(shadow, 1.0)) >= -radius);
    }

    let shrink = select(1.0, away, rules.perspective > 0.0);
    var level = 0u;
    for (var index = 1u; index < rules.level_count; index++) {
        level += u32(shrink >= rules.levels[index].distance * agent.scale);
    }
    level = select(level, IMPOSTOR, shrink >= rules.impostor_distance * agent.scale);
    level = select(level, FAR, shrink >= rules.far_distance * agent.scale);

    let bin = clamp(bitcast<u32>(squared) >> 18u, FIRST_BIN, FIRST_BIN + BINS - 1u) - FIRST_BIN;
    return bin + level * BINS + select(0u, SEEN, seen) + select(0u, CASTS, casts);
}

@compute @workgroup_size(CLUSTER_AGENTS)
fn classify(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let agent = member_of(clusters[group.x].nth_near, thread);
    let visibility = select(0u, visibility_of(instance_of(agent)), agent < rules.agents);
    pose_slots[agent].visibility = visibility;
    if wants_slot(visibility) && source.own_slots == 0u {
        atomicAdd(&work.agents_in_bin[visibility % BINS], 1u);
        if rules.vertex_budget > 0u {
            atomicAdd(&work.cost_in_bin[visibility % BINS], rules.levels[level_of(visibility)].cost);
        }
    }
}

var<workgroup> stretch_sums: array<vec2<u32>, CULL_THREADS>;

fn demand(bin: u32) -> vec2<u32> {
    return vec2(atomicLoad(&work.agents_in_bin[bin]), atomicLoad(&work.cost_in_bin[bin]));
}

// One workgroup: finds the nearest bin at which the pool or the skinned vertices run out.
@compute @workgroup_size(CULL_THREADS)
fn budget(@builtin(local_invocation_index) thread: u32) {
    let first = thread * (BINS / CULL_THREADS);
    let end = first + BINS / CULL_THREADS;
    var sum = vec2(0u);
    for (var bin = first; bin < end; bin++) {
        sum += demand(bin);
    }
    stretch_sums[thread] = sum;
    workgroupBarrier();

    sum = vec2(0u);
    for (var nearer = 0u; nearer < thread; nearer++) {
        sum += stretch_sums[nearer];
    }
    for (var bin = first; bin < end; bin++) {
        sum += demand(bin);
        if sum.x > rules.slots || sum.y > rules.vertex_budget {
            atomicMax(&work.dropped_bins, BINS - bin);
            break;
        }
    }
}

@compute @workgroup_size(CLUSTER_AGENTS)
fn release(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let agent = member_of(clusters[group.x].nth_near, thread);
    if pose_slots[agent].slot == 0u || gets_slot(pose_slots[agent].visibility) {
        return;
    }
    if source.own_slots == 0u {
        work.free_slots[atomicAdd(&work.free_count, 1)] = pose_slots[agent].slot - 1u;
    }
    pose_slots[agent].slot = 0u;
    pose_slots[agent].hidden = 0u;
}

// The budget leaves one for everybody who asks. `finish` undoes a count below zero.
fn take_slot(agent: u32) -> u32 {
    if source.own_slots != 0u {
        return agent;
    }
    let left = atomicSub(&work.free_count, 1);
    if left > 0 {
        return work.free_slots[left - 1];
    }
    return atomicAdd(&work.used_slots, 1u);
}

// Until `finish`, the count `posed` counts only the jobs of `pose_by_agent`.
fn add_pose_job(phase: u32, agent: u32, held: PoseSlot) {
    let level = level_of(held.visibility);
    var index: u32;
    if source.by_agent != 0u && suits_by_agent(layers[source.plane + source.first + agent]) {
        index = atomicAdd(&work.phases[phase].tally.posed[level], 1u);
    } else {
        index = rules.slots - 1u - atomicAdd(&work.phases[phase].posed_by_joint[level], 1u);
    }
    jobs[JOB_HEADER + level * rules.slots + index] = vec2(source.first + agent, held.slot - 1u);
}

fn add_skin_job(phase: u32, held: PoseSlot) {
    if rules.vertex_budget > 0u {
        let level = level_of(held.visibility);
        let index = atomicAdd(&work.phases[phase].tally.skinned[level], 1u);
        jobs[JOB_HEADER + (rules.level_count + level) * rules.slots + index] = vec2(throng_base(held.slot - 1u, rules.stride), held.base);
    }
}

// `drawn` has SEEN to list it for the camera, and CASTS to list it for the sun.
fn list_mesh(phase: u32, agent: u32, held: PoseSlot, drawn: u32) {
    let level = level_of(held.visibility);
    var instance = instance_of(agent);
    instance.base = held.base;
    if (drawn & SEEN) != 0u {
        let first = first_entry(select(SEEN_LISTS, LATE_SEEN_LISTS, phase == LATE), level);
        instances[first + atomicAdd(&work.phases[phase].tally.seen[level], 1u)] = instance;
    }
    // The early shadows are in their map by the late phase, so both phases use one list.
    if (drawn & CASTS) != 0u {
        instances[first_entry(CASTING_LISTS, level) + atomicAdd(&work.phases[phase].tally.casting[level], 1u)] = instance;
    }
}

fn drawn_early(held: PoseSlot) -> u32 {
    return held.visibility & (SEEN | CASTS) & ~held.deferred;
}

// A hidden agent gets its slot and its skinned vertices too, so the late phase cannot run out of them.
@compute @workgroup_size(CLUSTER_AGENTS)
fn assign(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let agent = member_of(clusters[group.x].nth_near, thread);
    var held = pose_slots[agent];
    if !gets_slot(held.visibility) {
        return;
    }
    let level = level_of(held.visibility);
    let posed_as = looks[source.first + agent].generation * 8u + level;
    let stale = held.slot == 0u || held.posed_as != posed_as;
    if held.slot == 0u {
        held.slot = take_slot(agent) + 1u;
    }
    held.base = throng_base(held.slot - 1u, rules.stride);
    if rules.vertex_budget > 0u {
        held.base = atomicAdd(&work.vertex_blocks, rules.levels[level].blocks);
    }
    held.deferred = select(0u, held.hidden & held.visibility, source.defers_meshes != 0u);
    held.hidden = 0u;
    let drawn = drawn_early(held);
    held.posed_as = select(posed_as, NOT_POSED, drawn == 0u);
    pose_slots[agent] = held;
    if drawn == 0u {
        return;
    }
    if stale || ((agent + rules.frame) & rules.levels[level].period_mask) == 0u {
        add_pose_job(EARLY, agent, held);
    }
    add_skin_job(EARLY, held);
    list_mesh(EARLY, agent, held, drawn);
}

// An agent that is seen, and is not a mesh.
struct Unposed {
    exists: bool,
    agent: u32,
    visibility: u32,
    instance: Instance,
}

fn unposed_member(cluster: u32, nth: u32) -> Unposed {
    let agent = member_of(cluster, nth);
    let instance = instance_of(agent);
    var visibility: u32;
    // Working it out again could round another way, and lose an agent that is at the distance where meshes end.
    if clusters[cluster].is_near != 0u {
        visibility = pose_slots[agent].visibility;
    } else {
        visibility = visibility_of(instance);
    }
    return Unposed(agent < rules.agents && (visibility & SEEN) != 0u && !gets_slot(visibility), agent, visibility, instance);
}

fn add_unposed(phase: u32, unposed: Unposed) {
    var instance = unposed.instance;
    instance.base = far_pose(source.plane + source.first + unposed.agent, source.plane);
    var entry: u32;
    if level_of(unposed.visibility) == FAR {
        entry = source.capacity - 1u - atomicAdd(&work.phases[phase].tally.far, 1u);
    } else {
        entry = atomicAdd(&work.phases[phase].tally.impostors, 1u);
        if wants_slot(unposed.visibility) {
            atomicAdd(&work.phases[phase].tally.overflowed, 1u);
        }
    }
    instances[first_entry(UNPOSED_LIST, 0u) + entry] = instance;
}

// Lists the far agents and the impostors, in a frame without a late phase.
@compute @workgroup_size(CLUSTER_AGENTS)
fn list_unposed(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let unposed = unposed_member(clusters[group.x].nth_in_view, thread);
    if unposed.exists {
        add_unposed(EARLY, unposed);
    }
}
