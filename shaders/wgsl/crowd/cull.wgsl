// Decides who is drawn, at which level and from which slot of the pool. The entry points run in
// the order written, and end in the arguments of every later dispatch and draw.

const CULL_THREADS: u32 = 64u;
const MAX_LEVELS: u32 = 6u;
// The two levels past those of the meshes. A far agent is drawn by the compute rasteriser.
const FAR: u32 = 6u;
const IMPOSTOR: u32 = 7u;
const BINS: u32 = 1024u;
// The bits of a squared distance of 1/16, shifted as `classify` shifts them.
const FIRST_BIN: u32 = 3936u;
// A visibility is a distance bin, a level and these flags.
const SEEN: u32 = 0x2000u;
const CASTS: u32 = 0x4000u;
const SKIN_AGENTS: u32 = 8u;

struct LevelRule {
    // How far an agent of scale one must be to use this level.
    distance: f32,
    // It is posed when its number plus the frame's has none of these bits.
    period_mask: u32,
    // Its skinned vertices in blocks, and in the units of `vertex_budget`.
    blocks: u32,
    cost: u32,
}

struct CullRules {
    planes: array<vec4<f32>, 6>,
    eye: vec3<f32>,
    // Zero for an orthographic camera.
    perspective: f32,
    // How a shadow moves as it falls one unit.
    shadow_fall: vec3<f32>,
    // Negative without shadows.
    shadow_distance: f32,
    center: vec3<f32>,
    radius: f32,
    levels: array<LevelRule, MAX_LEVELS>,
    impostor_distance: f32,
    floor: f32,
    level_count: u32,
    frame: u32,
    agents: u32,
    slots: u32,
    vertex_budget: u32,
    stride: u32,
    far_distance: f32,
    padding_1: u32,
    padding_2: u32,
    padding_3: u32,
}

// Where the chunk's agents are, and how they are posed.
struct CullSource {
    // The index of its first agent in `places`, `looks` and a plane of `layers`.
    first: u32,
    plane: u32,
    // The agents that may hold a slot: those of this frame or of the last, whichever are more.
    holders: u32,
    // Whether the rig suits `pose_by_agent`.
    by_agent: u32,
    // Whether there is a slot for every agent. Each then has the one of its own number.
    own_slots: u32,
    // The agents that the chunk has room for.
    capacity: u32,
    padding: vec2<u32>,
}

struct PoseSlot {
    visibility: u32,
    // One more than its slot of the pool; zero for none.
    slot: u32,
    // Eight times the generation, plus the level, that the slot's matrices are for.
    posed_as: u32,
}

struct CullCounts {
    seen: array<atomic<u32>, MAX_LEVELS>,
    casting: array<atomic<u32>, MAX_LEVELS>,
    posed: array<atomic<u32>, MAX_LEVELS>,
    skinned: array<atomic<u32>, MAX_LEVELS>,
    impostors: atomic<u32>,
    overflowed: atomic<u32>,
    far: atomic<u32>,
}

// All but the last three members are cleared every frame.
struct Work {
    tally: CullCounts,
    posed_by_joint: array<atomic<u32>, MAX_LEVELS>,
    vertex_blocks: atomic<u32>,
    // How many of the farthest bins do not fit.
    dropped_bins: atomic<u32>,
    agents_in_bin: array<atomic<u32>, BINS>,
    cost_in_bin: array<atomic<u32>, BINS>,
    // How many slots were ever handed out, and those that were given back.
    used_slots: atomic<u32>,
    free_count: atomic<i32>,
    free_slots: array<u32>,
}

// The arguments of one indirect call. The CPU fills in all that `finish` does not.
struct Command {
    words: array<u32, 5>,
    kind: u32,
    level: u32,
    // The agents in a workgroup of a pose kernel, or the threads in one of `skin` or `splat`.
    group_size: u32,
}

const BY_AGENT_COMMAND: u32 = 0u;
const SKIN_COMMAND: u32 = 1u;
const SEEN_COMMAND: u32 = 2u;
const CASTING_COMMAND: u32 = 3u;
const IMPOSTOR_COMMAND: u32 = 4u;
const BY_JOINT_COMMAND: u32 = 5u;
const FAR_COMMAND: u32 = 6u;

@group(0) @binding(0) var<uniform> rules: CullRules;
@group(0) @binding(1) var<storage, read> places: array<PackedPlace>;
@group(0) @binding(2) var<storage, read> looks: array<PackedLook>;
@group(0) @binding(3) var<storage, read_write> pose_slots: array<PoseSlot>;
@group(0) @binding(4) var<storage, read_write> work: Work;
@group(0) @binding(5) var<storage, read> layers: array<LayerRecord>;
// Lists of `slots` entries: each level's seen agents, then each level's casters. Then a list of
// `source.capacity` entries: the impostors from its start, and the far agents from its end.
@group(0) @binding(6) var<storage, read_write> instances: array<Instance>;
@group(0) @binding(7) var<storage, read_write> jobs: array<vec2<u32>>;
@group(0) @binding(8) var<storage, read_write> commands: array<Command>;
@group(0) @binding(9) var<uniform> source: CullSource;
@group(0) @binding(10) var<uniform> far_clips: array<vec4<f32>, MOST_FAR_CLIPS>;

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

