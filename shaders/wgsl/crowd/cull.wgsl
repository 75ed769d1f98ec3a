// Decides who is drawn, at which level and from which slot of the pool. The entry points run in
// the order written, and end in the arguments of every later dispatch and draw.

const CULL_THREADS: u32 = 64u;
const MAX_LEVELS: u32 = 6u;
const IMPOSTOR: u32 = 7u;
const BINS: u32 = 1024u;
// The bits of a squared distance of 1/16, shifted as `classify` shifts them.
const FIRST_BIN: u32 = 3936u;
// A verdict is a distance bin, a level and these flags.
const SEEN: u32 = 0x2000u;
const CASTS: u32 = 0x4000u;
const JOB_HEADER: u32 = 8u;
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

struct Rules {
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
}

struct Look {
    // Zero where there is no agent.
    scale: f32,
    tint: u32,
    generation: u32,
}

struct Seat {
    verdict: u32,
    // One more than its slot of the pool; zero for none.
    slot: u32,
    // Eight times the generation, plus the level, that the slot's matrices are for.
    posed_as: u32,
}

struct Tally {
    seen: array<atomic<u32>, MAX_LEVELS>,
    casting: array<atomic<u32>, MAX_LEVELS>,
    posed: array<atomic<u32>, MAX_LEVELS>,
    skinned: array<atomic<u32>, MAX_LEVELS>,
    impostors: atomic<u32>,
    overflowed: atomic<u32>,
}

// Cleared every frame.
struct Work {
    tally: Tally,
    vertex_blocks: atomic<u32>,
    // How many of the farthest bins do not fit.
    dropped_bins: atomic<u32>,
    agents_in_bin: array<atomic<u32>, BINS>,
    cost_in_bin: array<atomic<u32>, BINS>,
}

// Slots that were given back, and how many were ever handed out.
struct FreeSlots {
    count: atomic<i32>,
    used: atomic<u32>,
    slots: array<u32>,
}

// The arguments of one indirect call. The CPU fills in all that `finish` does not.
struct Command {
    words: array<u32, 5>,
    kind: u32,
    level: u32,
    // The agents in a workgroup of `pose`, or the threads in one of `skin`.
    group_size: u32,
}

const POSE_COMMAND: u32 = 0u;
const SKIN_COMMAND: u32 = 1u;
const SEEN_COMMAND: u32 = 2u;
const CASTING_COMMAND: u32 = 3u;
const IMPOSTOR_COMMAND: u32 = 4u;

@group(0) @binding(0) var<uniform> rules: Rules;
@group(0) @binding(1) var<storage, read> motions: array<Motion>;
@group(0) @binding(2) var<storage, read> looks: array<Look>;
@group(0) @binding(3) var<storage, read_write> seats: array<Seat>;
@group(0) @binding(4) var<storage, read_write> work: Work;
@group(0) @binding(5) var<storage, read_write> free: FreeSlots;
// Lists of `slots` entries: each level's seen agents, then each level's casters; then the impostors.
@group(0) @binding(6) var<storage, read_write> instances: array<Instance>;
// A header, then lists of `slots` entries: each level's agents to pose, then each level's to skin.
@group(0) @binding(7) var<storage, read_write> jobs: array<vec2<u32>>;
@group(0) @binding(8) var<storage, read_write> commands: array<Command>;

fn instance_of(agent: u32) -> Instance {
    let motion = motions[agent];
    let rotation = vec2(motion.rotation_xy, motion.rotation_zw);
    return Instance(vec3(motion.x, motion.y, motion.z), looks[agent].scale, rotation, looks[agent].tint, 0u);
}

fn level_of(verdict: u32) -> u32 {
    return verdict / BINS % 8u;
}

fn wants_slot(verdict: u32) -> bool {
    return verdict >= SEEN && level_of(verdict) != IMPOSTOR;
}

