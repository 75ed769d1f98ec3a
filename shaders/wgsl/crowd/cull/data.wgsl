// What the kernels of culling share. They decide who is drawn, at which level and from which slot of the pool.
//
// A frame has an early phase. With occlusion culling it also has a late one, after the early meshes are drawn.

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
// The agents of a cluster, which are also the threads of a workgroup.
const CLUSTER_AGENTS: u32 = 64u;
const MOST_FAR_CLIPS: u32 = 1024u;
const EARLY: u32 = 0u;
const LATE: u32 = 1u;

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
    // Whether the rig suits `pose_by_agent`.
    by_agent: u32,
    // Whether there is a slot for every agent. Each then has the one of its own number.
    own_slots: u32,
    // The agents that the chunk has room for.
    capacity: u32,
    // Whether the meshes that were hidden in the last frame wait for the late phase.
    defers_meshes: u32,
    // Lavapipe 22 can crash on a fourth uniform buffer in the kernels of culling, so these have none of their own.
    far_clips: array<vec4<f32>, MOST_FAR_CLIPS>,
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

struct PhaseCounts {
    tally: CullCounts,
    posed_by_joint: array<atomic<u32>, MAX_LEVELS>,
    // How many meshes and shadows were found hidden at each level, and how many far agents and impostors.
    hidden: array<atomic<u32>, MAX_LEVELS>,
    hidden_unposed: atomic<u32>,
}

// All but the last three members are cleared every frame.
struct Work {
    phases: array<PhaseCounts, 2>,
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

// Agents that are near each other.
struct Cluster {
    // A box around their spheres.
    middle: vec3<f32>,
    // How many of its members exist.
    agents: u32,
    half_size: vec3<f32>,
    // Whether one of them may be a mesh, or may still hold a slot as one.
    is_near: u32,
    // An entry of each of two lists: the clusters that are near or were so in the last frame, and those in view.
    nth_near: u32,
    nth_in_view: u32,
    // Each is an agent's number XOR the number of the entry, so that a zeroed buffer lists all agents in order.
    members: array<u32, CLUSTER_AGENTS>,
}

@group(0) @binding(0) var<uniform> rules: CullRules;
@group(0) @binding(1) var<uniform> source: CullSource;
@group(0) @binding(2) var<storage, read_write> work: Work;