@compute @workgroup_size(CULL_THREADS)
fn classify(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= rules.agents {
        return;
    }
    let agent = instance_of(id.x);
    let center = agent.position + rotate(unpack_rotation(agent.rotation), rules.center) * agent.scale;
    let radius = rules.radius * agent.scale;
    let shadow = center + rules.shadow_fall * max(center.y + radius - rules.floor, 0.0);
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
    let visibility = bin + level * BINS + select(0u, SEEN, seen) + select(0u, CASTS, casts);
    pose_slots[id.x].visibility = visibility;
    if wants_slot(visibility) && source.own_slots == 0u {
        atomicAdd(&work.agents_in_bin[bin], 1u);
        if rules.vertex_budget > 0u {
            atomicAdd(&work.cost_in_bin[bin], rules.levels[level].cost);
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

@compute @workgroup_size(CULL_THREADS)
fn release(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= source.holders || pose_slots[id.x].slot == 0u {
        return;
    }
    if id.x < rules.agents && gets_slot(pose_slots[id.x].visibility) {
        return;
    }
    if source.own_slots == 0u {
        work.free_slots[atomicAdd(&work.free_count, 1)] = pose_slots[id.x].slot - 1u;
    }
    pose_slots[id.x].slot = 0u;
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
fn add_pose_job(agent: u32, slot: u32, level: u32) {
    var index: u32;
    if source.by_agent != 0u && suits_by_agent(layers[source.plane + agent]) {
        index = atomicAdd(&work.tally.posed[level], 1u);
    } else {
        index = rules.slots - 1u - atomicAdd(&work.posed_by_joint[level], 1u);
    }
    jobs[JOB_HEADER + level * rules.slots + index] = vec2(agent, slot);
}

@compute @workgroup_size(CULL_THREADS)
fn assign(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= rules.agents || pose_slots[id.x].visibility < SEEN {
        return;
    }
    var held = pose_slots[id.x];
    var instance = instance_of(id.x);
    let seen = (held.visibility & SEEN) != 0u;
    if !gets_slot(held.visibility) {
        let first = 2u * rules.level_count * rules.slots;
        if seen {
            instance.base = far_pose(source.plane + source.first + id.x, source.plane);
        }
        if seen && level_of(held.visibility) == FAR {
            instances[first + source.capacity - 1u - atomicAdd(&work.tally.far, 1u)] = instance;
        } else if seen {
            instances[first + atomicAdd(&work.tally.impostors, 1u)] = instance;
            if wants_slot(held.visibility) {
                atomicAdd(&work.tally.overflowed, 1u);
            }
        }
        return;
    }

    let level = level_of(held.visibility);
    let first_list = level * rules.slots;
    let second_list = first_list + rules.level_count * rules.slots;
    let posed_as = looks[source.first + id.x].generation * 8u + level;
    let stale = held.slot == 0u || held.posed_as != posed_as;
    if stale {
        if held.slot == 0u {
            held.slot = take_slot(id.x) + 1u;
        }
        pose_slots[id.x] = PoseSlot(held.visibility, held.slot, posed_as);
    }
    if stale || ((id.x + rules.frame) & rules.levels[level].period_mask) == 0u {
        add_pose_job(source.first + id.x, held.slot - 1u, level);
    }

    instance.base = throng_base(held.slot - 1u, rules.stride);
    if rules.vertex_budget > 0u {
        let first_block = atomicAdd(&work.vertex_blocks, rules.levels[level].blocks);
        jobs[JOB_HEADER + second_list + atomicAdd(&work.tally.skinned[level], 1u)] = vec2(instance.base, first_block);
        instance.base = first_block;
    }
    if seen {
        instances[first_list + atomicAdd(&work.tally.seen[level], 1u)] = instance;
    }
    if (held.visibility & CASTS) != 0u {
        instances[second_list + atomicAdd(&work.tally.casting[level], 1u)] = instance;
    }
}

fn set_dispatch(command: u32, items: u32) {
    let group_size = max(commands[command].group_size, 1u);
    let grid = grid_size((items + group_size - 1u) / group_size);
    commands[command].words[0] = grid.x;
    commands[command].words[1] = grid.y;
    commands[command].words[2] = grid.z;
}

// One workgroup.
@compute @workgroup_size(CULL_THREADS)
fn finish(@builtin(local_invocation_index) thread: u32) {
    if thread < MAX_LEVELS {
        let by_joint = atomicLoad(&work.posed_by_joint[thread]);
        let by_agent = atomicAdd(&work.tally.posed[thread], by_joint);
        jobs[thread] = vec2(by_agent, atomicLoad(&work.tally.skinned[thread]));
        jobs[BY_JOINT_HEADER + thread] = vec2(by_joint, 0u);
    } else if thread == FAR_HEADER {
        jobs[FAR_HEADER].x = atomicLoad(&work.tally.far);
        atomicMax(&work.free_count, 0);
    }
    storageBarrier();
    for (var index = thread; index < arrayLength(&commands); index += CULL_THREADS) {
        let level = commands[index].level;
        switch commands[index].kind {
            case SEEN_COMMAND: {
                commands[index].words[1] = atomicLoad(&work.tally.seen[level]);
            }
            case CASTING_COMMAND: {
                commands[index].words[1] = atomicLoad(&work.tally.casting[level]);
            }
            case IMPOSTOR_COMMAND: {
                commands[index].words[0] = 6u * atomicLoad(&work.tally.impostors);
            }
            case BY_AGENT_COMMAND: {
                set_dispatch(index, jobs[level].x);
            }
            case BY_JOINT_COMMAND: {
                set_dispatch(index, jobs[BY_JOINT_HEADER + level].x);
            }
            case SKIN_COMMAND: {
                let batches = (jobs[level].y + SKIN_AGENTS - 1u) / SKIN_AGENTS;
                set_dispatch(index, batches * rules.levels[level].blocks * 8u);
            }
            case FAR_COMMAND: {
                set_dispatch(index, jobs[FAR_HEADER].x);
            }
            default: {}
        }
    }
}