fn gets_slot(verdict: u32) -> bool {
    return wants_slot(verdict) && verdict % BINS < BINS - atomicLoad(&work.dropped_bins);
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

    let bin = clamp(bitcast<u32>(squared) >> 18u, FIRST_BIN, FIRST_BIN + BINS - 1u) - FIRST_BIN;
    let verdict = bin + level * BINS + select(0u, SEEN, seen) + select(0u, CASTS, casts);
    seats[id.x].verdict = verdict;
    if wants_slot(verdict) {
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
    if id.x < rules.agents && seats[id.x].slot != 0u && !gets_slot(seats[id.x].verdict) {
        free.slots[atomicAdd(&free.count, 1)] = seats[id.x].slot - 1u;
        seats[id.x].slot = 0u;
    }
}

// The budget leaves one for everybody who asks. `finish` undoes a count below zero.
fn take_slot() -> u32 {
    let left = atomicSub(&free.count, 1);
    if left > 0 {
        return free.slots[left - 1];
    }
    return atomicAdd(&free.used, 1u);
}

@compute @workgroup_size(CULL_THREADS)
fn assign(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= rules.agents || seats[id.x].verdict < SEEN {
        return;
    }
    var seat = seats[id.x];
    var instance = instance_of(id.x);
    let seen = (seat.verdict & SEEN) != 0u;
    if !gets_slot(seat.verdict) {
        if seen {
            instances[2u * rules.level_count * rules.slots + atomicAdd(&work.tally.impostors, 1u)] = instance;
            if wants_slot(seat.verdict) {
                atomicAdd(&work.tally.overflowed, 1u);
            }
        }
        return;
    }

    let level = level_of(seat.verdict);
    let first_list = level * rules.slots;
    let second_list = first_list + rules.level_count * rules.slots;
    let posed_as = looks[id.x].generation * 8u + level;
    let stale = seat.slot == 0u || seat.posed_as != posed_as;
    if stale {
        if seat.slot == 0u {
            seat.slot = take_slot() + 1u;
        }
        seats[id.x] = Seat(seat.verdict, seat.slot, posed_as);
    }
    if stale || ((id.x + rules.frame) & rules.levels[level].period_mask) == 0u {
        jobs[JOB_HEADER + first_list + atomicAdd(&work.tally.posed[level], 1u)] = vec2(id.x, seat.slot - 1u);
    }

    instance.base = (seat.slot - 1u) * rules.stride;
    if rules.vertex_budget > 0u {
        let first_block = atomicAdd(&work.vertex_blocks, rules.levels[level].blocks);
        jobs[JOB_HEADER + second_list + atomicAdd(&work.tally.skinned[level], 1u)] = vec2(instance.base, first_block);
        instance.base = first_block;
    }
    if seen {
        instances[first_list + atomicAdd(&work.tally.seen[level], 1u)] = instance;
    }
    if (seat.verdict & CASTS) != 0u {
        instances[second_list + atomicAdd(&work.tally.casting[level], 1u)] = instance;
    }
}

// One workgroup.
@compute @workgroup_size(CULL_THREADS)
fn finish(@builtin(local_invocation_index) thread: u32) {
    if thread < MAX_LEVELS {
        jobs[thread] = vec2(atomicLoad(&work.tally.posed[thread]), atomicLoad(&work.tally.skinned[thread]));
        atomicMax(&free.count, 0);
    }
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
            default: {
                let batches = (atomicLoad(&work.tally.skinned[level]) + SKIN_AGENTS - 1u) / SKIN_AGENTS;
                let vertices = batches * rules.levels[level].blocks * 8u;
                let items = select(vertices, atomicLoad(&work.tally.posed[level]), commands[index].kind == POSE_COMMAND);
                let group_size = max(commands[index].group_size, 1u);
                let grid = grid_size((items + group_size - 1u) / group_size);
                commands[index].words[0] = grid.x;
                commands[index].words[1] = grid.y;
                commands[index].words[2] = grid.z;
            }
        }
    }
}
